//! The ways to lay threads over a device, and the proofs that choose them: none may change an answer.

use amp::__private::wgsl;
use amp::prelude::*;

use crate::harness::{assert_says, on_each, random};

/// Long enough to run four threads in each invocation.
const LONG: usize = 1 << 18;

fn in_quads(text: amp::Result<String>) -> bool {
    text.unwrap().contains("array<vec4<")
}

fn words(len: usize) -> Vec<u32> {
    random(len as u64).take(len).collect()
}

/// Like `assert_eq!`, without printing every element.
#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(actual: Vec<T>, expected: impl IntoIterator<Item = T>) {
    let expected: Vec<T> = expected.into_iter().collect();
    assert_eq!(actual.len(), expected.len());
    assert_eq!(actual.iter().zip(&expected).enumerate().find(|(_, (a, b))| a != b), None);
}

#[test]
fn only_long_elementwise_launches_run_in_quads() -> amp::Result<()> {
    let (x, mut y, mut short) = (Array::<u32>::zeros(LONG)?, Array::<u32>::zeros(LONG)?, Array::<u32>::zeros(100)?);
    let (mut grid, mut longer) = (Array::<u32, 2>::zeros([512, 513])?, Array::<u32>::zeros(LONG + 1)?);
    assert!(in_quads(wgsl(LONG, amp!(|i| y[i] ^= x[i] ^ i as u32))));
    assert!(in_quads(wgsl(grid.extent(), amp!(|at| grid[at] ^= 1))));

    assert!(!in_quads(wgsl(100, amp!(|i| short[i] = 1))));
    assert!(!in_quads(wgsl(LONG, amp!(|i| longer[i] = 1))));
    assert!(!in_quads(wgsl(LONG, amp!(|i| y[i] = x[i / 2]))));
    assert!(!in_quads(wgsl(LONG, amp!(|i| y[i] = 1 / x[i]))));
    assert!(!in_quads(wgsl(
        LONG,
        amp!(|i| for k in 0..x[i] {
            y[i] ^= k
        })
    )));
    assert!(!in_quads(wgsl(grid.extent(), amp!(|[row, col]| grid[[row, col]] = row as u32))));
    Ok(())
}

#[test]
fn quads_cover_ragged_lengths() {
    const TABLE: [u32; 4] = [3, 5, 7, 11];
    for len in LONG - 1..LONG + 5 {
        let host = words(len);
        on_each(|| {
            let (x, mut y, mut z) = (Array::from_slice(&host)?, Array::filled(len, 9u32)?, Array::<f32>::zeros(len)?);
            parallel_for_each(
                len,
                amp!(|i| {
                    // Both would go wrong for an index past the end.
                    y[i] ^= x[i] / (len - i) as u32;
                    z[i] = TABLE[(len - 1 - i).min(3)] as f32;
                }),
            )?;
            assert_same(y.try_clone()?.to_vec()?, (0..len).map(|i| 9 ^ (host[i] / (len - i) as u32)));
            assert_same(z.to_vec()?, (0..len).map(|i| TABLE[(len - 1 - i).min(3)] as f32));
            Ok(())
        });
    }
}

#[test]
fn quads_keep_what_a_thread_does_not_write() {
    let host: Vec<_> = words(LONG + 3).into_iter().map(|word| (word as f32, word % 3 == 0, word as i32)).collect();
    on_each(|| {
        let (mut items, mut marks) = (Array::from_slice(&host)?, Array::filled(host.len(), [1u32, 2])?);
        let mut kernel = amp!(|i: usize| {
            if !items[i].1 {
                return;
            }
            items[i].0 *= 0.5;
            items[i].1 = items[i].2 < 0;
            marks[i][1] = 7;
        });
        assert!(in_quads(wgsl(host.len(), &mut kernel)));
        parallel_for_each(host.len(), kernel)?;
        assert_same(items.to_vec()?, host.iter().map(|&(a, b, c)| if b { (a * 0.5, c < 0, c) } else { (a, b, c) }));
        assert_same(marks.to_vec()?, host.iter().map(|item| [1, if item.1 { 7 } else { 2 }]));
        Ok(())
    });
}

#[test]
fn quads_cross_the_ends_of_rows() {
    let host = words(67 * 63 * 65);
    on_each(|| {
        let (x, mut y) = (Array::from_shape([67, 63, 65], &host)?, Array::<u32, 3>::zeros([67, 63, 65])?);
        parallel_for_each(x.extent(), amp!(|at| y[at] = x[at].rotate_left(3)))?;
        assert_same(y.to_vec()?, host.iter().map(|word| word.rotate_left(3)));

        // As many elements, in another shape.
        let mut turned = Array::<u32, 3>::zeros([67, 65, 63])?;
        let outcome = parallel_for_each(x.extent(), amp!(|at| turned[at] = x[at]));
        assert_says(outcome.and_then(|()| turned.get([0, 0, 0])), &["the len is 63"]);
        Ok(())
    });
}

#[test]
fn one_kernel_changes_shape_with_its_launch() {
    fn divide(threads: usize, values: &mut Array<u32>, by: u32) -> amp::Result<Vec<u32>> {
        parallel_for_each(threads, amp!(|i| values[i] /= by))?;
        values.to_vec()
    }
    on_each(|| {
        let len = LONG + 7;
        let mut values = Array::filled(len, 64u32)?;
        assert_same(divide(len, &mut values, 2)?, vec![32; len]);
        assert_same(divide(len - 2, &mut values, 2)?, (0..len).map(|i| if i < len - 2 { 16 } else { 32 }));
        assert_says(divide(len, &mut values, 0), &["divide by zero"]);
        values.fill(8)?;
        // The array's padding is no part of it.
        assert_says(divide(len + 1, &mut values, 2), &["out of bounds", &format!("thread {len}")]);
        values.fill(8)?;
        assert_same(divide(len, &mut values, 4)?, vec![2; len]);
        Ok(())
    });
}

#[test]
fn quads_read_one_array_by_two_names() {
    let host = words(LONG + 1);
    on_each(|| {
        let (x, mut y) = (Array::from_slice(&host)?, Array::<u32>::zeros(host.len())?);
        let (a, b) = (&x, &x);
        parallel_for_each(y.extent(), amp!(|i| y[i] = a[i].wrapping_mul(b[i])))?;
        assert_same(y.to_vec()?, host.iter().map(|word| word.wrapping_mul(*word)));
        Ok(())
    });
}

#[test]
fn a_reference_chosen_by_the_index_is_not_the_threads_own_element() {
    on_each(|| {
        let (x, mut y) = (Array::from_fn(LONG, |i| i as u32)?, Array::<u32>::zeros(LONG)?);
        parallel_for_each(
            LONG,
            amp!(|i| {
                let chosen = if i % 2 == 0 { &x[i] } else { &x[0] };
                y[i] = *chosen;
            }),
        )?;
        assert_same(y.to_vec()?, (0..LONG as u32).map(|i| if i % 2 == 0 { i } else { 0 }));
        Ok(())
    });
}
