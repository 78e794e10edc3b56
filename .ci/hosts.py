"""The camera, the recognizer, the memory and the viewer on a host each, whose links are cut and restored in turn.

Usage, as root and with iproute2: unshare --net .venv/bin/python .ci/hosts.py
The hosts are network namespaces behind one bridge. Nothing connects them with this machine's own network.
"""

import asyncio
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("test", "test/viewer")]

from ros_harness import Ros, ros_arguments, wait_for
from viewing import Webcam, open_page

from gwr_ros.msg import ActionLabel
from gwr_ros.srv import Recall

ADDRESSES = {name: f"10.77.0.{n}" for n, name in enumerate(("camera", "recognizer", "episodic_memory", "viewer"), 1)}
TOKEN = "a-token-for-this-trial"
CUTS = (5, 30)
"""Seconds: below and above the 20 s after which Fast DDS gives a host up."""


def ip(arguments, *prefix):
    subprocess.run([*prefix, "ip", *arguments.split()], check=True)


def start_on_own_host(ros, node, *arguments):
    host = ros.start("unshare", "--net", "sh", "-c", "echo ready; exec sleep 3600")
    wait_for(lambda: "ready" in host.log)
    inside = ("nsenter", f"--net=/proc/{host.pid}/ns/net")
    ip(f"link add {node} master switch up type veth peer name eth0 netns {host.pid}")
    for command in (f"address add {ADDRESSES[node]}/24 dev eth0", "link set eth0 up", "link set lo up"):
        ip(command, *inside)
    # Without shared memory in common, as on real hosts.
    alone = ("unshare", "--mount", "sh", "-c", 'mount -t tmpfs tmpfs /dev/shm && exec "$@"', "sh")
    return ros.start(*inside, *alone, Path(sys.prefix, "lib/gwr_ros", node), *arguments)


async def page_is_whole():
    async with open_page(f"http://{ADDRESSES['viewer']}:8750", headers={"Cookie": f"gwr_token_8750={TOKEN}"}) as page:
        await page.until(lambda latest: "frame" in latest and latest["health"]["memory"]["state"] == "ok")


def trial(ros):
    nodes = [start_on_own_host(ros, name) for name in ("recognizer", "episodic_memory")]
    nodes.append(start_on_own_host(ros, "viewer", *ros_arguments(host=ADDRESSES["viewer"], token=TOKEN)))
    arrivals = []
    ros.node.create_subscription(ActionLabel, "action_label", lambda _: arrivals.append(time.monotonic()), 100)
    wait_for(lambda: "serving" in nodes[-1].log)
    with Webcam(ros) as camera:
        camera.action = "wave"
        wait_for(lambda: arrivals, "a result")
        for node, seconds in [(node, seconds) for node in list(ADDRESSES)[1:] for seconds in CUTS]:
            asyncio.run(page_is_whole())
            first = len(arrivals) - 1
            ip(f"link set {node} nomaster")
            time.sleep(seconds)
            ip(f"link set {node} master switch")
            restored = time.monotonic()
            wait_for(lambda restored=restored: arrivals[-1] > restored, "a result")
            asyncio.run(page_is_whole())
            whole = time.monotonic() - restored
            label = f"{node} {seconds}"
            assert ros.teach(label=label, seconds=2.0).result().lesson
            wait_for(lambda label=label: ros.call(Recall, "recall", label=label).episodes, "the memory")
            pause = np.diff(arrivals[first:]).max()
            print(
                f"{node} cut for {seconds} s: results paused {pause:.1f} s, all whole {whole:.1f} s after", flush=True
            )
    for node in nodes:
        node.stop()


if __name__ == "__main__":
    if subprocess.check_output(["ip", "link", "show", "up"]):  # Then this is no fresh namespace.
        sys.exit(__doc__)
    for command in (
        "link set lo up",
        "link add switch up type bridge",
        f"address add {ADDRESSES['camera']}/24 dev switch",
    ):
        ip(command)
    with TemporaryDirectory() as home:
        harness = Ros(home)
        os.environ["ROS_STATIC_PEERS"] = harness.environment["ROS_STATIC_PEERS"] = ";".join(ADDRESSES.values())
        with harness as ros:
            trial(ros)
