// A thread adds `ITEMS` vectors that lie `GROUP` apart, so that neighbouring threads read neighbours.

const BLOCK = GROUP * ITEMS;

var<immediate> len: u32;

@group(0) @binding(0) var<storage, read> x: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read_write> total: f32;
@group(0) @binding(2) var<storage, read_write> partial: array<f32>;

@compute @workgroup_size(GROUP)
fn blocks(t: Thread) {
    let first = t.group.x * BLOCK + t.local.x;
    let end = min(first + ITEMS * GROUP, (len + 3u) / 4u);
    let is_alone = len <= 4u * BLOCK;
    var sums = vec4<f32>();
    for (var i = first; i < end; i += GROUP) {
        sums += x[i];
    }
    let sum = group_sum(t, sums.x + sums.y + sums.z + sums.w);
    if t.local.x == 0u {
        partial[t.group.x] = sum;
        // One group needs no `finish`.
        if is_alone {
            total = sum;
        }
    }
}

@compute @workgroup_size(GROUP)
fn finish(t: Thread) {
    let count = (len + 4u * BLOCK - 1u) / (4u * BLOCK);
    var mine = 0.0;
    for (var i = t.local.x; i < count; i += GROUP) {
        mine += partial[i];
    }
    let sum = group_sum(t, mine);
    if t.local.x == 0u {
        total = sum;
    }
}
