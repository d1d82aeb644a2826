import time

import numpy as np
import pytest

from samebits.automata.kernels.cpu.thread_team import in_step


def stepping(rows, slow):
    """A kernel in Python, which counts each row's turns and checks that no thread runs ahead."""
    taken, teams = np.zeros(rows, int), set()

    def kernel(share):
        teams.add(len(share.done) // 16)
        for turn in range(share.turn, share.turns):
            share.done[16 * share.thread] = max(turn, share.done[16 * share.thread])
            if share.done[::16].min() < turn:
                return turn
            time.sleep(slow(share, turn))
            assert taken.min() == turn == taken[share.first]
            taken[share.first : share.last] += 1
        return share.turns

    return kernel, taken, teams


@pytest.mark.parametrize("turns", [0, 1, 2, 3, 40])
def test_a_team_that_mostly_waits_shrinks_and_still_does_everything_once(turns):
    kernel, taken, teams = stepping(16, lambda share, turn: 0.004 * (share.thread == 1))
    ends = np.zeros((2, 16), int)
    marks = [lambda s, k=k: np.add.at(ends[k], range(s.first, s.last), 1) for k in (0, 1)]
    in_step(kernel, turns, 8, 16, marks)
    assert (set(taken), set(ends.ravel())) == ({turns}, {1})
    assert turns < 40 or teams == {8, 4, 2, 1}


@pytest.mark.parametrize("failing", [0, 3])
def test_a_thread_that_fails_leaves_none_waiting(failing):
    """It fails by row, since on a busy machine the team may have shrunk by then."""
    kernel, _, _ = stepping(
        4, lambda s, turn: 1 // (turn < 3 or not s.first <= failing < s.last) - 1
    )
    with pytest.raises(ZeroDivisionError):
        in_step(kernel, 1000, 2, 4)
