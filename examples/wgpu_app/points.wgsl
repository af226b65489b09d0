@vertex
fn place(@location(0) position: vec2f) -> @builtin(position) vec4f {
    return vec4f(position, 0.0, 1.0);
}

// Blending adds this up, so crowded pixels are bright.
@fragment
fn shade() -> @location(0) vec4f {
    return vec4f(0.04, 0.08, 0.16, 0.0);
}
