// An `Infection` rule: the hodgepodge machine. A cell is healthy in state 0, ill in the top state,
// and infected in between. `sick` counts the infected and the ill.
//
//   rule   | TOP | K1 | K2 | GAIN |

const TOP = 0u;
const K1 = 1u;
const K2 = 2u;
const GAIN = 3u;

fn next_state(cell: Cell, state: u32) -> u32 {
    let top = rule_word(cell, TOP);
    var total = state;
    var sick = 0u;
    var ill = 0u;
    let degree = degree_of(cell);
    for (var k = 0u; k < degree; k++) {
        let other = state_of(neighbour(cell, k), 0u);
        total += other;
        sick += u32(other > 0u);
        ill += u32(other == top);
    }
    let if_healthy = (sick - ill) / rule_word(cell, K1) + ill / rule_word(cell, K2);
    let if_infected = total / (sick + 1u) + rule_word(cell, GAIN);
    return select(min(select(if_infected, if_healthy, state == 0u), top), 0u, state == top);
}
