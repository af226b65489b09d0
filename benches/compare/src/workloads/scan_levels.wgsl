// One element a thread. Each group scans its own, the groups' totals are scanned in the same way, and then each group
// adds the total of those before it.

// A level has `len` values. In `parts` it starts at `start`, and the level of its totals at `next`.
struct Level { len: u32, start: u32, next: u32 }
var<immediate> level: Level;

@group(0) @binding(0) var<storage, read> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@group(0) @binding(2) var<storage, read_write> parts: array<u32>;

fn index(t: Thread) -> u32 {
    return group_number(t.group) * GROUP + t.local.x;
}

fn scan_group(t: Thread, value: u32) -> u32 {
    let len = level.len;
    let next = level.next;
    let sum = sum_before(t, value) + value;
    if (t.local.x == GROUP - 1u) & (index(t) < len) {
        parts[next + group_number(t.group)] = sum;
    }
    return sum;
}

@compute @workgroup_size(GROUP)
fn scan_elements(t: Thread) {
    let len = level.len;
    let sum = scan_group(t, x[min(index(t), len - 1u)]);
    if index(t) < len {
        out[index(t)] = sum;
    }
}

@compute @workgroup_size(GROUP)
fn scan_totals(t: Thread) {
    let len = level.len;
    let start = level.start;
    let sum = scan_group(t, parts[start + min(index(t), len - 1u)]);
    if index(t) < len {
        parts[start + index(t)] = sum;
    }
}

@compute @workgroup_size(GROUP)
fn add_to_totals(t: Thread) {
    let start = level.start;
    let next = level.next;
    if (index(t) >= GROUP) & (index(t) < level.len) {
        parts[start + index(t)] += parts[next + group_number(t.group) - 1u];
    }
}

@compute @workgroup_size(GROUP)
fn add_to_elements(t: Thread) {
    if (index(t) >= GROUP) & (index(t) < level.len) {
        out[index(t)] += parts[group_number(t.group) - 1u];
    }
}
