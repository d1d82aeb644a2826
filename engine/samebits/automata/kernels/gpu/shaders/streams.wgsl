// The random streams of exact/streams.py: SplitMix64, used as a counter-based generator.
// WGSL need not have 64-bit integers, so such a number is a vec2 with the low half first.

const GOLDEN_GAMMA = vec2(0x7F4A7C15u, 0x9E3779B9u);
const MIX_1 = vec2(0x1CE4E5B9u, 0xBF58476Du);
const MIX_2 = vec2(0x133111EBu, 0x94D049BBu);

// The high 32 bits of a * b, by long multiplication in digits of 16 bits.
fn multiply_high(a: u32, b: u32) -> u32 {
    let high_low = (a >> 16u) * (b & 0xFFFFu) + (((a & 0xFFFFu) * (b & 0xFFFFu)) >> 16u);
    let low_high = (a & 0xFFFFu) * (b >> 16u) + (high_low & 0xFFFFu);
    return (a >> 16u) * (b >> 16u) + (high_low >> 16u) + (low_high >> 16u);
}

fn multiply64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2(a.x * b.x, multiply_high(a.x, b.x) + a.x * b.y + a.y * b.x);
}

fn add64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x));
}

// z ^ (z >> by), for a shift of 1 to 31.
fn xorshift64(z: vec2<u32>, by: u32) -> vec2<u32> {
    return z ^ vec2((z.x >> by) | (z.y << (32u - by)), z.y >> by);
}

// The draw at `index` in the stream that has this key.
fn draw(key: vec2<u32>, index: vec2<u32>) -> vec2<u32> {
    var z = add64(key, multiply64(add64(index, vec2(1u, 0u)), GOLDEN_GAMMA));
    z = multiply64(xorshift64(z, 30u), MIX_1);
    z = multiply64(xorshift64(z, 27u), MIX_2);
    return xorshift64(z, 31u);
}

// A draw from the stream of a world's present step, whose key is a draw from the world's stream.
fn draw_for_step(world: u32, index: u32) -> vec2<u32> {
    return draw(draw(read_status(world, KEY), read_status(world, CLOCK)), vec2(index, 0u));
}
