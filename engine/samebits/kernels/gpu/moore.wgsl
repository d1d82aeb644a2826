// The rule of bits.wgsl for the eight neighbours of squares. A thread steps a column of words, so
// that what it sums along a row serves three.

@group(0) @binding(2) var<storage, read_write> fresh: array<u32>;

const TALL = 16u;

// A full adder for every bit: the sums and the carries.
fn add(a: u32, b: u32, c: u32) -> vec2<u32> {
    return vec2(a ^ b ^ c, (a & b) | (c & (a | b)));
}

fn pick(no: vec4<u32>, yes: vec4<u32>, by: u32) -> vec4<u32> {
    return (no & vec4(~by)) | (yes & vec4(by));
}

// Where the cells beside a word are in its line, and what stands for them if they are absent.
struct Sides {
    word: vec2<u32>,
    bit: u32,     // of the left one in its word
    place: u32,   // of the word's own last cell
    there: vec2<u32>,
    outside: u32,
}

// The sum of three cells along a row, and then the middle ones.
fn along(column: Cell, y: i32, sides: Sides) -> vec3<u32> {
    let row = on_lattice(column.world, y, 0u, 0);
    if row.x == ABSENT {
        return vec3(sides.outside);
    }
    let start = word_of(row);
    let own = old[start + column.x / 32u];
    let ends = vec2(old[start + sides.word.x] >> sides.bit, old[start + sides.word.y]);
    let beside = ((ends & sides.there) | (vec2(sides.outside) & ~sides.there)) & vec2(1u);
    return vec3(add((own << 1u) | beside.x, own, (own >> 1u) | (beside.y << sides.place)), own);
}

@compute @workgroup_size(GROUP)
fn step_cells(@builtin(global_invocation_id) id: vec3<u32>) {
    let bands = (shape.height + TALL - 1u) / TALL;
    let band = thread(id) / line_words();
    let column = Cell(band / bands, band % bands * TALL, 0u, thread(id) % line_words() * 32u);
    if column.world >= shape.worlds {
        return;
    }
    let past = min(column.x + 32u, shape.width);
    let inside = vec2(column.x > 0u, past < shape.width);
    let cells = select(vec2(shape.width - 1u, 0u), vec2(column.x - 1u, past), inside);
    let there = select(vec2(u32(shape.boundary == WRAP)), vec2(1u), inside);
    let outside = 0u - u32(shape.boundary == LIVE);
    let sides = Sides(cells / 32u, cells.x % 32u, (past - 1u) % 32u, there, outside);
    // The sums include the cell, so a live one's are one more than its counts.
    let counts = vec2(rule_of(column, 0u), rule_of(column, 1u) << 1u);
    let low = vec4(0u, 1u, 2u, 3u);
    let born = array(flags(counts.x, low), flags(counts.x, low + 4u), flags(counts.x, low + 8u));
    let stay = array(flags(counts.y, low), flags(counts.y, low + 4u), flags(counts.y, low + 8u));
    var above = along(column, i32(column.y) - 1, sides);
    var here = along(column, i32(column.y), sides);
    var word = word_of(column);
    for (var y = column.y; y < min(column.y + TALL, shape.height); y++) {
        let below = along(column, i32(y) + 1, sides);
        let ones = add(above.x, here.x, below.x);
        let twos = add(above.y, here.y, below.y);
        let carry = twos.x & ones.y;
        let few = pick(pick(born[0], stay[0], here.z), pick(born[1], stay[1], here.z), twos.y ^ carry);
        let four = pick(few, pick(born[2], stay[2], here.z), twos.y & carry);
        let two = pick(four.xyxy, four.zwzw, twos.x ^ ones.y);
        fresh[word] = pick(two.xxxx, two.yyyy, ones.x).x & lowest(shape.width - column.x);
        word += line_words();
        above = here;
        here = below;
    }
}

fn flags(counts: u32, which: vec4<u32>) -> vec4<u32> {
    return vec4(0u) - ((vec4(counts) >> which) & vec4(1u));
}
