// One parallel round of a sandpile, in which every cell topples as often as its height allows.
// A cell is a word, and keeps its remainder plus what its neighbours give. No rule words are read.

fn next_state(cell: Cell, height: u32) -> u32 {
    let degree = degree_of(cell);
    var result = height % degree;
    for (var k = 0u; k < degree; k++) {
        let other = neighbour(cell, k);
        if other.x != ABSENT {
            result += old[word_of(other)] / degree_of(other);
        } else if height >= degree {
            add_to_status(cell.world, LOST, height / degree);
        }
    }
    return result;
}
