<?xml version="1.0"?>
<package format="3">
  <name>tt_app</name>
  <version>0.1.0</version>
  <description>The web app: library, review and the live scoreboard.</description>
  <maintainer email="maintainers@example.org">The maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tt_analysis</exec_depend>
  <exec_depend>tt_camera</exec_depend>
  <exec_depend>tt_core</exec_depend>
  <exec_depend>tt_drills</exec_depend>
  <exec_depend>tt_launcher_driver</exec_depend>
  <exec_depend>tt_msgs</exec_depend>
  <exec_depend>tt_sessions</exec_depend>
  <exec_depend>tt_viz</exec_depend>
  <exec_depend>python3-aiohttp</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-serial</exec_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
