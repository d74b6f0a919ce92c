"""Has import-linter check that imports point down the list in docs/architecture.md, never in a circle."""

import re
import shutil
import subprocess
import sys
import tempfile
from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).parents[1]
# These must work on real pictures alone. Their tests may render some.
WITHOUT_SIMULATOR = ["tt_camera", "tt_detector", "tt_tracker", "tt_scoring"]


def layers() -> list[str]:
    listed = re.findall(r"^\| `(tt_\w+)` \|", (ROOT / "docs" / "architecture.md").read_text(), re.MULTILINE)
    if differing := set(listed) ^ {path.parent.name for path in ROOT.glob("src/*/package.xml")}:
        sys.exit(f"docs/architecture.md and src differ in {', '.join(sorted(differing))}")
    return [name for name in listed if name != "tt_msgs"]  # it is generated, and imports none of them


def gather(packages: list[str], tree: Path) -> None:
    """The linter sees only what is inside a package, so each one's tests are put there."""
    for name in packages:
        shutil.copytree(ROOT / "src" / name / name, tree / name)
        if (tests := ROOT / "src" / name / "test").is_dir():
            shutil.copytree(tests, tree / name / "test")
            (tree / name / "test" / "__init__.py").touch()


def contracts(packages: list[str]) -> ConfigParser:
    every = "\n" + "\n".join(packages)
    config = ConfigParser()
    config["importlinter"] = {"root_packages": every}
    config["importlinter:contract:layers"] = {
        "name": "Imports point down the list",
        "type": "layers",
        "layers": every,
    }
    config["importlinter:contract:circles"] = {
        "name": "No files import each other in a circle",
        "type": "acyclic_siblings",
        "ancestors": every,
    }
    config["importlinter:contract:simulator"] = {
        "name": "Perception and scoring do not use the simulator",
        "type": "forbidden",
        "source_modules": "\n".join(WITHOUT_SIMULATOR),
        "forbidden_modules": "tt_sim",
        "ignore_imports": "*.test.* -> tt_sim.**",
    }
    return config


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as tree:
        packages = layers()
        gather(packages, Path(tree))
        with Path(tree, ".importlinter").open("w") as file:
            contracts(packages).write(file)
        sys.exit(
            subprocess.run([Path(sys.executable).with_name("lint-imports"), "--no-logo"], cwd=tree).returncode
        )
