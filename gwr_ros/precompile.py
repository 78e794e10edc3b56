"""Compile every kernel now, so that the first start does not have to. The build runs this module."""

from gwr_ros.memory import episodic_memory
from gwr_ros.recognition import features, recognizer


def precompile() -> None:
    for module in (recognizer, episodic_memory, features):
        module.warm_up()


if __name__ == "__main__":
    precompile()
