//! What C++ AMP's rules come to in Rust, where code is accepted. `docs/from-cpp-amp.md` numbers the rules.

use std::marker::PhantomData;

use amp::prelude::*;

use crate::harness::{ACCELERATORS, assert_says, on_each, pairs};

#[restrict(amp, amp)]
fn only_in_kernels(x: u32) -> u32 {
    x + 1
}

#[test]
fn order_repeats_and_stacking_give_one_set() {
    #[restrict(amp, cpu)]
    fn reversed(x: u32) -> u32 {
        x * 2
    }

    #[restrict(amp)]
    #[restrict(cpu)]
    fn stacked(x: u32) -> u32 {
        reversed(x) + 1
    }

    #[restrict(cpu)]
    #[amp::restrict(amp)]
    fn stacked_by_path(x: u32) -> u32 {
        stacked(x) * 10
    }

    assert_eq!(stacked_by_path(3), 70);
    on_each(|| {
        assert_eq!(amp::eval(amp!(|| only_in_kernels(stacked_by_path(3))))?, 71);
        Ok(())
    });
}

mod keywords {
    #[::amp::restrict(cpu, amp)]
    mod cpu {
        pub struct Places {
            pub amp: u32,
            pub cpu: u32,
        }

        impl Places {
            pub fn restrict(&self) -> u32 {
                self.amp * 10 + self.cpu
            }
        }

        pub fn cpu(amp: u32) -> Places {
            Places { amp, cpu: 2 }
        }
    }

    #[test]
    fn fields_functions_and_modules_may_have_the_specifiers_names() {
        super::on_each(|| {
            assert_eq!(::amp::eval(::amp::amp!(|| cpu::cpu(1).restrict()))?, 12);
            Ok(())
        });
    }
}

#[test]
fn a_dual_item_inside_amp_code_serves_the_host() {
    #[restrict(amp)]
    mod kernels {
        #[restrict(cpu, amp)]
        pub fn shared(x: u32) -> u32 {
            x * 3
        }

        pub fn inherited(x: u32) -> u32 {
            super::only_in_kernels(shared(x))
        }
    }

    assert_eq!(kernels::shared(2), 6);
    on_each(|| {
        assert_eq!(amp::eval(amp!(|| kernels::inherited(2)))?, 7);
        Ok(())
    });
}

#[restrict(amp)]
struct Seed(u32);

#[restrict(cpu, amp)]
impl Default for Seed {
    #[restrict(cpu)]
    fn default() -> Self {
        Seed(1)
    }

    #[restrict(amp)]
    fn default() -> Self {
        Seed(2)
    }
}

#[test]
fn a_derived_default_runs_its_fields_own_for_each_side() {
    #[restrict(amp)]
    #[derive(Default)]
    struct State(Seed, (u32, Seed));

    #[restrict(cpu, amp)]
    fn fresh() -> [u32; 3] {
        let State(first, (zero, last)) = State::default();
        [first.0, zero, last.0]
    }

    assert_eq!(fresh(), [1, 0, 1]);
    on_each(|| {
        assert_eq!(amp::eval(amp!(|| fresh()))?, [2, 0, 2]);
        Ok(())
    });
}

#[test]
fn a_host_clone_is_no_error_until_amp_code_needs_it() {
    #[restrict(amp)]
    struct OnHost(u32);

    impl Clone for OnHost {
        fn clone(&self) -> Self {
            OnHost(self.0.to_string().len() as u32)
        }
    }

    #[restrict(amp)]
    #[derive(Clone)]
    struct Outer(OnHost);

    on_each(|| {
        let borrowed = Outer(OnHost(500)).clone();
        assert_eq!(amp::eval(amp!(|| borrowed.0.0 + Outer(OnHost(10)).0.0))?, 13);
        Ok(())
    });
}

#[test]
fn the_host_may_call_amp_only_methods_and_closures() {
    #[restrict(amp)]
    struct Count(u32);

    #[restrict(amp)]
    impl Count {
        fn next(&self) -> u32 {
            only_in_kernels(self.0)
        }
    }

    let closure = amp!(|x: u32| only_in_kernels(x));
    assert_eq!((Count(1).next(), closure(2)), (2, 3));
}

/// Host code, whose name amp code hides.
fn scale(x: u32) -> u32 {
    x.to_string().len() as u32
}

#[restrict(cpu, amp)]
fn triple(x: u32) -> u32 {
    x * 3
}

same! { an_inner_name_hides_an_outer_one(x: u32) -> [u32; 4] {
    let by_item = {
        fn scale(x: u32) -> u32 { x * 2 }
        scale(x)
    };
    let by_import = {
        use triple as scale;
        scale(x)
    };
    let before = triple(x);
    let (scale, triple) = (|x: u32| x * 4, |x: u32| x * 5);
    [by_item, by_import + before, scale(x), triple(x)]
} for [scale(100)] }

#[restrict(cpu, amp)]
fn twice(f: impl Fn(u32) -> u32, x: u32) -> u32 {
    f(f(x))
}

same! { a_function_passed_to_itself_is_no_cycle(x: u32) -> u32 {
    twice(|x| twice(|x| x * 2 + 1, x), x)
} for [0, 5] }

#[restrict(amp)]
#[derive(Clone, Copy, Debug)]
struct Nothing;

#[restrict(amp)]
#[derive(Clone, Copy, Debug)]
struct Flags {
    first: bool,
    nothing: [Nothing; 3],
    rest: [bool; 3],
    unit: (),
    count: u32,
}

same! { members_may_be_small_or_empty((first, k): (bool, usize)) -> Flags {
    let mut flags = Flags { first, nothing: [Nothing; 3], rest: [false; 3], unit: (), count: 7 };
    flags.rest[k] = !flags.first;
    flags.nothing[k] = Nothing;
    flags.count += flags.rest[1] as u32;
    Flags { unit: flags.unit, ..flags }
} for pairs(&[false, true], &[0, 1, 3]) }

#[restrict(amp)]
#[derive(Clone, Copy, Debug)]
struct Tagged<T>(f32, PhantomData<T>);

same! { a_member_may_be_phantom(x: Tagged<Nothing>) -> Tagged<u32> {
    Tagged(x.0 * 2.0, PhantomData)
} for [Tagged(1.5, PhantomData)] }

#[restrict(amp)]
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
struct Padded(bool, u32, bool);

same! { the_hosts_layout_does_not_matter(x: [Padded; 2]) -> (bool, Padded) {
    (x[0].2, Padded(x[1].2, x[0].1 + x[1].1, x[1].0))
} for [[Padded(true, 1, false), Padded(false, 20, true)], [Padded(false, 3, true), Padded(true, 40, false)]] }

#[test]
fn neighbouring_bool_elements_do_not_race() {
    on_each(|| {
        let mut flags = Array::<bool>::zeros(1001)?;
        parallel_for_each(flags.extent(), amp!(|i| flags[i] = i.is_multiple_of(3)))?;
        assert_eq!(flags.to_vec()?, Vec::from_iter((0..1001).map(|i| i % 3 == 0)));
        Ok(())
    });
}

#[test]
fn one_reference_points_to_a_local_a_capture_or_an_element() {
    on_each(|| {
        let (captured, mut values) = (100, Array::from_slice(&[1, 2, 3])?);
        let kernel = amp!(|i| {
            let mut local = 10;
            let source = if i == 0 {
                &local
            } else if i == 1 {
                &captured
            } else {
                &values[i]
            };
            let read = *source;
            let target = if i == 1 { &mut local } else { &mut values[i] };
            *target += read;
            values[i] += local;
        });
        parallel_for_each(3, kernel)?;
        assert_eq!(values.to_vec()?, [21, 112, 16]);
        Ok(())
    });
}

#[test]
fn a_borrow_is_read_at_the_launch() {
    on_each(|| {
        let (mut gain, mut out) = ([1u32, 2], Array::<u32>::zeros(2)?);
        parallel_for_each(2, amp!(|i| out[i] = gain[i]))?;
        gain.fill(0);
        assert_eq!(out.to_vec()?, [1, 2]);
        Ok(())
    });
}

#[test]
#[allow(clippy::empty_loop, reason = "that is the subject")]
fn an_endless_loop_is_no_error() {
    on_each(|| {
        let wait = false;
        let kernel = amp!(|| {
            if wait {
                loop {}
            }
            1u32
        });
        assert_eq!(amp::eval(kernel)?, 1);
        Ok(())
    });
}

#[test]
fn too_many_arrays_are_an_error_that_names_the_limit() -> amp::Result<()> {
    let Some(modest) = ACCELERATORS.iter().find_map(Accelerator::with_default_limits) else { return Ok(()) };
    modest.install(|| {
        let new = || Array::from_slice(&[1u32]);
        let (a, b, c, d, e, f, g, h, mut k) = (new()?, new()?, new()?, new()?, new()?, new()?, new()?, new()?, new()?);
        let kernel = amp!(|i| k[i] = a[i] + b[i] + c[i] + d[i] + e[i] + f[i] + g[i] + h[i]);
        assert_says(parallel_for_each(1, kernel), &["amp_model.rs", "9 arrays", "is 8"]);
        Ok(())
    })
}
