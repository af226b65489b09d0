// Follows `blur_channels.wgsl`. A thread makes a vector of four pixels, in `ROWS` rows if it blurs down a column.
// The side is a multiple of 4.

var<immediate> side: u32;

@group(0) @binding(0) var<storage, read> picture: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4<u32>>;
@group(0) @binding(2) var<storage, read_write> across: array<vec4<u32>>;

// The blur of the vector at `x`, in the row that starts at `row`.
fn along_row(row: u32, x: u32, width: u32) -> vec4<u32> {
    let middle = picture[row + x];
    let left = select(middle.xxxx, picture[row + max(x, 1u) - 1u], x > 0u);
    let right = select(middle.wwww, picture[row + min(x + 1u, width - 1u)], x + 1u < width);
    return along_line(split(left), split(middle), split(right));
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
    if (id.x < width) & (id.y < height) {
        across[id.y * width + id.x] = along_row(id.y * width, id.x, width);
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
        let blurred = along_row(row_above(top + k, height), id.x, width);
        let pixels = push(&stages, blurred);
        if (k >= 8u) & (top + k < height + 8u) {
            out[(top + k - 8u) * width + id.x] = pixels;
        }
    }
}
