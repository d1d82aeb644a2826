// Sums on a lattice. What is read of the cells is laid in `plane`, which has a border, and lines
// that are staggered as in kernels/bordering.py, so that a tap has one offset in every row.
//
// A line is cut into parts of `span` cells, and an item of the plane holds a cell of each part.
// For Lenia there are eight, two to a word, and taps of equal weight are added for all at once.
// For a window there are four, and the item holds their running sums along the line.
//
// `land` holds the four numbers below, the start of each row, each tile's first group and the end of
// the last, and then the groups, each its first offset's place, the place after its last, and a weight.

@group(0) @binding(5) var<storage, read_write> plane: array<vec4<u32>>;

const PAIRS = BITS == 32u;
// A group of threads takes a rectangle so wide, whose taps then stay in the nearest cache.
const WIDE = 32u;

fn span() -> u32 { return u32(land[0]); }
fn border() -> u32 { return u32(land[1]); }
fn line_pitch() -> u32 { return u32(land[2]); }
fn plane_size() -> u32 { return u32(land[3]); }

fn rows() -> u32 {
    return shape.height + 2u * shape.reach;
}

// Where a line's first cell is. The rows count from `reach` above the first.
fn line_start(world: u32, row: u32, tile: u32) -> u32 {
    return world * plane_size() + u32(land[4u + row]) + tile * line_pitch();
}

// As a cell of the bordered plane.
fn bordered(place: u32, across: u32) -> Cell {
    let row = place / across / shape.tiles;
    return Cell(row / rows(), row % rows(), place / across % shape.tiles, place % across);
}

@compute @workgroup_size(GROUP)
fn lay(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = bordered(thread(id), span() + 2u * border());
    if at.world >= shape.worlds {
        return;
    }
    let y = i32(at.y) - i32(shape.reach);
    let x = i32(at.x) - i32(border());
    var item = vec4(0u);
    for (var part = 0u; part < select(4u, 8u, PAIRS); part++) {
        let cell = on_lattice(at.world, y, at.tile, x + i32(part * span()));
        item[part % 4u] |= reading(cell) << (part / 4u * 16u);
    }
    plane[line_start(at.world, at.y, at.tile) - border() + at.x] = item;
}

@compute @workgroup_size(GROUP)
fn run_along(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = bordered(thread(id), 1u);
    if at.world >= shape.worlds {
        return;
    }
    let start = line_start(at.world, at.y, at.tile) - border();
    var total = vec4(0u);
    for (var x = start; x < start + span() + 2u * border(); x++) {
        total += plane[x];
        plane[x] = total;
    }
}

@compute @workgroup_size(GROUP)
fn add_up(@builtin(global_invocation_id) id: vec3<u32>) {
    let across = (span() + WIDE - 1u) / WIDE;
    let rectangle = thread(id) / GROUP;
    let line = rectangle / across * (GROUP / WIDE) + thread(id) % GROUP / WIDE;
    let x = rectangle % across * WIDE + thread(id) % WIDE;
    let cell = cell_at(line, 1u);
    if cell.world >= shape.worlds || x >= span() {
        return;
    }
    let start = line_start(cell.world, cell.y + shape.reach, cell.tile) + x;
    let tile = 4u + rows() + cell.tile;
    var left = vec4(0u);
    var right = vec4(0u);
    for (var group = land[tile]; group < land[tile + 1u]; group += 3) {
        var words = vec4(0u);
        let last = land[group + 1];
        var k = land[group];
        for (; k + 4 <= last; k += 4) {
            words += tap(start, k) + tap(start, k + 1) + tap(start, k + 2) + tap(start, k + 3);
        }
        for (; k < last; k++) {
            words += tap(start, k);
        }
        let weight = bitcast<u32>(land[group + 2]);
        left += weight * select(words, words & vec4(0xFFFFu), PAIRS);
        right += weight * (words >> vec4(16u));
    }
    for (var part = 0u; part < select(4u, 8u, PAIRS); part++) {
        if x + part * span() < shape.width {
            second[line * shape.width + x + part * span()] = select(left, right, part > 3u)[part % 4u];
        }
    }
}

fn tap(start: u32, k: i32) -> vec4<u32> {
    return plane[start + bitcast<u32>(land[k])];
}
