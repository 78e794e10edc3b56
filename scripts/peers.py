"""Time the peers and this package in one run, on the same input.

python -m venv /tmp/peers && /tmp/peers/bin/pip install mediapipe==0.10.21 artlib
python scripts/peers.py /tmp/peers/bin/python $GWR_DATA/weizmann $GWR_DATA/utd_mhad_rgb
"""

import json
import runpy
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.evaluation.bench import networks, pipeline
from gwr_ros.evaluation.bench.material import Material
from gwr_ros.evaluation.bench.timing import REPEATS, cpu_seconds, machine
from gwr_ros.evaluation.reporting import table
from gwr_ros.threads import limit_threads

SCRIPTS = Path(__file__).parent
REFERENCE_STEPS = 100
EXISTING = click.Path(exists=True, path_type=Path)


def time_peer(python: Path, peer: str, samples: Array, scratch: Path) -> float:
    """Seconds a step, in the quickest of as many runs as this package gets."""
    np.save(scratch / "samples.npy", samples)
    command = [python, SCRIPTS / "peer_timings.py", peer, scratch / "samples.npy"]
    runs = [subprocess.run(command, capture_output=True, text=True) for _ in range(REPEATS)]
    if runs[0].returncode:
        raise click.ClickException(f"{peer} failed:\n{runs[0].stderr}")
    quickest = min((json.loads(run.stdout) for run in runs), key=lambda timing: timing["seconds"])
    click.echo(f"{peer}: {quickest}", err=True)
    return float(quickest["seconds"])


def time_reference(dimension: int, depth: int, neurons: int) -> float:
    """The tests' NumPy Gamma-GWR, given a ring of as many neurons as the benchmark's network has."""
    network = runpy.run_path(str(SCRIPTS.parent / "test/networks/reference_gwr.py"))["ReferenceGwr"](depth, 0.0)
    sequence = networks.gwr_sequence(dimension, neurons, neurons)
    for index, sample in enumerate(sequence):
        network.add(np.tile(sample.astype(float), (depth + 1, 1)), "label")
        network.edges[frozenset((index, (index + 1) % neurons))] = 0
    steps = sequence[:REFERENCE_STEPS]
    return sum(cpu_seconds(partial(network.learn_one, sample, "label")) for sample in steps) / len(steps)


@click.command(help=__doc__)
@click.argument("python", type=EXISTING)
@click.argument("dataset", type=EXISTING)
@click.argument("video", type=EXISTING)
def main(python: Path, dataset: Path, video: Path) -> None:
    limit_threads()
    with TemporaryDirectory() as scratch:
        material = Material.open(Path(scratch), dataset, video)
        images = np.array([still.image for still in material.stills])
        mediapipe = 1e3 * time_peer(python, "mediapipe", images, material.scratch)
        ours = pipeline.measure(material) | networks.measure(material)
        artlib = 1e6 * time_peer(python, "artlib", networks.art_samples(networks.ART_CATEGORIES), material.scratch)
    peers = [
        (pipeline.LEARNING, "MediaPipe Pose", mediapipe),
        (pipeline.RECOGNISING, "MediaPipe Pose", mediapipe),
        (networks.art_measure(networks.ART_CATEGORIES), "artlib TopoART", artlib),
        *((networks.gwr_measure(*size), "plain NumPy", 1e6 * time_reference(*size)) for size in networks.GWR_SIZES),
    ]
    rows = [(measure, ours[measure], peer, theirs, theirs / ours[measure]) for measure, peer, theirs in peers]
    click.echo(f"{machine()}\n\n" + table(["measure", "gwr_ros", "peer", "its time", "times less"], rows))


if __name__ == "__main__":
    main()
