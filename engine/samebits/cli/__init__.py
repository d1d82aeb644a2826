"""The command line. Each command imports the engine only when it runs."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from samebits.base.errors import InputError, MismatchError
from samebits.base.version import VERSION
from samebits.cli.reporting import print_error

_COMMANDS = (
    "run run:identify run:census verify init new pins audit sweep serve serve:mcp "
    "search jobs records pack "
    "listings:tilings listings:rules listings:presets listings:schema doctor"
)
"""Each is `module:function` in this package, or one name for both. The manual has this order."""


class _ErrorReportingGroup(click.Group):
    """Turns an expected error in any command into a message and an exit status."""

    def invoke(self, ctx: click.Context) -> Any:
        # Output in a legacy encoding, such as Windows' cp1252, may have no bytes for a name.
        if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (InputError, MismatchError, OSError, MemoryError) as error:
            ctx.exit(print_error(error))
        except KeyboardInterrupt:
            ctx.exit(130)


@click.group(cls=_ErrorReportingGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="samebits")
def main() -> None:
    """Cellular automata, simulations and figures that are the same, bit for bit, everywhere.

    Exit status: 0 fine, 1 a hash or claim does not hold, 2 bad input.
    """


for _entry in _COMMANDS.split():
    _module, _, _function = _entry.partition(":")
    main.add_command(getattr(import_module(f"{__name__}.{_module}"), _function or _module))
