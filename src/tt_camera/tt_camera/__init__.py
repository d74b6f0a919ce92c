"""Picture sources and table calibration."""
