// One element a thread. Each dispatch leaves a sum for each group, until one is left.

// A level has `len` values. In `partial` it starts at `start`, and the level of its sums at `next`.
struct Level { len: u32, start: u32, next: u32 }
var<immediate> level: Level;

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> total: f32;
@group(0) @binding(2) var<storage, read_write> partial: array<f32>;

fn add_up(t: Thread, value: f32) {
    let len = level.len;
    let next = level.next;
    let group = group_number(t.group);
    let sum = group_sum(t, select(0.0, value, group * GROUP + t.local.x < len));
    if (t.local.x == 0u) & (group * GROUP < len) {
        if len <= GROUP {
            total = sum;
        } else {
            partial[next + group] = sum;
        }
    }
}

fn index(t: Thread) -> u32 {
    return min(group_number(t.group) * GROUP + t.local.x, level.len - 1u);
}

@compute @workgroup_size(GROUP)
fn elements(t: Thread) {
    add_up(t, x[index(t)]);
}

@compute @workgroup_size(GROUP)
fn sums(t: Thread) {
    add_up(t, partial[level.start + index(t)]);
}
