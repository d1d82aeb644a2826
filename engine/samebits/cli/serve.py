"""The command `samebits serve`."""

import socket
from collections.abc import Callable
from importlib.util import find_spec

import click
lazy import uvicorn

from samebits.base.errors import InputError
from samebits.cli.options import Command
lazy from samebits.grading.grader import RequestLimits
lazy from samebits.grading.server import GradingService
lazy from samebits.scenes.isolation import Library


def _limit_option(name: str, default: int, text: str) -> Callable[[Command], Command]:
    return click.option(f"--max-{name}", name, type=click.IntRange(1), default=default, help=text)


@click.command(context_settings={"show_default": True})
@click.option("--model", "names", multiple=True, help="A model that scenes may name. Repeat it.")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8642, help="0 takes a free port.")
@_limit_option("bytes", 4 << 20, "The largest body of a request.")
@_limit_option("steps", 1_000_000, "The most steps in all of a request's runs.")
@_limit_option("cells", 1 << 22, "The most cells in a world of automata.")
@_limit_option("seconds", 30, "The longest time for a replay.")
@click.option("--max-mib", type=click.IntRange(512), default=2048, help="Replay memory, on Linux.")
def serve(names: tuple[str, ...], host: str, port: int, max_mib: int, **maxima: int) -> None:
    """Grade claims: POST /replay takes a scene and a claim, replays it and compares."""
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise InputError("the grader is an extra: install samebits[serve]")

    limits = RequestLimits(**maxima, memory=max_mib << 20)
    service = GradingService(Library.for_file().root, names, limits)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family) as listener:
        address, port = listener.getsockname()[:2]
        shown = f"[{address}]" if ":" in address else address
        click.echo(f"Grading at http://{shown}:{port}/replay")
        settings = uvicorn.Config(service.make_application(address), log_level="warning")
        uvicorn.Server(settings).run([listener])
