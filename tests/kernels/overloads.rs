//! Of an overloaded pair, a kernel runs the `amp` body on every accelerator, and the host the `cpu` one.

use amp::prelude::*;

use crate::harness::on_each;

#[restrict(amp)]
fn only_in_kernels(x: u32) -> u32 {
    x + 200
}

overload! {
    /// Says where it ran.
    #[restrict(cpu)]
    fn side(x: u32) -> u32 {
        format!("1{x:02}").parse().unwrap()
    }

    #[restrict(amp)]
    fn side(mut n: u32) -> u32 {
        n = only_in_kernels(n);
        n
    }

    #[restrict(amp)]
    fn pick<T: Copy>((first, _): (T, T)) -> T {
        first
    }

    fn pick<T: Copy>(pair: (T, T)) -> T {
        pair.1
    }
}

#[restrict(cpu, amp)]
fn relay(x: u32) -> u32 {
    let call = |x| side(x);
    call(pick((x, x + 1)))
}

#[test]
fn a_dual_caller_gets_the_body_for_where_it_runs() {
    on_each(|| {
        let mut out = Array::<(u32, u32)>::zeros(5000)?;
        parallel_for_each(5000, amp!(|i| out[i] = (side(1), relay(2))))?;
        assert_eq!(out.to_vec()?, [(201, 202); 5000]);
        assert_eq!((side(1), relay(2)), (101, 103));
        Ok(())
    });
}

#[restrict(amp)]
struct Foo {
    z: u32,
}

#[restrict(cpu, amp)]
impl Clone for Foo {
    #[restrict(cpu)]
    fn clone(&self) -> Self {
        Self { z: vec![self.z, 100].into_iter().sum() }
    }

    #[restrict(amp)]
    fn clone(&self) -> Self {
        Self { z: self.z + 200 }
    }
}

#[restrict(amp)]
impl Foo {
    fn side(&self) -> u32 {
        self.z + 20
    }

    #[restrict(cpu)]
    fn side(&self) -> u32 {
        self.z + 10
    }
}

#[restrict(cpu, amp)]
fn cloned(ambient: Foo) -> (u32, u32) {
    let by_field = move |y: u32| y + ambient.z;
    let whole = move |y: u32| y + ambient.side();
    (Clone::clone(&1) * by_field(0), whole.clone()(0))
}

#[test]
fn host_and_device_each_run_their_own_clone() {
    assert_eq!(cloned(Foo { z: 1 }), (1, 111));
    on_each(|| {
        assert_eq!(amp::eval(amp!(|| cloned(Foo { z: 1 })))?, (1, 221));
        Ok(())
    });
}

#[restrict(cpu, amp)]
trait Sided {
    fn own(&self) -> u32;

    #[restrict(cpu)]
    fn provided(&self) -> u32 {
        self.own() + 10
    }

    #[restrict(amp)]
    fn provided(&self) -> u32 {
        self.own() + 20
    }
}

#[restrict(cpu, amp)]
impl Sided for Foo {
    #[restrict(amp)]
    fn own(&self) -> u32 {
        2
    }

    #[restrict(cpu)]
    fn own(&self) -> u32 {
        1
    }
}

#[restrict(cpu, amp)]
fn through_a_bound(value: &impl Sided) -> u32 {
    value.provided()
}

#[test]
fn traits_and_their_impls_hold_pairs() {
    assert_eq!(through_a_bound(&Foo { z: 0 }), 11);
    on_each(|| {
        let foo = Foo { z: 0 };
        assert_eq!(amp::eval(amp!(|| through_a_bound(&foo)))?, 22);
        Ok(())
    });
}

#[test]
fn the_host_is_the_host_again_after_a_fault() {
    on_each(|| {
        let zero = 0;
        assert!(amp::eval(amp!(|| side(1) / zero)).is_err());
        assert_eq!(side(1), 101);
        Ok(())
    });
}
