"""What each part of the default hierarchy adds."""

from gwr_ros.errors import InputError
from gwr_ros.evaluation.ablations import ablations
from gwr_ros.evaluation.experiment import Cell
from gwr_ros.evaluation.fitting.priors import see_movements
from gwr_ros.evaluation.protocols.untaught import openset
from gwr_ros.evaluation.results import Finding
from gwr_ros.evaluation.study import Study
from gwr_ros.recognition.hierarchy import RobotHierarchy


def ablation(study: Study) -> Finding:
    """The `openset` protocol for each variant. Compare them where they name the same share of untaught windows."""
    if study.settings.get("preset") == "paper":
        raise InputError("the ablations are those of the default preset")
    whole, settings = study.settings.get("hierarchy", RobotHierarchy), study.settings
    figures: dict[str, Cell] = {}
    try:
        for name, factory in {"whole": whole, **ablations(whole, see_movements())}.items():
            study.settings = {**settings, "hierarchy": factory}
            found = openset(study).figures
            figures |= {f"{name}: {one}": found[one] for one in found if one.startswith(("naming", "windows right"))}
    finally:
        study.settings = settings
    return Finding(figures)
