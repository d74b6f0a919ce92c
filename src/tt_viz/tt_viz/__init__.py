"""Overlay, video export, reports, RViz markers and Foxglove."""
