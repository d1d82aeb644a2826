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

fn lowest(count: u32) -> u32 {
    return select((1u << count) - 1u, 0xFFFFFFFFu, count >= 32u);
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

// A full adder for every bit: the sums and the carries.
fn add(a: u32, b: u32, c: u32) -> vec2<u32> {
    return vec2(a ^ b ^ c, (a & b) | (c & (a | b)));
}

// The cells to the left of a word's, its own, and those to the right.
fn three(cell: Cell, down: i32) -> vec3<u32> {
    let y = i32(cell.y) + down;
    if u32(y) < shape.height && cell.x > 0u && cell.x + 32u < shape.width {
        let at = word_of(Cell(cell.world, u32(y), 0u, cell.x));
        let own = old[at];
        return vec3((own << 1u) | (old[at - 1u] >> 31u), own, (own >> 1u) | (old[at + 1u] << 31u));
    }
    let x = i32(cell.x);
    return vec3(
        window(cell.world, y, 0u, x - 1),
        window(cell.world, y, 0u, x),
        window(cell.world, y, 0u, x + 1),
    );
}

@compute @workgroup_size(64)
fn step_cells(@builtin(global_invocation_id) id: vec3<u32>) {
    let word = thread(id);
    if word >= world_words() * shape.worlds {
        return;
    }
    let cell = cell_at(word * 32u, shape.pitch);
    // Each component holds one bit of every cell's count, the lowest first.
    var low = vec4(0u);
    var sixteens = 0u;
    if SQUARE == 8u {
        let a = three(cell, -1);
        let b = three(cell, 0);
        let c = three(cell, 1);
        let above = add(a.x, a.y, a.z);
        let below = add(c.x, c.y, c.z);
        let ones = add(above.x, below.x, b.x ^ b.z);
        let twos = add(above.y, below.y, b.x & b.z);
        let carry = twos.x & ones.y;
        low = vec4(ones.x, twos.x ^ ones.y, twos.y ^ carry, twos.y & carry);
    } else {
        let degree = degree_of(cell);
        for (var k = 0u; k < degree; k++) {
            let way = way_to(cell, k);
            let ones = window(cell.world, i32(cell.y) + way.z, u32(way.x), i32(cell.x) + way.y);
            let fours = ones & low.x & low.y;
            sixteens |= fours & low.z & low.w;
            low ^= vec4(ones, ones & low.x, fours, fours & low.z);
        }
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
