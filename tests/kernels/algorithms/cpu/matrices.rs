//! `matmul` and `transpose` in host code.

use std::fmt::Debug;
use std::sync::Mutex;

use amp::prelude::*;

use super::{on_cores, on_cpu, poisoned};
use crate::algorithms::{assert_holds, words};
use crate::harness::{assert_says, on_each_device};

/// Each method, with sides around its limits, and products that are shared by rows, by columns and by depth.
const SHAPES: [[usize; 3]; 22] = [
    [1, 1, 1],
    [7, 3, 2],
    [4, 31, 3],
    [9, 5, 4],
    [3, 32, 1],
    [5, 75, 4],
    [1, 1, 5],
    [2, 6, 40],
    [4, 11, 2049],
    [9, 4, 17],
    [5, 5, 5],
    [33, 257, 19],
    [40_001, 1, 1],
    [3001, 300, 1],
    [1, 101, 8200],
    [700, 2, 600],
    [130, 120, 110],
    [17, 300, 400],
    [1, 16_383, 1],
    [3, 16_384, 3],
    [1, 25_000, 6],
    [6, 50_000, 6],
];

/// Runs `write` on the inside of a matrix, checks that it leaves the `border`, and gives the inside.
fn within_a_border<T: amp::Element + PartialEq + Debug>(
    [rows, columns]: [usize; 2],
    border: T,
    write: impl FnOnce(ViewMut<T, 2>) -> amp::Result<()>,
) -> amp::Result<Array<T, 2>> {
    let (mut all, mut inside) = (Array::filled([rows + 2, columns + 2], border)?, Array::zeros([rows, columns])?);
    write(all.view_mut().section([1, 1], [rows, columns])?)?;
    all.view().section([1, 1], [rows, columns])?.copy_to(&mut inside)?;
    all.view_mut().section([1, 1], [rows, columns])?.fill(border)?;
    assert!(all.to_vec()?.iter().all(|element| *element == border));
    Ok(inside)
}

fn multiplies<T: amp::Number + From<i8>>([m, k, n]: [usize; 3]) -> amp::Result<()> {
    let numbers = |len| Vec::from_iter(words(len).into_iter().map(|word| T::from((word % 3) as i8 - 1)));
    let (wide_a, wide_b) = (numbers(m * (k + 1)), numbers(k * (n + 2)));
    let a = View::new([m, k + 1], &wide_a)?.section([0, 1], [m, k])?;
    let b = View::new([k, n + 2], &wide_b)?.section([0, 0], [k, n])?;
    let (left, right) = (a.to_vec()?, b.to_vec()?);
    let element = |i: usize| (0..k).fold(T::default(), |sum, j| sum + left[i / n * k + j] * right[j * n + i % n]);
    let expected = Vec::from_iter((0..m * n).map(element));
    assert_holds(&within_a_border([m, n], T::from(99), |c| amp::matmul(&a, &b, c))?, expected.iter().copied());

    let mut c = Array::filled([m, n], T::from(99))?;
    amp::matmul(&View::new([m, k], &left)?, &View::new([k, n], &right)?, &mut c)?;
    assert_holds(&c, expected);
    Ok(())
}

#[test]
fn products_of_each_shape_are_right_with_and_without_gaps() {
    on_cores(3, || {
        SHAPES.into_iter().try_for_each(multiplies::<f32>)?;
        SHAPES[..12].iter().copied().try_for_each(|shape| {
            multiplies::<f64>(shape)?;
            multiplies::<i8>(shape)?;
            multiplies::<i16>(shape)?;
            multiplies::<i32>(shape)?;
            multiplies::<i64>(shape)
        })
    });
}

#[test]
fn a_product_has_the_same_bits_on_any_number_of_cores_and_over_poison() {
    for [m, k, n] in SHAPES.into_iter().skip(12) {
        let floats = |len| Vec::from_iter(words(len).into_iter().map(|word| word as i32 as f32));
        let (a, b) = (floats(m * k), floats(k * n));
        let product = |cores| {
            on_cores(cores, || {
                let mut c = if cores == 1 { poisoned([m, n])? } else { Array::zeros([m, n])? };
                amp::matmul(&View::new([m, k], &a)?, &View::new([k, n], &b)?, &mut c)?;
                c.to_vec()
            })
        };
        let alone = product(1);
        assert!([2, 6].into_iter().all(|cores| product(cores) == alone), "{m} by {k} by {n}");
    }
}

#[test]
fn a_product_overflows_as_rusts_does() {
    on_cpu(|| {
        let (a, mut c) = (Array::filled([1, 1], 100i8)?, Array::zeros([1, 1])?);
        let product = amp::matmul(&a, &a, &mut c).and_then(|()| c.get([0, 0]));
        match cfg!(debug_assertions) {
            true => assert_says(product, &["attempt to multiply with overflow"]),
            false => assert_eq!(product?, 16),
        }
        Ok(())
    });
}

fn transposes<T: amp::Element + PartialEq + Debug>(element: fn(usize) -> T) -> amp::Result<()> {
    let shapes = [[1, 9], [9, 1], [3, 5000], [5000, 3], [4, 4], [19, 256], [70, 255], [400, 500], [1, 600_000]];
    for [height, width] in shapes {
        let all = Array::from_fn([height, width + 1], |[y, x]| element(y * width + x))?;
        let source = all.view().section([0, 0], [height, width])?;
        let expected = || (0..height * width).map(|i| element(i % height * width + i / height));
        assert_holds(&within_a_border([width, height], element(7), |out| amp::transpose(&source, out))?, expected());

        let mut out = Array::zeros([width, height])?;
        amp::transpose(&View::new([height, width], &source.to_vec()?)?, &mut out)?;
        assert_holds(&out, expected());
    }
    Ok(())
}

#[test]
fn transposes_of_each_shape_are_right_with_and_without_gaps() {
    on_cores(3, || transposes(|i| i as u32).and(transposes(|i| (i as u8, i))));
}

#[test]
fn poison_passes_from_the_inputs_and_leaves_only_a_whole_output() {
    type Algorithm = fn(&Array<f32, 2>, ViewMut<f32, 2>) -> amp::Result<()>;
    let algorithms: [Algorithm; 3] = [
        |x, out| amp::transpose(x, out),
        |x, out| amp::matmul(x, &Array::filled([6, 6], 1.0)?, out),
        |x, out| amp::matmul(&Array::filled([6, 6], 1.0)?, x, out),
    ];
    on_cpu(|| {
        for run in algorithms {
            let (sound, mut out, mut larger) = (Array::zeros([6, 6])?, Array::zeros([6, 6])?, poisoned([7, 6])?);
            assert_says(run(&poisoned([6, 6])?, out.view_mut()).and(out.to_vec()), &["by zero"]);
            run(&sound, out.view_mut())?;
            assert_holds(&out, [0.0; 36]);
            let written = run(&sound, larger.view_mut().section([0, 0], [6, 6])?);
            assert_says(written.and(larger.to_vec()), &["by zero"]);
        }
        Ok(())
    });
}

#[test]
fn an_argument_on_a_device_is_refused() {
    on_each_device(|| {
        let (mut near, mut far) = (Array::<f32, 2>::zeros_on(&Accelerator::cpu(), [2, 2])?, Array::zeros([2, 2])?);
        let refused = ["must be on one accelerator"];
        assert_says(amp::transpose(&near, &mut far), &refused);
        assert_says(amp::matmul(&near, &near, &mut far), &refused);
        assert_says(amp::matmul(&near.clone(), &far, &mut near), &refused);
        assert_says(amp::sort_pairs(near.view_mut().reshape(4)?, far.view_mut().reshape(4)?), &refused);
        Ok(())
    });
}

#[test]
fn a_caller_that_holds_a_lock_runs_no_other_job() {
    let lock = Mutex::new(());
    on_cores(2, || {
        let (source, mut out) = (Array::<u8, 2>::zeros([600, 600])?, Array::zeros([600, 600])?);
        rayon::in_place_scope(|scope| {
            let _held = lock.lock();
            (0..8).for_each(|_| scope.spawn(|_| drop(lock.lock())));
            amp::transpose(&source, &mut out)
        })
    });
}
