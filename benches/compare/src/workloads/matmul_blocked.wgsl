// Each thread keeps a block of the result in registers. A `mat4x4` holds a 4 by 4 block with its rows as columns,
// so the block `a` times the block `b` is written `b * a`.

var<immediate> side: u32;

@group(0) @binding(0) var<storage, read> a: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read> b: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read_write> c: array<vec4<f32>>;

// 64 rows by 16 columns of `a`, and 16 by 64 of `b`.
var<workgroup> a_tile: array<vec4<f32>, 256>;
var<workgroup> b_tile: array<vec4<f32>, 256>;

// Blocks are counted in rows and columns of blocks. `n` is the number in a row.
fn a_block(row: u32, col: u32, n: u32) -> mat4x4<f32> {
    let i = 4u * row * n + col;
    return mat4x4(a[i], a[i + n], a[i + 2u * n], a[i + 3u * n]);
}

fn b_block(row: u32, col: u32, n: u32) -> mat4x4<f32> {
    let i = 4u * row * n + col;
    return mat4x4(b[i], b[i + n], b[i + 2u * n], b[i + 3u * n]);
}

fn store(row: u32, col: u32, n: u32, block: mat4x4<f32>) {
    let i = 4u * row * n + col;
    c[i] = block[0];
    c[i + n] = block[1];
    c[i + 2u * n] = block[2];
    c[i + 3u * n] = block[3];
}

@compute @workgroup_size(16, 16)
fn tiled_4x4(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let flat = 16u * local.y + local.x;
    let n = side / 4u;
    let a_first = (4u * (id.y - local.y) + flat / 4u) * n + flat % 4u;
    var sum = mat4x4<f32>();
    for (var first = 0u; first < n; first += 4u) {
        a_tile[flat] = a[a_first + first];
        b_tile[flat] = b[(4u * first + local.y) * n + id.x];
        workgroupBarrier();
        for (var k = 0u; k < 4u; k++) {
            let i = 16u * local.y + k;
            let j = 64u * k + local.x;
            let left = mat4x4(a_tile[i], a_tile[i + 4u], a_tile[i + 8u], a_tile[i + 12u]);
            sum += mat4x4(b_tile[j], b_tile[j + 16u], b_tile[j + 32u], b_tile[j + 48u]) * left;
        }
        workgroupBarrier();
    }
    store(id.y, id.x, n, sum);
}

// The rest leave the sharing to the caches.
@compute @workgroup_size(8, 8)
fn direct_4x4(@builtin(global_invocation_id) id: vec3<u32>) {
    let n = side / 4u;
    var sum = mat4x4<f32>();
    for (var k = 0u; k < n; k++) {
        sum += b_block(k, id.x, n) * a_block(id.y, k, n);
    }
    store(id.y, id.x, n, sum);
}

@compute @workgroup_size(8, 8)
fn direct_8x8(@builtin(global_invocation_id) id: vec3<u32>) {
    let n = side / 4u;
    let row = 2u * id.y;
    let col = 2u * id.x;
    var sums = array<mat4x4<f32>, 4>();
    for (var k = 0u; k < n; k++) {
        let upper = a_block(row, k, n);
        let lower = a_block(row + 1u, k, n);
        let left = b_block(k, col, n);
        let right = b_block(k, col + 1u, n);
        sums[0] += left * upper;
        sums[1] += right * upper;
        sums[2] += left * lower;
        sums[3] += right * lower;
    }
    store(row, col, n, sums[0]);
    store(row, col + 1u, n, sums[1]);
    store(row + 1u, col, n, sums[2]);
    store(row + 1u, col + 1u, n, sums[3]);
}
