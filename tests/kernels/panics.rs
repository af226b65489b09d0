//! std's macros that panic are faults with Rust's message.

#![allow(clippy::unnecessary_literal_unwrap, clippy::assertions_on_constants, reason = "the tests need these forms")]

use amp::prelude::*;

use crate::harness::{assert_says, natively, on_each};

#[restrict(amp)]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Sign {
    Minus { size: u64 },
    Plus(f32),
}

/// The line of case 0.
const FIRST_LINE: u32 = line!() + 6;

#[restrict(cpu, amp)]
fn checked(case: u32, x: f32) -> u32 {
    let sign = if x < 0.0 { Sign::Minus { size: -x as u64 } } else { Sign::Plus(x) };
    match case {
        0 => assert!(x > 0.0 && case < 9),
        1 => assert!(x > 0.0, "{x:>8.2} is {} {{small}} for {name:#x}", "too", name = case + 254),
        2 => assert_eq!(sign, Sign::Plus(1.0)),
        3 => assert_ne!((case as i8 - 4, ['é', 'b']), (-1, ['é', 'b']), "at {0}, {0:e}", x),
        4 => panic!(),
        5 => unreachable!("case {case}"),
        6 => todo!(),
        7 => return None::<u32>.unwrap(),
        8 => return Some(case).map(|_| None).unwrap().expect("no value"),
        _ => debug_assert!(x > 0.0),
    }
    case
}

#[test]
fn a_fault_has_the_message_of_the_panic() {
    on_each(|| {
        for case in 0..10 {
            let outcome = amp::eval(amp!(|| checked(case, -2.5)));
            match natively(|| checked(case, -2.5)) {
                Ok(value) => assert_eq!(outcome?, value),
                Err(message) => assert_says(outcome, &[&format!("panics.rs:{}: {message}", FIRST_LINE + case)]),
            }
        }
        assert_eq!(amp::eval(amp!(|| checked(0, 1.0) + checked(2, 1.0)))?, 2);
        Ok(())
    });
}

#[test]
fn messages_are_those_of_the_real_macros() {
    let expected = [
        natively(|| assert!(1 > 2, "{:>8.2} is {} {{small}} for {:#x}", -2.5, "too", 255)),
        natively(|| assert_eq!(Sign::Minus { size: 2 }, Sign::Plus(1.0))),
        natively(|| assert_ne!((-1, ['é', 'b']), (-1, ['é', 'b']), "at {0}, {0:e}", -2.5)),
        natively(|| panic!()),
        natively(|| unreachable!("case 5")),
        natively(|| todo!()),
    ];
    for (case, expected) in (1..).zip(expected) {
        assert_eq!(natively(|| checked(case, -2.5)).map(drop), expected);
    }
    assert_eq!(natively(|| checked(0, -2.5)).unwrap_err(), "assertion failed: x > 0.0 && case < 9");
}

#[test]
fn a_faulted_thread_leaves_its_loop() {
    on_each(|| {
        let limit = 5;
        let outcome = amp::eval(amp!(|| {
            let mut n = 0u32;
            loop {
                assert!(n < limit, "stopped at {n}");
                n += 1;
            }
        }));
        assert_says::<()>(outcome, &["stopped at 5"]);
        Ok(())
    });
}

#[test]
fn an_assertion_that_the_launch_proves_costs_nothing() -> amp::Result<()> {
    let (mut out, limit) = (Array::<u32>::zeros(8)?, 8);
    let mut kernel = amp!(|i| {
        assert!(i < limit, "{i} is too large");
        out[i] = 1;
    });
    assert!(!amp::support::wgsl(8, &mut kernel)?.contains("fault = "));
    assert!(amp::support::wgsl(9, &mut kernel)?.contains("fault = "));
    Ok(())
}
