// `LANES` threads share a tile. Each adds its vectors in registers, so a group needs one barrier.

var<immediate> len: u32;

@group(0) @binding(0) var<storage, read> x: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;

var<workgroup> slots: array<f32, GROUP>;

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let tiles = len / TILE;
    let tile = thread_number(id, GROUP) / LANES;
    let lane = local.x % LANES;
    let first = min(tile, tiles - 1u) * (TILE / 4u) + lane;
    var mine = vec4<f32>();
    for (var i = 0u; i < TILE / 4u; i += LANES) {
        mine += x[first + i];
    }
    slots[local.x] = mine.x + mine.y + mine.z + mine.w;
    workgroupBarrier();
    if (lane == 0u) & (tile < tiles) {
        var sum = 0.0;
        for (var i = 0u; i < LANES; i++) {
            sum += slots[local.x + i];
        }
        sums[tile] = sum;
    }
}
