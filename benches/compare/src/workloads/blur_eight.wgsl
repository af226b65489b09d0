// Follows `blur_channels.wgsl`. A thread makes eight pixels along the line that it blurs, from sixteen.
// One that would pass an edge moves back, and repeats its neighbour's stores, so the shader has no branch.

var<immediate> width: u32;

@group(0) @binding(0) var<storage, read> picture: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@group(0) @binding(2) var<storage, read_write> across: array<u32>;

// The four places before `end` on a line.
fn before(end: u32, side: u32) -> vec4<u32> {
    return min(max(end + vec4(0u, 1u, 2u, 3u), vec4(4u)) - 4u, vec4(side - 1u));
}

fn from_picture(i: vec4<u32>) -> Channels {
    return split(vec4(picture[i.x], picture[i.y], picture[i.z], picture[i.w]));
}

fn from_across(i: vec4<u32>) -> Channels {
    return split(vec4(across[i.x], across[i.y], across[i.z], across[i.w]));
}

fn to_across(i: u32, pixels: vec4<u32>) {
    across[i] = pixels.x;
    across[i + 1u] = pixels.y;
    across[i + 2u] = pixels.z;
    across[i + 3u] = pixels.w;
}

fn to_out(i: u32, side: u32, pixels: vec4<u32>) {
    out[i] = pixels.x;
    out[i + side] = pixels.y;
    out[i + 2u * side] = pixels.z;
    out[i + 3u * side] = pixels.w;
}

@compute @workgroup_size(X, Y)
fn rows(@builtin(global_invocation_id) id: vec3<u32>) {
    let side = width;
    let row = min(id.y, side - 1u) * side;
    let first = min(8u * id.x, side - 8u);
    let a = from_picture(row + before(first, side));
    let b = from_picture(row + before(first + 4u, side));
    let c = from_picture(row + before(first + 8u, side));
    let d = from_picture(row + before(first + 12u, side));
    to_across(row + first, along_line(a, b, c));
    to_across(row + first + 4u, along_line(b, c, d));
}

@compute @workgroup_size(X, Y)
fn columns(@builtin(global_invocation_id) id: vec3<u32>) {
    let side = width;
    let col = min(id.x, side - 1u);
    let first = min(8u * id.y, side - 8u);
    let a = from_across(before(first, side) * side + col);
    let b = from_across(before(first + 4u, side) * side + col);
    let c = from_across(before(first + 8u, side) * side + col);
    let d = from_across(before(first + 12u, side) * side + col);
    to_out(first * side + col, side, along_line(a, b, c));
    to_out((first + 4u) * side + col, side, along_line(b, c, d));
}
