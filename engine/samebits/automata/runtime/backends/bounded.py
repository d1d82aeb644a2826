"""Where each field of a world steps. No result depends on it."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from samebits.automata.kernels.cpu.backend import CpuBackend
from samebits.automata.kernels.cpu.sandpile import stabilisation
from samebits.automata.kernels.programs import MAX_AGE, Contents, Program
from samebits.automata.tilings.domain import Domain
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import UInts32
from samebits.base.errors import TooLargeError

if TYPE_CHECKING:  # only a world that may use a GPU loads wgpu
    from samebits.automata.kernels.gpu.device import Gpu
    from samebits.automata.kernels.gpu.stepping import FieldStepper

SECONDS_TO_TRY = 3.0
"""Finding a GPU and loading a world onto it is tried only if the CPU has so long still to go."""
SECONDS_TO_TEST = 60.0
"""And so long, if the GPU has yet to take its self-test."""
_FIRST_GPU_COST = 25_000_000
_Key = tuple[object, ...]


@dataclass(frozen=True)
class Hardware:
    """What a world may use: threads, and either a GPU or the means to look for one."""

    threads: int
    gpu: "Gpu | None" = None
    find_gpu: "Callable[[bool], Gpu | None] | None" = None
    """Called if a GPU might pay, with whether there is time for an adapter's self-test."""

    @property
    def may_look(self) -> bool:
        """Whether a GPU is used only where it turns out faster."""
        return self.find_gpu is not None


def serial_part(programs: Sequence[Program]) -> str | None:
    """What among the programs cannot step in parallel."""
    return next((p.form.serial_name for p in programs if p.form.serial_name), None)


class Backends:
    """The back ends of one world."""

    def __init__(self, land: Domain, hardware: Hardware) -> None:
        self._land, self.hardware, self._cpu = land, hardware, CpuBackend(land, hardware.threads)
        self._gpu, self._gpu_seconds = hardware.gpu, 0.0
        self._steppers: dict[_Key, FieldStepper | str] = {}
        """For the programs of a field, their stepper or why they have none."""
        self._next: dict[_Key, FieldStepper | None] = {}
        self._speeds: dict[_Key, dict[Literal["cpu", "gpu"], float]] = defaultdict(dict)
        """The last seconds for a generation."""
        self.used_gpu, self.cpu_reasons = False, dict[str, None]()

    @property
    def setup_seconds(self) -> float:
        """The time that they have spent getting ready."""
        return self._cpu.setup_seconds + self._gpu_seconds

    @property
    def name(self) -> str:
        """What has done the work so far, or is meant to."""
        cpu = "cpu" + f" ({'; '.join(self.cpu_reasons)})" * bool(self.cpu_reasons)
        if self._gpu is None or not (self.used_gpu or (self.hardware.gpu and not self.cpu_reasons)):
            return cpu
        return f"gpu ({self._gpu.name})" + f" and {cpu}" * bool(self.cpu_reasons)

    def _stepper(self, programs: Sequence[Program], states: int) -> "FieldStepper | None":
        if self._gpu is None:
            return None
        if (key := _key(programs, states)) not in self._steppers:
            from samebits.automata.kernels.gpu.stepping import field_stepper

            began = time.perf_counter()
            try:
                serial = (
                    "Golly's grids" if self._land.boundary[0].isupper() else serial_part(programs)
                )
                self._steppers[key] = (
                    f"the GPU does not run {serial}"
                    if serial
                    else field_stepper(self._gpu, self._land, states, [programs])
                )
            except TooLargeError as error:
                self._steppers[key] = str(error)
            self._gpu_seconds += time.perf_counter() - began
        if isinstance(found := self._steppers[key], str):
            self.cpu_reasons[found] = None
            return None
        return found

    def _chosen(
        self, programs: Sequence[Program], states: int, contents: Contents, ahead: int
    ) -> "FieldStepper | None":
        """Unless told to, a GPU gets a stretch of a long run, and the rest if it was faster."""
        if self.hardware.may_look:
            speeds = self._speeds[_key(programs, states)]
            seconds = ahead * speeds.get("cpu", 0) * (serial_part(programs) is None)
            is_here = isinstance(contents.place, tuple)
            too_short = is_here and seconds < SECONDS_TO_TRY
            was_slower = speeds.get("gpu", 0) > speeds.get("cpu", 0)
            if too_short or was_slower:
                return None
            self._gpu = self._gpu or self._look(seconds >= SECONDS_TO_TEST)
        return self._stepper(programs, states) if programs else None

    def _look(self, may_test: bool) -> "Gpu | None":
        began = time.perf_counter()
        try:
            return self.hardware.find_gpu(may_test) if self.hardware.find_gpu else None
        except (ImportError, OSError, RuntimeError):  # a GPU is only an option
            return None
        finally:
            self._gpu_seconds += time.perf_counter() - began

    def plan(self, programs: Sequence[Program], states: int, contents: Contents, ahead: int) -> int:
        """Choose where a field steps next, given how many generations may go by without a look.

        Gives roughly the nanoseconds of one, or 0 if the work comes to an end by itself.
        """
        key = _key(programs, states)
        self._next[key] = self._chosen(programs, states, contents, ahead)
        if self._next[key] is None:
            return self._cpu.cost(programs, contents.on_host[0]) if programs else 0
        speeds = self._speeds[key]
        # A trial is a quarter of the CPU's stretch, in case the GPU is far slower.
        return int((speeds.get("gpu") or 4 * speeds.get("cpu", 0)) * 1e9) or _FIRST_GPU_COST

    def run(
        self,
        programs: Sequence[Program],
        states: int,
        contents: Contents,
        generations: int,
        left: int,
    ) -> None:
        """Step a field. Nobody looks at its ages for `left` generations, these among them."""
        key, aged = _key(programs, states), left - generations < MAX_AGE
        if stepper := self._next.get(key):
            stepper.take(contents)
        began = time.perf_counter() - self.setup_seconds
        if stepper:
            stepper.run(contents, [programs], generations, aged)
            self.used_gpu = True
            if self.hardware.may_look:
                self.cpu_reasons["for part of the run"] = None
        else:
            cells, ages = contents.on_host
            self._cpu.run(programs, cells, ages if aged else None, generations)
        spent = time.perf_counter() - self.setup_seconds - began
        self._speeds[key]["gpu" if stepper else "cpu"] = spent / generations

    def forget(self) -> None:
        """Free what was made for automata that may now be gone."""
        for made in (self._steppers, self._next, self._speeds, self._cpu.runners):
            made.clear()

    def settled(
        self, heights: UInts32, land: Domain, kind: Neighbourhood, pile: tuple[int, int] = (0, 0)
    ) -> UInts32:
        """A sandpile at rest: these heights or, if they are empty, a pile of (grains, cell)."""
        if gpu := self.hardware.gpu:
            from samebits.automata.kernels.gpu.sandpiles import stabilise

            try:
                with gpu.working():
                    heights, self.used_gpu = stabilise(gpu, heights, land, kind, pile), True
                return heights
            except TooLargeError as error:
                self.cpu_reasons[str(error)] = None
        threads = self.hardware.threads
        if pile[0]:
            return stabilisation.stabilise_pile(*pile, land, kind, threads)
        return stabilisation.stabilise(heights, land, kind, threads)

    def identity(self, kind: Neighbourhood) -> UInts32:
        """The recurrent pile that changes no other when it is added."""
        land = self._land
        twice = np.broadcast_to(2 * (land.degrees(kind) - 1), land.shape).astype(np.uint32).ravel()
        return self.settled(twice - self.settled(twice, land, kind), land, kind)


def _key(programs: Sequence[Program], states: int) -> _Key:
    """A form can be too large to hash each time. The runners that are keyed by it keep it alive."""
    return states, *((id(p.form), p.neighbours, p.steps_per_gen) for p in programs)
