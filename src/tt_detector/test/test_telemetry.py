"""ONNX Runtime's telemetry stores a device id and queued events in the user's home as soon as it starts."""

import os
import subprocess
import sys


def test_using_the_library_leaves_no_telemetry(tmp_path):
    program = "import tt_detector.official, tt_detector.runtime as runtime; runtime.open_shipped()"
    environment = {name: value for name, value in os.environ.items() if name in ("PATH", "PYTHONPATH")}
    environment |= dict.fromkeys(("HOME", "TMPDIR"), str(tmp_path))
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert list(tmp_path.iterdir()) == []
