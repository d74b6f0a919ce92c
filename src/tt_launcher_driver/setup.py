from setuptools import find_packages, setup

NAME = "tt_launcher_driver"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": ["launcher = tt_launcher_driver.node:main"],
        "tt.launchers": [
            "emulated_pongbot = tt_launcher_driver.emulated_pongbot:EmulatedPongbot",
            "maestro = tt_launcher_driver.maestro:Maestro",
            "pongbot = tt_launcher_driver.pongbot:Pongbot",
            "robopong = tt_launcher_driver.robopong:RoboPong",
        ],
    },
)
