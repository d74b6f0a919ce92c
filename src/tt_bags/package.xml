<?xml version="1.0"?>
<package format="3">
  <name>tt_bags</name>
  <version>0.1.0</version>
  <description>Records and replays bags.</description>
  <maintainer email="maintainers@example.org">The maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tt_camera</exec_depend>
  <exec_depend>tt_core</exec_depend>
  <exec_depend>tt_msgs</exec_depend>
  <exec_depend>tt_sessions</exec_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
