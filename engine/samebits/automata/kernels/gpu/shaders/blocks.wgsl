// A `Blocks` rule, on the Margolus neighbourhood. The blocks move one cell on odd steps.
//
//   rule   | the new block for each of 16 blocks |      the bits of a block:   0 1
//                                                                              2 3

fn next_state(cell: Cell, state: u32) -> u32 {
    let clock = read_status(cell.world, CLOCK).x;
    let corner = vec2(cell.x + clock, cell.y + clock) & vec2(1u);
    var block = 0u;
    for (var k = 0u; k < 4u; k++) {
        let x = i32(cell.x + k % 2u) - i32(corner.x);
        let y = i32(cell.y + k / 2u) - i32(corner.y);
        block |= state_of(lattice_cell(cell.world, y, 0u, x), 0u) << k;
    }
    return (rule_word(cell, block) >> (corner.x + 2u * corner.y)) & 1u;
}
