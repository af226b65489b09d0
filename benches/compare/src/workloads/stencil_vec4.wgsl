// A thread makes four columns of `ROWS` rows, and keeps the rows that it has read. The side is a multiple of 4.

var<immediate> side: u32;

@group(0) @binding(0) var<storage, read> grid: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4<f32>>;

@compute @workgroup_size(X, Y)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let height = side;
    let width = height / 4u;
    // A thread past an edge repeats its neighbour's stores, so the shader has no branch.
    let x = min(id.x, width - 1u);
    let top = min(id.y * ROWS, height - ROWS);
    let has_west = x > 0u;
    let has_east = x + 1u < width;
    var north = grid[(max(top, 1u) - 1u) * width + x];
    var middle = grid[top * width + x];
    for (var k = 0u; k < ROWS; k++) {
        let i = (top + k) * width + x;
        let south = grid[min(top + k + 1u, height - 1u) * width + x];
        let west = select(middle.x, grid[i - u32(has_west)].w, has_west);
        let east = select(middle.w, grid[i + u32(has_east)].x, has_east);
        out[i] = 0.2 * (middle + north + south + vec4(west, middle.xyz) + vec4(middle.yzw, east));
        north = middle;
        middle = south;
    }
}
