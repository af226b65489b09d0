// Reduce, then scan: sum each part, scan those sums, then scan each part from its start. No group waits for another.
// A thread's run is `ITEMS` vectors in a row. A part is a group's runs.

// The number of elements, or of parts for `scan_parts`.
var<immediate> len: u32;

@group(0) @binding(0) var<storage, read> x: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4<u32>>;
@group(0) @binding(2) var<storage, read_write> parts: array<u32>;

fn sum_of(first: u32, stride: u32) -> u32 {
    let end = min(first + ITEMS * stride, (len + 3u) / 4u);
    var sums = vec4<u32>();
    for (var i = first; i < end; i += stride) {
        sums += x[i];
    }
    return sums.x + sums.y + sums.z + sums.w;
}

fn scan_run(first: u32, before: u32) {
    let end = min(first + ITEMS, (len + 3u) / 4u);
    var sum = before;
    for (var i = first; i < end; i++) {
        var sums = x[i];
        sums.x += sum;
        sums.y += sums.x;
        sums.z += sums.y;
        sums.w += sums.z;
        out[i] = sums;
        sum = sums.w;
    }
}

@compute @workgroup_size(GROUP)
fn sum_blocks(t: Thread) {
    let sum = group_sum(t, sum_of(t.group.x * GROUP * ITEMS + t.local.x, GROUP));
    if t.local.x == 0u {
        parts[t.group.x] = sum;
    }
}

@compute @workgroup_size(GROUP)
fn scan_parts(t: Thread) {
    let each = (len + GROUP - 1u) / GROUP;
    let first = t.local.x * each;
    let end = min(first + each, len);
    var mine = 0u;
    for (var i = first; i < end; i++) {
        mine += parts[i];
    }
    var before = sum_before(t, mine);
    for (var i = first; i < end; i++) {
        let part = parts[i];
        parts[i] = before;
        before += part;
    }
}

@compute @workgroup_size(GROUP)
fn scan_blocks(t: Thread) {
    let first = (t.group.x * GROUP + t.local.x) * ITEMS;
    scan_run(first, parts[t.group.x] + sum_before(t, sum_of(first, 1u)));
}
