//! `macro_rules!` in marked code, against rustc's own expansion of the same tokens.

#![allow(clippy::manual_swap, clippy::single_component_path_imports, clippy::unnecessary_cast)]

use amp::prelude::*;

use crate::harness::{agree, agree_on_host, assert_says, on_each};

#[restrict(cpu, amp)]
macro_rules! exchange {
    ($a:expr, $b:expr) => {
        let kept = $a;
        $a = $b;
        $b = kept;
    };
}

#[restrict(cpu, amp)]
macro_rules! total {
    () => { 0 };
    ($first:expr $(, $rest:expr)*) => {{
        let kept: u32 = $first;
        kept.wrapping_mul(3).wrapping_add(total!($($rest),*))
    }};
}

mod elsewhere {
    #[amp::restrict(cpu, amp)]
    macro_rules! by_path {
        ($x:expr) => {
            $crate::macros::elsewhere::odd($x * 2)
        };
    }
    pub(crate) use by_path;

    #[amp::restrict(cpu, amp)]
    pub fn odd(x: u32) -> u32 {
        x + 1
    }
}
use elsewhere::by_path;

same! {
    macros_from_outside_keep_their_hygiene(k: u32) -> [u32; 5] {
        use amp_downstream::scrambled;
        let (mut kept, mut other) = (k, 100);
        exchange!(other, kept);
        assert!(total!(kept, other) != 321);
        let nested = total!(kept, total!(other, kept), kept + 1);
        [kept, other, nested, by_path!(k + 1) + elsewhere::by_path!(k), scrambled!(kept + other)]
    }
    for [0, 1, 7, 1000]
}

same! {
    macros_in_a_body_see_what_is_before_them(k: u32) -> [u32; 6] {
        struct Pair { x: u32, y: u32 }
        let x = k + 1;
        macro_rules! first_x { () => { x }; }
        macro_rules! word { () => { u32 }; }
        macro_rules! small { () => { 0..=3 | 9 }; }
        macro_rules! pair { ($y:expr) => {{ let x = 5; Pair { x, y: $y } }}; }
        macro_rules! thrice { ($body:block) => { 'each: for i in 0..9 { if i == 3 { break 'each; } $body } }; }
        let x: word!() = x * 10;
        let Pair { x: a, y: b } = pair!(x);
        let mut count = 0;
        'each: for i in 0..4 {
            thrice!({
                count += i + 1;
                if count > k + 4 { break 'each; }
            });
        }
        [first_x!(), x, a, b, count, matches!(k, small!()) as u32]
    }
    for [0, 3, 4, 9, 50]
}

#[restrict(cpu, amp)]
macro_rules! declare {
    ($($name:ident),*) => { $(fn $name(self) -> u32;)* };
}

/// A marked module, and an unmarked one with the same items.
macro_rules! twice {
    ($($items:tt)*) => {
        #[amp::restrict(cpu, amp)]
        mod marked { $($items)* }
        mod plain { $($items)* }
    };
}

twice! {
    pub trait Bits: Copy {
        declare!(low, high);
    }

    macro_rules! bits {
        ($($t:ty => $shift:literal),*) => {$(
            impl Bits for $t { halves!($t, $shift); }
        )*};
    }
    macro_rules! halves {
        ($t:ty, $shift:expr) => {
            fn low(self) -> u32 { (self as $t << $shift >> $shift) as u32 }
            fn high(self) -> u32 { (self >> $shift) as u32 }
        };
    }
    bits!(u8 => 4, u32 => 16);

    macro_rules! define_round {
        ($name:ident, $turn:expr) => {
            macro_rules! $name {
                ($state:ident) => {
                    let t = $state.rotate_left($turn);
                    $state ^= t >> 3;
                };
            }
        };
    }
    define_round!(round, 2 + 3);

    macro_rules! doubled {
        ($call:tt) => { round! $call; };
        ($call:tt x $($more:tt)*) => { doubled!($call $($more)*); doubled!($call $($more)*); };
    }

    macro_rules! adder {
        ($name:ident, $other:ident) => {
            fn $name(x: u32, $other: u32) -> u32 { total!(x, $other) }
        };
    }
    adder!(less, x);

    pub fn run(k: u32) -> [u32; 3] {
        let mut t = k;
        doubled!((t) x x x x x x x);
        [t, t.low() + t.high() + (k as u8).high(), less(k, 7)]
    }
}

#[test]
fn the_macros_of_a_module_make_marked_items() {
    let inputs = [0, 1, 0xab, 0x1234_5678];
    agree_on_host(&inputs, plain::run, marked::run);
    agree(&inputs, plain::run, |x, y| parallel_for_each(x.extent(), amp!(|i| y[i] = marked::run(x[i]))));
}

#[restrict(cpu, amp)]
macro_rules! constant {
    ($name:ident = $value:expr) => {
        fn $name() -> u32 {
            $value * 2
        }
    };
}
constant!(six = 1 + 2);

#[test]
fn a_closure_captures_what_a_macro_sees() {
    on_each(|| {
        let (gain, mut y) = (10, Array::<u32, 1>::zeros(3)?);
        #[restrict(amp)]
        macro_rules! store {
            ($i:expr, $value:expr) => {
                y[$i] = gain * $value
            };
        }
        let gain = 2;
        parallel_for_each(3, amp!(|i| store!(i, six() + gain + total!(i as u32))))?;
        assert_eq!(y.to_vec()?, [80, 110, 140]);

        let fault = amp::eval(amp!(|| amp_downstream::scrambled!(gain - 2)));
        assert_says(fault, &["nothing to scramble", &format!("macros.rs:{}", line!() - 1)]);
        Ok(())
    });
}

macro_rules! unmarked {
    (text $($words:tt)*) => { format!($($words)*) };
    (label $name:ident: $value:expr) => { $name + $value };
    (count) => { 0 };
    (count $first:tt $($rest:tt)*) => { 1 + unmarked!(count $($rest)*) };
    (length $text:literal) => { $text.len() };
    (kind 0) => { 1 };
    (kind $e:expr) => { 2 };
}

#[allow(non_snake_case, unused_macros, clippy::non_minimal_cfg)]
mod namesakes {
    use amp::prelude::*;

    use crate::harness::{agree, agree_on_host};

    macro_rules! k {
        () => {
            1000
        };
    }

    twice! {
        pub mod one { macro_rules! k { () => { 1 }; } pub(crate) use k; }
        mod two { macro_rules! k { () => { 2 }; } pub(crate) use k; }
        mod hidden { #[allow(unused_imports)] use super::two::k as by_glob; }
        mod shown { pub(crate) use super::one::k as by_glob; }
        mod user {
            #[allow(unused_imports)]
            use super::{hidden::*, shown::*, two as other};
            use crate::macros::by_path as outside;
            pub fn run(x: u32) -> u32 { by_glob!() + other::k!() * 10 + super::late::k!() * 100 + outside!(x) * 1000 }
        }
        mod late {
            macro_rules! k { () => { 3 }; }
            pub(crate) use k;
            macro_rules! k { () => { 4 }; }
        }

        pub mod globs {
            mod closed { mod util { #[allow(unused_imports)] pub(crate) use super::super::super::one::k; } }
            mod open { pub mod util { pub(crate) use super::super::super::two::k; } }
            #[allow(unused_imports)]
            use {closed::*, open::*};
            macro_rules! define { ($e:expr, $s:stmt) => { macro_rules! made { () => {{ $s $e * 2 }}; } #[allow(unused_imports)] pub(crate) use made; }; }
            define!(1 + 2, let _ = 0);
            pub mod inner {
                use super::*;
                pub fn run() -> u32 { util::k!() + made!() * 10 + total!(1, 2) * 100 }
            }
        }

        macro_rules! raw { ($e:expr) => {{ let r#v = 50; $e + r#v }}; }
        macro_rules! upper { ($e:expr) => { match (5, true) { (N, true) => N + $e, _ => 0 } }; }

        pub fn run(v: u32) -> [u32; 6] {
            let (N, mut steps) = (v, 0);
            assert!({ #[cfg(any())] { steps += 10; } steps += 1; true });
            [one::k!() + two::k!() * 10, user::run(v) + globs::inner::run(), crate::macros::namesakes::marked::one::k!(), raw!(v), upper!(N), steps + crate::macros::namesakes::marked::globs::made!()]
        }

        macro_rules! bump { ($v:ident) => { let x = $v + 1; $v = x; }; }
        macro_rules! forward { ($($e:expr),*) => { unmarked!(count $($e)*) * 100 $(+ unmarked!(kind $e))* }; }
        macro_rules! name { ($t:ty) => { stringify!($t) }; }
        macro_rules! make {
            ($($e:expr),*) => {
                const COUNT: u32 = unmarked!(count $($e)*);
                fn made() -> String {
                    let (x, mut y) = (100, 1);
                    bump!(y);
                    unmarked!(text "{x} {y} {} {}", unmarked!(label x: y), forward!($($e),*))
                }
            };
        }
        make!(0, i32::abs(1), 1 + 1);
        macro_rules! measure { ($v:ident) => { fn measured($v: usize) -> usize { let n = 1; $v + n + unmarked!(length "{n}") } }; }
        measure!(n);

        pub fn on_host() -> String {
            let (x, mut y) = (100, 1);
            bump!(y);
            let numbers = [unmarked!(label x: y), forward!(0, i32::abs(1)), COUNT, k!(), measured(5) as u32];
            unmarked!(text "{x} {y} {numbers:?} {} {} {}", name!(Vec<u8>), stringify!(a.b(&c)+-1), made())
        }
    }

    #[test]
    fn a_name_means_what_it_does_to_rustc() {
        assert_eq!(marked::on_host(), plain::on_host());
        let inputs = [0, 7];
        agree_on_host(&inputs, plain::run, marked::run);
        agree(&inputs, plain::run, |x, y| parallel_for_each(x.extent(), amp!(|i| y[i] = marked::run(x[i]))));
    }
}

#[restrict(cpu, amp)]
macro_rules! advance {
    ($v:ident) => {
        fn next(x: u32) -> u32 {
            x + 1
        }
        $v = next($v) * 2;
    };
}

#[test]
fn a_marked_macro_may_make_statements_in_host_code() {
    let mut v = 1;
    advance!(v);
    assert_eq!(v, 4);
}

#[restrict(cpu, amp)]
mod exporting {
    /// Seven.
    #[macro_export]
    macro_rules! exported_seven {
        () => {
            7
        };
    }

    pub fn seven() -> u32 {
        super::super::exported_seven!()
    }
}

#[test]
fn an_exported_macro_is_in_the_root() {
    assert_eq!(exporting::seven(), 7);
}

#[test]
fn a_message_may_be_made_by_macros() {
    on_each(|| {
        let fail = |x: u32| {
            amp::eval(amp!(|| {
                assert!(x != 0, concat!("{{", stringify!(x + 1), ' ', 7, " is {}"), x + 1);
                assert!(x != 1, stringify!(not one));
                assert!(x != 2, concat!("{:0", 3, "}"), x);
            }))
        };
        assert_says(fail(2), &["002"]);
        assert_says(fail(0), &["{x + 1 7 is 1"]);
        assert_says(fail(1), &["not one"]);
        Ok(())
    });
}
