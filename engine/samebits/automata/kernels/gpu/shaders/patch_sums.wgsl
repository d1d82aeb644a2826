// `land` holds every cell's first tap and its weight, every cell's second, and so on.

@compute @workgroup_size(64)
fn add_up(@builtin(global_invocation_id) id: vec3<u32>) {
    let cell = cell_at(thread(id), shape.width);
    if cell.world >= shape.worlds {
        return;
    }
    var total = 0u;
    for (var k = 0u; k < shape.most; k++) {
        let at = 2u * (k * shape.width + cell.x);
        let x = select(u32(land[at]), ABSENT, u32(land[at]) == shape.width);
        total += u32(land[at + 1u]) * reading(Cell(cell.world, 0u, 0u, x));
    }
    second[sum_at(cell)] = total;
}
