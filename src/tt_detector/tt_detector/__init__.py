"""Finds balls: motion proposes crops and a narrow YOLOv7 judges them."""

import os

# ONNX Runtime reads this as it loads. Without it, it stores a device id and sends usage data to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
