// Weighted sums over a range on a patch, for range_rules.wgsl. Each cell has `max_degree` taps, and
// a tap is two words: the cell to read and its weight. Adjacent threads read adjacent taps:
//
//   topology   | tap 0 of every cell | tap 1 of every cell | ...
//
// The index after the last cell's stands for all the cells past the boundary.

// Writes each cell's sum to `scratch1`. One thread for each cell.
@compute @workgroup_size(64)
fn sum_taps(@builtin(global_invocation_id) id: vec3<u32>) {
    let cell = cell_at(thread_index(id), shape.width);
    if cell.world >= shape.worlds {
        return;
    }
    var total = 0u;
    for (var k = 0u; k < shape.max_degree; k++) {
        let tap = 2u * (k * shape.width + cell.x);
        let x = select(u32(topology[tap]), ABSENT, u32(topology[tap]) == shape.width);
        total += u32(topology[tap + 1u]) * reading(Cell(cell.world, 0u, 0u, x));
    }
    scratch1[sum_index(cell)] = total;
}
