// Steps a word of cells, each by the `next` of the file that follows.

@group(0) @binding(2) var<storage, read_write> fresh: array<u32>;

@compute @workgroup_size(64)
fn step_cells(@builtin(global_invocation_id) id: vec3<u32>) {
    let word = thread(id);
    if word >= world_words() * shape.worlds {
        return;
    }
    var cell = cell_at(word * IN_A_WORD, shape.pitch);
    let states = old[word];
    var result = 0u;
    for (var i = 0u; i < IN_A_WORD && cell.x < shape.width; i++) {
        result |= next(cell, (states >> (i * BITS)) & MASK) << (i * BITS);
        cell.x++;
    }
    fresh[word] = result;
}

fn count_of(cell: Cell, wanted: u32) -> u32 {
    var count = 0u;
    let degree = degree_of(cell);
    for (var k = 0u; k < degree; k++) {
        count += u32(state_of(neighbour(cell, k), ABSENT) == wanted);
    }
    return count;
}
