// What every shader starts with. Before it come the constants BITS, PATCH, and SQUARE:
// 4 or 8 for so many neighbours of squares, and 0 elsewhere.
//
// A cell takes BITS bits: 1, 8 or 32. Each line of cells is padded to a multiple of 32 with zeros,
// and the worlds of a batch follow one another. A patch is one line.

struct Shape {
    width: u32,
    height: u32,
    tiles: u32,
    pitch: u32,  // the cells in a padded line
    worlds: u32,
    boundary: u32,
    most: u32,   // neighbours of a cell
    reach: u32,  // rows between neighbours
    rule_words: u32,  // for each world, or 0 if they share one rule
}

@group(0) @binding(0) var<uniform> shape: Shape;
@group(0) @binding(1) var<storage, read> old: array<u32>;
@group(0) @binding(3) var<storage, read> land: array<i32>;
@group(0) @binding(4) var<storage, read> rule: array<u32>;
@group(0) @binding(5) var<storage, read_write> first: array<u32>;
@group(0) @binding(6) var<storage, read_write> second: array<u32>;
@group(0) @binding(7) var<storage, read_write> status: array<atomic<u32>>;
@group(0) @binding(8) var<uniform> first_row: vec4<u32>;

const DEAD = 0u;
const LIVE = 1u;
const WRAP = 2u;
const ABSENT = 0xFFFFFFFFu;
const IN_A_WORD = 32u / BITS;
const MASK = 0xFFFFFFFFu >> (32u - BITS);

// Each world has eight words of status. The first three hold 64 bits each, the low half first.
const KEY = 0u;
const CLOCK = 2u;
const LOST = 4u;
const BUSY = 6u;

// A dispatch has at most 65,535 groups a dimension, so it has rows of 65,536 threads. Long work is
// cut into several dispatches, each from its own first row.
fn thread(id: vec3<u32>) -> u32 {
    return (first_row.x + id.y) * 65536u + id.x;
}

fn line_words() -> u32 {
    return shape.pitch / IN_A_WORD;
}

fn world_words() -> u32 {
    return line_words() * shape.tiles * shape.height;
}

// Drivers disagree on the remainder of a negative number.
fn wrapped(value: i32, size: u32) -> u32 {
    if value < 0 {
        return size - 1u - u32(-1 - value) % size;
    }
    return select(u32(value), u32(value) % size, u32(value) >= size);
}

struct Cell {
    world: u32,
    y: u32,
    tile: u32,
    x: u32,  // ABSENT past the boundary
}

// The cell at a place, where every line takes up `pitch` places.
fn cell_at(place: u32, pitch: u32) -> Cell {
    let line = place / pitch;
    let row = line / shape.tiles;
    return Cell(row / shape.height, row % shape.height, line % shape.tiles, place % pitch);
}

fn line_of(cell: Cell) -> u32 {
    return (cell.world * shape.height + cell.y) * shape.tiles + cell.tile;
}

fn word_of(cell: Cell) -> u32 {
    return line_of(cell) * line_words() + cell.x / IN_A_WORD;
}

// Its number in its world's cell order.
fn number_of(cell: Cell) -> u32 {
    return (cell.y * shape.tiles + cell.tile) * shape.width + cell.x;
}

// For a lattice, `land` holds each tile's degree, then each tile's neighbours as (tile, u, v), then
// the shifts of the rows from `reach` above the first. For a patch it holds each cell's degree, then
// every cell's first neighbour, every cell's second, and so on.
fn degree_of(cell: Cell) -> u32 {
    if SQUARE > 0u {
        return SQUARE;
    }
    return u32(land[select(cell.tile, cell.x, PATCH)]);
}

// From a cell of a lattice to a neighbour: its tile, and the columns and rows to it.
fn way_to(cell: Cell, k: u32) -> vec3<i32> {
    if SQUARE > 0u {
        // Two bits for each way, clockwise from north: one more than its columns, and than its rows.
        let bit = k * select(2u, 4u, SQUARE == 4u);
        return vec3(0, i32((0x01A9u >> bit) & 3u) - 1, i32((0x1A90u >> bit) & 3u) - 1);
    }
    let at = shape.tiles + 3u * (cell.tile * shape.most + k);
    let row = i32(shape.tiles * (1u + 3u * shape.most) + shape.reach + cell.y);
    let down = land[at + 2u];
    return vec3(land[at], land[at + 1u] + land[row + down] - land[row], down);
}

fn on_lattice(world: u32, y: i32, tile: u32, x: i32) -> Cell {
    if u32(x) < shape.width && u32(y) < shape.height {
        return Cell(world, u32(y), tile, u32(x));
    }
    if shape.boundary == WRAP {
        return Cell(world, wrapped(y, shape.height), tile, wrapped(x, shape.width));
    }
    return Cell(world, 0u, tile, ABSENT);
}

fn neighbour(cell: Cell, k: u32) -> Cell {
    if PATCH {
        return Cell(cell.world, 0u, 0u, u32(land[(k + 1u) * shape.width + cell.x]));
    }
    let way = way_to(cell, k);
    return on_lattice(cell.world, i32(cell.y) + way.z, u32(way.x), i32(cell.x) + way.y);
}

// Past a dead boundary this gives `nothing`.
fn state_of(cell: Cell, nothing: u32) -> u32 {
    if cell.x == ABSENT {
        return select(nothing, 1u, shape.boundary == LIVE);
    }
    return (old[word_of(cell)] >> (cell.x % IN_A_WORD * BITS)) & MASK;
}

fn rule_of(cell: Cell, at: u32) -> u32 {
    return rule[cell.world * shape.rule_words + at];
}

fn status_pair(world: u32, at: u32) -> vec2<u32> {
    return vec2(atomicLoad(&status[8u * world + at]), atomicLoad(&status[8u * world + at + 1u]));
}

fn add_to_status(world: u32, at: u32, more: u32) {
    if atomicAdd(&status[8u * world + at], more) > ~more {
        atomicAdd(&status[8u * world + at + 1u], 1u);
    }
}

@compute @workgroup_size(64)
fn tick(@builtin(global_invocation_id) id: vec3<u32>) {
    if thread(id) < shape.worlds {
        add_to_status(thread(id), CLOCK, 1u);
    }
}
