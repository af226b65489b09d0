// Follows `nbody.wgsl`. A thread keeps `BODIES` bodies in registers, so each load serves several pairs.

const THREADS = GROUP * SHARES;

var<workgroup> wide_tile: array<vec4<f32>, THREADS>;

alias Several = array<vec3<f32>, BODIES>;

// A thread's bodies lie `GROUP` apart, so that neighbouring threads read neighbours.
fn positions(first: u32, count: u32) -> Several {
    var mine: Several;
    for (var i = 0u; i < BODIES; i++) {
        mine[i] = bodies[min(first + i * GROUP, count - 1u)].xyz;
    }
    return mine;
}

@compute @workgroup_size(GROUP)
fn direct(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let count = params.count;
    let softening = params.softening;
    let first = group.x * GROUP * BODIES + local.x;
    var mine = positions(first, count);
    var sums = Several();
    for (var other = 0u; other < count; other++) {
        let body = bodies[other];
        for (var i = 0u; i < BODIES; i++) {
            sums[i] += pull(mine[i], body, softening);
        }
    }
    for (var i = 0u; i < BODIES; i++) {
        if first + i * GROUP < count {
            out[first + i * GROUP] = vec4(sums[i], 0.0);
        }
    }
}

// `SHARES` threads have the same bodies, and each takes a share of the others. That keeps a large GPU full.
@compute @workgroup_size(GROUP, SHARES)
fn by_shares(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let count = params.count;
    let softening = params.softening;
    let first = group.x * GROUP * BODIES + local.x;
    let share = local.y * GROUP;
    let slot = share + local.x;
    var mine = positions(first, count);
    var sums = Several();
    for (var start = 0u; start < count; start += THREADS) {
        // Past the end, a body has no mass.
        wide_tile[slot] = select(vec4<f32>(), bodies[min(start + slot, count - 1u)], start + slot < count);
        workgroupBarrier();
        for (var other = 0u; other < GROUP; other++) {
            let body = wide_tile[share + other];
            for (var i = 0u; i < BODIES; i++) {
                sums[i] += pull(mine[i], body, softening);
            }
        }
        workgroupBarrier();
    }
    for (var i = 0u; i < BODIES; i++) {
        wide_tile[slot] = vec4(sums[i], 0.0);
        workgroupBarrier();
        if (local.y == 0u) & (first + i * GROUP < count) {
            var sum = vec4<f32>();
            for (var k = 0u; k < SHARES; k++) {
                sum += wide_tile[k * GROUP + local.x];
            }
            out[first + i * GROUP] = sum;
        }
        workgroupBarrier();
    }
}
