//! What exceeds an accelerator is an error with the numbers, and leaves the accelerator usable.

use amp::prelude::*;

use crate::harness::{assert_says, on_each, on_each_device};

#[test]
fn twenty_arrays_work_or_say_how_to_proceed() {
    on_each(|| {
        let [a, b, c, d, e, f, g, h, j, k, l, m, n, o, p, q, r, s, t, mut sum] =
            std::array::from_fn(|place| Array::from_slice(&[place as f32]).unwrap());
        let outcome = parallel_for_each(
            1,
            amp!(|i| {
                sum[i] += a[i] + b[i] + c[i] + d[i] + e[i] + f[i] + g[i] + h[i] + j[i] + k[i];
                sum[i] += l[i] + m[i] + n[i] + o[i] + p[i] + q[i] + r[i] + s[i] + t[i];
            }),
        );
        let most = amp::accelerator()?.info().max_arrays;
        if most >= 20 || outcome.is_ok() {
            outcome?;
            assert_eq!(sum.get(0)?, 190.0);
        } else {
            assert_says(outcome, &["limits.rs:", "20 arrays", &format!("is {}", most + 2), "array of structs"]);
            assert_eq!(sum.get(0)?, 19.0);
        }
        Ok(())
    });
}

#[test]
fn an_array_may_fill_a_binding_but_not_exceed_it() {
    on_each_device(|| {
        let most = amp::accelerator()?.info().max_array_bytes;
        assert_says(Array::<u32>::zeros(most / 4 + 1), &[&(most + 4).to_string(), "limit is", "split it"]);
        assert_says(Array::<[f32; 4]>::zeros(1 << 36), &["1099511627776 bytes"]);
        // A large card's limit may be more than it has free.
        if most <= 128 << 20 {
            let (mut full, last) = (Array::<u32>::zeros(most / 4)?, most / 4 - 1);
            parallel_for_each(1, amp!(|i| full[last - i] = 7))?;
            assert_eq!(full.get(last)?, 7);
        }
        Ok(())
    });
}

#[test]
fn a_shape_that_overflows_is_an_error() {
    on_each(|| {
        let overflows = [&format!("[{}, 2]", usize::MAX), "overflows"];
        assert_says(Array::<f32, 2>::zeros([usize::MAX, 2]), &overflows);
        assert_says(parallel_for_each([usize::MAX, 2], amp!(|_| {})), &overflows);
        assert_says(Array::<f32>::zeros(usize::MAX), &[&(4 * usize::MAX as u128).to_string(), "limit"]);
        Ok(())
    });
    on_each_device(|| {
        assert_says(parallel_for_each([1 << 32, 1], amp!(|_| {})), &["4294967296", "32 bits"]);
        Ok(())
    });
}

#[test]
fn a_missing_feature_is_named() {
    on_each(|| {
        let (accelerator, mut values) = (amp::accelerator()?, Array::from_slice(&[0.1f64])?);
        let outcome = parallel_for_each(1, amp!(|i| values[i] += 0.2));
        if accelerator.info().has_f64 {
            outcome?;
            assert_eq!(values.get(0)?, 0.1 + 0.2);
        } else {
            assert_says(outcome, &["limits.rs:", "`f64`", accelerator.name()]);
            assert_eq!(values.get(0)?, 0.1);
        }
        Ok(())
    });
}
