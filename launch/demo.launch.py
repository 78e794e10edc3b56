"""The live demo: ros2 launch gwr_ros demo.launch.py, with source:=0 for a webcam"""

from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("source", default_value="", description="Empty shows the synthetic actor"),
            DeclareLaunchArgument("namespace", default_value="", description="Keeps the demo apart from other nodes"),
            Node(
                package="gwr_ros",
                executable="gwr",
                arguments=["demo", LaunchConfiguration("source")],
                namespace=LaunchConfiguration("namespace"),
                output="screen",
            ),
        ]
    )
