"""The tt command."""
