//! Launches with options.

use amp_runtime::{Promises, Result};

use crate::closure::Kernel;
use crate::data::Element;
use crate::domain::Domain;
use crate::facts::Position;
use crate::launch::launch;
use crate::view::ViewMut;

/// The options of a launch. With none, [`run`](Self::run) is [`parallel_for_each`](crate::parallel_for_each).
///
/// ```
/// use amp::plumbing::Launch;
/// use amp::prelude::*;
///
/// let (grid, mut sums) = (Array::from_shape([2, 2], &[1, 2, 3, 4])?, Array::zeros(2)?);
/// let mut out = sums.view_mut();
/// Launch::new().overwrites(&out).run_heavy(2, amp!(|y| out[y] = grid.row(y).iter().sum::<i32>()))?;
/// assert_eq!(out.to_vec()?, [3, 7]);
/// # Ok::<(), amp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use = "nothing runs until `run`, `run_heavy` or `run_on_device` is called"]
pub struct Launch(Promises);

impl Launch {
    /// No options.
    pub fn new() -> Self {
        Self::default()
    }

    /// For a kernel whose own code has no data race. Only what the user's closures write is then checked for one.
    ///
    /// Its own code is that of any crate whose build script sets `AMP_LIBRARY`: see [`Call`](super::Call).
    pub fn race_free() -> Self {
        Self(Promises::default().trusting_library())
    }

    /// Says that the kernel writes every element of `out` and reads none, unless it faults.
    ///
    /// If `out` shows a whole array or slice, its old elements are then not uploaded, and an earlier fault in them is
    /// forgotten. An element that the kernel skips has an unspecified value. Only the last call of this counts.
    pub fn overwrites<T: Element, const N: usize>(self, out: &ViewMut<T, N>) -> Self {
        Self(self.0.overwriting(out.window.storage(), T::TYPE, out.len()))
    }

    /// Lets the CPU accelerator use all its cores, where the compiler can't prove that the threads are independent.
    /// It waives the check for data races too.
    ///
    /// # Safety
    /// In each launch with these options, no thread reads or writes an element that another writes, except atomically.
    pub unsafe fn independent(self) -> Self {
        // SAFETY: the caller vouches for it.
        Self(unsafe { self.0.independent() })
    }

    /// Runs `kernel` once for each index of `domain`, with the errors of [`parallel_for_each`](crate::parallel_for_each).
    pub fn run<D: Domain>(self, domain: D, kernel: impl Kernel<D::Index>) -> Result<()> {
        launch(None, self.0, domain, kernel, D::run)
    }

    /// As [`run`](Self::run), for *heavy* threads: those with long loops of their own.
    ///
    /// rustc then makes one copy of the kernel, and not the several that vectorise neighbouring threads on the CPU.
    pub fn run_heavy<D: Domain>(self, domain: D, kernel: impl Kernel<D::Index>) -> Result<()> {
        if const { D::Index::TILE.is_some() } {
            return self.run(domain, kernel);
        }
        launch(None, self.0, domain, kernel, |domain, native, span| {
            amp_runtime::run_heavy(native, |axes| domain.index(axes), span);
        })
    }

    /// As [`run`](Self::run), for a kernel that the CPU accelerator never runs, so that rustc makes no code for it.
    ///
    /// # Errors
    /// Also if the kernel's arrays are on the CPU accelerator after all.
    pub fn run_on_device<D: Domain>(self, domain: D, kernel: impl Kernel<D::Index>) -> Result<()> {
        launch(None, self.0.device_only(), domain, kernel, |_, _, _| unreachable!("the runtime refuses the CPU"))
    }
}
