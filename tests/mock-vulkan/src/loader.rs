//! Finds the real loader, and exports the one function by which wgpu finds all the others.

use std::ffi::c_char;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, process};

use ash::vk;
use libloading::Library;

use crate::hooks;
use crate::quirks::QUIRKS;

/// Tells a mock from a real loader.
#[unsafe(no_mangle)]
static IS_MOCK_VULKAN: u8 = 1;

static REAL: LazyLock<vk::PFN_vkGetInstanceProcAddr> = LazyLock::new(|| {
    LazyLock::force(&QUIRKS);
    // Asked for the bare name, the dynamic linker would answer with this library.
    let path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let debian = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
    let system = [&debian, "/usr/local/lib", "/usr/lib64", "/usr/lib"].map(PathBuf::from);
    env::split_paths(&path).chain(system).find_map(|folder| real_loader_in(&folder)).unwrap_or_else(|| {
        eprintln!("mock-vulkan: found no real libvulkan.so.1; add its folder to LD_LIBRARY_PATH");
        process::exit(2)
    })
});

fn real_loader_in(folder: &Path) -> Option<vk::PFN_vkGetInstanceProcAddr> {
    // SAFETY: a library of this name is a Vulkan loader, whose function has this type. It is never unloaded, and
    // neither is this one once it has met itself here, so its counts outlive an instance.
    unsafe {
        let library = Box::leak(Box::new(Library::new(folder.join("libvulkan.so.1")).ok()?));
        let is_mock = library.get::<*const u8>(b"IS_MOCK_VULKAN").is_ok();
        library.get(b"vkGetInstanceProcAddr").ok().filter(|_| !is_mock).map(|symbol| *symbol)
    }
}

#[unsafe(export_name = "vkGetInstanceProcAddr")]
unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the arguments are the caller's, and the function is the one that the loader has for that name.
    unsafe { hooks::replace(name, REAL(instance, name)) }
}
