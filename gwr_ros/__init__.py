"""Lifelong learning of human actions from a camera."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

# Lets a checkout find the generated gwr_ros.msg and gwr_ros.srv of a colcon build.
__path__ = extend_path(__path__, __name__)
__version__ = "0.1.0"
__all__ = ["ActionRecognizer", "EpisodicTopoART", "GammaGWR", "PredictiveHierarchy", "TopoART"]

if TYPE_CHECKING:
    from gwr_ros.networks.episodic_topoart import EpisodicTopoART
    from gwr_ros.networks.gamma_gwr import GammaGWR
    from gwr_ros.networks.predictive_hierarchy import PredictiveHierarchy
    from gwr_ros.networks.topoart import TopoART
    from gwr_ros.recognition.recognizer import ActionRecognizer

_MODULES = {
    "ActionRecognizer": "recognition.recognizer",
    "EpisodicTopoART": "networks.episodic_topoart",
    "GammaGWR": "networks.gamma_gwr",
    "PredictiveHierarchy": "networks.predictive_hierarchy",
    "TopoART": "networks.topoart",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that messages and `gwr --help` do not pay for numba.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
