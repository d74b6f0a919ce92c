"""What the graph's processes are given, and where a real node then listens."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tt_bringup.arguments import Arguments
from tt_bringup.dds import OLD_PROFILE_VARIABLE, PROFILE_VARIABLE, Network
from tt_bringup.plan import Plan
from tt_core.errors import InputError
from tt_core.share import shared

# Starts a node as the graph would, with the peers in its arguments, and lists the sockets of its host.
NODE = """
import os, subprocess, sys
from pathlib import Path
from tt_bringup.dds import Network
node = "from tt_core.ros.node import *; run_node(lambda: (TableNode('one'), os.system('ss -Htuan'), exit()))"
variables = Network(Path.cwd(), sys.argv[1:]).environment(sends_pictures=False)
sys.exit(subprocess.run([sys.executable, "-c", node], env=os.environ | variables).returncode)
"""
TWO_NETWORKS = (
    "ip link set lo up && ip link add club type veth peer name home && ip link set club up && "
    "ip link set home up && ip address add 10.77.0.1/24 dev club && ip address add 10.78.0.1/24 dev home"
)


@pytest.fixture(autouse=True)
def _no_dds_variables(monkeypatch):
    for name in (PROFILE_VARIABLE, OLD_PROFILE_VARIABLE, "ROS_DISTRO", "RMW_IMPLEMENTATION"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def node(tmp_path):
    """Runs on a host of its own, which has two networks that lead nowhere."""
    pytest.importorskip("rclpy")
    if os.geteuid() != 0:
        pytest.skip("namespaces need root")

    def run(*peers):
        host = ["unshare", "-n", "sh", "-c", f'{TWO_NETWORKS} && exec "$@"', "-"]
        command = [*host, sys.executable, "-c", NODE, *peers]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=100)

    return run


@pytest.mark.parametrize(("peers", "address"), [([], "127.0.0.1"), (["10.77.0.2"], "10.77.0.1")])
def test_a_node_listens_on_one_address(node, peers, address):
    machine_id = Path("/etc/machine-id").exists() and Path("/etc/machine-id").read_text()
    result = node(*peers)
    assert (result.returncode, result.stderr) == (0, "")
    assert {line.split()[4].rpartition(":")[0] for line in result.stdout.splitlines()} == {address}
    assert not machine_id or Path("/etc/machine-id").read_text() == machine_id


def test_a_profile_that_leaves_dds_open_stops_the_node(node, tmp_path, monkeypatch):
    (tmp_path / "robot.xml").write_text("<profiles/>")
    monkeypatch.setenv(PROFILE_VARIABLE, str(tmp_path / "robot.xml"))
    result = node()
    assert result.returncode == 2
    assert "DDS is open to the network" in result.stderr


@pytest.mark.parametrize("given", [PROFILE_VARIABLE, OLD_PROFILE_VARIABLE])
@pytest.mark.parametrize(("release", "read"), [("jazzy", OLD_PROFILE_VARIABLE), ("kilted", PROFILE_VARIABLE)])
def test_each_release_gets_the_profile_under_the_name_it_reads(tmp_path, monkeypatch, given, release, read):
    monkeypatch.setenv("ROS_DISTRO", release)
    for value, expected in (
        ("", tmp_path / "dds-results.xml"),
        (shared("tt_bringup/config/fastdds.xml"),) * 2,
    ):
        monkeypatch.setenv(given, str(value))
        assert Network(tmp_path, []).environment(sends_pictures=False)[read] == str(expected)


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("RMW_IMPLEMENTATION", "rmw_cyclonedds_cpp", "set RMW_IMPLEMENTATION=rmw_fastrtps_cpp"),
        (PROFILE_VARIABLE, "elsewhere/fastdds.xml", "does not exist"),
    ],
)
def test_what_cannot_stay_on_loopback_is_refused(tmp_path, monkeypatch, name, value, complaint):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=complaint):
        Plan(Arguments(out=str(tmp_path / "out"), namespace="refused"))
    assert not (tmp_path / "out").exists()


def test_only_the_camera_node_is_told_a_streams_url(tmp_path):
    url = "rtsp://ann:hush\"'\\@127.0.0.1:554/hush/live?key=hush"
    plan = Plan(Arguments(source=url, out=str(tmp_path), namespace="secret", record=True))
    told = [
        (one.name, value) for one in plan.processes for value in one.environment.values() if "hush" in value
    ]
    assert told == [("camera", url)]
    arguments = plan.processes[0].arguments
    for path in (*tmp_path.iterdir(), Path(arguments[arguments.index("--params-file") + 1])):
        assert "hush" not in path.read_text()
    assert '"rtsp://127.0.0.1:554"' in (tmp_path / "parameters.yaml").read_text()
    plan.finish()
