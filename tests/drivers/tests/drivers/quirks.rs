//! Each quirk of the mock shows through plain wgpu, so the tests behind it do test something.

use std::array;

use ash::vk;

use crate::mock::{has_adapter, pass_behind, submissions};
use crate::raw::Gpu;

const SIGN: &str = "sign: ";

/// Each quirk, and all that `observe` should find behind it.
const SIGNS: [(&str, &[&str]); 8] = [
    ("", &[]),
    ("discrete", &["discrete"]),
    ("no-float-controls", &["no float controls", "none in Vulkan 1.2"]),
    ("reciprocal", &["f32 quotients", "vector quotients", "f32 roots", "f64 quotients", "f64 roots"]),
    ("split-fma", &["rounded products"]),
    ("scrambled-lanes", &["scrambled lanes"]),
    ("drop=2", &["dropped dispatches"]),
    ("drop=2,drop-copies", &["dropped dispatches", "dropped copies"]),
];

#[test]
fn each_quirk_shows_and_no_other() {
    if !has_adapter() {
        return;
    }
    if !amp::Accelerator::all().iter().all(|it| it.info().is_cpu || it.name().contains("llvmpipe")) {
        return eprintln!("NOTE: another driver than lavapipe has quirks of its own");
    }
    for (quirks, expected) in SIGNS {
        let stderr = pass_behind(quirks, "quirks::observe");
        assert_eq!(Vec::from_iter(stderr.lines().filter_map(|line| line.strip_prefix(SIGN))), expected, "`{quirks}`");
        assert_eq!(submissions(&stderr).count(), 0);
    }
    let stderr = pass_behind("log,drop=3", "quirks::observe");
    let logged = Vec::from_iter(submissions(&stderr).filter(|sizes| !sizes.is_empty()).take(2));
    assert_eq!(logged, [&["1x1x1", "2x1x1", "3x1x1(dropped)"][..], &["4x1x1"]]);
}

#[test]
#[ignore = "another test runs this behind the mock"]
fn observe() {
    let gpu = Gpu::open();
    // First, since it counts on the numbers of its dispatches.
    observe_work(&gpu);
    observe_adapter(&gpu.adapter);
    observe_singles(&gpu);
    observe_doubles(&gpu);
    observe_lanes(&gpu);
}

fn note(sign: &str, shows: bool) {
    if shows {
        eprintln!("{SIGN}{sign}");
    }
}

fn observe_work(gpu: &Gpu) {
    let data = gpu.buffer(&[0u32]);
    let (copy, kernel) = (gpu.buffer(&[0u32]), gpu.kernel("atomic<u32>", 1, "atomicAdd(&data[0], 1u);", &data));
    let mut encoder = gpu.dispatch(&kernel, &[1, 2, 3]);
    encoder.copy_buffer_to_buffer(&data, 0, &copy, 0, None);
    gpu.queue.submit([encoder.finish()]);
    gpu.queue.submit([gpu.dispatch(&kernel, &[4]).finish()]);
    note("dropped dispatches", gpu.read::<u32>(&data) == [1 + 4]);
    note("dropped copies", gpu.read::<u32>(&copy) == [0]);
}

fn observe_adapter(adapter: &wgpu::Adapter) {
    let (mut controls, mut core) =
        (vk::PhysicalDeviceFloatControlsProperties::default(), vk::PhysicalDeviceVulkan12Properties::default());
    let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut controls).push_next(&mut core);
    // SAFETY: this only asks about the adapter, which outlives the call. lavapipe has Vulkan 1.2.
    unsafe {
        let raw = adapter.as_hal::<wgpu::hal::api::Vulkan>().unwrap();
        raw.shared_instance().raw_instance().get_physical_device_properties2(raw.raw_physical_device(), &mut all);
    }
    note("discrete", adapter.get_info().device_type == wgpu::DeviceType::DiscreteGpu);
    note("no float controls", controls.shader_signed_zero_inf_nan_preserve_float32 == vk::FALSE);
    note("none in Vulkan 1.2", core.shader_signed_zero_inf_nan_preserve_float32 == vk::FALSE);
}

fn observe_singles(gpu: &Gpu) {
    let body = "let v = data[id.x];
        data[id.x] = vec4(v.x / v.y, (v.xx / v.yy).y, sqrt(v.z), fma(v.w, v.w, -1.0));";
    let near_one = 1.0 + 2f32.powi(-12);
    let mut inputs: [_; 64] = array::from_fn(|k| (k + 1) as f32).map(|k| [k, k, k * k * 9.0, near_one]);
    (inputs[0][2], inputs[1][2]) = (0.0, f32::INFINITY);
    let outputs = gpu.run("vec4<f32>", body, &inputs);
    assert_eq!([outputs[0][2], outputs[1][2]], [0.0, f32::INFINITY]);
    let is_inexact = |column: usize, exact: fn([f32; 4]) -> f32| {
        let errors = inputs.iter().zip(&outputs).map(|(input, output)| (output[column] / exact(*input) - 1.0).abs());
        let worst = errors.fold(0.0, f32::max);
        assert!(worst < 1e-3, "column {column} is off by {worst}");
        worst > 0.0
    };
    note("f32 quotients", is_inexact(0, |_| 1.0));
    note("vector quotients", is_inexact(1, |_| 1.0));
    note("f32 roots", is_inexact(2, |input| input[2].sqrt()));
    note("rounded products", is_inexact(3, |input| input[3].mul_add(input[3], -1.0)));
}

/// Beyond the range of an `f32`, and with no more than its precision.
fn observe_doubles(gpu: &Gpu) {
    let body = "let v = data[id.x]; data[id.x] = vec2(v.x / v.y, sqrt(v.x));";
    let [quotient, root] = gpu.run("vec2<f64>", body, &[[7e200f64, 3e200]])[0];
    for (sign, error) in [("f64 quotients", quotient / (7e200 / 3e200)), ("f64 roots", root / 7e200f64.sqrt())] {
        assert!((error - 1.0).abs() < 2f64.powi(-22), "{sign} are off by a factor of {error}");
        note(sign, (error - 1.0).abs() > 2f64.powi(-32));
    }
}

fn observe_lanes(gpu: &Gpu) {
    // 15 is a multiple of the first two strides.
    let scrambled = [2, 15, 64].map(|size| {
        let body = "data[id.x] = vec4(global.x, index, lane, 1u);";
        let threads = gpu.run("vec4<u32>", body, &vec![[0u32; 4]; size]);
        assert!(threads.iter().zip(0..).all(|(it, x)| [it[0], it[1], it[3]] == [x, x, 1]), "{threads:?}");
        threads.iter().zip(0..).any(|(thread, x)| thread[2] % 4 != x % 4)
    });
    assert!(scrambled == [scrambled[0]; 3], "{scrambled:?}");
    note("scrambled lanes", scrambled[0]);
}
