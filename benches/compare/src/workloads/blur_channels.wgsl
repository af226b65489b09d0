// Works on vectors of four pixels in a line, with two channels in each word: no sum needs more than 16 bits.

const LOW_BYTES = vec4(0x00ff00ffu);
const HALVES = vec4(0x00800080u);

// Red and blue, then green and alpha.
struct Channels { even: vec4<u32>, odd: vec4<u32> }

fn split(pixels: vec4<u32>) -> Channels {
    return Channels(pixels & LOW_BYTES, (pixels >> vec4(8u)) & LOW_BYTES);
}

// Divides weighted sums by 256, and makes pixels of them.
fn join(sums: Channels) -> vec4<u32> {
    return (((sums.even + HALVES) >> vec4(8u)) & LOW_BYTES) | ((sums.odd + HALVES) & ~LOW_BYTES);
}

fn weigh(left: vec4<u32>, middle: vec4<u32>, right: vec4<u32>) -> vec4<u32> {
    return 70u * middle
        + 56u * (vec4(left.w, middle.xyz) + vec4(middle.yzw, right.x))
        + 28u * (vec4(left.zw, middle.xy) + vec4(middle.zw, right.xy))
        + 8u * (vec4(left.yzw, middle.x) + vec4(middle.w, right.xyz))
        + left + right;
}

// The blur of `middle`.
fn along_line(left: Channels, middle: Channels, right: Channels) -> vec4<u32> {
    return join(Channels(weigh(left.even, middle.even, right.even), weigh(left.odd, middle.odd, right.odd)));
}
