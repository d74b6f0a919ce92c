"""The node graph: its node list, arguments and supervisor."""
