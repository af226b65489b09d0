//! `matmul` and `transpose`.

use amp::prelude::*;

use super::{assert_holds, on_each_plan, words};
use crate::harness::on_each_device;

/// Small enough that floats are exact in any order.
fn numbers<T: From<i8>>(len: usize) -> Vec<T> {
    words(len).into_iter().map(|word| T::from((word % 17) as i8 - 8)).collect()
}

fn multiplies<T: amp::Number + From<i8>>([m, k, n]: [usize; 3]) -> amp::Result<()> {
    let (a, b) = (numbers::<T>(m * k), numbers::<T>(k * n));
    let mut c = Array::filled([m, n], T::from(99))?;
    amp::matmul(&Array::from_shape([m, k], &a)?, &Array::from_shape([k, n], &b)?, &mut c)?;
    assert_holds(&c, (0..m * n).map(|i| (0..k).fold(T::default(), |sum, j| sum + a[i / n * k + j] * b[j * n + i % n])));
    Ok(())
}

#[test]
fn products_have_any_shape() {
    on_each_plan(|| {
        let shapes = [[0, 3, 2], [2, 0, 3], [1, 1, 1], [64, 16, 64], [67, 35, 130], [200, 9, 1], [1, 300, 5]];
        shapes.into_iter().try_for_each(multiplies::<f32>)?;
        // Only a device has larger tiles for this.
        if amp::accelerator()?.info().is_cpu { Ok(()) } else { multiplies::<f32>([1025, 2, 1030]) }
    });
}

#[test]
fn thin_products_have_any_shape() {
    // The last two are large enough to load vectors, and deep enough to be cut into parts.
    let shapes = [[70, 64, 1], [1, 67, 70], [130, 100, 15], [6, 131, 66], [1, 5000, 1], [300, 1028, 2], [3, 1030, 260]];
    on_each_device(|| shapes.into_iter().try_for_each(multiplies::<f32>));
}

#[test]
fn large_products_load_and_store_vectors_up_to_their_edges() {
    on_each_device(|| [[516, 20, 524], [20, 13_108, 20]].into_iter().try_for_each(multiplies::<f32>));
}

#[test]
fn products_of_long_integers_are_exact() {
    on_each_plan(|| [[5, 11, 9], [17, 11, 19], [5, 70, 9]].into_iter().try_for_each(multiplies::<i64>));
}

#[test]
fn a_product_of_sections_leaves_the_rest_and_keeps_infinities_in_their_rows() {
    on_each_plan(|| {
        let (data, mut out) = ([1.0f32, 2.0, 9.0, 3.0, f32::INFINITY, 9.0, 9.0, 5.0, 6.0], [0.5; 6]);
        let all = View::new([3, 3], &data)?;
        let (a, b) = (all.section([0, 0], [2, 2])?, all.section([1, 2], [2, 1])?);
        amp::matmul(&a, &b, ViewMut::new([2, 3], &mut out)?.section([0, 1], [2, 1])?)?;
        assert_eq!(out, [0.5, 21.0, 0.5, 0.5, f32::INFINITY, 0.5]);
        Ok(())
    });
}

fn transposes<T: amp::Element + PartialEq + std::fmt::Debug>(element: fn(usize) -> T) -> amp::Result<()> {
    for [height, width] in [[0, 3], [1, 1], [32, 64], [33, 95], [100, 1]] {
        let (source, mut out) =
            (Array::from_fn([height, width], |[y, x]| element(y * width + x))?, Array::zeros([width, height])?);
        amp::transpose(&source, &mut out)?;
        assert_holds(&out, (0..height * width).map(|i| element(i % height * width + i / height)));
    }
    Ok(())
}

#[test]
fn transposes_have_any_shape_and_element() {
    on_each_plan(|| {
        transposes(|i| i as u8)?;
        transposes(|i| [i as f32, 1.0, 2.0])?;
        transposes(|i| [i as u32; 5])
    });
}
