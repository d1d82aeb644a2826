"""samebits verify"""

from pathlib import Path

import click

from samebits.base.errors import InputError, MismatchError, located
from samebits.cli.reporting import complain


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
    from samebits.cli import scene_work
    from samebits.models.discovery import Library
    from samebits.scenes import isolation
    from samebits.scenes.scene_files import read_scene

    status = 0
    for path in paths:
        try:
            scene, library = read_scene(path), Library.for_file(path)
            name = scene_work.path_for(path, scene, library)
            with located(path):
                record = isolation.call(scene_work.verify, scene, library, [name], path=name)
            click.echo(f"{path}: ok, generation {record.generation}, hash {record.hash}")
        except (InputError, MismatchError) as error:
            status = max(status, complain(error))
    context.exit(status)
