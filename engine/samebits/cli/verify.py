"""samebits verify"""

from pathlib import Path

import click

from samebits.cli.reporting import complain, progress
from samebits.errors import InputError, MismatchError


@click.command()
@click.argument(
    "paths",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(path_type=Path, readable=False),
)
@click.pass_context
def verify(context: click.Context, paths: tuple[Path, ...]) -> None:
    """Make saved scenes and pictures again from the files alone, and compare."""
    from samebits.render import verifying
    from samebits.world.sources import read_scene

    status = 0
    for path in paths:
        try:
            scene = read_scene(path)
            with progress(scene.total_steps + scene.shown_steps) as advance:
                record = verifying.verify(path, scene, advance)
            click.echo(f"{path}: ok, generation {record.generation}, hash {record.hash}")
        except (InputError, MismatchError) as error:
            status = max(status, complain(error))
    context.exit(status)
