struct Params { len: u32, a: f32 }
var<immediate> params: Params;

@group(0) @binding(0) var<storage, read> x: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read_write> y: array<vec4<f32>>;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    // The buffers are padded to whole vectors, so there is no tail.
    let i = group_number(group) * GROUP + local;
    if i * 4u < params.len {
        y[i] += params.a * x[i];
    }
}
