"""Each package.xml names what its package imports, by keys that `rosdep install` can resolve."""

import ast
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[3]
PACKAGES = sorted(path.parent.name for path in ROOT.glob("src/*/package.xml"))
# Look a new key up in github.com/ros/rosdistro before adding it. These are in both Jazzy's and Kilted's
# distribution.yaml,
ROS_KEYS = {
    *("action_msgs", "builtin_interfaces", "diagnostic_msgs", "geometry_msgs", "rcl_interfaces"),
    *("rosgraph_msgs", "sensor_msgs", "std_msgs", "std_srvs", "tf2_msgs", "visualization_msgs"),
    *("ament_cmake", "rosidl_default_generators", "rosidl_default_runtime"),
    *("launch", "launch_ros", "rclpy", "rmw_fastrtps_cpp", "ros2launch"),
}
# and these, by the module that they provide, have a rule for Ubuntu 24.04 in rosdep/python.yaml.
SYSTEM_KEYS = {
    "aiohttp": "python3-aiohttp",
    "cv2": "python3-opencv",
    "hypothesis": "python3-hypothesis",
    "jinja2": "python3-jinja2",
    "numpy": "python3-numpy",
    "pytest": "python3-pytest",
    "rich": "python3-rich",
    "ruamel": "python3-ruamel.yaml",
    "scipy": "python3-scipy",
    "serial": "python3-serial",
    "typing_extensions": "python3-typing-extensions",
    "yaml": "python3-yaml",
}
EXTRAS = {"torch", "onnx", "bleak", "pydantic_core"}  # optional, or part of another


def imported_by(package):
    modules = set()
    for path in (ROOT / "src" / package / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = (
                    [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module]
                )
                modules |= {name.partition(".")[0] for name in names}
    return modules - sys.stdlib_module_names - EXTRAS - {package}


def installed_by_pip():
    """What docs/ros.md adds after `rosdep install`, where Ubuntu has no package or too old a one."""
    [line] = re.findall(r"^pip install (.*)", (ROOT / "docs" / "ros.md").read_text(), re.MULTILINE)
    return {re.search(r"[\w-]+", word)[0] for word in line.split()} - SYSTEM_KEYS.keys()


@pytest.mark.parametrize("package", PACKAGES)
def test_a_package_names_what_it_imports_by_known_keys(package):
    manifest = ElementTree.parse(ROOT / "src" / package / "package.xml").getroot()
    named = {element.text for element in manifest if element.tag.endswith("depend")}
    assert named <= {*PACKAGES, *ROS_KEYS, *SYSTEM_KEYS.values()}
    needed = {SYSTEM_KEYS.get(module, module) for module in imported_by(package) - installed_by_pip()}
    assert needed <= named
    assert named & set(PACKAGES) <= needed | {"tt_msgs"}  # a stale one can put colcon in a circle


def test_every_file_states_the_same_version():
    files = ["pyproject.toml", "src/*/package.xml", "src/*/setup.py", "src/tt_cli/tt_cli/__init__.py"]
    stated = re.compile(r'(?:<version>|version_* ?= ?")(\d+\.\d+\.\d+)')
    assert len({stated.search(path.read_text())[1] for name in files for path in ROOT.glob(name)}) == 1


def test_ros2_launch_and_tt_run_start_the_same_program_for_each_node():
    from tt_bringup.arguments import Arguments
    from tt_bringup.graph import Setup, shipped_graph

    for node in shipped_graph()(Setup(Arguments(), "sim", has_launcher=True)):
        if node.module:
            setup = ROOT / "src" / node.module.partition(".")[0] / "setup.py"
            assert f"{node.name} = {node.module}:main" in setup.read_text()
