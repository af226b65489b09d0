//! Drops and logs work.
//!
//! A submission is taken to hold what was recorded since the one before. That is so while one thread at a time
//! finishes its encoders and submits them.

use std::mem;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ash::vk;

use crate::hooks;
use crate::quirks::QUIRKS;

struct Work {
    /// In the whole process.
    dispatches: u64,
    /// Whether the next submission has lost a dispatch.
    is_killed: bool,
    /// The sizes of the next submission's dispatches.
    log: String,
}

fn work() -> MutexGuard<'static, Work> {
    static WORK: Mutex<Work> = Mutex::new(Work { dispatches: 0, is_killed: false, log: String::new() });
    WORK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Counts a dispatch, and returns whether it runs.
fn admit_dispatch(size: impl FnOnce() -> String) -> bool {
    let work = &mut *work();
    work.dispatches += 1;
    work.is_killed |= QUIRKS.drop == Some(work.dispatches);
    if QUIRKS.log {
        work.log += &format!(" {}{}", size(), if work.is_killed { "(dropped)" } else { "" });
    }
    !work.is_killed
}

fn admit_copy() -> bool {
    !(QUIRKS.drop_copies && work().is_killed)
}

pub unsafe extern "system" fn dispatch(commands: vk::CommandBuffer, x: u32, y: u32, z: u32) {
    if admit_dispatch(|| format!("{x}x{y}x{z}")) {
        // SAFETY: the arguments are the caller's.
        unsafe { hooks::DISPATCH.wait()(commands, x, y, z) }
    }
}

pub unsafe extern "system" fn dispatch_indirect(commands: vk::CommandBuffer, size: vk::Buffer, offset: u64) {
    if admit_dispatch(|| "indirect".into()) {
        // SAFETY: the arguments are the caller's.
        unsafe { hooks::DISPATCH_INDIRECT.wait()(commands, size, offset) }
    }
}

pub unsafe extern "system" fn copy_buffer(
    commands: vk::CommandBuffer,
    from: vk::Buffer,
    to: vk::Buffer,
    count: u32,
    regions: *const vk::BufferCopy,
) {
    if admit_copy() {
        // SAFETY: the arguments are the caller's.
        unsafe { hooks::COPY_BUFFER.wait()(commands, from, to, count, regions) }
    }
}

pub unsafe extern "system" fn fill_buffer(commands: vk::CommandBuffer, to: vk::Buffer, at: u64, len: u64, word: u32) {
    if admit_copy() {
        // SAFETY: the arguments are the caller's.
        unsafe { hooks::FILL_BUFFER.wait()(commands, to, at, len, word) }
    }
}

pub unsafe extern "system" fn submit(
    queue: vk::Queue,
    count: u32,
    submissions: *const vk::SubmitInfo<'_>,
    fence: vk::Fence,
) -> vk::Result {
    let log = {
        let work = &mut *work();
        work.is_killed = false;
        mem::take(&mut work.log)
    };
    if QUIRKS.log {
        eprintln!("mock-vulkan: submit{log}");
    }
    // SAFETY: the arguments are the caller's.
    unsafe { hooks::SUBMIT.wait()(queue, count, submissions, fence) }
}
