"""Learn and recognise on a robot's camera: ros2 launch gwr_ros robot.launch.py camera:=/camera/color/image_raw"""

from launch.actions import DeclareLaunchArgument
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    defaults = PathJoinSubstitution([FindPackageShare("gwr_ros"), "config", "gwr_ros.yaml"])
    namespace, params_file = LaunchConfiguration("namespace"), LaunchConfiguration("params_file")
    model = ParameterValue(LaunchConfiguration("model"), value_type=str)
    return LaunchDescription(
        [
            DeclareLaunchArgument("camera", default_value="image_raw", description="The camera's image topic"),
            DeclareLaunchArgument("detections", default_value="detections", description="A person detector's topic"),
            DeclareLaunchArgument("namespace", default_value="", description="One for each camera"),
            DeclareLaunchArgument("model", default_value="", description="Empty means $ROS_HOME/gwr_ros/<namespace>"),
            DeclareLaunchArgument("params_file", default_value=defaults, description="Parameters of every node"),
            DeclareLaunchArgument("viewer", default_value="false", description="Also serve the page"),
            Node(
                package="gwr_ros",
                executable="gwr",
                arguments=["run"],
                namespace=namespace,
                parameters=[{"model": model}, params_file],
                remappings=[
                    ("image_raw", LaunchConfiguration("camera")),
                    ("detections", LaunchConfiguration("detections")),
                ],
                output="screen",
            ),
            Node(
                package="gwr_ros",
                executable="viewer",
                namespace=namespace,
                parameters=[params_file],
                condition=IfCondition(LaunchConfiguration("viewer")),
                output="screen",
            ),
        ]
    )
