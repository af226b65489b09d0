//! Host memory for arrays, and the budget that it shares with software adapters.

use std::alloc::{self, Layout};
use std::fs;
use std::num::NonZero;
use std::ptr::NonNull;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use amp_syntax::Type;

use crate::core::{Error, Result};

/// How host memory for these elements is aligned. It leaves room to cast them.
pub(crate) fn alignment(element: &Type) -> usize {
    element.align.max(16)
}

/// Elements start on a cache line, so that no vector of them straddles two.
const CACHE_LINE: usize = 64;
#[cfg(target_os = "linux")]
const LARGE_PAGE: usize = 2 << 20;

/// Elements in the host's layout, zeroed at first.
pub(crate) struct HostMemory {
    allocation: NonNull<u8>,
    layout: Layout,
    bytes: usize,
    _reservation: Reservation,
}

// SAFETY: it owns its allocation, and gives out only raw pointers.
unsafe impl Send for HostMemory {}
// SAFETY: as above.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    pub fn zeroed(element: &Type, len: usize) -> Result<Self> {
        let bytes = element.size as u128 * len as u128;
        // With a stricter alignment the allocator would write the zeros itself, and so touch every page.
        let padded = if bytes == 0 { 0 } else { bytes + CACHE_LINE.saturating_sub(alignment(element)) as u128 };
        let layout =
            usize::try_from(padded).ok().and_then(|size| Layout::from_size_align(size, alignment(element)).ok());
        let Some(layout) = layout else {
            return Err(Error::array_too_large("the host", bytes, isize::MAX as u64));
        };
        let no_memory = || Error::out_of_memory("the host", bytes as u64);
        let reservation = Reservation::new(bytes as u64).ok_or_else(no_memory)?;
        let allocation = match layout.size() {
            0 => NonZero::new(layout.align().max(CACHE_LINE)).map(NonNull::without_provenance),
            // SAFETY: the size is not zero.
            _ => NonNull::new(unsafe { alloc::alloc_zeroed(layout) }),
        };
        let memory = Self {
            allocation: allocation.ok_or_else(no_memory)?,
            layout,
            bytes: bytes as usize,
            _reservation: reservation,
        };
        // Zero bytes need not be an enum's first variant, or any.
        if element.holds_enum() {
            let zeros = vec![0; element.device_size];
            // SAFETY: the memory has room for `len` elements.
            (0..len).for_each(|k| unsafe { element.write(memory.start().add(k * element.size), &zeros, &[]) });
        }
        Ok(memory)
    }

    /// Asks for large pages, which speed up accesses at random, but make even one cost 2 MiB.
    pub fn expect_dense_use(&self) {
        #[cfg(target_os = "linux")]
        if let Some(bytes) = self.bytes.checked_sub(self.start().align_offset(LARGE_PAGE)) {
            let start = self.start().map_addr(|address| address.next_multiple_of(LARGE_PAGE));
            // SAFETY: the pages lie within the allocation, and this advice changes nothing in them.
            unsafe { libc::madvise(start.cast(), bytes - bytes % LARGE_PAGE, libc::MADV_HUGEPAGE) };
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Aligned and never null.
    pub fn start(&self) -> *mut u8 {
        self.allocation.as_ptr().map_addr(|address| address.next_multiple_of(CACHE_LINE))
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if self.layout.size() > 0 {
            // SAFETY: `zeroed` allocated it with this layout.
            unsafe { alloc::dealloc(self.allocation.as_ptr(), self.layout) };
        }
    }
}

/// A share of the machine's memory. Linux overcommits and then kills the process, so we keep a budget and fail early.
pub(crate) struct Reservation(u64);

static RESERVED: AtomicU64 = AtomicU64::new(0);

impl Reservation {
    pub fn new(bytes: u64) -> Option<Self> {
        static BUDGET: LazyLock<u64> = LazyLock::new(|| linux_memory().unwrap_or(u64::MAX));
        let grow = |reserved: u64| reserved.checked_add(bytes).filter(|total| *total <= *BUDGET);
        RESERVED.fetch_update(Relaxed, Relaxed, grow).ok().map(|_| Self(bytes))
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        RESERVED.fetch_sub(self.0, Relaxed);
    }
}

/// Memory and swap, within the container's limit.
fn linux_memory() -> Option<u64> {
    let info = fs::read_to_string("/proc/meminfo").ok()?;
    let bytes = |key: &str| {
        let kibibytes = info.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?;
        Some(kibibytes.parse::<u64>().ok()? * 1024)
    };
    let container = fs::read_to_string("/sys/fs/cgroup/memory.max").ok().and_then(|text| text.trim().parse().ok());
    Some(bytes("MemTotal:")?.min(container.unwrap_or(u64::MAX)) + bytes("SwapTotal:").unwrap_or(0))
}

/// Whether the process may map `bytes` more. Touches none of them.
pub(crate) fn has_address_space(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    let granted = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    // An allocation that is never used may be optimised away.
    std::hint::black_box(&probe);
    granted
}
