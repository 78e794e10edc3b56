"""The package's message definitions as text, for reading and writing bags without ROS."""

from pathlib import Path


def message_definitions() -> dict[str, str]:
    """The text of each .msg file by its type's name, such as `gwr_ros/msg/LabelSpan`."""
    package = Path(__file__).parent
    installed, checkout = package / "definitions", package.parent / "msg"
    folder = installed if installed.is_dir() else checkout
    return {f"gwr_ros/msg/{path.stem}": path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.msg"))}
