"""Drives a ball launcher over a serial port."""
