from glob import glob

from setuptools import find_packages, setup

NAME = "tt_bringup"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *(
            (f"share/{NAME}/{folder}", glob(f"{folder}/*.*"))
            for folder in ("launch", "config", "config/drills")
        ),
    ],
    entry_points={
        "console_scripts": [
            "recorder = tt_bringup.bags.recorder_node:main",
            "replay = tt_bringup.bags.replay_node:main",
            "tt = tt_bringup.cli:main",
        ]
    },
)
