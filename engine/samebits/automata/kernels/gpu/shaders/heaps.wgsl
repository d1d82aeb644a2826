// What is done to a sandpile in place. The rule is the grains, the cell that they fall on, and
// how often a thread looks at its cell in one dispatch of `settle`.

@group(0) @binding(2) var<storage, read_write> heights: array<atomic<u32>>;

const PATIENCE = 16u;

fn count() -> u32 {
    return shape.width * shape.tiles * shape.height;
}

fn numbered(world: u32, number: u32) -> u32 {
    return word_of(cell_at(world * count() + number, shape.width));
}

@compute @workgroup_size(64)
fn drop_grains(@builtin(global_invocation_id) id: vec3<u32>) {
    if thread(id) < shape.worlds {
        atomicAdd(&heights[numbered(thread(id), rule[1])], rule[0]);
    }
}

@compute @workgroup_size(64)
fn rain(@builtin(global_invocation_id) id: vec3<u32>) {
    let world = thread(id) / rule[0];
    if world < shape.worlds {
        let drawn = draw_now(world, thread(id) % rule[0]);
        atomicAdd(&heights[numbered(world, high_product(drawn.y, count()))], 1u);
    }
}

@compute @workgroup_size(64)
fn double_all(@builtin(global_invocation_id) id: vec3<u32>) {
    if thread(id) < world_words() * shape.worlds {
        atomicAdd(&heights[thread(id)], atomicLoad(&heights[thread(id)]));
    }
}

// Each cell topples whenever it can, in whatever order the threads happen to run. Only its own
// thread takes from it, so every toppling is allowed, and by Dhar's theorem the end is the same.
@compute @workgroup_size(64)
fn settle(@builtin(global_invocation_id) id: vec3<u32>) {
    let word = thread(id);
    let cell = cell_at(word, shape.pitch);
    if cell.world >= shape.worlds || cell.x >= shape.width {
        return;
    }
    let degree = degree_of(cell);
    var idle = 0u;
    var toppled = false;
    for (var look = 0u; look < rule[2] && idle < PATIENCE; look++) {
        let height = atomicLoad(&heights[word]);
        idle++;
        if height >= degree {
            let share = height / degree;
            atomicSub(&heights[word], share * degree);
            for (var k = 0u; k < degree; k++) {
                let other = neighbour(cell, k);
                if other.x == ABSENT {
                    add_to_status(cell.world, LOST, share);
                } else {
                    atomicAdd(&heights[word_of(other)], share);
                }
            }
            idle = 0u;
            toppled = true;
        }
    }
    if toppled {
        atomicStore(&status[BUSY], 1u);
    }
}

@compute @workgroup_size(64)
fn calm() {
    atomicStore(&status[BUSY], 0u);
}
