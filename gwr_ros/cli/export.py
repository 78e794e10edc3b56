"""`gwr export`."""

from collections.abc import Sequence
from pathlib import Path

import click

from gwr_ros.cli import options
from gwr_ros.stopping import Stop


@click.command(epilog=options.SOURCE_HELP)
@options.sources_argument
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(path_type=Path),
    metavar="BAG",
    help="A new folder (sqlite3, which every ROS 2 plays), or a bare .mcap or .db3 file.",
)
@click.option("--compressed", is_flag=True, help="Store JPEGs on /image_raw/compressed, not raw images on /image_raw.")
@options.overwrite_option
@options.label_option
@options.boxes_option
@options.fps_option
@options.topic_option
def command(
    sources: Sequence[str],
    output: Path,
    compressed: bool,
    overwrite: bool,
    label: str | None,
    boxes: Path | None,
    fps: float | None,
    topic: str | None,
) -> None:
    """Write sources into a ROS 2 bag of images, labels and person boxes."""
    stop = Stop()
    from gwr_ros.cli.progress import Progress
    from gwr_ros.outputs.bag_writer import write_bag
    from gwr_ros.outputs.export import Exporter
    from gwr_ros.sources import open_clips

    clips = open_clips(sources, label=label, boxes=boxes, fps=fps, topic=topic)
    options.protect_inputs([output], [*sources, *(path for clip in clips for path in (clip.path, clip.boxes))])
    stop.defer()
    with write_bag(output, overwrite) as bag, Progress("Exporting", clips, stop) as progress:
        exporter = Exporter(bag, compressed)
        images = sum(1 for _ in progress.through(exporter.write))
    click.echo(f"Wrote {images} images to {output}.")
    progress.conclude()
