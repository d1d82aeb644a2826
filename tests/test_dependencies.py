import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from samebits.base import installation
from tests.support import ROOT


def imported_packages():
    for path in installation.sources():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_each_package_that_the_engine_imports_is_declared_for_users():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    groups = project["optional-dependencies"] | {"dev": [], "required": project["dependencies"]}
    declared = {canonicalize_name(Requirement(r).name) for group in groups.values() for r in group}
    outside = set(imported_packages()) - sys.stdlib_module_names - {"samebits"}
    providers = packages_distributions()
    assert {"numba", "PIL"} < outside
    assert not {
        package
        for package in outside
        if declared.isdisjoint(map(canonicalize_name, providers.get(package, [package])))
    }
