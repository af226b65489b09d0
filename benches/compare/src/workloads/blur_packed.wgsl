// Works on vectors of four pixels, with two channels in each word: no sum needs more than 16 bits.
// A thread makes `VECTORS` vectors along a row, or `ROWS` down a column. The side is a multiple of 4.

var<immediate> side: u32;

@group(0) @binding(0) var<storage, read> picture: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4<u32>>;
@group(0) @binding(2) var<storage, read_write> across: array<vec4<u32>>;

const LOW_BYTES = vec4(0x00ff00ffu);
const HALVES = vec4(0x00800080u);

// Red and blue, then green and alpha.
struct Channels { even: vec4<u32>, odd: vec4<u32> }

fn split(pixels: vec4<u32>) -> Channels {
    return Channels(pixels & LOW_BYTES, (pixels >> vec4(8u)) & LOW_BYTES);
}

// Divides weighted sums by 256, and makes pixels of them.
fn join(sums: Channels) -> vec4<u32> {
    return (((sums.even + HALVES) >> vec4(8u)) & LOW_BYTES) | ((sums.odd + HALVES) & ~LOW_BYTES);
}

fn weigh(left: vec4<u32>, middle: vec4<u32>, right: vec4<u32>) -> vec4<u32> {
    return 70u * middle
        + 56u * (vec4(left.w, middle.xyz) + vec4(middle.yzw, right.x))
        + 28u * (vec4(left.zw, middle.xy) + vec4(middle.zw, right.xy))
        + 8u * (vec4(left.yzw, middle.x) + vec4(middle.w, right.xyz))
        + left + right;
}

fn along_row(left: Channels, middle: Channels, right: Channels) -> vec4<u32> {
    return join(Channels(weigh(left.even, middle.even, right.even), weigh(left.odd, middle.odd, right.odd)));
}

// The vector before the one at `x`, in the row that starts at `row`.
fn before(row: u32, x: u32) -> Channels {
    let pixels = picture[row + max(x, 1u) - 1u];
    return split(select(pixels.xxxx, pixels, x > 0u));
}

fn at(row: u32, x: u32, width: u32) -> Channels {
    let pixels = picture[row + min(x, width - 1u)];
    return split(select(pixels.wwww, pixels, x < width));
}

// Adding each row to the last, eight times over, gives the binomial weights with no multiplication.
alias Stages = array<Channels, 8>;

// Takes the next row of a column. From the ninth on, it gives the blur of the row four above.
fn push(stages: ptr<function, Stages>, pixels: vec4<u32>) -> vec4<u32> {
    var sums = split(pixels);
    for (var i = 0u; i < 8u; i++) {
        let last = (*stages)[i];
        (*stages)[i] = sums;
        sums = Channels(sums.even + last.even, sums.odd + last.odd);
    }
    return join(sums);
}

// Where the row four above `y` starts.
fn row_above(y: u32, height: u32) -> u32 {
    return min(max(y, 4u) - 4u, height - 1u) * (height / 4u);
}

@compute @workgroup_size(X, Y)
fn rows(@builtin(global_invocation_id) id: vec3<u32>) {
    let height = side;
    let width = height / 4u;
    let first = id.x * VECTORS;
    if (first >= width) | (id.y >= height) {
        return;
    }
    let row = id.y * width;
    var left = before(row, first);
    var middle = split(picture[row + first]);
    for (var k = 0u; k < VECTORS; k++) {
        let right = at(row, first + k + 1u, width);
        if first + k < width {
            across[row + first + k] = along_row(left, middle, right);
        }
        left = middle;
        middle = right;
    }
}

@compute @workgroup_size(X, Y)
fn columns(@builtin(global_invocation_id) id: vec3<u32>) {
    let height = side;
    let width = height / 4u;
    let top = id.y * ROWS;
    if (id.x >= width) | (top >= height) {
        return;
    }
    var stages = Stages();
    for (var k = 0u; k < ROWS + 8u; k++) {
        let pixels = push(&stages, across[row_above(top + k, height) + id.x]);
        if (k >= 8u) & (top + k < height + 8u) {
            out[(top + k - 8u) * width + id.x] = pixels;
        }
    }
}

// Both passes in one. It blurs eight rows more than it keeps, but never stores the picture in between.
@compute @workgroup_size(X, Y)
fn fused(@builtin(global_invocation_id) id: vec3<u32>) {
    let height = side;
    let width = height / 4u;
    let top = id.y * ROWS;
    if (id.x >= width) | (top >= height) {
        return;
    }
    var stages = Stages();
    for (var k = 0u; k < ROWS + 8u; k++) {
        let row = row_above(top + k, height);
        let blurred = along_row(before(row, id.x), split(picture[row + id.x]), at(row, id.x + 1u, width));
        let pixels = push(&stages, blurred);
        if (k >= 8u) & (top + k < height + 8u) {
            out[(top + k - 8u) * width + id.x] = pixels;
        }
    }
}
