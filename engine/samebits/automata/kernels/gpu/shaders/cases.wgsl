// The rule is the count of states, the count of passes, where each pass's rows begin and the last
// ends, and then the rows of kernels/case_tables.py: four numbers and 256 entries each.

const IN_STATE = 0u;
const ONE_AHEAD = 1u;
const ARRANGED = 2u;
const LUCK = 3u;
const OUTCOME = 4u;
const ROW = 260u;

fn tally(cell: Cell, own: u32, row: u32) -> u32 {
    let kind = rule_of(cell, row);
    if kind == ARRANGED {
        var bits = 0u;
        for (var k = 0u; k < 8u; k++) {
            bits |= u32(state_of(neighbour(cell, k), 0u) == 1u) << k;
        }
        return bits;
    }
    if kind == LUCK {
        // A threshold of 2^32 does not fit, so the fourth number has a bit for each that is certain.
        let pair = draw_now(cell.world, number_of(cell) / 2u);
        let drawn = select(pair.x, pair.y, number_of(cell) % 2u == 1u);
        let below = vec2(drawn) < vec2(rule_of(cell, row + 1u), rule_of(cell, row + 2u));
        return u32(below.x) | (u32(below.y) << 1u) | rule_of(cell, row + 3u);
    }
    let ahead = (own + 1u) % rule_of(cell, 0u);
    return count_of(cell, select(ahead, rule_of(cell, row + 1u), kind == IN_STATE));
}

fn next(cell: Cell, own: u32) -> u32 {
    let passes = rule_of(cell, 1u);
    var turn = 0u;
    if passes > 1u {
        turn = status_pair(cell.world, CLOCK).x % passes;
    }
    var result = 0u;
    var left = 63u;
    for (var i = rule_of(cell, 2u + turn); i < rule_of(cell, 3u + turn); i++) {
        let row = 3u + passes + ROW * i;
        if rule_of(cell, row) != OUTCOME {
            left &= rule_of(cell, row + 4u + tally(cell, own, row));
            continue;
        }
        left &= rule_of(cell, row + 4u + min(own, 63u));
        if left != 0u {
            let kept = own & rule_of(cell, row + 68u + left);
            result = (kept + rule_of(cell, row + 132u + left)) % rule_of(cell, 0u);
        }
        left = 63u;
    }
    return result;
}
