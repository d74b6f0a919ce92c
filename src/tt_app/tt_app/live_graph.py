"""`tt run`, with its arguments from the app's pipe instead of the command line. The app reads its output."""

import json
import os
import runpy
import sys

from tt_app.child import read_order


def main() -> None:
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
    arguments = json.loads(read_order())
    sys.argv[1:] = ["run", *(f"{name}:={value}" for name, value in arguments.items() if value is not None)]
    runpy.run_module("tt_cli", run_name="__main__")


if __name__ == "__main__":
    main()
