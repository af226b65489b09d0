var<immediate> side: u32;

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;

@compute @workgroup_size(X, Y)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let n = side;
    if (id.y >= n) | (id.x >= n) {
        return;
    }
    let a_row = id.y * n;
    var sum = 0.0;
    for (var k = 0u; k < n; k++) {
        sum += a[a_row + k] * b[k * n + id.x];
    }
    c[a_row + id.x] = sum;
}
