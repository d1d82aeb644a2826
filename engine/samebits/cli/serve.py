"""samebits serve"""

import socket
from importlib.util import find_spec

import click

from samebits.base.errors import InputError

_POSITIVE = click.IntRange(1)


@click.command(context_settings={"show_default": True})
@click.option("--model", "names", multiple=True, help="A model that scenes may name. Repeat it.")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8642, help="0 takes a free one.")
@click.option("--max-bytes", type=_POSITIVE, default=4 << 20, help="Of a request's body.")
@click.option("--max-steps", type=_POSITIVE, default=1_000_000, help="Of all a request's runs.")
@click.option("--max-cells", type=_POSITIVE, default=1 << 22, help="Of a world of automata.")
@click.option("--max-seconds", type=_POSITIVE, default=30, help="Of a replay.")
@click.option("--max-mib", type=click.IntRange(512), default=2048, help="Of its memory, on Linux.")
def serve(
    names: tuple[str, ...],
    host: str,
    port: int,
    max_bytes: int,
    max_steps: int,
    max_cells: int,
    max_seconds: int,
    max_mib: int,
) -> None:
    """Grade claims: POST /replay takes a scene and a claim, replays it and compares."""
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise InputError("the grader is an extra: install samebits[serve]")
    import uvicorn

    from samebits.grading.grader import Limits
    from samebits.grading.server import Grader
    from samebits.models.normalise import model_name
    from samebits.scenes.isolation import Library

    limits = Limits(max_bytes, max_steps, max_cells, max_seconds, max_mib << 20)
    grader = Grader(Library.for_file().root, list(map(model_name, names)), limits)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family) as listener:
        address, port = listener.getsockname()[:2]
        shown = f"[{address}]" if ":" in address else address
        click.echo(f"Grading at http://{shown}:{port}/replay")
        settings = uvicorn.Config(grader.application(address), log_level="warning")
        uvicorn.Server(settings).run([listener])
