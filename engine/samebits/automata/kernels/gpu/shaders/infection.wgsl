// The rule is the top state, k1, k2 and the gain.

fn next(cell: Cell, own: u32) -> u32 {
    let top = rule_of(cell, 0u);
    var total = own;
    var sick = 0u;
    var ill = 0u;
    let degree = degree_of(cell);
    for (var k = 0u; k < degree; k++) {
        let other = state_of(neighbour(cell, k), 0u);
        total += other;
        sick += u32(other > 0u);
        ill += u32(other == top);
    }
    let caught = (sick - ill) / rule_of(cell, 1u) + ill / rule_of(cell, 2u);
    let worse = total / (sick + 1u) + rule_of(cell, 3u);
    return select(min(select(worse, caught, own == 0u), top), 0u, own == top);
}
