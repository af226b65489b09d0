//! Kernels that call the amp code of `tests/downstream`.

use amp::prelude::*;
use amp_downstream::{Field, Point, RATIO_LINE, Slope, ratio, scale_twice, sum_on_diagonal, twice as apply_twice};

use crate::harness::{assert_says, on_each};

#[restrict(amp)]
#[derive(Clone, Copy)]
struct Bowl {
    depth: f32,
}

#[restrict(cpu, amp)]
impl Field for Bowl {
    fn at(&self, point: Point<f32>) -> f32 {
        point.dot(point) - self.depth
    }
}

#[test]
fn its_generic_struct_is_an_element_and_a_capture() {
    on_each(|| {
        let mut points = Array::from_slice(&[Point { x: 1, y: 2 }, Point { x: -3, y: 4 }])?;
        let (step, mut lengths) = (Point { x: 10, y: 0 }, Array::<i32>::zeros(2)?);
        parallel_for_each(2, amp!(|i| lengths[i] = points[i].dot(points[i])))?;
        parallel_for_each(2, amp!(|i| points[i] = apply_twice(|point| point + step, points[i])))?;
        assert_eq!(lengths.to_vec()?, [5, 25]);
        assert_eq!(points.to_vec()?, [Point { x: 21, y: 2 }, Point { x: 17, y: 4 }]);
        Ok(())
    });
}

#[test]
fn its_trait_is_implemented_on_both_sides() {
    #[restrict(cpu, amp)]
    fn measure(field: &impl Field) -> [f32; 2] {
        [sum_on_diagonal::<3>(field), field.rise(Point::default(), Point { x: 1.0, y: 2.0 })]
    }

    let (slope, bowl) = (Slope::new(2.0, 3.0), Bowl { depth: 1.0 });
    let expected = [[15.0, 8.0], [7.0, 5.0]];
    assert_eq!([measure(&slope), measure(&bowl)], expected);
    on_each(|| {
        let mut measures = Array::zeros(1)?;
        parallel_for_each(1, amp!(|i| measures[i] = [measure(&slope), measure(&bowl)]))?;
        assert_eq!(measures.get(0)?, expected);
        Ok(())
    });
}

#[test]
fn it_launches_a_generic_kernel() {
    on_each(|| {
        let (mut whole, mut real) = (Array::from_slice(&[1u32, 2])?, Array::from_slice(&[8.0f32])?);
        scale_twice(&mut whole, 3)?;
        scale_twice(&mut real, 0.5)?;
        assert_eq!((whole.to_vec()?, real.to_vec()?), (vec![9, 18], vec![2.0]));
        Ok(())
    });
}

#[test]
fn a_fault_in_it_has_its_line() {
    on_each(|| {
        let mut x = Array::from_slice(&[2, 0])?;
        let outcome = parallel_for_each(2, amp!(|i| x[i] = ratio(6, x[i]))).and_then(|()| x.to_vec());
        assert_says(outcome, &["downstream", &format!("lib.rs:{RATIO_LINE}: attempt to divide by zero")]);
        Ok(())
    });
}
