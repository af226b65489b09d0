//! Kernels that waive Rust's rules for floats.

use amp::prelude::*;

use crate::harness::{assert_says, on_each};

#[restrict(cpu, amp)]
fn cubic(x: f32) -> f32 {
    ((x * 0.5 + 2.0) * x - 1.0) * x + 1.0 / 4.0
}

#[test]
fn the_users_arithmetic_is_left_to_the_driver() -> amp::Result<()> {
    let mut x = Array::<f32>::zeros(4)?;
    let exact = amp::support::wgsl(4, amp!(|i| x[i] = cubic(x[i])))?;
    let fast = amp::support::wgsl(4, amp!(|i| x[i] = cubic(x[i])).fast_math())?;
    assert!(exact.contains("pin(") && !fast.contains("pin("), "{exact}\n{fast}");
    Ok(())
}

#[test]
fn the_drivers_functions_replace_ours() -> amp::Result<()> {
    let mut x = Array::<f32>::zeros(4)?;
    let fast = amp::support::wgsl(4, amp!(|i| x[i] = x[i].exp().sin().ln()).fast_math())?;
    assert!(
        ["exp(", "sin(", "log("].iter().all(|call| fast.contains(call)) && !fast.contains("bitcast<u32>"),
        "{fast}"
    );
    Ok(())
}

#[test]
fn results_stay_close() {
    #[restrict(cpu, amp)]
    fn case(x: f32) -> [f32; 12] {
        let trigonometric = x.sin() * x.cos() + x.tan() + x.atan2(2.0);
        let with_constants = 2.0f32.exp() + (-x).powf(3.0) + amp::math::erfc(x) + amp::math::tgamma(x);
        let [a, b, c] = [x.exp(), x.exp2(), x.ln()];
        [
            cubic(x),
            x % 0.3,
            x.round(),
            x.exp_m1(),
            x.cbrt(),
            a,
            b,
            c,
            x.log2(),
            x.powf(1.5),
            trigonometric,
            with_constants,
        ]
    }

    let inputs = [0.25, 0.5, 1.125, 2.5];
    on_each(|| {
        let (x, mut y) = (Array::from_slice(&inputs)?, Array::<[f32; 12]>::zeros(4)?);
        parallel_for_each(4, amp!(|i| y[i] = case(x[i])).fast_math())?;
        for (actual, expected) in y.to_vec()?.concat().into_iter().zip(inputs.map(case).concat()) {
            assert!((actual - expected).abs() < 2e-3 * expected.abs().max(1.0), "{actual} for {expected}");
        }
        Ok(())
    });
}

#[test]
fn faults_remain() {
    on_each(|| {
        let mut x = Array::from_slice(&[7.5f32])?;
        let launched = parallel_for_each(1, amp!(|i| x[i] = x[(x[i] * 2.0) as usize]).fast_math());
        assert_says(launched.and_then(|()| x.to_vec()), &["the len is 1 but the index is 15"]);
        Ok(())
    });
}
