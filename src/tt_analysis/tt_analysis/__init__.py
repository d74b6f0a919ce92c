"""Turns a recording into a session."""
