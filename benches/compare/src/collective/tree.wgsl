// Sums and scans across a workgroup, through workgroup memory. Call `group_sum` or `sum_before` once in a thread.

struct Thread {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) local: vec3<u32>,
}

var<workgroup> slots: array<T, 2u * GROUP>;

// The sum over all threads, which only thread 0 gets.
fn group_sum(t: Thread, value: T) -> T {
    var sum = value;
    for (var stride = GROUP / 2u; stride > 0u; stride /= 2u) {
        if (t.local.x >= stride) & (t.local.x < 2u * stride) {
            slots[t.local.x] = sum;
        }
        workgroupBarrier();
        if t.local.x < stride {
            sum += slots[t.local.x + stride];
        }
    }
    return sum;
}

// The sum over the threads before this one. Steps alternate between two halves, so each needs one barrier.
fn sum_before(t: Thread, value: T) -> T {
    var sum = value;
    var slot = t.local.x;
    for (var stride = 1u; stride < GROUP; stride *= 2u) {
        slots[slot] = sum;
        workgroupBarrier();
        if t.local.x >= stride {
            sum += slots[slot - stride];
        }
        slot ^= GROUP;
    }
    return sum - value;
}
