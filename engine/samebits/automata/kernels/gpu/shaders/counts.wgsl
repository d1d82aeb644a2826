// A `Counts` rule: a table by the cell's state and its count of neighbours in state 1.
//
//   rule   | state 0: the new state for each of 64 counts | state 1 | ...

const COUNTS = 64u;

fn next_state(cell: Cell, state: u32) -> u32 {
    return rule_word(cell, COUNTS * state + count_neighbours(cell, 1u));
}
