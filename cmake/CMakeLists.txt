# For pip only: adds the interfaces and the shared files to the wheel. colcon builds the packages in src.
cmake_minimum_required(VERSION 3.20)
project(tt_wheel NONE)
cmake_path(GET CMAKE_SOURCE_DIR PARENT_PATH root)
install(DIRECTORY ${root}/launch ${root}/config DESTINATION ${SKBUILD_DATA_DIR}/share/tt_bringup)

find_package(Python COMPONENTS Interpreter REQUIRED)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import ament_package as a, pathlib; print(pathlib.Path(a.__file__).parents[4])"
  OUTPUT_VARIABLE ros OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE no_ros ERROR_QUIET)
if(no_ros)
  message(STATUS "No ROS wheels for this platform: building without the live graph")
  return()
endif()

set(msgs ${CMAKE_BINARY_DIR}/msgs)
set(with_ros ${CMAKE_COMMAND} -E env AMENT_PREFIX_PATH=${ros} ${CMAKE_COMMAND})
foreach(source ${root}/src/tt_msgs ${root}/cmake/tf2_msgs)
  cmake_path(GET source FILENAME package)
  add_custom_target(${package} ALL
    COMMAND ${with_ros} -S ${source} -B ${msgs}/build/${package} -G ${CMAKE_GENERATOR}
      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DCMAKE_PREFIX_PATH=${ros} -DCMAKE_INSTALL_PREFIX=${msgs}
      -DPython3_EXECUTABLE=${Python_EXECUTABLE} -DPYTHON_INSTALL_DIR=python -DBUILD_TESTING=OFF
      -DCMAKE_PROJECT_INCLUDE=${CMAKE_SOURCE_DIR}/ros_wheels.cmake
    COMMAND ${with_ros} --build ${msgs}/build/${package} --target install
    VERBATIM)
  install(DIRECTORY ${msgs}/python/${package} DESTINATION .)
endforeach()
install(DIRECTORY ${msgs}/lib ${msgs}/share DESTINATION ${SKBUILD_DATA_DIR})
