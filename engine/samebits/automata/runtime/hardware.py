"""Choosing the threads and the GPU that a world may use."""

from samebits.automata.runtime.backends.bounded import Hardware
from samebits.scenes.context import Context
lazy from samebits.automata.kernels.gpu.device import Gpu
lazy from samebits.automata.runtime import gpu_self_test


def choose_hardware(backend: str = "auto", threads: int | None = None) -> Hardware:
    """The hardware for "cpu", "gpu" or "auto", which takes a GPU only where it is faster."""
    threads = Context(backend, threads).thread_count
    if backend != "gpu":
        return Hardware(threads, None, _find_gpu if backend == "auto" else None)

    return Hardware(threads, gpu_self_test.require_trusted_gpu())


def _find_gpu(may_test: bool) -> Gpu | None:
    return gpu_self_test.find_trusted_gpu(may_test)
