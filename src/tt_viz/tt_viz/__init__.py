"""Pictures and pages made from a session."""
