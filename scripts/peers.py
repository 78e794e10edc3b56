"""Time the peers and this package in one run, on the same input.

python3.11 -m venv /tmp/peers && /tmp/peers/bin/pip install mediapipe==0.10.21 artlib==0.1.12
python scripts/peers.py /tmp/peers/bin/python $GWR_DATA/weizmann $GWR_DATA/utd_mhad_rgb

The peers' Python runs this file too, so each side imports its own packages where it needs them.
"""

import argparse
import runpy
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from gwr_ros.evaluation.bench.material import Material

ROUNDS = 3
WARM_UP_IMAGES = 10
STEPS = 50
Row = tuple[str, float, str, float]


def seconds_a_step(step: Callable[[Any], object], inputs: Any) -> float:
    start = process_time()
    for one in inputs:
        step(one)
    return (process_time() - start) / len(inputs)


def time_mediapipe(images: np.ndarray) -> float:
    """MediaPipe Pose with its defaults: it tracks, and runs its detector only when it has lost the person."""
    import mediapipe

    rgb = np.ascontiguousarray(images[..., ::-1])
    with mediapipe.solutions.pose.Pose() as pose:
        seconds_a_step(pose.process, rgb[:WARM_UP_IMAGES])
        return seconds_a_step(pose.process, rgb[WARM_UP_IMAGES:])


def time_artlib(samples: np.ndarray) -> float:
    """artlib's TopoART, which has one module, learning samples that it has a category for."""
    from artlib import FuzzyART, TopoART

    network = TopoART(FuzzyART(rho=0.86, alpha=0.001, beta=1.0), beta_lower=0.5, tau=10**6, phi=1)
    coded = np.hstack([samples, 1 - samples]).astype(float)
    network.fit(coded)
    return seconds_a_step(network.step_fit, coded[:STEPS])


def time_reference(dimension: int, depth: int, neurons: int) -> float:
    """The tests' NumPy Gamma-GWR, given a ring of as many neurons as the benchmark's network has."""
    from gwr_ros.evaluation.bench.networks import gwr_sequence

    reference = Path(__file__).parents[1] / "test/networks/reference_gwr.py"
    network = runpy.run_path(str(reference))["ReferenceGwr"](depth, 0.0)
    sequence = gwr_sequence(dimension, neurons, neurons)
    for index, sample in enumerate(sequence):
        network.add(np.tile(sample.astype(float), (depth + 1, 1)), "label")
        network.edges[frozenset((index, (index + 1) % neurons))] = 0
    return seconds_a_step(partial(network.learn_one, label="label"), sequence[:STEPS])


def ask_peer(python: Path, timer: Callable[[np.ndarray], float], inputs: np.ndarray, scratch: Path) -> float:
    np.save(scratch / "inputs.npy", inputs)
    program = (
        f"import runpy, numpy, sys; print(runpy.run_path(sys.argv[1])['{timer.__name__}'](numpy.load(sys.argv[2])))"
    )
    run = subprocess.run([python, "-c", program, __file__, scratch / "inputs.npy"], capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"{timer.__name__} failed:\n{run.stderr}")
    return float(run.stdout.split()[-1])


def frame_rows(python: Path, material: "Material") -> list[Row]:
    """The two take turns, so that both meet the same load; each one's quickest round counts."""
    from gwr_ros.evaluation.bench.pipeline import CASES, frame_times

    images = np.array([still.image for still in material.stills])
    theirs, ours = [], []
    for _ in range(ROUNDS):
        theirs.append(1e3 * ask_peer(python, time_mediapipe, images, material.scratch))
        ours.append([frame_times(material, material.model, case).mean() for case in CASES])
    return [
        (case, ms, "MediaPipe Pose, one person", min(theirs)) for case, ms in zip(CASES, np.min(ours, 0), strict=True)
    ]


def network_rows(python: Path, material: "Material") -> list[Row]:
    from gwr_ros.evaluation.bench import networks

    samples = networks.art_samples(networks.ART_CATEGORIES)
    theirs = [
        (networks.art_measure(len(samples)), "artlib", ask_peer(python, time_artlib, samples, material.scratch)),
        *((networks.gwr_measure(*size), "plain NumPy", time_reference(*size)) for size in networks.GWR_SIZES),
    ]
    ours = networks.measure(material)
    return [(measure, ours[measure], peer, 1e6 * seconds) for measure, peer, seconds in theirs]


def main() -> None:
    from gwr_ros.evaluation.bench.material import Material
    from gwr_ros.evaluation.bench.timing import machine
    from gwr_ros.evaluation.reporting import table
    from gwr_ros.threads import limit_threads

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", type=Path, help="of the peers' environment")
    parser.add_argument("dataset", type=Path, help="what the model learns first")
    parser.add_argument("video", type=Path, help="what is timed")
    parser.add_argument("--networks", action="store_true", help="also time the networks beside theirs")
    arguments = parser.parse_args()
    limit_threads()
    with TemporaryDirectory() as scratch:
        material = Material.open(Path(scratch), arguments.dataset, arguments.video)
        rows = frame_rows(arguments.python, material)
        rows += network_rows(arguments.python, material) if arguments.networks else []
    header = ["measure", "gwr_ros", "peer", "its time", "times less"]
    print(f"{machine()}\n\n" + table(header, [(*row, row[3] / row[1]) for row in rows]))


if __name__ == "__main__":
    main()
