struct Params { count: u32, softening: f32 }
var<immediate> params: Params;

@group(0) @binding(0) var<storage, read> bodies: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4<f32>>;

var<workgroup> tile: array<vec4<f32>, GROUP>;

fn pull(me: vec3<f32>, other: vec4<f32>, softening: f32) -> vec3<f32> {
    let offset = other.xyz - me;
    let inverse = inverseSqrt(dot(offset, offset) + softening);
    return offset * (other.w * inverse * inverse * inverse);
}

@compute @workgroup_size(GROUP)
fn plain(@builtin(global_invocation_id) id: vec3<u32>) {
    let count = params.count;
    let softening = params.softening;
    if id.x >= count {
        return;
    }
    let me = bodies[id.x].xyz;
    var sum = vec3<f32>();
    for (var other = 0u; other < count; other++) {
        sum += pull(me, bodies[other], softening);
    }
    out[id.x] = vec4(sum, 0.0);
}

@compute @workgroup_size(GROUP)
fn tiled(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_id) thread: vec3<u32>) {
    let local = thread.x;
    let count = params.count;
    let softening = params.softening;
    let me = bodies[min(id.x, count - 1u)].xyz;
    var sum = vec3<f32>();
    for (var first = 0u; first < count; first += GROUP) {
        // Past the end, a body has no mass.
        tile[local] = select(vec4<f32>(), bodies[min(first + local, count - 1u)], first + local < count);
        workgroupBarrier();
        for (var other = 0u; other < GROUP; other++) {
            sum += pull(me, tile[other], softening);
        }
        workgroupBarrier();
    }
    if id.x < count {
        out[id.x] = vec4(sum, 0.0);
    }
}
