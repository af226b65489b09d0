//! The types at the boundary of an `amp!` closure, which only its caller may decide.

use amp::prelude::*;

use crate::harness::{assert_says, on_each};

/// Each closure gives what it does in plain Rust, when its result is asked for as each of the types.
macro_rules! results {
    ($($name:ident: $($ty:ty),+ = $body:expr;)*) => {$(
        #[test]
        #[allow(clippy::redundant_closure_call, clippy::needless_return)]
        fn $name() {
            on_each(|| {
                $(
                    let (actual, expected): ($ty, $ty) = (amp::eval(amp!(|| $body))?, (|| $body)());
                    assert_eq!(actual, expected, "as {}", stringify!($ty));
                )+
                Ok(())
            });
        }
    )*};
}

results! {
    an_integer_literal: u8, i8, u16, i16, u32, i32 = !0 >> 1;
    a_float_literal: f32 = 1.0 / 3.0;
    a_literal_too_large_for_an_i32: u32 = 3_000_000_000;
    literals_in_a_tuple: (u8, f32), (i16, f32) = (!1 / 3, 0.1);
    literals_in_an_array: [u8; 2], [u32; 2] = [!0, 1 << 7];
    a_literal_in_an_option: Option<u8>, Option<u32> = Some(!7);
    a_literal_that_is_returned: u8, u32 = { if true { return !0 / 3; } 1 };
    a_literal_that_leaves_a_loop: u8, u32 = loop { if true { break !0 % 100; } };
    a_literal_in_a_variable: u8, u32 = { let mut total = 0; for k in 0..5 { total ^= !k; } total };
    a_literal_from_a_nested_closure: u8, u32 = { let all = || !0; all() / 5 };
    a_default: u8, f32, (u32, bool) = Default::default();
    a_conversion: u16, u32, f32 = 200u8.into();
    a_sum: u32 = (1..5).map(|k| !0 / (k * 4)).sum();
    a_cast: u8, u32, f32 = 300i32 as _;
}

#[test]
fn an_algorithm_gives_its_closure_a_result_type() {
    on_each(|| {
        let x = Array::from_slice(&[-2.0f32, 3.0, 4.0])?;
        let (mut mask, mut bytes) = (Array::<f32>::zeros(3)?, Array::<u8>::zeros(3)?);
        x.amp_iter().map(amp!(|a| if a > 0.0 { 1.0 } else { 0.0 })).collect_into(&mut mask)?;
        x.amp_iter().map(amp!(|a| if a > 0.0 { 255 } else { 7 })).collect_into(&mut bytes)?;
        assert_eq!((mask.to_vec()?, bytes.to_vec()?), (vec![0.0, 1.0, 1.0], vec![7, 255, 255]));

        let mut wide = Array::<u32>::zeros(3)?;
        bytes.amp_iter().map(amp!(|a: u8| a.into())).collect_into(&mut wide)?;
        assert_eq!(wide.to_vec()?, [7, 255, 255]);
        assert_eq!(x.amp_iter().map(amp!(|_| 0.25)).sum()?, 0.75f32);
        Ok(())
    });
}

#[test]
fn a_closure_that_is_captured_keeps_its_result_type() {
    on_each(|| {
        let all = amp!(|| !0);
        let mut bytes = Array::<u8>::zeros(2)?;
        parallel_for_each(2, amp!(|i| bytes[i] = all()))?;
        assert_eq!(bytes.to_vec()?, [255; 2]);
        Ok(())
    });
}

#[test]
fn a_capture_takes_its_type_from_the_body_or_from_later_code() {
    on_each(|| {
        let (from_body, from_later) = (!0, !0);
        let mut x = Array::<(u8, bool)>::zeros(1)?;
        parallel_for_each(1, amp!(|i| x[i] = (from_body / 2, from_later > 0)))?;
        assert_eq!((x.get(0)?, from_later), ((127, true), u16::MAX));
        Ok(())
    });
}

#[test]
fn a_closure_that_is_returned_has_its_callers_types() {
    on_each(|| {
        let make = amp!(|shift: u32| move || !0 >> shift);
        let mut bytes = Array::<u8>::zeros(2)?;
        parallel_for_each(2, amp!(|i| bytes[i] = make(i as u32)()))?;
        assert_eq!(bytes.to_vec()?, [255, 127]);
        Ok(())
    });
}

#[test]
fn a_literal_that_no_bound_reaches_needs_a_suffix() {
    on_each(|| {
        let mut bytes = Array::<u8>::zeros(1)?;
        let make = amp!(|| (|| 1u8, !0 / 2));
        let _: u8 = make().1;
        assert_says(parallel_for_each(1, amp!(|i| bytes[i] = make().1)), &["give each a suffix"]);

        let make = amp!(|| (|| 1u8, !0u8 / 2u8));
        parallel_for_each(1, amp!(|i| bytes[i] = make().1))?;
        assert_eq!(bytes.get(0)?, 127);
        Ok(())
    });
}

#[test]
fn so_does_one_in_a_const_block() {
    on_each(|| {
        let make = amp!(|| Some(|| const { !0 }));
        assert_says(amp::eval(amp!(|| -> u8 { make().unwrap()() })), &["give each a suffix"]);
        Ok(())
    });
}

#[test]
fn part_of_a_capture_takes_its_type_from_a_later_use() {
    on_each(|| {
        let (some, pair) = (Some(40_000), (0.1, [!0; 2]));
        let both: (Option<u16>, (f32, [u8; 2])) = amp::eval(amp!(move || (some, pair)))?;
        assert_eq!(both, (Some(40_000), (0.1, [255; 2])));
        let (none, ok) = (None, Ok(-128));
        let both: (Option<u8>, Result<i64, u32>) = amp::eval(amp!(move || (none, ok)))?;
        assert_eq!(both, (None, Ok(-128)));
        Ok(())
    });
}
