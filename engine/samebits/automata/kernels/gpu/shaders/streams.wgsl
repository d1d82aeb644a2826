// SplitMix64 in pairs of 32 bits, the low half first, since 64-bit integers are optional.

fn high_product(a: u32, b: u32) -> u32 {
    let cross = (a >> 16u) * (b & 0xFFFFu) + (((a & 0xFFFFu) * (b & 0xFFFFu)) >> 16u);
    let other = (a & 0xFFFFu) * (b >> 16u) + (cross & 0xFFFFu);
    return (a >> 16u) * (b >> 16u) + (cross >> 16u) + (other >> 16u);
}

fn product(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2(a.x * b.x, high_product(a.x, b.x) + a.x * b.y + a.y * b.x);
}

fn sum(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x));
}

fn folded(z: vec2<u32>, by: u32) -> vec2<u32> {
    return z ^ vec2((z.x >> by) | (z.y << (32u - by)), z.y >> by);
}

fn draw(key: vec2<u32>, index: vec2<u32>) -> vec2<u32> {
    var z = sum(key, product(sum(index, vec2(1u, 0u)), vec2(0x7F4A7C15u, 0x9E3779B9u)));
    z = product(folded(z, 30u), vec2(0x1CE4E5B9u, 0xBF58476Du));
    z = product(folded(z, 27u), vec2(0x133111EBu, 0x94D049BBu));
    return folded(z, 31u);
}

// A draw from the stream of a world's present step.
fn draw_now(world: u32, index: u32) -> vec2<u32> {
    return draw(draw(status_pair(world, KEY), status_pair(world, CLOCK)), vec2(index, 0u));
}
