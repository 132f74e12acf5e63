cmake_minimum_required(VERSION 3.21)
project(hri_active_inference)
option(HRI_INSTALL_PYTHON "Install the Python sources (OFF when setup.py does it)" ON)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(std_msgs REQUIRED)
find_package(geometry_msgs REQUIRED)

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" msg/*.msg srv/*.srv
     action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
                           DEPENDENCIES builtin_interfaces std_msgs geometry_msgs)

# The ROS wheels export the include paths of the machine that built them. No-op on an apt ROS.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
foreach(target ${imported})
  get_target_property(dirs ${target} INTERFACE_INCLUDE_DIRECTORIES)
  if(dirs)
    list(FILTER dirs EXCLUDE REGEX "^/opt/python/")
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${dirs}")
  endif()
endforeach()

function(install_executable name module destination)
  configure_file(cmake/executable.in "executables/${name}" @ONLY)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/executables/${name}" DESTINATION "${destination}")
endfunction()

# Each <name>_node.py becomes lib/<package>/<name>, where `ros2 run` and launch_ros look.
file(GLOB_RECURSE node_files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/${PROJECT_NAME}"
     ${PROJECT_NAME}/nodes/*_node.py)
foreach(node_file ${node_files})
  string(REGEX REPLACE ".*/(.*)_node.py$" "\\1" name ${node_file})
  string(REGEX REPLACE ".py$" "" module ${node_file})
  string(REPLACE "/" "." module ${module})
  install_executable(${name} ${module} lib/${PROJECT_NAME})
endforeach()

if(HRI_INSTALL_PYTHON)
  # rosidl has called ament_python_install_package for this name, and a second call is an error.
  ament_get_python_install_dir(python_dir)
  install(DIRECTORY ${PROJECT_NAME}/ DESTINATION "${python_dir}/${PROJECT_NAME}"
          PATTERN "__pycache__" EXCLUDE PATTERN "built" EXCLUDE)
  install(DIRECTORY msg config DESTINATION "${python_dir}/${PROJECT_NAME}/share")
  install_executable(hri-aif cli bin)

  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
               package.json ${PROJECT_NAME}/web/page/scene/three.js)
  execute_process(COMMAND "${Python3_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/cmake/bundle_three.py"
                          "${PROJECT_BINARY_DIR}/bundled")
  if(EXISTS "${PROJECT_BINARY_DIR}/bundled")
    install(DIRECTORY "${PROJECT_BINARY_DIR}/bundled/" DESTINATION "${python_dir}/${PROJECT_NAME}")
  endif()
endif()
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN "__pycache__" EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
