// One round of toppling.

fn next(cell: Cell, own: u32) -> u32 {
    let degree = degree_of(cell);
    var result = own % degree;
    for (var k = 0u; k < degree; k++) {
        let other = neighbour(cell, k);
        if other.x != ABSENT {
            result += old[word_of(other)] / degree_of(other);
        } else if own >= degree {
            add_to_status(cell.world, LOST, own / degree);
        }
    }
    return result;
}
