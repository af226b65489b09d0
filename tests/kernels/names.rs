use amp::prelude::*;

use crate::harness::{agree, on_each};

#[restrict(amp)]
#[derive(Clone, Copy)]
struct Filter {
    target: i32,
    r#type: i32,
}

#[restrict(cpu, amp)]
fn min(a: i32, b: i32) -> i32 {
    a + b
}

same! { names_that_wgsl_reserves(x: i32) -> i32 {
    let mut var = Filter { target: x, r#type: 2 };
    var.r#type += x & 1;
    let (array, switch, __tmp, r#loop, größe) = (var.target, var.r#type, x & 3, 4 + x, x - 1);
    let (amp, cpu, restrict, launch, zero, kernel) = (x * 2, x * 3, x * 4, x * 5, x * 6, x * 7);
    let max = min(array, switch);
    max.max(__tmp).min(100) * r#loop + größe + amp + cpu + restrict + launch + zero + kernel
} for [-9, 5, 500] }

macro_rules! fill {
    ($array:ident, |$index:ident| $value:expr) => {{
        let scale = 2;
        parallel_for_each(
            $array.extent(),
            amp!(|i| {
                let ($index, t) = (i as u32, 1000);
                $array[i] = $value * scale + t;
            }),
        )
    }};
}

#[test]
fn a_macros_variables_do_not_hide_the_users() {
    on_each(|| {
        let (mut a, i, t, scale) = (Array::<u32>::zeros(2)?, 10, 20, 30);
        fill!(a, |k| k + i + t + scale)?;
        assert_eq!(a.to_vec()?, [1120, 1122]);
        Ok(())
    });
}

macro_rules! with_operands {
    ($name:ident($x:ident), $sum:expr, $negated:expr, $len:expr) => {
        #[restrict(cpu, amp)]
        fn $name($x: i32) -> (i32, i32, usize) {
            ($sum * 2, $negated.abs(), [0; $len * 2].len())
        }
    };
}

with_operands!(operands(x), x + 1, -x, 1 + 1);

#[test]
fn a_macros_operands_stay_whole() {
    assert_eq!(operands(3), (8, 3, 4));
    agree(&[3], operands, |x, y| parallel_for_each(1, amp!(|i| y[i] = operands(x[i]))));
}

macro_rules! define {
    ($name:ident($x:ident: $ty:ty) $label:lifetime $jump:block) => {
        #[restrict(cpu, amp)]
        fn $name($x: $ty) -> $ty {
            let x = <$ty>::max($x, 0) * 10;
            let mut trips = 0;
            $label: for _ in 0..3 {
                'outer: for _ in 0..3 {
                    trips += 1;
                    $jump
                    if x > 0 { continue 'outer; }
                    trips += 100;
                }
            }
            x + $x + trips
        }
    };
}

define!(hygienic(x: i32) 'outer { if x == 2 { break 'outer; } });

same! { a_macros_variables_and_labels_are_its_own(x: i32) -> i32 { hygienic(x) } for [0, 1, 2] }

#[test]
#[allow(non_snake_case, reason = "numeric code names its matrices so")]
fn capitalised_variables_are_captured_and_constants_are_not() {
    const STEP: u32 = 5;
    on_each(|| {
        for N in [1, 2] {
            let (A, mut B) = (Array::from_slice(&[1, 2])?, Array::<u32>::zeros(2)?);
            parallel_for_each(2, amp!(|i| B[i] = A[i] * N + STEP + N.min(STEP)))?;
            assert_eq!(B.to_vec()?, [2 * N + 5, 3 * N + 5]);
        }
        Ok(())
    });
}

#[test]
fn a_variable_may_share_a_modules_name() {
    on_each(|| {
        let (std, mut amp) = (3, Array::<i32>::zeros(1)?);
        let core = amp!(|x: i32| x + std);
        parallel_for_each(1, amp!(|i| amp[i] = core(std) + Filter { target: std, r#type: 0 }.target))?;
        assert_eq!(amp.get(0)?, 9);
        Ok(())
    });
}

#[test]
fn a_macro_passes_on_a_let() {
    macro_rules! after {
        ($first:stmt, $second:stmt, $value:expr) => {
            amp::eval(amp!(|| { $first $second; $value }))
        };
    }
    on_each(|| {
        assert_eq!(after!(let a = 2, let b = a + 1, a * b)?, 6);
        Ok(())
    });
}
