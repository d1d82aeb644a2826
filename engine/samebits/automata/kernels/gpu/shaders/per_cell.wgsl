// Steps any rule one cell at a time. A thread takes a whole word, so no two write the same one.
// A later file supplies `fn next_state(cell: Cell, state: u32) -> u32`.

@group(0) @binding(2) var<storage, read_write> updated: array<u32>;

@compute @workgroup_size(64)
fn step_cells(@builtin(global_invocation_id) id: vec3<u32>) {
    let word = thread_index(id);
    if word >= world_words() * shape.worlds {
        return;
    }
    var cell = cell_at(word * CELLS_PER_WORD, shape.pitch);
    let states = old[word];
    var result = 0u;
    for (var i = 0u; i < CELLS_PER_WORD && cell.x < shape.width; i++) {
        result |= next_state(cell, (states >> (i * CELL_BITS)) & CELL_MASK) << (i * CELL_BITS);
        cell.x++;
    }
    updated[word] = result;
}

// How many neighbours are in the `wanted` state. Those past a dead boundary are in none, not 0.
fn count_neighbours(cell: Cell, wanted: u32) -> u32 {
    var count = 0u;
    let degree = degree_of(cell);
    for (var k = 0u; k < degree; k++) {
        count += u32(state_of(neighbour(cell, k), ABSENT) == wanted);
    }
    return count;
}
