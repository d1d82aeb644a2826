"""Finding why a scene does not repeat: run it under varied conditions, and compare each step.

A baseline run is compared with a few runs that each combine a group of variations. If one differs,
its variations are tried singly. The one at fault is then run as far as the first differing step, to
find the field that differs.
"""

import tempfile
from collections.abc import Generator, Mapping
from contextlib import closing
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from samebits.audit.audited_runs import RunLog, follow_runs, list_runs
from samebits.audit.determinism_lint import find_suspects
from samebits.base.errors import InputError
from samebits.base.installation import cores
from samebits.sandbox import workers
from samebits.scenes.content.comparing import Content, content_difference
from samebits.scenes.isolation import Library, task_for
from samebits.scenes.keys import Scene
from samebits.scenes.tolerances import Tolerances, is_close

_THREAD_VARIABLES = [f"{library}_NUM_THREADS" for library in ("NUMBA", "OMP", "OPENBLAS", "MKL")]
_BASE_ENVIRONMENT = {"PYTHONHASHSEED": "0", "TZ": "UTC0", **dict.fromkeys(_THREAD_VARIABLES, "1")}
_Logs = Generator[RunLog]


class Variation(NamedTuple):
    """A change to the conditions of a run, and the likely cause if it changes the result."""

    name: str
    cause: str
    kinds: tuple[str, ...]
    """The kinds of suspect that would explain a difference."""
    environment: Mapping[str, str] = {}
    keywords: Mapping[str, Any] = {}
    """Arguments for `follow_runs`."""
    folder: Path | None = None

    @property
    def imitates_machine(self) -> bool:
        """Whether it stands for another machine, so that a model's tolerances apply."""
        return "libm" in self.kinds


class Finding(msgspec.Struct):
    """The first difference that a variation made. `values` has the baseline's value first."""

    variation: str
    run: str
    """The panel or arm, if there are several."""
    step: int
    field: str
    values: tuple[str, str] | None
    """None for a program or a matplotlib figure, whose `field` says how far it moved."""
    cause: str
    suspects: list[str]


class AuditReport(msgspec.Struct):
    """The result of an audit. `passed` and `untried` name variations."""

    finding: Finding | None
    passed: list[str]
    untried: list[str]
    suspects: list[str]
    """Those that the finding does not name."""
    steps: int
    exact: bool
    """Whether the models have no tolerances."""


_NOT_AGAIN = "unknown, as it did not differ a second time"
_PROCESS_STATE = "the clock, global random state, or an object's address"
_KEPT_STATE = "state that outlives a run, in a module, a class or a default argument"
_FRESH = Variation("a fresh process", _PROCESS_STATE, ("clock", "random", "unseeded"))


def _variation_groups(empty: Path) -> list[list[Variation]]:
    """Return all variations, in groups that can be applied at once. `empty` is an empty folder.

    In each group, either all variations imitate another machine or none does.
    """
    kept = _KEPT_STATE, ("kept", "random")
    again = Variation("a second run in one process", *kept, keywords={"prior_seed": 0})
    after = Variation("a run after another seed", *kept, keywords={"prior_seed": 1})
    # Three seeds, since a small set may well keep its order under one.
    order = "the order of a set, or hash() of text", ("hash", "set")
    seeds = [Variation(f"hash seed {n}", *order, {"PYTHONHASHSEED": n}) for n in "123"]
    day = Variation("another day", "the clock", ("clock",), keywords={"perturbation": "move_clock"})
    homes = dict.fromkeys(("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(empty))
    home = Variation("another home", "a file in the home folder", ("file", "home"), homes)
    cwd = Variation("another folder", "a relative path to a file", ("file", "folder"), folder=empty)
    zone = Variation("another time zone", "local time", ("zone", "clock"), {"TZ": "AAA-13:45"})
    three = dict.fromkeys(_THREAD_VARIABLES, "3")
    threads = Variation("3 threads", "a sum whose order depends on threads", ("threads",), three)
    floats = "a float function whose last bit depends on the machine"
    libm = Variation("another maths library", floats, ("libm",), {}, {"perturbation": "nudge_libm"})
    cpu = Variation("fewer CPU features", floats, ("sort", "libm", "blas"), _basic_cpu_variables())
    surroundings = [home, cwd, zone, threads, seeds[2]]
    return [[again, seeds[0]], [after, day, seeds[1]], surroundings, [libm, cpu]]


def _basic_cpu_variables() -> dict[str, str]:
    """Return the environment that keeps libraries from using the processor's newer instructions."""
    features = np.show_config(mode="dicts")["SIMD Extensions"].get("found", ())
    return {
        "NPY_DISABLE_CPU_FEATURES": " ".join(features),
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-AVX512F",
        **({"OPENBLAS_CORETYPE": "Nehalem"} if "X86" in "".join(features) else {}),
    }


def _combine(group: list[Variation]) -> Variation:
    return Variation(
        " with ".join(each.name for each in group),
        "none of them alone",
        tuple(dict.fromkeys(kind for each in group for kind in each.kinds)),
        {key: value for each in group for key, value in each.environment.items()},
        {key: value for each in group for key, value in each.keywords.items()},
        next((each.folder for each in group if each.folder), None),
    )


def _picture_difference(a: RunLog, b: RunLog, step: int) -> str | None:
    """Return a clause on how two runs' matplotlib figures differ at a step, if they do."""
    return content_difference(a.pictures.get(step, {}), b.pictures.get(step, {}))


class _Auditor:
    """Runs one scene under variations, and compares the logs with that of a baseline run."""

    def __init__(self, scene: Scene, library: Library, steps: int | None) -> None:
        self.runs, context = list_runs(scene, steps), library.context(scene, "cpu")
        self.access = msgspec.structs.replace(library.access(scene), enforced=False)
        self._task = task_for(follow_runs, scene, context, None, steps=steps)
        self.tolerances: Tolerances | None = None
        self.untried: list[str] = []
        self.is_script = any(code.script_paths for code in context.codes.values())
        self.linted = [found for code in context.codes.values() for found in find_suspects(code)]

    def run(self, variations: list[Variation], stop_at: int | None = None) -> _Logs:
        """Yield the log of a run under each variation. The runs are done in parallel."""
        tasks = (
            self._task._replace(
                keywords={**self._task.keywords, "stop_at": stop_at, **each.keywords},
                access=self.access,
                environment={**_BASE_ENVIRONMENT, **each.environment},
                folder=each.folder,
            )
            for each in variations
        )
        with closing(workers.run_tasks(tasks, cores())) as replies:
            yield from (reply.value for reply in replies)

    def first_difference(self, base: RunLog, other: RunLog, variation: Variation) -> int | None:
        """Return the index of the first step at which two logs differ, or None."""
        if base.contents:
            runs = enumerate(zip_longest(base.contents, other.contents, fillvalue=Content()))
            return next((i for i, pair in runs if content_difference(*pair)), None)
        if variation.imitates_machine and self.tolerances is not None:
            pairs = enumerate(zip_longest(base.measures, other.measures))
            steps = (i for i, pair in pairs if None in pair or self._far_measures(*pair))
        else:
            digests = enumerate(zip_longest(base.digests, other.digests))
            steps = (i for i, (a, b) in digests if a != b)
        pictures = (i for i in base.pictures if _picture_difference(base, other, i))
        return min(chain(steps, pictures), default=None)

    def _far_measures(self, a: Mapping[str, float], b: Mapping[str, float]) -> list[str]:
        """Return the measures that differ by more than their tolerances."""
        near = {n for n in a if n in b and is_close(n, a[n], b[n], self.tolerances)}
        return [f"measures.{name}" for name in {**a, **b} if name not in near]

    def isolate(self, base: RunLog, group: list[Variation], step: int) -> Finding | None:
        """Find which variation of a group made the difference that the group made at `step`.

        A perturbation under which the model fails, as one that numba compiles does, goes into
        `untried`. If no other variation differs, the result is then None.
        """
        singles, untried_before = [_FRESH, *group], len(self.untried)
        with closing(self.run(singles)) as logs:
            for variation, other in zip(singles, logs, strict=True):
                if other.failure and "perturbation" in variation.keywords:
                    self.untried.append(variation.name)
                elif (first := self.first_difference(base, other, variation)) is not None:
                    logs.close()
                    return self._locate(base, variation, first)
        return None if self.untried[untried_before:] else self._locate(base, _combine(group), step)

    def _locate(self, base: RunLog, variation: Variation, step: int) -> Finding:
        """Run the baseline and a variation again as far as `step`, and compare their fields.

        A log joins the runs end to end, so `step` counts through all of them. The finding has the
        run, and the step within that run.
        """
        fresh, varied = self.run([_FRESH, variation], step)
        if (
            self.first_difference(base, fresh, _FRESH) in range(step + 1)
            and variation is not _FRESH
        ):
            # The baseline differs from itself, so the variation was not to blame.
            variation, varied = _FRESH, next(self.run([_FRESH], step))
        a, b = fresh.fields, varied.fields
        fields = [path for path in a | b if a.get(path) != b.get(path)]
        if variation.imitates_machine and self.tolerances is not None and not varied.failure:
            fields = self._far_measures(fresh.measures[-1], varied.measures[-1])
        field = fields[0] if fields else _NOT_AGAIN
        values: tuple[str, str] | None = (
            a.get(field, ("", "absent"))[1],
            b.get(field, ("", "absent"))[1],
        )
        if not fields and (moved := _picture_difference(fresh, varied, step)):
            field, values = f"in its picture, {moved}", None
        if fresh.contents and not varied.failure:
            moved = content_difference(fresh.contents[-1], varied.contents[-1])
            field, values = moved or _NOT_AGAIN, None
        if varied.failure:
            field, values = "the run itself", ("it goes on", varied.failure)
        suspects = dict.fromkeys([*base.suspects, *self.linted])
        likely = [each for kind in variation.kinds for each in suspects if each.kind == kind]
        for run, scene in self.runs:  # noqa: B007
            if step <= scene.steps:
                break
            step -= scene.steps + 1
        cause, kinds = variation.cause, {suspect.kind for suspect in likely}
        if "sort" in kinds:
            cause = "ties in a sort that is not stable" + f", or {cause}" * (len(kinds) > 1)
        return Finding(variation.name, run, step, field, values, cause, list(map(str, likely)))


def audit(scene: Scene, library: Library, steps: int | None = None) -> AuditReport:
    """Audit each panel of a scene, or each arm's first run, to the last frame or for `steps`."""
    auditor, finding = _Auditor(scene, library, steps), None
    passed: list[str] = []
    with tempfile.TemporaryDirectory() as empty:
        groups = _variation_groups(Path(empty))
        if auditor.access.inputs or auditor.is_script:  # both need to run in the book's root
            groups = [[each for each in group if not each.folder] for group in groups]
        if auditor.is_script:  # which a build gives a process of its own
            groups = [[e for e in group if "prior_seed" not in e.keywords] for group in groups]
        with closing(auditor.run([_FRESH, *map(_combine, groups)])) as logs:
            if (base := next(logs)).failure:
                raise InputError(base.failure)
            auditor.tolerances = base.tolerances
            for group, other in zip(groups, logs, strict=True):
                step = auditor.first_difference(base, other, group[0])
                if step is not None and (finding := auditor.isolate(base, group, step)):
                    break
                passed += (each.name for each in group if each.name not in auditor.untried)
    exact = auditor.tolerances is None
    allowed = () if exact else ("libm", "blas", "generator")
    others = [str(s) for s in (*base.suspects, *auditor.linted) if s.kind not in allowed]
    others = [s for s in dict.fromkeys(others) if not (finding and s in finding.suspects)]
    total_steps = sum(run.steps for _, run in auditor.runs)
    return AuditReport(finding, passed, auditor.untried, others, total_steps, exact)
