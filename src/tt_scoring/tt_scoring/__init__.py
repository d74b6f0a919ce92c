"""Follows the rally, and calls shots and points."""
