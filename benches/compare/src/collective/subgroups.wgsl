// The functions of `tree.wgsl`, with subgroup operations and one barrier.

struct Thread {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) local: vec3<u32>,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) lanes: u32,
    @builtin(num_subgroups) subgroups: u32,
}

// A subgroup has at least 4 lanes.
var<workgroup> totals: array<T, GROUP / 4u>;

// The sum over the first `count` subgroups.
fn sum_of_subgroups(t: Thread, value: T, count: u32) -> T {
    let total = subgroupAdd(value);
    if t.lane == 0u {
        totals[t.subgroup] = total;
    }
    workgroupBarrier();
    var sum = T();
    for (var i = t.lane; i < count; i += t.lanes) {
        sum += totals[i];
    }
    return subgroupAdd(sum);
}

fn group_sum(t: Thread, value: T) -> T {
    return sum_of_subgroups(t, value, select(0u, t.subgroups, t.subgroup == 0u));
}

fn sum_before(t: Thread, value: T) -> T {
    return sum_of_subgroups(t, value, t.subgroup) + subgroupExclusiveAdd(value);
}
