"""`gwr demo`"""

import sys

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
    help="The model folder.  [default: $ROS_HOME/gwr_demo with a SOURCE, else $ROS_HOME/gwr_demo_drawn]",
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

    SOURCE is a camera index such as 0, a video, a bag or a dataset. Without it, a drawn actor teaches a few
    actions, and two others then show them.
    """
    from gwr_ros.nodes.middleware import keep_discovery_local
    from gwr_ros.nodes.process import ros_process

    keep_discovery_local()
    with ros_process(ros_arguments, publishes_images=True) as process:
        from gwr_ros.sources import open_clips
        from gwr_ros.storage.model import ros_home
        from gwr_ros.viewer.drawn_demo import scenes, teach_first_lessons

        def prepare() -> None:
            running = recognizer.learner.model()
            # Only a model that knows nothing is taught, so that what a visitor has renamed or removed stays so.
            if not (source or running.obstacle or running.recognizer.labels):
                recognizer.trigger_deactivate()  # or it would miss its camera meanwhile
                teach_first_lessons(running.recognizer, click.echo)
                recognizer.trigger_activate()

        def announce() -> None:
            if not source:
                click.echo("The actors are synthetic: drawn, not filmed.")
            has_pictures = recognizer.parameters["store_pictures"]
            pictures = ", with pictures of whoever is in view" if has_pictures else ""
            click.echo(f"What is learnt is kept in {folder}{pictures}. Delete that folder to start afresh.")
            click.echo(f"The page is at {viewer.url} (Ctrl-C stops the demo)")
            if sys.stdout.isatty() if browser is None else browser:
                click.launch(viewer.url)

        folder = model or str(ros_home() / ("gwr_demo" if source else "gwr_demo_drawn"))
        clips = open_clips([source], topic=topic) if source else scenes()
        process.add("episodic_memory", model=folder)
        recognizer = process.add("recognizer", model=folder)
        viewer = process.add("viewer", port=port, synthetic=not source)
        process.add("demo", not source, prepare, click.echo)
        process.add("player", clips, loop=True)
        process.run(duration, announce)
