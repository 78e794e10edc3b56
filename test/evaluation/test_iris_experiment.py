from matplotlib.figure import Figure

from gwr_ros.evaluation.experiment import Setup
from gwr_ros.evaluation.experiments import iris


def test_gwr_grows_early_and_stops_while_gng_goes_on():
    report = iris.run(Setup())
    value = {row.measure: row.paper_preset for row in report.rows}
    assert value["GWR neurons, epoch 30"] < 1.5 * value["GWR neurons, epoch 3"]
    assert value["GNG neurons, epoch 30"] > 5 * value["GNG neurons, epoch 3"]
    errors = [
        value[f"{name} quantisation error in mm, epoch {epoch}"]
        for name, epoch in [("GWR", 3), ("GNG", 30), ("GNG", 3)]
    ]
    assert max(errors[:2]) < errors[2] / 2
    report.draw(Figure())
