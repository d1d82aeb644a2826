"""Applies the faults that `Bench.inject` puts into a copy of the engine.

This file becomes the copy's sitecustomize.py, so every Python that starts with the copy on its
path runs it. Just after MODULE.py has been run, and before its importer sees it, each file
MODULE.NAME.py beside it is run, with the module in the variable `module`.
"""

import sys
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path


class FaultLoader(SourceFileLoader):
    def exec_module(self, module):
        super().exec_module(module)
        path = Path(self.path)
        for fault in sorted(path.parent.glob(f"{path.stem}.*.py")):
            exec(compile(fault.read_bytes(), fault, "exec"), {"module": module})


class FaultFinder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = PathFinder.find_spec(name, path, target) if name.startswith("samebits.") else None
        if spec and spec.origin:
            spec.loader = FaultLoader(name, spec.origin)
        return spec


if __name__ == "sitecustomize":
    sys.meta_path.insert(0, FaultFinder)
