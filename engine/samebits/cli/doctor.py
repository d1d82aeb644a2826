"""samebits doctor"""

import json
import platform
from pathlib import Path
from typing import Any

import click

from samebits.base.errors import InputError, MismatchError
from samebits.base.version import VERSION


def _adapters() -> list[dict[str, Any]]:
    from samebits.automata.kernels.gpu.device import adapters
    from samebits.automata.runtime.gpu_self_test import verdict

    return [
        {
            "name": gpu.name,
            "driver": gpu.driver,
            "hardware": gpu.is_hardware,
            "max_buffer_mib": gpu.max_bytes >> 20,
            "self_test": verdict(gpu, afresh=True),
        }
        for gpu in adapters()
    ]


def _pins() -> dict[str, str]:
    from samebits.book import checking
    from samebits.book.book import Book
    from samebits.book.pins import gate, golden_tables
    from samebits.scenes import registry

    try:
        gate.check_sources(registry.installed())
    except MismatchError as error:
        return {"engine": f"failed: {error}"}
    found = {"engine": f"all {len(golden_tables.read(registry.installed())):,} match"}
    try:
        verdicts = checking.check_figures(Book.around(Path.cwd()))
    except InputError:
        return found
    failed = ", ".join(verdict.id for verdict in verdicts if verdict.errors)
    return found | {"figures": f"failed: {failed}" if failed else f"all {len(verdicts):,} match"}


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def doctor(as_json: bool) -> None:
    """Show the processor and the GPUs, test those again, and check the pins.

    The status is 1 if a pin or a self-test fails. Having no GPU is no failure.
    """
    from llvmlite import binding

    from samebits.base import installation
    from samebits.base.installation import cores

    about = {
        "samebits": f"{VERSION}, Python {platform.python_version()}, {platform.platform()}",
        "processor": f"{binding.get_host_cpu_name()}, {cores()} threads",
        "cache": str(installation.cache_folder()),
    }
    adapters, pins = _adapters(), _pins()
    lines = [f"{key}: {value}" for key, value in about.items()]
    for gpu in adapters:
        kind = "hardware" if gpu["hardware"] else "software, used only with --gpu"
        lines += [f"adapter: {gpu['name']} ({kind})", f"  driver: {gpu['driver']}"]
        lines += [
            f"  largest buffer: {gpu['max_buffer_mib']:,} MiB",
            f"  self-test: {gpu['self_test']}",
        ]
    lines += ["adapter: none"] * (not adapters) + [f"{key} pins: {pins[key]}" for key in pins]
    click.echo(
        json.dumps({**about, "adapters": adapters, "pins": pins}) if as_json else "\n".join(lines)
    )
    if any(
        text.startswith("failed") for text in (*pins.values(), *(g["self_test"] for g in adapters))
    ):
        raise SystemExit(1)
