var<immediate> width: u32;

@group(0) @binding(0) var<storage, read> picture: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@group(0) @binding(2) var<storage, read_write> across: array<u32>;

// The channels of the pixels `step` to either side, added.
fn row_pair(id: vec3<u32>, side: u32, step: u32) -> vec4<u32> {
    let row = id.y * side;
    return unpack4xU8(picture[row + max(id.x, step) - step]) + unpack4xU8(picture[row + min(id.x + step, side - 1u)]);
}

fn column_pair(id: vec3<u32>, side: u32, step: u32) -> vec4<u32> {
    let above = max(id.y, step) - step;
    let below = min(id.y + step, side - 1u);
    return unpack4xU8(across[above * side + id.x]) + unpack4xU8(across[below * side + id.x]);
}

fn mean(middle: u32, a: vec4<u32>, b: vec4<u32>, c: vec4<u32>, d: vec4<u32>) -> u32 {
    return pack4xU8((70u * unpack4xU8(middle) + 56u * a + 28u * b + 8u * c + d + 128u) >> vec4(8u));
}

@compute @workgroup_size(X, Y)
fn rows(@builtin(global_invocation_id) id: vec3<u32>) {
    let side = width;
    if (id.x < side) & (id.y < side) {
        let i = id.y * side + id.x;
        across[i] = mean(
            picture[i],
            row_pair(id, side, 1u), row_pair(id, side, 2u), row_pair(id, side, 3u), row_pair(id, side, 4u),
        );
    }
}

@compute @workgroup_size(X, Y)
fn columns(@builtin(global_invocation_id) id: vec3<u32>) {
    let side = width;
    if (id.x < side) & (id.y < side) {
        let i = id.y * side + id.x;
        out[i] = mean(
            across[i],
            column_pair(id, side, 1u), column_pair(id, side, 2u), column_pair(id, side, 3u), column_pair(id, side, 4u),
        );
    }
}
