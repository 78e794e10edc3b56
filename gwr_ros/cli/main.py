"""The command group. Each command is `command` in the module of its name."""

import io
import logging
import os
import sys
from importlib import import_module
from typing import Any

import click

from gwr_ros import __version__
from gwr_ros.errors import GwrError
from gwr_ros.threads import limit_threads

COMMANDS = (
    "demo",
    "run",
    "play",
    "learn",
    "recognize",
    "lessons",
    "unteach",
    "relabel",
    "merge",
    "rebuild",
    "questions",
    "answer",
    "recall",
    "forget",
    "info",
    "doctor",
    "export",
    "evaluate",
    "reproduce",
    "bench",
)


class Commands(click.Group):
    """Imports a command when it is called, and reports what the user can put right as one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__package__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        limit_threads()
        # OpenCV would add its own lines to our message about a missing camera.
        os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
        logging.basicConfig(format="%(message)s")
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack a label's characters.
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            error.ctx = None  # Leaves out the usage text.
            raise
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects.
        except (GwrError, OSError) as error:
            raise click.ClickException(" ".join(str(error).splitlines())) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__, prog_name="gwr")
def main() -> None:
    """Learn human actions from a camera, online and for life."""
