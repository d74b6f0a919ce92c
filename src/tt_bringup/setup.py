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
)
