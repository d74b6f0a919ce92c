"""The whole pipeline in one process, on a file."""
