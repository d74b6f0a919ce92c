"""Finds balls: motion proposes crops and a narrow YOLOv7 judges them."""
