"""What commands write to standard error: failures, and the progress of long runs."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import click

from samebits.base.errors import MismatchError, worded

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 10.0


def complain(error: BaseException) -> int:
    """Print a failure, and give its exit status."""
    click.echo(f"samebits: {worded(error)}", err=True)
    return 1 if isinstance(error, MismatchError) else 2


@contextmanager
def progress(total: int, noun: str = "generations") -> Iterator[Callable[[int], None]]:
    """Count what is done. Short runs show nothing, a terminal gets a bar, and a log gets lines."""
    done, due = 0, None
    show: Callable[[int], None] | None = None

    def advance(more: int) -> None:
        nonlocal done, due, show
        done += more
        # The clock starts at the first report, so that compiling does not count.
        due = due or time.monotonic() + _QUIET_SECONDS
        if show:
            show(more)
        elif time.monotonic() >= due and done < total:
            if sys.stderr.isatty():
                bar = click.progressbar(length=total, label=noun, file=sys.stderr, show_pos=True)
                show = stack.enter_context(bar).update
                show(done)
            else:
                click.echo(f"{done:,} of {total:,} {noun} ({100 * done // total}%)", err=True)
                due = time.monotonic() + _SECONDS_BETWEEN_LINES

    with ExitStack() as stack:
        yield advance
