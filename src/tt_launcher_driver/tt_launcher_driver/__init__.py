"""Launcher drivers and their safety."""
