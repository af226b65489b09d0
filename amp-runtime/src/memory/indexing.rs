//! Lends a storage's elements to host code.
//!
//! A view is named by the `size` of its elements and by its `hull`: the positions from its first to its last.

use std::ops::Range;
use std::sync::atomic::Ordering::Acquire;

use super::storage::Storage;
use crate::core::{Result, block};

/// An assigned element goes to a device with its neighbours, so that scattered writes make few uploads.
const BLOCK_BYTES: usize = 1 << 16;

impl Storage {
    /// The start of its host memory, if all of that is known to be current.
    #[inline]
    pub fn current_elements(&self) -> Option<*mut u8> {
        Some(self.readable.load(Acquire)).filter(|elements| !elements.is_null())
    }

    /// The start of its host memory, in which the view is then current until it is next written.
    #[inline]
    pub fn host_elements(&self, size: usize, hull: impl FnOnce() -> Range<usize>) -> Result<*mut u8> {
        match self.current_elements() {
            Some(elements) => Ok(elements),
            None => Ok(block(self.make_readable(self.units_of(size, hull())))?.0),
        }
    }

    /// As [`Self::host_elements`], for changing the element at `position`, or else any of the view's.
    ///
    /// # Safety
    /// Access to the view is exclusive until the change is made.
    pub unsafe fn host_elements_mut(
        &self,
        size: usize,
        hull: Range<usize>,
        position: Option<usize>,
    ) -> Result<*mut u8> {
        let elements = self.host_elements(size, || hull.clone())?;
        let changed = position.map_or(hull.clone(), |position| {
            let len = BLOCK_BYTES.div_ceil(size.max(1)).next_power_of_two().max(4);
            let start = position & !(len - 1);
            hull.start.max(start)..hull.end.min(start.saturating_add(len))
        });
        self.changed_on_host(self.units_of(size, changed));
        Ok(elements)
    }
}
