"""The commands `samebits serve` and `samebits mcp`."""

import socket
from pathlib import Path

import click
lazy import uvicorn

from samebits.base import extras
from samebits.cli.options import Command
lazy from samebits.grading.limits import RequestLimits
lazy from samebits.grading.server import GradingService
lazy from samebits.mcp.server import make_server
lazy from samebits.scenes.isolation import Library

_LIMITS = (
    ("bytes", 4 << 20, 1, "The maximum size of a request's body."),
    ("steps", 1_000_000, 1, "The most steps in all of a request's runs."),
    ("cells", 1 << 22, 1, "The most cells in a world of automata."),
    ("seconds", 30, 1, "The longest time for a replay."),
    ("mib", 2048, 512, "Replay memory, on Linux."),
)
"""The name, default, least value and help of each option."""


def _limit_options(command: Command) -> Command:
    for name, default, least, text in reversed(_LIMITS):
        kind = click.IntRange(least)
        command = click.option(f"--max-{name}", name, type=kind, default=default, help=text)(
            command
        )
    return command


@click.command(context_settings={"show_default": True})
@click.option("--model", "names", multiple=True, help="A model that scenes may name. Repeat it.")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8642, help="0 takes a free port.")
@_limit_options
def serve(names: tuple[str, ...], host: str, port: int, mib: int, **maxima: int) -> None:
    """Grade claims: POST /replay takes a scene and a claim, replays it and compares."""
    extras.require("serve", "the grader")
    limits = RequestLimits(**maxima, memory=mib << 20)
    service = GradingService(Library.for_file().root, names, limits)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family) as listener:
        address, port = listener.getsockname()[:2]
        shown = f"[{address}]" if ":" in address else address
        click.echo(f"Grading at http://{shown}:{port}/replay")
        settings = uvicorn.Config(service.make_application(address), log_level="warning")
        uvicorn.Server(settings).run([listener])


@click.command(context_settings={"show_default": True})
@_limit_options
def mcp(mib: int, **maxima: int) -> None:
    """Serve the Model Context Protocol on standard input and output, for this folder."""
    extras.require("mcp", "the MCP server")
    make_server(Path.cwd(), RequestLimits(**maxima, memory=mib << 20)).run()
