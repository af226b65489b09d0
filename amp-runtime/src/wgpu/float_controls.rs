//! Asks a Vulkan driver which of IEEE 754's rules a shader may demand. wgpu does not tell.

/// One of SPIR-V's execution modes for floats, and the width in bits of the floats that it applies to.
pub(crate) type Control = (spirv::ExecutionMode, u32);

/// All that the device offers. `None` unless it can respect NaNs, infinities and signed zeros in each width that it has.
#[cfg(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd"))]
pub(super) fn offered_by(device: &wgpu::Device) -> Option<Vec<Control>> {
    use ash::vk::{self, ShaderFloatControlsIndependence as Independence};
    use spirv::ExecutionMode;

    let mut has = vk::PhysicalDeviceFloatControlsProperties::default();
    // SAFETY: nothing is destroyed. The handles live as long as `device`, and Vulkan 1.2 has this query.
    unsafe {
        let device = device.as_hal::<wgpu::hal::api::Vulkan>()?;
        let shared = device.shared_instance();
        let adapter = device.raw_physical_device();
        let version = shared.raw_instance().get_physical_device_properties(adapter).api_version;
        if version.min(shared.instance_api_version()) < vk::API_VERSION_1_2 {
            return None;
        }
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut has);
        shared.raw_instance().get_physical_device_properties2(adapter, &mut properties);
    }
    let specials = [
        has.shader_signed_zero_inf_nan_preserve_float16,
        has.shader_signed_zero_inf_nan_preserve_float32,
        has.shader_signed_zero_inf_nan_preserve_float64,
    ];
    let subnormals =
        [has.shader_denorm_preserve_float16, has.shader_denorm_preserve_float32, has.shader_denorm_preserve_float64];
    let nearest = [
        has.shader_rounding_mode_rte_float16,
        has.shader_rounding_mode_rte_float32,
        has.shader_rounding_mode_rte_float64,
    ];
    if specials[1] == vk::FALSE || specials[2] == vk::FALSE && device.features().contains(wgpu::Features::SHADER_F64) {
        return None;
    }

    let mut controls = Vec::new();
    for (rule, allowed, independence) in [
        (ExecutionMode::SignedZeroInfNanPreserve, specials, Independence::ALL),
        (ExecutionMode::DenormPreserve, subnormals, has.denorm_behavior_independence),
        (ExecutionMode::RoundingModeRTE, nearest, has.rounding_mode_independence),
    ] {
        // The widths that must have one mode.
        let groups: &[&[u32]] = match independence {
            Independence::ALL => &[&[32], &[64]],
            Independence::TYPE_32_ONLY => &[&[32], &[16, 64]],
            _ => &[&[16, 32, 64]],
        };
        let groups =
            groups.iter().filter(|widths| widths.iter().all(|width| allowed[*width as usize / 32] == vk::TRUE));
        controls.extend(groups.copied().flatten().map(|&width| (rule, width)));
    }
    Some(controls)
}

/// wgpu has no Vulkan here.
#[cfg(not(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd")))]
pub(super) fn offered_by(_: &wgpu::Device) -> Option<Vec<Control>> {
    None
}
