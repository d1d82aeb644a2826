"""A scene's commands as a log: joining it, and cutting it at a generation."""

from collections.abc import Iterable

from samebits.automata.scene.automaton_keys import Command

Log = tuple[Command, ...]
_NOTHING = Command()


def merged(commands: Iterable[Command]) -> Log:
    """The log in its one spelling, in which steps in a row are one command."""
    log: list[Command] = []
    for command in commands:
        if command.step and log and log[-1].step:
            log[-1] = Command(log[-1].step + command.step)
        elif command != _NOTHING:
            log.append(command)
    return tuple(log)


def split(log: Log, generations: int) -> tuple[Log, Log]:
    """What is done up to the end of so many generations, and what is left.

    Past its end, a log goes on with steps.
    """
    for i, command in enumerate(log):
        if command.step > generations:
            rest = Command(command.step - generations), *log[i + 1 :]
            return merged((*log[:i], Command(generations))), rest
        generations -= command.step
    return merged((*log, Command(generations))), ()


def rest_of(log: Log, done: Log) -> Log | None:
    """What follows `done`, if the log begins with that."""
    first, rest = split(log, steps := sum(command.step for command in done))
    within = steps <= sum(command.step for command in log)
    return first[len(done) :] + rest if within and first[: len(done)] == done else None
