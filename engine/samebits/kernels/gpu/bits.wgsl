// A table of counts for two states on a lattice, 32 cells at a time.
// The rule is two words: the counts that give birth, and those that let a cell stay.

@group(0) @binding(2) var<storage, read_write> fresh: array<u32>;

// The 32 cells of a line from column x on. They must begin within the line.
fn within(start: u32, x: u32) -> u32 {
    let low = old[start + x / 32u] >> (x % 32u);
    if x % 32u == 0u || x / 32u + 1u == line_words() {
        return low;
    }
    return low | (old[start + x / 32u + 1u] << (32u - x % 32u));
}

fn window(world: u32, y: i32, tile: u32, x: i32) -> u32 {
    let outside = select(0u, 0xFFFFFFFFu, shape.boundary == LIVE);
    let row = on_lattice(world, y, tile, 0);
    if row.x == ABSENT {
        return outside;
    }
    let start = word_of(row);
    if x >= 0 && u32(x) + 32u <= shape.width {
        return within(start, u32(x));
    }
    var result = 0u;
    for (var filled = 0u; filled < 32u;) {
        let at = x + i32(filled);
        let column = select(u32(at), wrapped(at, shape.width), shape.boundary == WRAP);
        var count = select(32u, u32(-at), at < 0);
        var piece = outside;
        if column < shape.width {
            count = shape.width - column;
            piece = within(start, column);
        }
        result |= (piece & lowest(count)) << filled;
        filled += min(count, 32u);
    }
    return result;
}

@compute @workgroup_size(GROUP)
fn step_cells(@builtin(global_invocation_id) id: vec3<u32>) {
    let word = thread(id);
    if word >= world_words() * shape.worlds {
        return;
    }
    let cell = cell_at(word * 32u, shape.pitch);
    // Each component holds one bit of every cell's count, the lowest first.
    var low = vec4(0u);
    var sixteens = 0u;
    let degree = degree_of(cell);
    for (var k = 0u; k < degree; k++) {
        let way = way_to(cell, k);
        let ones = window(cell.world, i32(cell.y) + way.z, u32(way.x), i32(cell.x) + way.y);
        let fours = ones & low.x & low.y;
        sixteens |= fours & low.z & low.w;
        low ^= vec4(ones, ones & low.x, fours, fours & low.z);
    }
    let own = old[word];
    let born = rule_of(cell, 0u);
    let stay = rule_of(cell, 1u);
    var result = 0u;
    for (var left = born | stay; left != 0u; left &= left - 1u) {
        let count = firstTrailingBit(left);
        let differ = low ^ (vec4(0u) - ((vec4(count) >> vec4(0u, 1u, 2u, 3u)) & vec4(1u)));
        let misses = differ.x | differ.y | differ.z | differ.w | (sixteens ^ (0u - (count >> 4u)));
        let lives = (~own & (0u - ((born >> count) & 1u))) | (own & (0u - ((stay >> count) & 1u)));
        result |= lives & ~misses;
    }
    fresh[word] = result & lowest(shape.width - cell.x);
}
