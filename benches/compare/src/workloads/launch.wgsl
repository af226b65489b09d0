struct Params { len: u32, amount: f32 }
var<immediate> params: Params;

@group(0) @binding(0) var<storage, read_write> y: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let amount = params.amount;
    if id.x < params.len {
        y[id.x] += amount;
    }
}
