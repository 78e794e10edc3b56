cmake_minimum_required(VERSION 3.19)
project(gwr_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(action_msgs REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

# ROS 2's wheels export include paths of the machine that built them.
foreach(dependency action_msgs unique_identifier_msgs builtin_interfaces service_msgs std_msgs geometry_msgs sensor_msgs)
  find_package(${dependency} QUIET)
  set(bindings ${dependency}::${dependency}__rosidl_generator_py)
  if(TARGET ${bindings})
    get_target_property(includes ${bindings} INTERFACE_INCLUDE_DIRECTORIES)
    if(includes MATCHES "^/opt/python/cp")
      set_target_properties(${bindings} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
    endif()
  endif()
endforeach()

file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS action/*.action msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES action_msgs builtin_interfaces sensor_msgs std_msgs)

# rosidl installs the Python package; the modules go beside its output, without what an editable install generated.
ament_get_python_install_dir(python_dir)
install(DIRECTORY gwr_ros/ DESTINATION ${python_dir}/${PROJECT_NAME}
  PATTERN "__pycache__" EXCLUDE PATTERN "*.so" EXCLUDE PATTERN "action" EXCLUDE PATTERN "msg" EXCLUDE PATTERN "srv" EXCLUDE)
install(DIRECTORY msg/ DESTINATION ${python_dir}/${PROJECT_NAME}/definitions)
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN "__pycache__" EXCLUDE)

# Executables run on the Python that built the package, which is the one that has its dependencies.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(launcher "#!${Python3_EXECUTABLE}")
if(GWR_WHEEL)
  # A wheel cannot know its interpreter: it is the one of the prefix that holds lib/gwr_ros/.
  set(launcher [=[#!/bin/sh
'''exec' "$(dirname "$0")/../../bin/python3" "$0" "$@" #''']=])
endif()
function(install_executable name module arguments)
  file(WRITE ${PROJECT_BINARY_DIR}/executables/${name}
    "${launcher}\nfrom ${module} import main\n\nif __name__ == \"__main__\":\n    main(${arguments})\n")
  # With --symlink-install, this very file is run.
  file(CHMOD ${PROJECT_BINARY_DIR}/executables/${name}
    PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  foreach(destination ${ARGN})
    install(PROGRAMS ${PROJECT_BINARY_DIR}/executables/${name} DESTINATION ${destination})
  endforeach()
endfunction()
foreach(node recognizer episodic_memory player viewer feature_recognizer)
  install_executable(${node} gwr_ros.nodes.process "'${node}'" lib/${PROJECT_NAME})
endforeach()
install_executable(gwr gwr_ros.cli.main "" lib/${PROJECT_NAME} bin)

ament_export_dependencies(rosidl_default_runtime)
ament_package()

# Compile the kernels now rather than at the first start, which remains the fallback. setup.py does so for a wheel.
if(NOT GWR_WHEEL AND NOT CMAKE_CROSSCOMPILING)
  install(CODE "execute_process(COMMAND \"${Python3_EXECUTABLE}\" -m gwr_ros.precompile
    WORKING_DIRECTORY \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${python_dir}\")")
endif()
