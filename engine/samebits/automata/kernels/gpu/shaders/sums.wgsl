// Sums over a range go to `second`, in cell order, and then give the new states.
// With 32 bits a cell the rule is Lenia's: its table's low sum, shift and last entry, then the table.
// Otherwise it is the states, the count of rows, and rows of two intervals, each a start and a length.

const FULL = 0xFF0000u;

fn reading(cell: Cell) -> u32 {
    let state = state_of(cell, 0u);
    if BITS < 32u {
        return u32(state == 1u);
    }
    return select((state + 2048u) >> 12u, state * (FULL >> 12u), cell.x == ABSENT);
}

fn sum_at(cell: Cell) -> u32 {
    return line_of(cell) * shape.width + cell.x;
}

fn next(cell: Cell, own: u32) -> u32 {
    let total = second[sum_at(cell)];
    if BITS == 32u {
        let entry = min((max(total, rule[0]) - rule[0]) >> rule[1], rule[2]);
        return u32(clamp(i32(own) + bitcast<i32>(rule[3u + entry]), 0, i32(FULL)));
    }
    for (var row = 0u; row < rule[1] && own < 2u; row++) {
        let at = 2u + 4u * row + 2u * own;
        if total - rule[at] < rule[at + 1u] {
            return 1u;
        }
    }
    return select(0u, (own + 1u) % rule[0], own > 0u);
}
