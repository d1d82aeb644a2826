"""Questions to the Snakemake workflow that includes samebits's rules, above all what it makes."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from snakemake_interface_common.exceptions import WorkflowError

lazy from samebits.sandbox.trace import literal_prefix, matching_files

_SAMEBITS_RULE = re.compile(r"samebits_(figure|numbers|gate|render|part|shard)\Z")


class HostWorkflow:
    """Wraps Snakemake's `workflow` object, for the book at `root`."""

    def __init__(self, workflow: Any, root: Path) -> None:
        self._workflow, self._root = workflow, root

    @property
    def on_cluster(self) -> bool:
        """Whether this process sends jobs to other machines."""
        return bool(self._workflow.non_local_exec)

    @property
    def is_dry_run(self) -> bool:
        """Whether Snakemake was given --dry-run."""
        return bool(self._workflow.dryrun)

    @property
    def forces_all(self) -> bool:
        """Whether Snakemake was given --forceall, and this is its main process."""
        return bool(self._workflow.dag_settings.forceall and self._workflow.is_main_process)

    @property
    def runs_only_ours_quietly(self) -> bool:
        """Whether all its rules are samebits's, run here, and no option asks for more messages."""
        shown, ours = self._workflow.output_settings, Path(__file__).with_name("rules.smk")
        if self.is_dry_run or self.on_cluster or shown.verbose or shown.printshellcmds:
            return False
        rules = self._workflow.rules
        commands = {rule.shellcmd for rule in rules if Path(rule.snakefile) == ours}
        return all(rule.shellcmd in commands for rule in rules)  # `use rule` copies a command

    @cached_property
    def _user_rules(self) -> list[Any]:
        return [rule for rule in self._workflow.rules if not _SAMEBITS_RULE.search(rule.name)]

    @cached_property
    def outputs(self) -> list[Any]:
        """The outputs of the user's rules. Ask only once the whole Snakefile has been read."""
        return [output for rule in self._user_rules for output in rule.output]

    def with_ancestors(self, paths: Iterable[str]) -> Iterator[str]:
        """Yield some files, and those from which the user's rules could make them, at any remove.

        No rule is followed twice in one chain, since a rule may match its own input without end.
        """
        rules_left = dict.fromkeys(paths, self._user_rules)
        for path in (queue := list(rules_left)):
            yield path
            for rule in (rule for rule in rules_left[path] if rule.is_producer(path)):
                others = [other for other in rules_left[path] if other is not rule]
                with suppress(WorkflowError):  # Snakemake reports it, if the rule is needed
                    inputs = map(str, rule.expand_input(rule.get_wildcards(path))[0])
                    queue += (new := [each for each in inputs if each not in rules_left])
                    rules_left |= dict.fromkeys(new, others)

    def yield_to_user(self, path: str) -> None:
        """Have Snakemake try the user's rules for a file before samebits's."""
        makers = [rule for rule in self._workflow.rules if rule.is_producer(path)]
        theirs = [rule for rule in makers if rule in self._user_rules]
        for first, second in product(theirs, set(makers) - set(theirs)):
            self._workflow.ruleorder(first.name, second.name)

    @cached_property
    def _fixed_outputs(self) -> list[str]:
        """The outputs in the book that have no wildcard, named from its root."""
        paths = (self._root / output for output in self.outputs if "{" not in output)
        inside = (path for path in paths if path.is_relative_to(self._root))
        return [path.relative_to(self._root).as_posix() for path in inside]

    def output_patterns(self, folder: str) -> list[str]:
        """Return regular expressions for what the user's rules make in a folder."""
        return [out.regex().pattern for out in self.outputs if out.startswith(f"{folder}/")]

    def may_remake(self, paths: Iterable[str]) -> bool:
        """Return whether one of the user's rules makes any of these paths."""
        return any(output.match(path) for path in paths for output in self.outputs)

    def _output_name(self, path: str, is_folder: bool) -> str | None:
        """Return a path as the rule that makes it spells it, relative or absolute, or None."""
        outputs = [output for output in self.outputs if bool(output.is_directory) == is_folder]
        spellings = path, os.path.normpath(self._root / path)
        return next((each for each in spellings if any(out.match(each) for out in outputs)), None)

    def _as_input(self, path: str) -> str | None:
        """Return what to ask Snakemake for to get a path, or None if it is neither there nor made.

        A folder that a rule makes stands for all that is in it. An existing file that is named like
        a rule's folders is not asked for, since Snakemake would replace it.
        """
        for folder in reversed(Path(path).parents[:-1]):
            if made := self._output_name(folder.as_posix(), is_folder=True):
                return made
        is_file, is_folder = (self._root / path).is_file(), (self._root / path).is_dir()
        as_folder = self._output_name(path, is_folder=True)
        if is_folder or (as_folder and not is_file):
            return as_folder
        existing_file = path if is_file and not as_folder else None
        return self._output_name(path, is_folder=False) or existing_file

    def known_files(self, patterns: Iterable[str]) -> list[str]:
        """Return the job inputs for some names, folders and globs: what exists or can be made."""
        paths: list[str] = []
        for pattern in patterns if self.outputs else ():
            paths += matching_files(pattern, self._root)
            paths += (path for path in self._fixed_outputs if _overlaps(pattern, path))
            paths.append(literal_prefix(pattern))
        found = (self._as_input(path) for path in dict.fromkeys(paths))
        return [path for path in dict.fromkeys(found) if path and "{" not in path]

    @property
    def has_prefix(self) -> bool:
        """Whether samebits's rules are in a module with a `prefix:`, which moves their files."""
        ours = (rule for rule in self._workflow.rules if _SAMEBITS_RULE.search(rule.name))
        return any(not rule.output[0].startswith(("figures/", ".samebits/")) for rule in ours)


def _overlaps(pattern: str, output: str) -> bool:
    """Return whether an output matches a pattern, is in a folder that does, or holds its files."""
    spellings = pattern, pattern.replace("**/", "")
    above = [output, *(folder.as_posix() for folder in Path(output).parents)]
    matched = any(fnmatchcase(path, spelling) for path in above[:-1] for spelling in spellings)
    return matched or pattern.startswith(f"{output}/")
