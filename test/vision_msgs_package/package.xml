<?xml version="1.0"?>
<package format="3">
  <name>vision_msgs</name>
  <version>0.0.0</version>
  <description>For tests: the fields of Detection2DArray, which give the wire format of the real package.</description>
  <maintainer email="gwr_ros@example.invalid">The gwr_ros project</maintainer>
  <license>Apache-2.0</license>
  <depend>geometry_msgs</depend>
  <depend>std_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
