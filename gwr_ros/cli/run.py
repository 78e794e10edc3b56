"""`gwr run`"""

import click

from gwr_ros.cli.ros_command import RosCommand


@click.command("run", cls=RosCommand)
@click.option("--model", metavar="DIR", help="The model folder.  [default: $ROS_HOME/gwr_ros/<namespace>]")
def command(model: str | None, ros_arguments: list[str]) -> None:
    """Run the recognizer and the episodic memory on ROS 2.

    They read `image_raw`, learn from `label` and `label_span`, and publish `action_label`. For another camera topic:

        gwr run --model DIR --ros-args -r image_raw:=/camera/color/image_raw
    """
    from gwr_ros.nodes.process import ros_process

    with ros_process(ros_arguments) as process:
        process.add("episodic_memory", model=model)
        process.add("recognizer", model=model)
        process.run()
