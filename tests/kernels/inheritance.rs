//! What is defined inside marked code has its restriction, unless it has a specifier of its own.

#![allow(clippy::redundant_closure, reason = "the tests need these forms")]

use amp::prelude::*;

use crate::harness::{assert_says, on_each};

#[restrict(amp)]
fn only_in_kernels(x: u32) -> u32 {
    x + 1
}

same!(items_inherit_at_any_depth(n: u32) -> u32 {
    trait Area {
        fn side(&self) -> u32;
        fn area(&self) -> u32 {
            fn square(x: u32) -> u32 {
                let times = |y| x * y;
                times(x)
            }
            square(self.side())
        }
    }
    #[derive(Clone)]
    struct Square(u32);
    impl Area for Square {
        fn side(&self) -> u32 {
            self.0
        }
    }
    mod scale {
        pub fn double(x: u32) -> u32 {
            2 * x
        }
    }
    scale::double(Square(n).clone().area())
} for [0, 3]);

#[test]
fn a_kernel_declares_items_of_its_own() {
    on_each(|| {
        let kernel = amp!(|| {
            struct Tally<'a>(&'a mut u32);
            impl Drop for Tally<'_> {
                fn drop(&mut self) {
                    *self.0 = only_in_kernels(*self.0);
                }
            }
            overload! {
                #[restrict(cpu)]
                fn start() -> u32 {
                    0
                }
                #[restrict(amp)]
                fn start() -> u32 {
                    40
                }
            }
            let mut count = start();
            for _ in 0..2 {
                let _tally = Tally(&mut count);
            }
            count
        });
        assert_eq!(amp::eval(kernel)?, 42);
        Ok(())
    });
}

#[restrict(amp)]
struct Outside(u32);

#[restrict(amp)]
#[allow(non_local_definitions)]
fn with_an_outward_impl() -> u32 {
    impl Outside {
        fn inner(&self) -> u32 {
            self.0
        }
    }
    Outside(5).inner()
}

#[restrict(amp)]
fn with_host_code(x: u32) -> u32 {
    #[restrict(cpu)]
    fn _report(x: u32) -> String {
        format!("{x}")
    }
    let _print = #[restrict(cpu)]
    |prefix: &str| println!("{prefix}{}", _report(x));
    let add = #[restrict(amp)]
    |y: u32| only_in_kernels(x + y);
    let double = #[restrict(cpu, amp)]
    |y: u32| 2 * y;
    double(add(1))
}

#[test]
fn a_specifier_inside_replaces_the_inherited_one() {
    on_each(|| {
        assert_eq!(amp::eval(amp!(|| (with_host_code(1), with_an_outward_impl())))?, (6, 5));
        Ok(())
    });
}

#[test]
fn generic_code_cannot_reach_a_host_closure() {
    #[restrict(amp)]
    fn apply(f: impl Fn() -> u32) -> u32 {
        f()
    }

    on_each(|| {
        let kernel = amp!(|| apply(
            #[restrict(cpu)]
            || std::process::id()
        ));
        assert_says(amp::eval(kernel), &["AMP0002", "`#[restrict(cpu)]` closure"]);
        Ok(())
    });
}

#[test]
fn a_marked_closure_in_marked_host_code_is_a_kernel() {
    #[restrict(cpu)]
    fn count_up(values: &mut Array<u32>) -> amp::Result<()> {
        let extent = values.extent();
        let kernel = #[restrict(amp)]
        |i: usize| values[i] = only_in_kernels(i as u32);
        parallel_for_each(extent, kernel)
    }

    on_each(|| {
        let mut values = Array::zeros(3)?;
        count_up(&mut values)?;
        assert_eq!(values.to_vec()?, [1, 2, 3]);
        Ok(())
    });
}
