// The rule is the root, the count of levels, the neighbour that each reads, and the branches.

fn next(cell: Cell, own: u32) -> u32 {
    let levels = rule_of(cell, 1u);
    var node = rule_of(cell, 0u);
    for (var level = 0u; level < levels; level++) {
        var state = own;
        let place = rule_of(cell, 2u + level);
        if place != ABSENT {
            state = state_of(neighbour(cell, place), 0u);
        }
        node = rule_of(cell, 2u + levels + node + state);
    }
    return node;
}
