var<immediate> len: u32;

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;

var<workgroup> slots: array<f32, TILE>;

@compute @workgroup_size(TILE)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) thread: vec3<u32>) {
    let local = thread.x;
    // The last row of groups may be longer than the data.
    let tile = group_number(group);
    if tile >= len / TILE {
        return;
    }
    slots[local] = x[tile * TILE + local];
    for (var stride = TILE / 2u; stride > 0u; stride /= 2u) {
        workgroupBarrier();
        if local < stride {
            slots[local] += slots[local + stride];
        }
    }
    if local == 0u {
        sums[tile] = slots[0];
    }
}
