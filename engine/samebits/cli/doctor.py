"""The command `samebits doctor`."""

import json
import platform
from pathlib import Path

import click
lazy from llvmlite import binding

from samebits.base.errors import InputError, MismatchError
from samebits.base.version import VERSION
lazy from samebits.automata.kernels.gpu import device
lazy from samebits.automata.runtime.gpu_self_test import verdict
lazy from samebits.base.installation import cache_folder, cores
lazy from samebits.book import checking
lazy from samebits.book.book import Book
lazy from samebits.book.pins import gate, golden_tables
lazy from samebits.scenes import registry


def _check_pins() -> dict[str, str]:
    """Say whether the engine's pins match and, inside a book, whether the figures' do."""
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
    """Show the processor and GPUs, test each GPU, and check the engine's pins.

    The status is 1 if a pin or a self-test fails. Having no GPU is no failure.
    """
    about = {
        "samebits": f"{VERSION}, Python {platform.python_version()}, {platform.platform()}",
        "processor": f"{binding.get_host_cpu_name()}, {cores()} threads",
        "cache": str(cache_folder()),
    }
    lines, adapters, outcomes = [f"{key}: {value}" for key, value in about.items()], [], []
    for gpu in device.adapters():
        outcomes.append(outcome := verdict(gpu, afresh=True))
        mib = gpu.max_bytes >> 20
        identity = {"name": gpu.name, "driver": gpu.driver, "hardware": gpu.is_hardware}
        adapters.append(identity | {"max_buffer_mib": mib, "self_test": outcome})
        kind = "hardware" if gpu.is_hardware else "software, used only with --gpu"
        lines += [f"adapter: {gpu.name} ({kind})", f"  driver: {gpu.driver}"]
        lines += [f"  largest buffer: {mib:,} MiB", f"  self-test: {outcome}"]
    pins = _check_pins()
    lines += ["adapter: none"] * (not adapters) + [f"{key} pins: {pins[key]}" for key in pins]
    report = {**about, "adapters": adapters, "pins": pins}
    click.echo(json.dumps(report) if as_json else "\n".join(lines))
    if any(text.startswith("failed") for text in (*outcomes, *pins.values())):
        raise SystemExit(1)
