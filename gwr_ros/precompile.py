"""Compile every kernel now, so that the first start does not have to. The build runs this module."""

from gwr_ros.memory import episodic_memory
from gwr_ros.networks.gamma_gwr import GammaGWR
from gwr_ros.networks.topoart import TopoART
from gwr_ros.recognition import features, recognizer


def precompile() -> None:
    for module in (recognizer, episodic_memory, features):
        module.warm_up()
    # What only the networks' own users call.
    for network in (GammaGWR(), TopoART()):
        network.learn_one([0.5])
        network.predict_one([0.5])


if __name__ == "__main__":
    precompile()
