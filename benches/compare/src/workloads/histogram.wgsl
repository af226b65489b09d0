// A thread counts `ITEMS` vectors of keys. The length is a multiple of 4.

const BINS = 256u;

var<immediate> len: u32;

@group(0) @binding(0) var<storage, read> keys: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>>;

var<workgroup> ours: array<atomic<u32>, BINS>;

@compute @workgroup_size(BINS)
fn clear(@builtin(local_invocation_id) thread: vec3<u32>) {
    let bin = thread.x;
    atomicStore(&counts[bin], 0u);
}

// Each group counts in its own memory. `GROUP` is `BINS`.
@compute @workgroup_size(GROUP)
fn by_groups(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) thread: vec3<u32>) {
    let local = thread.x;
    atomicStore(&ours[local], 0u);
    workgroupBarrier();
    let first = group.x * GROUP * ITEMS;
    let end = min(first + GROUP * ITEMS, len / 4u);
    for (var i = first + local; i < end; i += GROUP) {
        let key = keys[i];
        atomicAdd(&ours[key.x], 1u);
        atomicAdd(&ours[key.y], 1u);
        atomicAdd(&ours[key.z], 1u);
        atomicAdd(&ours[key.w], 1u);
    }
    workgroupBarrier();
    atomicAdd(&counts[local], atomicLoad(&ours[local]));
}
