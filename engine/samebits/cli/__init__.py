"""The command line. Each command imports the engine only when it runs."""

from typing import Any

import click

from samebits.base.errors import InputError, MismatchError
from samebits.base.version import VERSION
from samebits.cli import (
    audit,
    doctor,
    init,
    jobs,
    listings,
    pack,
    pins,
    records,
    run,
    search,
    serve,
    sweep,
    verify,
)
from samebits.cli.reporting import complain


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (InputError, MismatchError, OSError, MemoryError) as error:
            ctx.exit(complain(error))
        except KeyboardInterrupt:
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="samebits")
def main() -> None:
    """Cellular automata, simulations and figures that are the same, bit for bit, everywhere.

    Exit status: 0 fine, 1 a hash or claim does not hold, 2 bad input.
    """


for _command in (
    run.run,
    verify.verify,
    init.init,
    pins.pins,
    audit.audit,
    sweep.sweep,
    serve.serve,
    search.search,
    jobs.jobs,
    records.records,
    pack.pack,
    listings.tilings,
    listings.rules,
    listings.presets,
    listings.schema,
    doctor.doctor,
):
    main.add_command(_command)
