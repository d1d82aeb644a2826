"""Why a scene does not repeat: it is run again under other conditions, step against step."""

import tempfile
from collections.abc import Generator, Mapping
from contextlib import closing
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from samebits.audit import audited_runs, determinism_lint
from samebits.audit.audited_runs import RunLog
from samebits.audit.determinism_lint import Suspect
from samebits.base.errors import InputError
from samebits.base.installation import cores
from samebits.sandbox import workers
from samebits.scenes import isolation, tolerances
from samebits.scenes.isolation import Library
from samebits.scenes.keys import Scene

_THREADS = ("NUMBA", "OMP", "OPENBLAS", "MKL")
_PLAIN = {"PYTHONHASHSEED": "0", "TZ": "UTC0", **{f"{own}_NUM_THREADS": "1" for own in _THREADS}}


class Variation(NamedTuple):
    name: str
    cause: str
    kinds: tuple[str, ...] = ()
    """The kinds of suspect that would explain a difference."""
    environment: Mapping[str, str] = {}
    keywords: Mapping[str, Any] = {}
    folder: Path | None = None
    elsewhere: bool = False
    """Whether it stands for another machine, where tolerances apply."""


class Finding(NamedTuple):
    variation: str
    run: str
    """Which panel or arm, if there are several."""
    step: int
    field: str
    values: tuple[str, str]
    cause: str
    suspects: list[Suspect]


class Report(NamedTuple):
    finding: Finding | None
    passed: list[str]
    untried: list[str]
    suspects: list[Suspect]
    steps: int
    exact: bool


_FRESH = Variation(
    "a fresh process",
    "the clock, global random state, or an object's address",
    ("clock", "random"),
)


def _groups(empty: Path) -> list[list[Variation]]:
    """The variations that can be tried together."""
    kept = "state that outlives a run, in a module, a class or a default argument"
    salted = "the order of a set, or hash() of text"
    floats = "a float function whose last bit depends on the machine"
    # A small set may well keep its order under one other seed.
    salts = [
        Variation(f"hash seed {n}", salted, ("hash", "set"), {"PYTHONHASHSEED": n}) for n in "123"
    ]
    threads = {f"{own}_NUM_THREADS": "3" for own in _THREADS}
    home = dict.fromkeys(("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(empty))
    features = np.show_config(mode="dicts")["SIMD Extensions"].get("found", ())
    plainer = {
        "NPY_DISABLE_CPU_FEATURES": " ".join(features),
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-AVX512F",
        **({"OPENBLAS_CORETYPE": "Nehalem"} if "X86" in "".join(features) else {}),
    }
    return [
        [
            Variation("a second run in one process", kept, ("kept", "random"), {}, {"before": 0}),
            salts[0],
        ],
        [
            Variation("a run after another seed", kept, ("kept", "random"), {}, {"before": 1}),
            Variation("another day", "the clock", ("clock",), {}, {"perturbation": "clock"}),
            salts[1],
        ],
        [
            Variation("another home", "a file in the home folder", ("file", "home"), home),
            Variation(
                "another folder", "a file named from there", ("file", "folder"), folder=empty
            ),
            Variation("another time zone", "local time", ("zone", "clock"), {"TZ": "AAA-13:45"}),
            Variation("3 threads", "a sum whose order depends on threads", ("threads",), threads),
            salts[2],
        ],
        [
            Variation(
                "another maths library", floats, ("libm",), {}, {"perturbation": "libm"}, None, True
            ),
            Variation(
                "fewer CPU features", floats, ("sort", "libm", "blas"), plainer, elsewhere=True
            ),
        ],
    ]


def _together(group: list[Variation]) -> Variation:
    return Variation(
        " with ".join(each.name for each in group),
        "none of them alone",
        tuple(dict.fromkeys(kind for each in group for kind in each.kinds)),
        {key: value for each in group for key, value in each.environment.items()},
        {key: value for each in group for key, value in each.keywords.items()},
        next((each.folder for each in group if each.folder), None),
        group[0].elsewhere,
    )


class _Auditor:
    def __init__(self, scene: Scene, library: Library, steps: int | None) -> None:
        self.runs, context = audited_runs.runs_of(scene, steps), library.context(scene, "cpu")
        self.access = replace(library.access(scene), enforced=False)
        self._task = isolation.task_for(audited_runs.follow_runs, scene, context, None, steps=steps)
        self.tolerances: tolerances.Tolerances | None = None
        self.untried: list[str] = []
        codes = context.codes.values()
        self.in_source = [suspect for code in codes for suspect in determinism_lint.in_source(code)]

    def traces(
        self, variations: list[Variation], detail: int | None = None
    ) -> Generator[RunLog, None, None]:
        tasks = (
            self._task._replace(
                keywords={**self._task.keywords, "detail": detail, **each.keywords},
                access=self.access,
                environment={**_PLAIN, **each.environment},
                folder=each.folder,
            )
            for each in variations
        )
        with closing(workers.run_tasks(tasks, cores())) as replies:
            yield from (reply.value for reply in replies)

    def first_step(self, plain: RunLog, other: RunLog, variation: Variation) -> int | None:
        if variation.elsewhere and self.tolerances is not None:
            pairs = enumerate(zip_longest(plain.measures, other.measures))
            return next((step for step, pair in pairs if None in pair or self._apart(*pair)), None)
        digests = enumerate(zip_longest(plain.digests, other.digests))
        return next((step for step, (a, b) in digests if a != b), None)

    def _apart(self, a: Mapping[str, float], b: Mapping[str, float]) -> list[str]:
        near = {n for n in a if n in b and tolerances.is_close(n, a[n], b[n], self.tolerances)}
        return [f"measures.{name}" for name in {**a, **b} if name not in near]

    def narrowed(self, plain: RunLog, group: list[Variation], step: int) -> Finding | None:
        """Which of some variations made them differ together."""
        singles, known = [_FRESH, *group], len(self.untried)
        with closing(self.traces(singles)) as traces:
            for variation, other in zip(singles, traces, strict=True):
                if other.failure and "perturbation" in variation.keywords:
                    self.untried.append(variation.name)  # compiled code takes no stand-ins
                elif (own := self.first_step(plain, other, variation)) is not None:
                    traces.close()
                    return self._located(plain, variation, own)
        return None if self.untried[known:] else self._located(plain, _together(group), step)

    def _located(self, plain: RunLog, variation: Variation, step: int) -> Finding:
        """Run both again as far as the step, and compare them part by part."""
        ours, theirs = self.traces([_FRESH, variation], step)
        if ours.digests != plain.digests[: step + 1] and variation is not _FRESH:
            # It differs by itself, so the variation was not to blame.
            variation, theirs = _FRESH, next(self.traces([_FRESH], step))
        fields = [
            f for f in ours.fields | theirs.fields if ours.fields.get(f) != theirs.fields.get(f)
        ]
        if variation.elsewhere and self.tolerances is not None and not theirs.failure:
            fields = self._apart(ours.measures[-1], theirs.measures[-1])
        field = fields[0] if fields else "unknown, as it did not differ a second time"
        values = (
            ours.fields.get(field, ("", "absent"))[1],
            theirs.fields.get(field, ("", "absent"))[1],
        )
        if theirs.failure:
            field, values = "the run itself", ("it goes on", theirs.failure)
        known = dict.fromkeys([*plain.suspects, *self.in_source])
        likely = [own for kind in variation.kinds for own in known if own.kind == kind]
        for run, scene in self.runs:  # noqa: B007
            if step <= scene.steps:
                break
            step -= scene.steps + 1
        cause, kinds = variation.cause, {own.kind for own in likely}
        if "sort" in kinds:
            cause = "ties in a sort that is not stable" + f", or {cause}" * (len(kinds) > 1)
        return Finding(variation.name, run, step, field, values, cause, likely)


def audit(scene: Scene, library: Library, steps: int | None = None) -> Report:
    """It follows each panel, or each arm's first run, to the last frame or for so many steps."""
    auditor, finding = _Auditor(scene, library, steps), None
    passed: list[str] = []
    with tempfile.TemporaryDirectory() as empty:
        groups = _groups(Path(empty))
        if auditor.access.inputs:  # which are named from the book's root
            groups = [[each for each in group if not each.folder] for group in groups]
        with closing(auditor.traces([_FRESH, *map(_together, groups)])) as traces:
            if (plain := next(traces)).failure:
                raise InputError(plain.failure)
            auditor.tolerances = plain.tolerances
            for group, other in zip(groups, traces, strict=True):
                step = auditor.first_step(plain, other, group[0])
                if step is not None and (finding := auditor.narrowed(plain, group, step)):
                    break
                passed += (each.name for each in group if each.name not in auditor.untried)
    exact = auditor.tolerances is None
    allowed = () if exact else ("libm", "blas", "generator")
    others = [s for s in (*plain.suspects, *auditor.in_source) if s.kind not in allowed]
    others = [s for s in dict.fromkeys(others) if not (finding and s in finding.suspects)]
    return Report(
        finding, passed, auditor.untried, others, sum(own.steps for _, own in auditor.runs), exact
    )
