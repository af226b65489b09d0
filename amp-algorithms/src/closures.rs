//! Closures that several algorithms use.
//!
//! A closure's type has all the generics of the function that makes it. One that is made here does not depend on the
//! chain that it is used with, so its name is short and chains share its kernels.

use amp::{Element, Fn1, Fn2, amp};

pub fn unchanged<T: Element>() -> impl Fn1<T, T> {
    amp!(|value: T| value)
}

pub fn one<T: Element>() -> impl Fn1<T, u32> {
    amp!(|_: T| 1u32)
}

/// For counts that are known to fit, which then need no check.
pub fn add_counts() -> impl Fn2<u32, u32, u32> {
    amp!(|a: u32, b: u32| a.wrapping_add(b))
}
