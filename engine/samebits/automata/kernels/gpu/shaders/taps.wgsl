// Sums on a lattice. What is read of the cells is laid in `first`, a plane with a border whose lines
// are staggered as in kernels/bordering.py, so that a tap has one offset in every row.
//
// For Lenia a word holds two readings, from the left and the right half of a line, and taps of equal
// weight are added for both at once. For a window it holds the running sum along the line.
//
// `land` holds the four numbers below, the start of each row, each tile's first group and the end of
// the last, and then the groups, each its first offset's place, the place after its last, and a weight.

const PAIRS = BITS == 32u;

fn span() -> u32 { return u32(land[0]); }
fn border() -> u32 { return u32(land[1]); }
fn line_pitch() -> u32 { return u32(land[2]); }
fn plane_words() -> u32 { return u32(land[3]); }

fn rows() -> u32 {
    return shape.height + 2u * shape.reach;
}

// Where a line's first cell is. The rows count from `reach` above the first.
fn line_start(world: u32, row: u32, tile: u32) -> u32 {
    return world * plane_words() + u32(land[4u + row]) + tile * line_pitch();
}

// As a cell of the bordered plane.
fn bordered(place: u32, across: u32) -> Cell {
    let row = place / across / shape.tiles;
    return Cell(row / rows(), row % rows(), place / across % shape.tiles, place % across);
}

@compute @workgroup_size(64)
fn lay(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = bordered(thread(id), span() + 2u * border());
    if at.world >= shape.worlds {
        return;
    }
    let y = i32(at.y) - i32(shape.reach);
    let x = i32(at.x) - i32(border());
    var word = reading(on_lattice(at.world, y, at.tile, x));
    if PAIRS {
        word |= reading(on_lattice(at.world, y, at.tile, x + i32(span()))) << 16u;
    }
    first[line_start(at.world, at.y, at.tile) - border() + at.x] = word;
}

@compute @workgroup_size(64)
fn run_along(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = bordered(thread(id), 1u);
    if at.world >= shape.worlds {
        return;
    }
    let start = line_start(at.world, at.y, at.tile) - border();
    var total = 0u;
    for (var x = start; x < start + span() + 2u * border(); x++) {
        total += first[x];
        first[x] = total;
    }
}

// A thread takes four words, a quarter of a line apart, so that it reads each tap once for all.
@compute @workgroup_size(64)
fn add_up(@builtin(global_invocation_id) id: vec3<u32>) {
    let quarter = (span() + 3u) / 4u;
    let cell = cell_at(thread(id), quarter);
    if cell.world >= shape.worlds {
        return;
    }
    let columns = min(vec4(cell.x) + quarter * vec4(0u, 1u, 2u, 3u), vec4(span() - 1u));
    let start = vec4(line_start(cell.world, cell.y + shape.reach, cell.tile)) + columns;
    let tile = 4u + rows() + cell.tile;
    var left = vec4(0u);
    var right = vec4(0u);
    for (var group = land[tile]; group < land[tile + 1u]; group += 3) {
        var words = vec4(0u);
        for (var k = land[group]; k < land[group + 1]; k++) {
            let tap = start + vec4(bitcast<u32>(land[k]));
            words += vec4(first[tap.x], first[tap.y], first[tap.z], first[tap.w]);
        }
        let weight = bitcast<u32>(land[group + 2]);
        left += weight * select(words, words & vec4(0xFFFFu), PAIRS);
        right += weight * (words >> vec4(16u));
    }
    let line = line_of(cell) * shape.width;
    for (var i = 0u; i < 4u; i++) {
        if cell.x + i * quarter < span() {
            second[line + columns[i]] = left[i];
            if PAIRS && columns[i] + span() < shape.width {
                second[line + columns[i] + span()] = right[i];
            }
        }
    }
}
