//! Changes what an adapter says of itself.

use ash::vk;

use crate::hooks;
use crate::quirks::QUIRKS;

pub unsafe extern "system" fn properties(adapter: vk::PhysicalDevice, out: *mut vk::PhysicalDeviceProperties) {
    // SAFETY: the arguments are the caller's, and the driver has filled `out` before it is changed.
    unsafe {
        hooks::PROPERTIES.wait()(adapter, out);
        disguise(&mut *out);
    }
}

pub unsafe extern "system" fn properties_2(adapter: vk::PhysicalDevice, out: *mut vk::PhysicalDeviceProperties2<'_>) {
    // SAFETY: as above. Each link of the chain begins as a `BaseOutStructure`.
    unsafe {
        hooks::PROPERTIES_2.wait()(adapter, out);
        disguise(&mut (*out).properties);
        let mut link = (*out).p_next.cast::<vk::BaseOutStructure<'_>>();
        while QUIRKS.no_float_controls && !link.is_null() {
            hide_float_controls(link);
            link = (*link).p_next;
        }
    }
}

fn disguise(properties: &mut vk::PhysicalDeviceProperties) {
    if QUIRKS.discrete {
        properties.device_type = vk::PhysicalDeviceType::DISCRETE_GPU;
    }
}

/// # Safety
/// `link` points to a structure of the type that it names.
unsafe fn hide_float_controls(link: *mut vk::BaseOutStructure<'_>) {
    macro_rules! hide {
        ($type:ident) => {{
            // SAFETY: the link names this type.
            let it = unsafe { &mut *link.cast::<vk::$type<'_>>() };
            it.denorm_behavior_independence = vk::ShaderFloatControlsIndependence::NONE;
            it.rounding_mode_independence = vk::ShaderFloatControlsIndependence::NONE;
            it.shader_signed_zero_inf_nan_preserve_float16 = vk::FALSE;
            it.shader_signed_zero_inf_nan_preserve_float32 = vk::FALSE;
            it.shader_signed_zero_inf_nan_preserve_float64 = vk::FALSE;
            it.shader_denorm_preserve_float16 = vk::FALSE;
            it.shader_denorm_preserve_float32 = vk::FALSE;
            it.shader_denorm_preserve_float64 = vk::FALSE;
            it.shader_denorm_flush_to_zero_float16 = vk::FALSE;
            it.shader_denorm_flush_to_zero_float32 = vk::FALSE;
            it.shader_denorm_flush_to_zero_float64 = vk::FALSE;
            it.shader_rounding_mode_rte_float16 = vk::FALSE;
            it.shader_rounding_mode_rte_float32 = vk::FALSE;
            it.shader_rounding_mode_rte_float64 = vk::FALSE;
            it.shader_rounding_mode_rtz_float16 = vk::FALSE;
            it.shader_rounding_mode_rtz_float32 = vk::FALSE;
            it.shader_rounding_mode_rtz_float64 = vk::FALSE;
        }};
    }
    // SAFETY: the caller vouches for the pointer.
    match unsafe { (*link).s_type } {
        vk::StructureType::PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES => hide!(PhysicalDeviceFloatControlsProperties),
        vk::StructureType::PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES => hide!(PhysicalDeviceVulkan12Properties),
        _ => {}
    }
}
