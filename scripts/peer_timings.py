"""Time one peer on the arrays in a file, and print its CPU seconds a step. Runs in the peers' own environment.

python peer_timings.py mediapipe IMAGES.npy
python peer_timings.py artlib SAMPLES.npy
"""

import json
import sys
import time

import numpy as np

WARM_UP_IMAGES = 10
ARTLIB_STEPS = 50


def time_mediapipe(images: np.ndarray) -> dict[str, float]:
    """MediaPipe Pose with its defaults: it tracks, and runs its detector only when it has lost the person."""
    import mediapipe

    spent, found = [], []
    with mediapipe.solutions.pose.Pose() as pose:
        for image in images:
            rgb = np.ascontiguousarray(image[..., ::-1])
            start = time.process_time()
            found.append(pose.process(rgb).pose_landmarks is not None)
            spent.append(time.process_time() - start)
    return {"seconds": float(np.mean(spent[WARM_UP_IMAGES:])), "found": float(np.mean(found))}


def time_artlib(samples: np.ndarray) -> dict[str, float]:
    """artlib's TopoART, which has one module, learning samples that it has a category for."""
    from artlib import FuzzyART, TopoART

    network = TopoART(FuzzyART(rho=0.86, alpha=0.001, beta=1.0), beta_lower=0.5, tau=10**6, phi=1)
    coded = np.hstack([samples, 1 - samples]).astype(float)
    network.fit(coded)
    start = time.process_time()
    for sample in coded[:ARTLIB_STEPS]:
        network.step_fit(sample)
    return {"seconds": (time.process_time() - start) / ARTLIB_STEPS, "categories": len(network.W)}


if __name__ == "__main__":
    peer, path = sys.argv[1:]
    print(json.dumps({"mediapipe": time_mediapipe, "artlib": time_artlib}[peer](np.load(path, mmap_mode="r"))))
