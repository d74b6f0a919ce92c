"""Turns detections into 3D flights, bounces, hits and net contacts."""
