struct Params { len: u32, a: f32 }
var<immediate> params: Params;

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = thread_number(id, GROUP);
    let a = params.a;
    if i < params.len {
        y[i] += a * x[i];
    }
}
