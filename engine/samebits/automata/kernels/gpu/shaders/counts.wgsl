// The rule is a row of 64 new states for each state.

fn next(cell: Cell, own: u32) -> u32 {
    return rule_of(cell, 64u * own + count_of(cell, 1u));
}
