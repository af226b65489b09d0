var<immediate> rows: u32;

@group(0) @binding(0) var<storage, read> offsets: array<u32>;
@group(0) @binding(1) var<storage, read> columns: array<u32>;
@group(0) @binding(2) var<storage, read> values: array<f32>;
@group(0) @binding(3) var<storage, read> x: array<f32>;
@group(0) @binding(4) var<storage, read_write> y: array<f32>;

// The sum over every `step`th entry of a row, from the entry `first`.
fn row_sum(row: u32, first: u32, step: u32) -> f32 {
    let end = offsets[row + 1u];
    var sum = 0.0;
    for (var entry = offsets[row] + first; entry < end; entry += step) {
        sum += values[entry] * x[columns[entry]];
    }
    return sum;
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let row = thread_number(id, GROUP);
    if row < rows {
        y[row] = row_sum(row, 0u, 1u);
    }
}
