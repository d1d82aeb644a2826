// `first` holds the cells of the last generation, and `second` a byte of age for each cell.

fn padded_state(word: u32, place: u32) -> u32 {
    return (word >> (place % IN_A_WORD * BITS)) & MASK;
}

@compute @workgroup_size(64)
fn grow_older(@builtin(global_invocation_id) id: vec3<u32>) {
    let word = thread(id);
    if word >= shape.pitch / 4u * shape.tiles * shape.height * shape.worlds {
        return;
    }
    let ages = second[word];
    var result = 0u;
    for (var i = 0u; i < 4u; i++) {
        let place = 4u * word + i;
        let now = padded_state(old[place / IN_A_WORD], place);
        let was = padded_state(first[place / IN_A_WORD], place);
        let age = (ages >> (8u * i)) & 255u;
        let older = select(1u, age + u32(age != 255u), now == was);
        result |= select(0u, older, now > 0u) << (8u * i);
    }
    second[word] = result;
}

@compute @workgroup_size(64)
fn remember(@builtin(global_invocation_id) id: vec3<u32>) {
    if thread(id) < world_words() * shape.worlds {
        first[thread(id)] = old[thread(id)];
    }
}
