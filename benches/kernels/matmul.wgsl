override GROUP_X: u32;
override GROUP_Y: u32;

struct Params { rows: u32, inner: u32, cols: u32 }
var<immediate> params: Params;

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;

@compute @workgroup_size(GROUP_X, GROUP_Y)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let inner = params.inner;
    let cols = params.cols;
    if id.y >= params.rows || id.x >= cols {
        return;
    }
    let a_row = id.y * inner;
    var sum = 0.0;
    for (var k = 0u; k < inner; k++) {
        sum += a[a_row + k] * b[k * cols + id.x];
    }
    c[id.y * cols + id.x] = sum;
}
