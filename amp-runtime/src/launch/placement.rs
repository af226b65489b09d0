//! Chooses the accelerator that a launch runs on.

use super::captures::storages;
use crate::accelerator::Accelerator;
use crate::backend::{Binding, Launch};
use crate::core::{Error, Result};
use crate::memory::storage::Storage;

/// What a launch is asked beyond its kernel and the lengths of its domain.
#[derive(Clone, Copy, Default)]
pub struct Placement<'a> {
    /// Where it must run.
    pub accelerator: Option<&'a Accelerator>,
    /// An array of `u32` whose one element is the real length of the first axis.
    pub count: Option<&'a Storage>,
}

impl<'a> Placement<'a> {
    /// The accelerator that was asked for, or that the launch's arrays or its count are on. They must agree.
    #[inline]
    pub(crate) fn accelerator_for(&self, launch: &'a Launch) -> Result<Option<&'a Accelerator>> {
        let kernel = launch.kernel.program.location;
        let arrays = home_of_arrays(launch)?;
        if let Some(len) = self.count.map(|count| count.array.len).filter(|len| *len != 1) {
            let message =
                format!("{kernel}: the count in `limited_by` must be an array of 1 element, but it has {len}");
            return Err(Error::invalid(message));
        }
        let of_count = self.count.and_then(Storage::accelerator);
        let Some(chosen) = self.accelerator.or(arrays.map(|(_, home)| home)).or(of_count) else { return Ok(None) };
        let (what, home) = match (arrays, of_count) {
            (Some((name, home)), _) if home != chosen => (format!("`{name}`"), home.name()),
            (_, Some(home)) if home != chosen => ("the domain's count".to_owned(), home.name()),
            _ => return Ok(Some(chosen)),
        };
        Err(Error::invalid(format!(
            "{kernel}: the kernel is to run on {}, but {what} is on {home}; copy it with `Array::to`",
            chosen.name()
        )))
    }
}

/// The name and the accelerator of the first array that has one.
///
/// Refuses arrays on two accelerators, and two captures of the same elements if the kernel writes them.
fn home_of_arrays<'a>(launch: &'a Launch) -> Result<Option<(&'a str, &'a Accelerator)>> {
    let kernel = launch.kernel.program.location;
    let mut first = None;
    for (k, (binding, storage)) in storages(launch).enumerate() {
        let name = binding.buffer.name.as_str();
        if let Some(home) = storage.accelerator()
            && let (first_name, first_home) = *first.get_or_insert((name, home))
            && home != first_home
        {
            return Err(Error::invalid(format!(
                "{kernel}: a kernel's arrays must be on one accelerator, but `{first_name}` is on {} and `{name}` is on {}",
                first_home.name(),
                home.name()
            )));
        }
        let overlaps = |other: &Binding| {
            let [ours, theirs] = [&binding, other].map(|each| storage.units_in(each.region()));
            ours.start.max(theirs.start) < ours.end.min(theirs.end)
        };
        if let Some(other) = launch.bindings().take(k).find(|other| binding.conflicts_with(other) && overlaps(other)) {
            return Err(Error::invalid(format!(
                "{kernel}: `{}` and `{name}` have the same elements, and the kernel writes them; capture them once",
                other.buffer.name
            )));
        }
    }
    Ok(first)
}
