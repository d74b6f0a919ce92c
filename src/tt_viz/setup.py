from setuptools import find_packages, setup

NAME = "tt_viz"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    package_data={NAME: ["templates/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": ["markers = tt_viz.markers_node:main", "foxglove = tt_viz.foxglove_node:main"]
    },
)
