// Weighted sums over a range on a lattice, for range_rules.wgsl. The cells' readings are copied to
// `scratch0` as a plane with a halo, as kernels/halo.py describes, so a tap has the same offset in
// every row.
//
// For Lenia a word of the plane holds two readings, so that one addition serves two cells:
//
//   a word    | low 16 bits: column x | high 16 bits: column x + span |
//
// Taps of equal weight form a group, which is small enough that neither half overflows, and is
// added up before it is multiplied. For Larger than Life a word holds the prefix sum of its line,
// so only the two ends of each line of the neighbourhood need taps.
//
//   topology  | four sizes | each row's start | bounds of each tile's groups | groups | taps |
//   a group   | its first tap | the end of its taps | weight |
//
// Groups and taps are given by their indices into `topology`. A tap is an offset in the plane.

const PAIRS = CELL_BITS == 32u;
const ROW_STARTS = 4u;
const GROUP_WORDS = 3;

fn span() -> u32 { return u32(topology[0]); }  // the words of a line, without its halo
fn halo_columns() -> u32 { return u32(topology[1]); }
fn line_pitch() -> u32 { return u32(topology[2]); }
fn plane_words() -> u32 { return u32(topology[3]); }

fn plane_rows() -> u32 {
    return shape.height + 2u * shape.reach;
}

// The word of column 0 in a line of the plane. Rows count from the top of the halo.
fn line_start(world: u32, row: u32, tile: u32) -> u32 {
    return world * plane_words() + u32(topology[ROW_STARTS + row]) + tile * line_pitch();
}

// Like `cell_at`, but for the plane: rows and columns count from the corner of the halo.
fn plane_cell_at(index: u32, pitch: u32) -> Cell {
    let row = index / pitch / shape.tiles;
    return Cell(row / plane_rows(), row % plane_rows(), index / pitch % shape.tiles, index % pitch);
}

// Fills the plane and its halo with readings. One thread for each word.
@compute @workgroup_size(64)
fn fill_plane(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = plane_cell_at(thread_index(id), span() + 2u * halo_columns());
    if at.world >= shape.worlds {
        return;
    }
    let y = i32(at.y) - i32(shape.reach);
    let x = i32(at.x) - i32(halo_columns());
    var word = reading(lattice_cell(at.world, y, at.tile, x));
    if PAIRS {
        word |= reading(lattice_cell(at.world, y, at.tile, x + i32(span()))) << 16u;
    }
    scratch0[line_start(at.world, at.y, at.tile) - halo_columns() + at.x] = word;
}

// Replaces each line of the plane with its prefix sums. One thread for each line.
@compute @workgroup_size(64)
fn prefix_sums(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = plane_cell_at(thread_index(id), 1u);
    if at.world >= shape.worlds {
        return;
    }
    let start = line_start(at.world, at.y, at.tile) - halo_columns();
    var total = 0u;
    for (var x = start; x < start + span() + 2u * halo_columns(); x++) {
        total += scratch0[x];
        scratch0[x] = total;
    }
}

// Writes each cell's sum to `scratch1`. A thread takes four words that are a quarter of a line
// apart, so that it reads each tap's offset once for all four.
@compute @workgroup_size(64)
fn sum_taps(@builtin(global_invocation_id) id: vec3<u32>) {
    let quarter = (span() + 3u) / 4u;
    let cell = cell_at(thread_index(id), quarter);
    if cell.world >= shape.worlds {
        return;
    }
    let columns = min(vec4(cell.x) + quarter * vec4(0u, 1u, 2u, 3u), vec4(span() - 1u));
    let start = vec4(line_start(cell.world, cell.y + shape.reach, cell.tile)) + columns;
    let groups = ROW_STARTS + plane_rows() + cell.tile;
    var left = vec4(0u);
    var right = vec4(0u);
    for (var group = topology[groups]; group < topology[groups + 1u]; group += GROUP_WORDS) {
        var words = vec4(0u);
        for (var k = topology[group]; k < topology[group + 1]; k++) {
            let tap = start + vec4(bitcast<u32>(topology[k]));
            words += vec4(scratch0[tap.x], scratch0[tap.y], scratch0[tap.z], scratch0[tap.w]);
        }
        let weight = bitcast<u32>(topology[group + 2]);
        left += weight * select(words, words & vec4(0xFFFFu), PAIRS);
        right += weight * (words >> vec4(16u));
    }
    let line = line_of(cell) * shape.width;
    for (var i = 0u; i < 4u; i++) {
        if cell.x + i * quarter < span() {
            scratch1[line + columns[i]] = left[i];
            if PAIRS && columns[i] + span() < shape.width {
                scratch1[line + columns[i] + span()] = right[i];
            }
        }
    }
}
