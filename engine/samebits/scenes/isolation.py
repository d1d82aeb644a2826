"""Work on a scene with models, in the sandbox. This module loads neither numpy nor numba."""

import os
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from samebits.base import installation
from samebits.models.discovery import Library
from samebits.sandbox import workers
from samebits.sandbox.permissions import Access
from samebits.scenes.keys import Scene


def access_for(
    scene: Scene, library: Library, build: str = "", exempt: Iterable[str] = ()
) -> Access:
    """What the models of a scene, its panels and its arms may read."""
    assert library.root is not None
    return Access(
        os.path.realpath(library.root),
        tuple(sorted({code.top for code in library.codes(scene.model_names).values()})),
        tuple(dict.fromkeys(name for model in scene.models for name in model.inputs)),
        tuple(dict.fromkeys(name for model in scene.models for name in model.environment)),
        tuple(map(os.path.abspath, exempt)),
        build,
    )


def task_for(
    function: Callable[..., Any], scene: Scene, library: Library, access: Access, **keywords: Any
) -> workers.Task:
    """The function gets `scene`, `codes`, and the keywords."""
    keywords |= {"scene": scene, "codes": library.codes(scene.model_names)}
    # If matplotlib were loaded only sometimes before the run, its settings would apply by chance.
    plots = scene.figure.plot or Path(access.root, "matplotlibrc").exists()
    warm_up = [load_engine, *[load_plotting] * bool(plots)]
    return workers.Task(function, keywords, access, warm_up)


def call(
    function: Callable[..., Any],
    scene: Scene,
    library: Library,
    exempt: Iterable[str] = (),
    **keywords: Any,
) -> Any:
    """The result of a function such as `task_for` takes. A scene without models runs here."""
    if not scene.model_names:
        return function(scene=scene, codes={}, **keywords)
    access = access_for(scene, library, exempt=exempt)
    return workers.call(task_for(function, scene, library, access, **keywords))


@cache
def load_engine() -> None:
    """Do once what each worker would otherwise do for itself."""
    from samebits.models import Streams, state_hash

    installation.engine_key()
    import_module("samebits.scenes.stepping.figure_renderer")
    state_hash(Streams()["warm"].normal())


@cache
def load_plotting() -> None:
    for name in ("figure", "style", "backends.backend_agg"):
        import_module(f"matplotlib.{name}")
