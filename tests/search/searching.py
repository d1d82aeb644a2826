"""What the tests of searches share."""

import sqlite3
from contextlib import closing

from samebits.search import interface, job_runner, job_specs, settings
from samebits.search.catalogue import Catalogue

SMALL = {
    "hunt": {"soups": 60, "seed": 3},
    "bounded": {"soups": 24, "tiling": "penrose-kd", "cells": 900, "side": 10},
    "census": {"rules": ["B3[67]/S23[4]", "Cyclic {3..4}/3"], "soups": 2, "generations": 200},
    "ants": {"colours": 4, "steps": 20_000},
    "collide": {"objects": ["xs4_33", "xq4_153"]},
    "pile": {"grains": 5003, "tiling": "hex"},
    "mover": {"rings": 150, "cells": 900},
    "evolve": {"tries": 90, "round": 20, "kept": 7, "cells": 900},
    "explore": {"tries": 40, "round": 9, "cells": 400, "generations": 30},
}


def search_of(kind, threads=1, backend="cpu", **keys):
    chosen = settings.from_data({"kind": kind, **keys})
    return interface.create_search(chosen, backend, threads)


def run(path, kind, threads=1, batch=None, backend="cpu", shard=None, **keys):
    """Gives the job's finds."""
    search, catalogue = search_of(kind, threads, backend, **keys), Catalogue(path, create=True)
    job = job_runner.run(catalogue, search, job_specs.make_spec(search, shard), batch)
    return catalogue.finds(job.spec.id)


def contents(path):
    """All of a catalogue but its clock."""
    with closing(sqlite3.connect(path)) as db:
        queries = "id, task, done, checkpoint, owner FROM jobs", "* FROM finds"
        return [sorted(db.execute(f"SELECT {query}")) for query in queries]
