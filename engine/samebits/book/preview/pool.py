"""The supervisor's renderers: starting them, giving them jobs, and stopping those."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from samebits.base import installation
from samebits.book.preview.channels import Child
from samebits.book.preview.messages import Finished, Job, Preload, Progress, Stop
from samebits.sandbox.workers import describe_exit

_MOST_AT_ONCE = 4
"""A renderer holds a copy of the engine, and one job may use every core by itself."""
_MOST_EXTRA = 4
"""How many more may run, so that slow jobs do not hold up the rest."""
_MOST_IDLE = 2
_SLOW_SECONDS = 10
_SECONDS_TO_STOP = 1


class Renderer:
    """A handle on a renderer. `receive` is given it with each of its messages, on any thread."""

    def __init__(self, root: Path, receive: Receiver) -> None:
        module = "samebits.book.preview.renderer"
        self.child = Child(module, root, Progress | Finished, lambda said: receive(self, said))


type Receiver = Callable[[Renderer, Progress | Finished | None], object]


@dataclass
class Running:
    """A job that a renderer has. Times are those of `time.monotonic`."""

    renderer: Renderer
    started: float
    position: str = ""
    stopped: float | None = None
    """When it was told to stop, if it has been."""

    @property
    def seconds(self) -> float:
        """How long it has run."""
        return time.monotonic() - self.started


class Pool:
    """Renderers, which are started as they are needed. `running` has their jobs by figure."""

    def __init__(self, root: Path, receive: Receiver) -> None:
        self._root, self._receive = root, receive
        self._idle = [Renderer(root, receive)]
        self.running: dict[str, Running] = {}

    def preload(self, figures: list[str]) -> None:
        """Have the next renderer get ready for scenes like these."""
        self._idle[-1].child.send(Preload(figures))

    def has_room(self, is_urgent: bool) -> bool:
        """Whether another job may start. One place is kept for a figure that somebody awaits."""
        places = min(installation.cores(), _MOST_AT_ONCE)
        quick = sum(job.seconds < _SLOW_SECONDS for job in self.running.values())
        return quick < places + is_urgent and len(self.running) < places + _MOST_EXTRA + is_urgent

    def start(self, job: Job) -> None:
        """Give a job to the renderer that worked last, whose kernels are likeliest to be loaded."""
        renderer = self._idle.pop() if self._idle else Renderer(self._root, self._receive)
        self.running[job.figure] = Running(renderer, time.monotonic())
        renderer.child.send(job)

    def stop(self, figure: str) -> None:
        """Ask a job to stop at its next heartbeat. `kill_overdue` deals with one that does not."""
        if (job := self.running.get(figure)) and job.stopped is None:
            job.stopped = time.monotonic()
            job.renderer.child.send(Stop())

    def kill_overdue(self) -> None:
        """Kill the renderers that have not stopped in time. Each is then heard to have ended."""
        for job in self.running.values():
            if job.stopped and time.monotonic() > job.stopped + _SECONDS_TO_STOP:
                job.renderer.child.end()

    def figure_of(self, renderer: Renderer) -> str | None:
        """The figure that a renderer is making, if any."""
        return next((name for name, job in self.running.items() if job.renderer is renderer), None)

    def release(self, renderer: Renderer, message: Finished | None) -> str:
        """Take back a renderer that has finished or, with None, died. Return its job's failure."""
        self.running = {k: job for k, job in self.running.items() if job.renderer is not renderer}
        if message is None:
            self._idle = [each for each in self._idle if each is not renderer]
            return f"the process that made it {describe_exit(renderer.child.end(patience=1))}"
        if not renderer.child.has_ended:
            self._idle.append(renderer)
        return message.failure

    def trim(self) -> None:
        """End the idle renderers that are not worth their memory."""
        while len(self._idle) > _MOST_IDLE:
            self._idle.pop(0).child.end()

    def close(self) -> None:
        """Kill every renderer."""
        for renderer in (*self._idle, *(job.renderer for job in self.running.values())):
            renderer.child.end()
