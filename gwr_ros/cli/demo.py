"""`gwr demo`"""

import sys
from contextlib import ExitStack
from typing import Any

import click

from gwr_ros.cli.options import topic_option
from gwr_ros.cli.ros_command import RosCommand


@click.command("demo", cls=RosCommand)
@click.argument("source", required=False)
@topic_option
@click.option("--duration", type=click.FloatRange(0, 1e6), metavar="S", help="Stop after this many seconds.")
@click.option(
    "--model",
    metavar="DIR",
    help="The model folder.  [default: $ROS_HOME/gwr_demo with a SOURCE, else a temporary one]",
)
@click.option("--port", type=int, help="The page's port.")
@click.option("--browser/--no-browser", default=None, help="Open the page.  [default: when run from a terminal]")
def command(
    source: str | None,
    topic: str | None,
    duration: float | None,
    model: str | None,
    port: int | None,
    browser: bool | None,
    ros_arguments: list[str],
) -> None:
    """Start the nodes, a player and the page, on this host only.

    SOURCE is a camera index such as 0, a video, a bag or a dataset. Without it, a synthetic actor teaches a few
    actions, and others then show them.
    """
    from tempfile import TemporaryDirectory

    from gwr_ros.nodes.process import keep_discovery_local, ros_home, ros_process

    keep_discovery_local()
    with ExitStack() as stack:
        if model is None:
            model = str(ros_home() / "gwr_demo") if source else stack.enter_context(TemporaryDirectory(prefix="gwr_"))
        process = stack.enter_context(ros_process(ros_arguments, publishes_images=True))
        from rclpy.parameter import Parameter

        from gwr_ros.nodes.demo import synthetic_clips
        from gwr_ros.sources import open_clips

        def set_rate(rate: float) -> Any:
            return player.set_parameters([Parameter("rate", value=rate)])

        clips = open_clips([source], topic=topic) if source else synthetic_clips(set_rate)
        process.add("episodic_memory", model=model)
        process.add("recognizer", model=model)
        viewer = process.add("viewer", port=port, synthetic=not source)
        process.add("demo", not source, click.echo)
        player = process.add("player", clips, loop=True)

        def announce() -> None:
            click.echo(f"What is learnt is kept in {model}" if source else "The actor is synthetic: drawn, not filmed.")
            click.echo(f"The page is at {viewer.url} (Ctrl-C stops the demo)")
            if sys.stdout.isatty() if browser is None else browser:
                click.launch(viewer.url)

        process.run(duration, announce)
