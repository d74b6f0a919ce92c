"""Drill files, aiming and the adaptive coach."""
