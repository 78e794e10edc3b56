"""The sections of `gwr bench`. Each is the function `measure` in the module of its name."""

SECTIONS = {
    "pipeline": "a VGA frame: one person learning and recognising, four people, an empty room",
    "budget": "the same after 50 labels of 30 s each",
    "networks": "a step of the Gamma-GWR and of Episodic TopoART",
    "inputs": "video files, bags, many clips, Python and evaluate, also at ten times the size",
    "storage": "save, load and recall",
    "startup": "the time to a first result, and to the help",
}
