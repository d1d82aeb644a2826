// Keeping ages: for how many generations in a row a cell has ended in its present state, if not 0.
//
//   scratch0   the cells of the previous generation, laid out like `old`
//   scratch1   a byte of age for each cell, four to a word, with lines padded as in `old`

const AGES_PER_WORD = 4u;

// The state of the cell at a padded index, from the word that holds it.
fn unpack_state(word: u32, index: u32) -> u32 {
    return (word >> (index % CELLS_PER_WORD * CELL_BITS)) & CELL_MASK;
}

// Updates the ages after a generation, saturating at a byte. One thread for each word of ages.
@compute @workgroup_size(64)
fn update_ages(@builtin(global_invocation_id) id: vec3<u32>) {
    let word = thread_index(id);
    if word >= shape.pitch / AGES_PER_WORD * shape.tiles * shape.height * shape.worlds {
        return;
    }
    let ages = scratch1[word];
    var result = 0u;
    for (var i = 0u; i < AGES_PER_WORD; i++) {
        let index = AGES_PER_WORD * word + i;
        let after = unpack_state(old[index / CELLS_PER_WORD], index);
        let before = unpack_state(scratch0[index / CELLS_PER_WORD], index);
        let age = (ages >> (8u * i)) & 0xFFu;
        let older = select(1u, age + u32(age != 255u), after == before);
        result |= select(0u, older, after > 0u) << (8u * i);
    }
    scratch1[word] = result;
}

// Saves the cells before a generation. One thread for each word of cells.
@compute @workgroup_size(64)
fn save_cells(@builtin(global_invocation_id) id: vec3<u32>) {
    let word = thread_index(id);
    if word < world_words() * shape.worlds {
        scratch0[word] = old[word];
    }
}
