// Copies a box of units from one buffer to another. A unit is a word or a byte.

struct Axis {
    len: u32,
    source_step: u32,
    sink_step: u32,
}

struct Plan {
    in_words: u32,
    count: u32,
    source_base: u32,
    sink_base: u32,
    // The last axis first.
    axes: array<Axis>,
}

@group(0) @binding(0) var<storage, read> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> sink: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read> plan: Plan;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    var rest = id.y * groups.x * 64u + id.x;
    if rest >= plan.count {
        return;
    }
    var source_at = plan.source_base;
    var sink_at = plan.sink_base;
    for (var k = 0u; k < arrayLength(&plan.axes); k++) {
        let axis = plan.axes[k];
        source_at += rest % axis.len * axis.source_step;
        sink_at += rest % axis.len * axis.sink_step;
        rest /= axis.len;
    }
    if plan.in_words != 0u {
        atomicStore(&sink[sink_at], source[source_at]);
    } else {
        let byte = extractBits(source[source_at / 4u], source_at % 4u * 8u, 8u);
        atomicAnd(&sink[sink_at / 4u], ~(255u << (sink_at % 4u * 8u)));
        atomicOr(&sink[sink_at / 4u], byte << (sink_at % 4u * 8u));
    }
}
