// A `RuleTable` or a `RuleTree`: walking the tree that kernels/cpu/local/tree.py describes.
//
//   rule   | ROOT | LEVELS | READS: each level's neighbour, or ABSENT for the cell | branches |

const ROOT = 0u;
const LEVELS = 1u;
const READS = 2u;

fn next_state(cell: Cell, state: u32) -> u32 {
    let levels = rule_word(cell, LEVELS);
    var node = rule_word(cell, ROOT);
    for (var level = 0u; level < levels; level++) {
        var branch = state;
        let k = rule_word(cell, READS + level);
        if k != ABSENT {
            branch = state_of(neighbour(cell, k), 0u);
        }
        node = rule_word(cell, READS + levels + node + branch);
    }
    return node;
}
