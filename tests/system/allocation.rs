//! A warm launch allocates nothing of its own. wgpu does allocate, so backtraces tell the two apart.

use std::alloc::{GlobalAlloc, Layout, System};
use std::backtrace::Backtrace;
use std::cell::Cell;

use amp::prelude::*;

use crate::harness::on_each;
use crate::process::{expect_pass, rerun};

/// Enough for batches of every size, and for the host to wait for the oldest.
const LAUNCHES: u32 = 2000;

thread_local! {
    /// Where this thread has allocated, while it is being watched.
    static TRACES: Cell<Option<&'static mut Vec<Backtrace>>> = const { Cell::new(None) };
}

struct Watcher;

// SAFETY: `System` does all the allocating. The trait's own `realloc` and `alloc_zeroed` call `alloc`.
unsafe impl GlobalAlloc for Watcher {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // The list is out of its cell meanwhile, since a backtrace allocates too.
        if let Some(traces) = TRACES.take() {
            traces.push(Backtrace::force_capture());
            TRACES.set(Some(traces));
        }
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the block came from `System`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watcher = Watcher;

/// The backtrace of each allocation that `work` makes on this thread, unless wgpu made it.
fn own_allocations(work: impl FnOnce() -> amp::Result<()>) -> amp::Result<Vec<String>> {
    // A reference has no destructor, which the allocator would have to register.
    TRACES.set(Some(Box::leak(Box::default())));
    let outcome = work();
    let traces = std::mem::take(TRACES.take().unwrap());
    // Only a function's own crate counts: a `Vec` of wgpu's handles is ours.
    let in_wgpu = |trace: &str| trace.contains(": wgpu") || trace.contains(": <wgpu");
    outcome.map(|()| traces.iter().map(Backtrace::to_string).filter(|trace| !in_wgpu(trace)).collect())
}

#[test]
fn a_warm_launch_with_a_changing_scalar_allocates_nothing() {
    // If backtraces are on, a debug build of wgpu takes them too, and one inside another deadlocks.
    expect_pass(rerun("allocation::warm_launches").env("RUST_LIB_BACKTRACE", "0"));
}

#[test]
#[ignore = "another test runs this in a process of its own"]
fn warm_launches() {
    on_each(|| {
        // One thread, since rayon allocates now and then when the CPU accelerator shares out work.
        let mut sum = Array::<f32>::zeros(1)?;
        let mut add = |term: f32| parallel_for_each(1, amp!(|i| sum[i] += term));
        add(0.0)?;
        let allocations = own_allocations(|| (1..=LAUNCHES).try_for_each(|term| add(term as f32)))?;
        assert!(allocations.is_empty(), "{} allocations, the first at\n{}", allocations.len(), allocations[0]);
        assert_eq!(sum.get(0)?, (1..=LAUNCHES).sum::<u32>() as f32);
        assert!(!own_allocations(|| sum.to_vec().map(drop))?.is_empty(), "the watcher missed a `Vec`");

        let mut count = [0u32];
        let mut view = ViewMut::new(1, &mut count)?;
        let mut bump = || parallel_for_each(1, amp!(|i| view[i] = view[i].wrapping_add(1)));
        bump()?;
        assert_eq!(own_allocations(|| (0..10).try_for_each(|_| bump()))?, [""; 0]);
        Ok(())
    });
}
