"""The command `samebits verify`."""

from pathlib import Path

import click

from samebits.base.errors import InputError, MismatchError
from samebits.cli import options
from samebits.cli.reporting import print_error
lazy from samebits.cli import scene_work
lazy from samebits.scenes.reading import scene_files


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=options.INPUT)
def verify(paths: tuple[Path, ...]) -> None:
    """Rerun the scene in each saved file or picture, and compare the result."""
    status = 0
    for path in paths:
        try:
            scene, record = scene_files.read(path)
            if record is None:
                valid = "a scene from `samebits run --save`, or a picture that samebits wrote"
                raise InputError(f"{path}: it records no hash to verify. Valid: {valid}")
            scene_work.call(scene_work.verify, path, scene, {"input": path}, record=record)
            click.echo(f"{path}: ok, generation {record.generation}, hash {record.hash}")
        except (InputError, MismatchError) as error:
            status = max(status, print_error(error))
    raise SystemExit(status)
