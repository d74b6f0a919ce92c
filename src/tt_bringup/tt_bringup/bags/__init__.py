"""Recording and reading rosbag2 files."""
