// The rule is the 16 new blocks.

fn next(cell: Cell, own: u32) -> u32 {
    let shifted = status_pair(cell.world, CLOCK).x;
    let corner = vec2(cell.x + shifted, cell.y + shifted) & vec2(1u);
    var block = 0u;
    for (var k = 0u; k < 4u; k++) {
        let x = i32(cell.x + k % 2u) - i32(corner.x);
        let y = i32(cell.y + k / 2u) - i32(corner.y);
        block |= state_of(on_lattice(cell.world, y, 0u, x), 0u) << k;
    }
    return (rule_of(cell, block) >> (corner.x + 2u * corner.y)) & 1u;
}
