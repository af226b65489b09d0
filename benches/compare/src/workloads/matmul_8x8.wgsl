// A group of `THREADS` by `THREADS` makes a square of 8 times that side, in slices of `DEPTH` through workgroup memory.
// A thread keeps four 4 by 4 blocks, half a square apart, so that neighbouring threads read neighbouring vectors.
// It loads its part of the next slice before it multiplies this one, which hides the wait for memory.

const SQUARE = 8u * THREADS;
// Vectors across a square, and across a slice of `a`.
const WIDE = SQUARE / 4u;
const DEEP = DEPTH / 4u;
// Vectors that a thread loads from each matrix for a slice.
const LOADS = DEPTH * WIDE / (THREADS * THREADS);

var<immediate> side: u32;

@group(0) @binding(0) var<storage, read> a: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read> b: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read_write> c: array<vec4<f32>>;

var<workgroup> a_slice: array<vec4<f32>, SQUARE * DEEP>;
var<workgroup> b_slice: array<vec4<f32>, DEPTH * WIDE>;

struct Part { a: array<vec4<f32>, LOADS>, b: array<vec4<f32>, LOADS> }

// `n` is the number of vectors in a row, and `first` the slice's first vector in a row of `a`.
fn load(group: vec3<u32>, thread: u32, first: u32, n: u32) -> Part {
    var part: Part;
    for (var k = 0u; k < LOADS; k++) {
        let i = k * THREADS * THREADS + thread;
        part.a[k] = a[(group.y * SQUARE + i / DEEP) * n + first + i % DEEP];
        part.b[k] = b[(4u * first + i / WIDE) * n + group.x * WIDE + i % WIDE];
    }
    return part;
}

// A `mat4x4` holds a block with its rows as columns.
fn a_block(row: u32, col: u32) -> mat4x4<f32> {
    let i = 4u * row * DEEP + col;
    return mat4x4(a_slice[i], a_slice[i + DEEP], a_slice[i + 2u * DEEP], a_slice[i + 3u * DEEP]);
}

fn b_block(row: u32, col: u32) -> mat4x4<f32> {
    let i = 4u * row * WIDE + col;
    return mat4x4(b_slice[i], b_slice[i + WIDE], b_slice[i + 2u * WIDE], b_slice[i + 3u * WIDE]);
}

// `sum + right * left` would cost an addition more for each four products.
fn add_row(sum: vec4<f32>, left: vec4<f32>, right: mat4x4<f32>) -> vec4<f32> {
    return fma(left.wwww, right[3], fma(left.zzzz, right[2], fma(left.yyyy, right[1], fma(left.xxxx, right[0], sum))));
}

fn add_product(sum: mat4x4<f32>, left: mat4x4<f32>, right: mat4x4<f32>) -> mat4x4<f32> {
    return mat4x4(
        add_row(sum[0], left[0], right), add_row(sum[1], left[1], right),
        add_row(sum[2], left[2], right), add_row(sum[3], left[3], right),
    );
}

fn store(i: u32, n: u32, block: mat4x4<f32>) {
    c[i] = block[0];
    c[i + n] = block[1];
    c[i + 2u * n] = block[2];
    c[i + 3u * n] = block[3];
}

@compute @workgroup_size(THREADS, THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let n = side / 4u;
    let thread = local.y * THREADS + local.x;
    var sums = array<mat4x4<f32>, 4>();
    var next = load(group, thread, 0u, n);
    for (var first = 0u; first < n; first += DEEP) {
        for (var k = 0u; k < LOADS; k++) {
            a_slice[k * THREADS * THREADS + thread] = next.a[k];
            b_slice[k * THREADS * THREADS + thread] = next.b[k];
        }
        workgroupBarrier();
        next = load(group, thread, min(first + DEEP, n - DEEP), n);
        for (var k = 0u; k < DEEP; k++) {
            let upper = a_block(local.y, k);
            let lower = a_block(local.y + THREADS, k);
            let left = b_block(k, local.x);
            sums[0] = add_product(sums[0], upper, left);
            sums[2] = add_product(sums[2], lower, left);
            let right = b_block(k, local.x + THREADS);
            sums[1] = add_product(sums[1], upper, right);
            sums[3] = add_product(sums[3], lower, right);
        }
        workgroupBarrier();
    }
    let i = (group.y * SQUARE + 4u * local.y) * n + group.x * WIDE + local.x;
    store(i, n, sums[0]);
    store(i + THREADS, n, sums[1]);
    store(i + 4u * THREADS * n, n, sums[2]);
    store(i + 4u * THREADS * n + THREADS, n, sums[3]);
}
