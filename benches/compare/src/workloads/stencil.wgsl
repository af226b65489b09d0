struct Params { side: u32 }
var<immediate> params: Params;

@group(0) @binding(0) var<storage, read> grid: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(X, Y)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let width = params.side;
    if (id.y >= width) | (id.x >= width) {
        return;
    }
    let i = id.y * width + id.x;
    let north = grid[select(i, i - width, id.y > 0u)];
    let south = grid[select(i, i + width, id.y + 1u < width)];
    let west = grid[select(i, i - 1u, id.x > 0u)];
    let east = grid[select(i, i + 1u, id.x + 1u < width)];
    out[i] = 0.2 * (grid[i] + north + south + west + east);
}
