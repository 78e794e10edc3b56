"""`gwr play`"""

from pathlib import Path

import click

from gwr_ros.cli.options import boxes_option, fps_option, label_option, sources_argument, topic_option
from gwr_ros.cli.ros_command import RosCommand


@click.command("play", cls=RosCommand)
@sources_argument
@label_option
@fps_option
@topic_option
@boxes_option
@click.option("--rate", type=float, help="Times real speed; 0 is as fast as the recognizer takes it.  [default: 1]")
@click.option("--loop", is_flag=True, default=None, help="Start again at the end.")
@click.option("--clock", is_flag=True, default=None, help="Publish the images' time on /clock.")
@click.option("--compressed", is_flag=True, default=None, help="Publish JPEG on image_raw/compressed.")
@click.option("--wait/--no-wait", default=None, help="Wait for a subscriber before the first image.  [default: wait]")
def command(
    sources: tuple[str, ...],
    label: str | None,
    fps: float | None,
    topic: str | None,
    boxes: Path | None,
    ros_arguments: list[str],
    **parameters: float | bool | None,
) -> None:
    """Publish a source's images, labels and person boxes on ROS 2."""
    from gwr_ros.nodes.process import ros_process

    with ros_process(ros_arguments, publishes_images=True) as process:
        from gwr_ros.sources import open_clips

        process.add("player", open_clips(sources, label=label, fps=fps, topic=topic, boxes=boxes), **parameters)
        process.run()
