//! amp's `examples/smooth.rs` in CubeCL. `scripts/build-times` builds the two.

use cubecl::prelude::*;

#[cube]
fn smooth(x: f32) -> f32 {
    x * x * (3.0 - 2.0 * x)
}

#[cube(launch)]
fn kernel(x: &[f32], y: &mut [f32], gain: f32) {
    y[ABSOLUTE_POS] = gain * smooth(x[ABSOLUTE_POS]);
}

fn main() {
    let client = cubecl::Device::default().client();
    let x = client.create_from_slice(f32::as_bytes(&[0.0, 0.25, 0.5, 1.0]));
    let y = client.empty(4 * size_of::<f32>());
    // SAFETY: each buffer holds four floats.
    let [x_arg, y_arg] = [x, y.clone()].map(|handle| unsafe { BufferArg::from_raw_parts(handle, 4) });
    kernel::launch(&client, CubeCount::new_single(), CubeDim::new_1d(4), x_arg, y_arg, 2.0);
    println!("{:?}", f32::from_bytes(&client.read_one_unchecked(y)));
}
