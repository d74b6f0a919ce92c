from setuptools import find_packages, setup

NAME = "tt_app"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    package_data={NAME: ["page/*.*", "page/app/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": ["scoreboard = tt_app.scoreboard_node:main", "replays = tt_app.replays_node:main"]
    },
)
