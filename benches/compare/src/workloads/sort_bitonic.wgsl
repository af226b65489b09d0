// A bitonic sort, of a power of two of keys. A step orders pairs that lie `distance` apart, so that runs of `run` keys
// come to rise and fall in turn. Steps within `BLOCK` keys can share a dispatch, through workgroup memory.

struct Step { run: u32, distance: u32 }
var<immediate> this_step: Step;

@group(0) @binding(0) var<storage, read> unsorted: array<u32>;
@group(0) @binding(1) var<storage, read_write> keys: array<u32>;

var<workgroup> block: array<u32, BLOCK>;

// The index of a pair's first key.
fn first_of(pair: u32, distance: u32) -> u32 {
    return 2u * pair - (pair & (distance - 1u));
}

fn ordered(a: u32, b: u32, index: u32, run: u32) -> vec2<u32> {
    let rising = vec2(min(a, b), max(a, b));
    return select(rising.yx, rising, (index & run) == 0u);
}

fn merge_block(start: u32, thread: u32, run: u32) {
    for (var distance = min(run, BLOCK) / 2u; distance > 0u; distance /= 2u) {
        workgroupBarrier();
        for (var k = 0u; k < BLOCK / 2u; k += GROUP) {
            let i = first_of(k + thread, distance);
            let pair = ordered(block[i], block[i + distance], start + i, run);
            block[i] = pair.x;
            block[i + distance] = pair.y;
        }
    }
}

fn store_block(start: u32, thread: u32) {
    workgroupBarrier();
    for (var k = 0u; k < BLOCK; k += GROUP) {
        keys[start + k + thread] = block[k + thread];
    }
}

@compute @workgroup_size(GROUP)
fn copy(@builtin(global_invocation_id) id: vec3<u32>) {
    keys[id.x] = unsorted[id.x];
}

@compute @workgroup_size(GROUP)
fn one_step(@builtin(global_invocation_id) id: vec3<u32>) {
    let distance = this_step.distance;
    let i = first_of(id.x, distance);
    let pair = ordered(keys[i], keys[i + distance], i, this_step.run);
    keys[i] = pair.x;
    keys[i + distance] = pair.y;
}

@compute @workgroup_size(GROUP)
fn sort_blocks(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let start = group.x * BLOCK;
    for (var k = 0u; k < BLOCK; k += GROUP) {
        block[k + local.x] = unsorted[start + k + local.x];
    }
    for (var run = 2u; run <= BLOCK; run *= 2u) {
        merge_block(start, local.x, run);
    }
    store_block(start, local.x);
}

@compute @workgroup_size(GROUP)
fn merge_blocks(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let start = group.x * BLOCK;
    for (var k = 0u; k < BLOCK; k += GROUP) {
        block[k + local.x] = keys[start + k + local.x];
    }
    merge_block(start, local.x, this_step.run);
    store_block(start, local.x);
}
