"""Choosing the threads and the GPU that a world may use."""

from typing import TYPE_CHECKING

from samebits.automata.runtime.backends.bounded import Hardware
from samebits.base.errors import InputError, unknown
from samebits.base.installation import cores

if TYPE_CHECKING:  # only a world that may use a GPU loads wgpu
    from samebits.automata.kernels.gpu.device import Gpu

MAX_THREADS = 1024
BACKENDS = ("auto", "cpu", "gpu")


def choose_hardware(backend: str = "auto", threads: int | None = None) -> Hardware:
    """The hardware for "cpu", "gpu" or "auto", which takes a GPU only where it pays."""
    if threads is not None and not 1 <= threads <= MAX_THREADS:
        raise InputError(f"threads must be from 1 to {MAX_THREADS}, not {threads}")
    if backend not in BACKENDS:
        raise unknown("backend", str(backend), BACKENDS)
    if backend != "gpu":
        return Hardware(threads or cores(), None, _find_gpu if backend == "auto" else None)
    from samebits.automata.runtime import gpu_self_test

    return Hardware(threads or cores(), gpu_self_test.any_trusted())


def _find_gpu(may_test: bool) -> "Gpu | None":
    from samebits.automata.runtime import gpu_self_test

    return gpu_self_test.trusted_hardware(may_test)
