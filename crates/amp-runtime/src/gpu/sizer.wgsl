// Fits the next dispatch to a count. The plan lies in the launch buffer, just before that dispatch's own data.

struct Plan {
    // The dispatch for the whole domain.
    groups: array<u32, 3>,
    axis: u32,
    first_thread: u32,
    threads_per_group: u32,
    bound: u32,
    threads_per_count: u32,
    // Places in `faults`.
    record_at: u32,
    operands_at: u32,
    // The place in `rest` of the length that the kernel is told.
    length_at: u32,
    rest: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> plan: Plan;
@group(0) @binding(1) var<storage, read> count: u32;
@group(0) @binding(2) var<storage, read_write> groups: array<u32, 3>;
@group(0) @binding(3) var<storage, read_write> faults: array<u32>;

@compute @workgroup_size(1)
fn main() {
    var len = count * plan.threads_per_count;
    if count > plan.bound {
        len = 0u;
        faults[plan.record_at] = 1u;
        faults[plan.record_at + 1u] = 0xffffffffu;
        faults[plan.operands_at] = count;
        faults[plan.operands_at + 1u] = plan.bound;
    }
    plan.rest[plan.length_at] = len;
    let threads = len - min(len, plan.first_thread);
    let needed = threads / plan.threads_per_group + u32(threads % plan.threads_per_group != 0u);
    groups = plan.groups;
    groups[plan.axis] = min(needed, plan.groups[plan.axis]);
}
