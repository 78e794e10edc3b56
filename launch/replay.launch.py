"""Learn from a bag, a video or a dataset over the topics: ros2 launch gwr_ros replay.launch.py source:=walk.mcap"""

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, Shutdown
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

from launch import LaunchDescription

PLAYER_ARGUMENTS = {"source": str, "label": str, "topic": str, "rate": float, "loop": bool}


def generate_launch_description() -> LaunchDescription:
    parameters = {
        name: ParameterValue(LaunchConfiguration(name), value_type=kind) for name, kind in PLAYER_ARGUMENTS.items()
    }
    return LaunchDescription(
        [
            DeclareLaunchArgument("source", description="A bag, video, image folder, dataset folder or clip list"),
            DeclareLaunchArgument("label", default_value="", description="The action shown throughout"),
            DeclareLaunchArgument("topic", default_value="", description="The camera in a bag that has several"),
            DeclareLaunchArgument("rate", default_value="1.0", description="Times real speed; 0 is the fastest"),
            DeclareLaunchArgument("loop", default_value="false", description="Start again at the end"),
            IncludeLaunchDescription(PathJoinSubstitution([FindPackageShare("gwr_ros"), "launch", "robot.launch.py"])),
            Node(
                package="gwr_ros",
                executable="player",
                namespace=LaunchConfiguration("namespace"),
                parameters=[parameters, LaunchConfiguration("params_file")],
                remappings=[("image_raw", LaunchConfiguration("camera"))],
                output="screen",
                on_exit=Shutdown(),
            ),
        ]
    )
