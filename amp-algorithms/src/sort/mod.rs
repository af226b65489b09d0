//! Radix sort, from the least byte to the greatest.
//!
//! A device with tiles runs Onesweep. The CPU accelerator has a sort of its own in host code, and otherwise a thread
//! takes each chunk.

mod chunks;
mod digits;
mod on_host;
mod onesweep;
mod ranks;

use amp::plumbing::Call;
use amp::{Array, Element, Number, Result, ViewMut};

use crate::errors::{expect_countable, expect_len};
use crate::host;
use crate::plan::Plan;

/// Sorts numbers into ascending order, without waiting. Floats take the order of [`f32::total_cmp`].
///
/// It needs memory for a second copy of the keys.
///
/// ```
/// use amp::prelude::*;
///
/// let mut keys = Array::from_slice(&[2.5f32, -1.0, f32::INFINITY, 0.0])?;
/// amp::sort(&mut keys)?;
/// assert_eq!(keys.to_vec()?, [-1.0, 0.0, 2.5, f32::INFINITY]);
/// # Ok::<(), amp::Error>(())
/// ```
#[track_caller]
pub fn sort<'a, K: Number>(keys: impl Into<ViewMut<'a, K>>) -> Result<()> {
    let _call = Call::enter();
    let mut keys = keys.into();
    expect_countable("`sort`", keys.len())?;
    let plan = Plan::on(keys.accelerator())?;
    if plan.suits_host_code(keys.len())
        && let Ok(keys) = keys.as_mut_slice()
    {
        return on_host::sort(&plan, keys, &mut vec![(); keys.len()]);
    }
    radix_sort::<K, u32, false>(&plan, keys, plan.scratch(0)?.view_mut())
}

/// As [`sort`], and moves each value with its key. Equal keys keep their order.
///
/// # Errors
/// If the keys and the values differ in number.
#[track_caller]
pub fn sort_pairs<'a, 'b, K: Number, V: Element>(
    keys: impl Into<ViewMut<'a, K>>,
    values: impl Into<ViewMut<'b, V>>,
) -> Result<()> {
    let _call = Call::enter();
    let mut keys = keys.into();
    let mut values = values.into();
    expect_len("the array of values of `sort_pairs`", values.len(), keys.len())?;
    expect_countable("`sort`", keys.len())?;
    let plan = Plan::on(keys.accelerator().or(values.accelerator()))?;
    if plan.suits_host_code(keys.len())
        && host::holds([values.accelerator()])
        && let (Ok(keys), Ok(values)) = (keys.as_mut_slice(), values.as_mut_slice())
    {
        return on_host::sort(&plan, keys, values);
    }
    radix_sort::<K, V, true>(&plan, keys, values)
}

fn radix_sort<K: Number, V: Element, const PAIRS: bool>(
    plan: &Plan,
    keys: ViewMut<K>,
    values: ViewMut<V>,
) -> Result<()> {
    match keys.len() {
        0 | 1 => Ok(()),
        ..=onesweep::MAX_LEN if plan.has_tiles => onesweep::sort::<K, V, PAIRS>(plan, Pairs { keys, values }),
        _ => chunks::sort::<K, V, PAIRS>(plan, Pairs { keys, values }),
    }
}

/// Calls `distribute` for each byte, to move the pairs between their own arrays and spare ones.
fn each_byte<K: Number, V: Element>(
    plan: &Plan,
    Pairs { mut keys, mut values }: Pairs<K, V>,
    mut distribute: impl FnMut(Pairs<K, V>, Pairs<K, V>, u32) -> Result<()>,
) -> Result<()> {
    let mut spare_keys: Array<K> = plan.scratch(keys.len())?;
    let mut spare_values: Array<V> = plan.scratch(values.len())?;
    let mut in_spares = false;
    for byte in 0..size_of::<K>() as u32 {
        let own = Pairs { keys: keys.view_mut(), values: values.view_mut() };
        let spares = Pairs { keys: spare_keys.view_mut(), values: spare_values.view_mut() };
        let (from, to) = if in_spares { (spares, own) } else { (own, spares) };
        distribute(from, to, byte)?;
        in_spares = !in_spares;
    }
    if in_spares {
        spare_keys.view().copy_to(&mut keys)?;
        spare_values.view().copy_to(&mut values)?;
    }
    Ok(())
}

struct Pairs<'a, K, V> {
    keys: ViewMut<'a, K>,
    values: ViewMut<'a, V>,
}
