"""Everything that needs PyTorch or makes training data. A default run imports none of it."""
