"""Data types, geometry and physics that every other package shares."""
