"""The barrier, and a team that shrinks or fails. Each wait is scripted, so timing decides nothing.

Real kernels on real threads are compared with the reference in test_against_reference.py.
"""

import numba
import numpy as np
import pytest

from samebits.automata.kernels.cpu.thread_team import NO_SHARE, run_in_lockstep, wait_at_barrier

SPACING = NO_SHARE.reached.size
ROWS, TURNS = 16, 6


class Script:
    """A kernel in Python that logs what happens to each row.

    `stuck_at(team size, thread)` is a turn whose barrier fails until `run_in_lockstep` opens it.
    """

    def __init__(self, stuck_at):
        self.stuck_at, self.teams, self.logs = stuck_at, set(), [[] for _ in range(ROWS)]

    def log(self, share, *events):
        for row in range(share.first, share.last):
            self.logs[row] += events

    def kernel(self, share):
        team, is_open = share.reached.size // SPACING, share.reached.min() >= share.turns
        self.teams.add(team)
        stop = share.turns if is_open else self.stuck_at(team, share.thread)
        self.log(share, *range(share.turn, stop))
        return stop

    def run(self, turns, threads):
        ends = lambda share: self.log(share, "before"), lambda share: self.log(share, "after")
        run_in_lockstep(self.kernel, turns, threads, ROWS, ends)
        assert self.logs == [["before", *range(turns), "after"]] * ROWS
        return self.teams


@pytest.mark.parametrize("turns", [0, 1, TURNS])
@pytest.mark.parametrize("threads", [1, 3, 8])
def test_a_team_that_never_waits_keeps_its_size(turns, threads):
    assert Script(lambda *_: turns).run(turns, threads) == {threads}


def test_a_team_that_waits_is_halved_and_still_does_everything_once():
    stops = {8: 0, 4: 2, 2: 5, 1: TURNS}
    assert Script(lambda team, _: stops[team]).run(TURNS, 8) == {8, 4, 2, 1}


@pytest.mark.parametrize(("others_stop", "teams"), [(3, {4, 2}), (TURNS, {4})])
@pytest.mark.parametrize("late", [0, 3])
def test_a_thread_that_gave_up_a_turn_early_is_brought_level(late, others_stop, teams):
    script = Script(lambda team, thread: others_stop - (thread == late) if team == 4 else TURNS)
    assert script.run(TURNS, 4) == teams


@pytest.mark.parametrize("failing", [0, 3])
def test_a_thread_that_fails_leaves_none_waiting(failing):
    def stuck_at(_, thread):
        if thread == failing:
            raise ZeroDivisionError
        return 1

    with pytest.raises(ZeroDivisionError):
        Script(stuck_at).run(TURNS, 4)


def test_the_barrier_lets_a_thread_through_once_all_have_reached_its_turn():
    arrive = numba.njit(lambda share, turn: wait_at_barrier(share, turn))
    team = NO_SHARE._replace(reached=np.full(3 * SPACING, -1), spins=10)
    arrivals = [(1, 0), (0, 0), (2, 0), (2, 1), (0, 0), (0, 1), (1, 0), (1, 1)]
    passed = [arrive(team._replace(thread=thread), turn) for thread, turn in arrivals]
    assert passed == [False, False, True, False, True, False, True, True]
