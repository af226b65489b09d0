//! Lists the Vulkan functions that the mock replaces, and keeps the real ones.
//!
//! It keeps one of each for the process, so it serves one driver at a time. Each replacement has the contract that
//! Vulkan gives its original.

use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::sync::OnceLock;

use ash::vk;

use crate::{adapter, shader, work};

type AnyFunction = unsafe extern "system" fn();

macro_rules! hooks {
    ($($real:ident: $type:ident = $($name:literal)|+ => $ours:path;)*) => {
        $(pub static $real: OnceLock<vk::$type> = OnceLock::new();)*

        /// Returns what the application gets in place of `found`.
        ///
        /// # Safety
        /// `name` is a C string, and `found` is the real function of that name.
        pub unsafe fn replace(name: *const c_char, found: vk::PFN_vkVoidFunction) -> vk::PFN_vkVoidFunction {
            let found = found?;
            // SAFETY: the name gives the function's type, and the application casts ours back to it.
            unsafe {
                match CStr::from_ptr(name).to_str() {
                    $(Ok($($name)|+) => {
                        $real.get_or_init(|| transmute::<AnyFunction, vk::$type>(found));
                        Some(transmute::<vk::$type, AnyFunction>($ours))
                    })*
                    _ => Some(found),
                }
            }
        }
    };
}

hooks! {
    DEVICE_PROC_ADDR: PFN_vkGetDeviceProcAddr = "vkGetDeviceProcAddr" => get_device_proc_addr;
    PROPERTIES: PFN_vkGetPhysicalDeviceProperties = "vkGetPhysicalDeviceProperties" => adapter::properties;
    PROPERTIES_2: PFN_vkGetPhysicalDeviceProperties2 =
        "vkGetPhysicalDeviceProperties2" | "vkGetPhysicalDeviceProperties2KHR" => adapter::properties_2;
    CREATE_SHADER_MODULE: PFN_vkCreateShaderModule = "vkCreateShaderModule" => shader::create_module;
    DISPATCH: PFN_vkCmdDispatch = "vkCmdDispatch" => work::dispatch;
    DISPATCH_INDIRECT: PFN_vkCmdDispatchIndirect = "vkCmdDispatchIndirect" => work::dispatch_indirect;
    COPY_BUFFER: PFN_vkCmdCopyBuffer = "vkCmdCopyBuffer" => work::copy_buffer;
    FILL_BUFFER: PFN_vkCmdFillBuffer = "vkCmdFillBuffer" => work::fill_buffer;
    SUBMIT: PFN_vkQueueSubmit = "vkQueueSubmit" => work::submit;
}

unsafe extern "system" fn get_device_proc_addr(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: the arguments are the caller's, and the function is the one that the driver has for that name.
    unsafe { replace(name, DEVICE_PROC_ADDR.wait()(device, name)) }
}
