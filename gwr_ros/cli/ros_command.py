"""A command that starts nodes."""

import click


class RosCommand(click.Command):
    """Hands everything from `--ros-args` on to its function, untouched, as `ros_arguments`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--ros-args") if "--ros-args" in args else len(args)
        remaining = super().parse_args(ctx, args[:split])
        ctx.params["ros_arguments"] = args[split:]
        return remaining

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[--ros-args ...]"]
