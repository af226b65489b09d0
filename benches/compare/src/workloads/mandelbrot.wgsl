struct Params { side: u32, spacing: f32, limit: u32 }
var<immediate> params: Params;

@group(0) @binding(0) var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(X, Y)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let side = params.side;
    let re = f32(id.x) * params.spacing - 2.0;
    let im = f32(id.y) * params.spacing - 1.25;
    let limit = params.limit;
    if (id.y >= side) | (id.x >= side) {
        return;
    }
    var x = 0.0;
    var y = 0.0;
    var count = 0u;
    // `&`, because `&&` would be a second branch in every trip.
    while (count < limit) & (x * x + y * y <= 4.0) {
        let next_x = x * x - y * y + re;
        y = 2.0 * x * y + im;
        x = next_x;
        count++;
    }
    counts[id.y * side + id.x] = count;
}
