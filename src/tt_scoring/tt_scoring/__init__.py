"""Calls shots, keeps score and stores the session."""
