"""Records and replays bags."""
