// Fits the next dispatch to a count, or cancels it after a fault. The plan lies in the launch buffer, just before that
// dispatch's own data.

struct Plan {
    // The dispatch for the whole domain.
    groups: array<u32, 3>,
    axis: u32,
    first_thread: u32,
    threads_per_group: u32,
    bound: u32,
    threads_per_count: u32,
    // Indices into `faults`.
    record_at: u32,
    operands_at: u32,
    // The index into `rest` of the length that the kernel is told.
    length_at: u32,
    has_count: u32,
    // Nothing runs unless this word of `given` is at least `least`.
    gate_at: u32,
    least: u32,
    first_record_at: u32,
    record_words: u32,
    // A bit for each record that must hold no fault.
    inputs: array<u32, 32>,
    rest: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> plan: Plan;
@group(0) @binding(1) var<storage, read> given: array<u32>;
@group(0) @binding(2) var<storage, read_write> groups: array<u32, 3>;
@group(0) @binding(3) var<storage, read_write> faults: array<u32>;

fn follows_a_fault() -> bool {
    for (var word = 0u; word < 32u; word++) {
        for (var bits = plan.inputs[word]; bits != 0u; bits &= bits - 1u) {
            let record = 32u * word + countTrailingZeros(bits);
            if faults[plan.first_record_at + record * plan.record_words] != 0u {
                return true;
            }
        }
    }
    return false;
}

@compute @workgroup_size(1)
fn main() {
    if follows_a_fault() || given[plan.gate_at] < plan.least {
        groups = array(0u, 0u, 0u);
        return;
    }
    groups = plan.groups;
    if plan.has_count == 0u {
        return;
    }
    let count = given[0];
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
    groups[plan.axis] = min(needed, plan.groups[plan.axis]);
}
