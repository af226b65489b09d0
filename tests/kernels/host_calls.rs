//! Host code that calls an `amp!` closure, and what it keeps of the result.

use std::cell::Cell;
use std::ptr;
use std::sync::{LazyLock, Mutex};

use amp::prelude::*;

use crate::harness::{natively, on_each};

#[test]
fn a_reference_into_a_borrowed_capture_is_the_original() {
    fn third(table: &[u32; 64]) -> &u32 {
        let at = Box::new(amp!(move |k: usize| &table[k]));
        at(3)
    }

    let table = [5; 64];
    assert!(ptr::eq(third(&table), &table[3]));
}

#[test]
fn so_is_one_that_leaves_through_a_parameter() {
    fn store<'a>(pair: &'a [u32; 2], place: &mut &'a u32) {
        amp!(move |place: &mut &'a u32| *place = &pair[1])(place);
    }

    let (pair, mut place) = ([1, 2], &0);
    store(&pair, &mut place);
    assert!(ptr::eq(place, &pair[1]));
}

#[test]
fn so_is_one_to_an_array_or_to_its_element() -> amp::Result<()> {
    Accelerator::cpu().install(|| {
        let array = Array::from_slice(&[1u32, 2])?;
        let borrowed = &array;
        assert!(ptr::eq(amp!(move || borrowed)(), &array));
        assert_eq!(amp!(move || borrowed)().to_vec()?, [1, 2]);
        Ok(())
    })
}

#[test]
fn a_kernel_may_keep_the_array_that_a_captured_closure_returns() {
    on_each(|| {
        let (even, odd) = (Array::from_slice(&[1u32, 2])?, Array::from_slice(&[10u32, 20])?);
        let (even, odd, mut picked) = (&even, &odd, Array::<u32>::zeros(2)?);
        let choose = amp!(move |k: usize| if k == 0 { even } else { odd });
        parallel_for_each(
            2,
            amp!(|i| {
                let (first, second) = (choose(i), choose(1 - i));
                picked[i] = first[0] + second[1];
            }),
        )?;
        assert_eq!(picked.to_vec()?, [21, 12]);
        Ok(())
    });
}

#[test]
fn a_section_keeps_its_storage_alive() -> amp::Result<()> {
    let data = vec![1u32, 2, 3, 4];
    let whole = View::new(4, &data)?;
    let pair = amp!(|k: usize| whole.section(k, 2).unwrap())(1);
    drop(whole);
    let reuse: Vec<_> = (0..600).map(|len| vec![0x41u8; len]).collect();
    assert_eq!(pair.to_vec()?, data[1..3]);
    drop(reuse);
    Ok(())
}

#[restrict(amp)]
struct Tally {
    calls: u32,
    bins: Array<u32>,
}

#[restrict(cpu, amp)]
impl Tally {
    fn count(&mut self) {
        self.calls += 1;
    }
}

#[test]
fn a_change_to_a_capture_is_never_silently_lost() {
    on_each(|| {
        let mut tally = Tally { calls: 0, bins: Array::zeros(1)? };
        let outcome = natively(|| amp!(|| tally.count())());
        assert!(outcome.unwrap_err().starts_with("an amp closure can't change a captured variable"));
        assert_eq!((tally.calls, tally.bins.get(0)?), (0, 0));
        Ok(())
    });
}

#[test]
fn a_closure_that_is_called_again_later_is_not_taken_for_recursion() -> amp::Result<()> {
    let (array, calls) = (Array::from_slice(&[1u32, 2])?, Cell::new(0));
    let len = amp!(|| array.len());
    (0..3).for_each(|_| calls.set(calls.get() + len()));
    assert_eq!(calls.get(), 6);
    Ok(())
}

struct Tables {
    weights: Array<u32>,
}

#[test]
fn an_array_in_a_constants_temporary_is_refused() {
    #[allow(clippy::declare_interior_mutable_const, reason = "this is the mistake")]
    const FRESH: LazyLock<Tables> = LazyLock::new(|| Tables { weights: Array::from_slice(&[5]).unwrap() });
    static KEPT: LazyLock<Tables> = FRESH;

    #[allow(clippy::borrow_interior_mutable_const)]
    let outcome = natively(|| amp!(|| FRESH.weights[0])());
    assert!(outcome.unwrap_err().contains("make it a `static`"));
    assert_eq!(amp!(|| KEPT.weights[0])(), 5);
}

#[test]
fn a_kernel_writes_through_stds_pointers() {
    on_each(|| {
        let tables = Mutex::new(Box::new(Tables { weights: Array::zeros(1)? }));
        let held = &mut tables.lock().unwrap();
        parallel_for_each(1, amp!(|i| held.weights[i] = 3))?;
        assert_eq!(held.weights.get(0)?, 3);
        Ok(())
    });
}
