"""Run `gwr run` under a 30 Hz VGA camera, a flood of labels, late labels and recalls, and report every two minutes.

The model has learnt DATASET but for its last subject, on whom it is examined before and after.
"""

import itertools
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import psutil
from live_rig import Ros, asker, camera, folder, footage, repeating, stamped
from std_msgs.msg import String

from gwr_ros.evaluation.bench.material import Material
from gwr_ros.evaluation.datasets import open_dataset
from gwr_ros.msg import LabelSpan, RecognizerStatus
from gwr_ros.nodes.messages import time_message
from gwr_ros.nodes.process import use_large_shared_memory
from gwr_ros.sources import Clip
from gwr_ros.srv import Recall
from gwr_ros.storage.model import load_recognizer

LABELS_A_SECOND, RECALLS_A_SECOND, FLOOD_LABELS = 100, 5, 40
REPORT_MINUTES = 2


def accuracy(model: Path, clips: list[Clip]) -> float:
    recognizer = load_recognizer(model)
    results = [(recognizer.step(frame, learn=False), clip.label) for clip in clips for frame in clip.frames()]
    return float(np.mean([[h.label for h in result.hypotheses[:1]] == [label] for result, label in results if result]))


def flood_label() -> str:
    return f"flood {int(time.time() / 3) % FLOOD_LABELS}"


def late_label() -> LabelSpan:
    return LabelSpan(label=flood_label(), start=time_message(time.time() - 4), end=time_message(time.time() - 1))


@click.command(help=__doc__)
@click.argument("dataset", type=folder)
@click.argument("video", type=folder)
@click.option("--minutes", default=20)
def main(dataset: Path, video: Path, minutes: int) -> None:
    clips, images = open_dataset(dataset), footage(video)
    exam = [clip for clip in clips if clip.subject == clips[-1].subject]
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        model = Material(Path(scratch), [clip for clip in clips if clip not in exam], []).model
        before = accuracy(model, exam)
        harness = Ros(Path(scratch, "ros"))
        use_large_shared_memory()
        ros = stack.enter_context(harness)
        nodes = ros.run(model=model)
        process, statuses = psutil.Process(nodes.pid), ros.listen(RecognizerStatus, "recognizer_status")
        labels, spans = ros.publisher(String, "label"), ros.publisher(LabelSpan, "label_span")
        waits: list[float] = []
        cues = [Recall.Request(stimulus=stamped(images[0][::2, ::2], 0)), Recall.Request(label="flood 1")]
        askers = itertools.cycle([asker(ros.client(Recall, "recall"), cue, waits) for cue in cues])
        click.echo("| minute | resident MB | CPU % | frames/s | latency p50 ms | p99 ms | recalls | recall p50 ms |")
        click.echo("|---" * 8 + "|")
        with (
            camera(ros, images),
            repeating(lambda: labels.publish(String(data=flood_label())), LABELS_A_SECOND),
            repeating(lambda: spans.publish(late_label()), 0.2),
            repeating(lambda: next(askers)(), RECALLS_A_SECOND),
        ):
            process.cpu_percent()
            for minute in range(REPORT_MINUTES, minutes + 1, REPORT_MINUTES):
                time.sleep(60 * REPORT_MINUTES)
                p50, p99 = 1e3 * np.percentile([each for status in statuses for each in status.latencies], [50, 99])
                click.echo(
                    f"| {minute} | {process.memory_info().rss / 1e6:.0f} | {process.cpu_percent():.1f} "
                    f"| {np.mean([status.frame_rate for status in statuses]):.1f} | {p50:.1f} | {p99:.1f} "
                    f"| {len(waits)} | {1e3 * np.median(waits):.1f} |"
                )
                statuses.clear()
                waits.clear()
        nodes.stop()
        click.echo(f"Windows right of the first actions: {before:.1%} before, {accuracy(model, exam):.1%} after")


if __name__ == "__main__":
    main()
