<?xml version="1.0"?>
<package format="3">
  <name>tt_camera</name>
  <version>0.1.0</version>
  <description>USB, file and stream sources, and table calibration.</description>
  <maintainer email="maintainers@example.org">The maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>tt_core</exec_depend>
  <exec_depend>tt_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
