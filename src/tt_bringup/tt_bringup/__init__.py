"""The node graph and the tt command."""
