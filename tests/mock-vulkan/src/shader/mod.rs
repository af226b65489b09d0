//! Rewrites each shader on its way to the driver. It expects SPIR-V as naga writes it.

mod editor;
mod floats;
mod lanes;

use std::slice;

use ash::vk;

use crate::hooks;
use crate::quirks::QUIRKS;

pub unsafe extern "system" fn create_module(
    device: vk::Device,
    info: *const vk::ShaderModuleCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    out: *mut vk::ShaderModule,
) -> vk::Result {
    // SAFETY: the caller's `info` points to that many bytes of code. The other arguments are the caller's too.
    unsafe {
        let words = rewrite(slice::from_raw_parts((*info).p_code, (*info).code_size / 4).to_vec());
        hooks::CREATE_SHADER_MODULE.wait()(device, &(*info).code(&words), allocator, out)
    }
}

fn rewrite(mut words: Vec<u32>) -> Vec<u32> {
    if QUIRKS.reciprocal {
        words = editor::edit(&words, floats::use_reciprocals);
    }
    if QUIRKS.split_fma {
        words = editor::edit(&words, floats::split_fma);
    }
    if QUIRKS.scrambled_lanes {
        words = editor::edit(&words, lanes::scramble);
    }
    words
}
