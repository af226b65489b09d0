//! Domains and arrays of more than three axes.

use amp::prelude::*;

use crate::harness::{assert_says, on_each};

#[test]
fn every_index_of_six_axes_runs_once() {
    on_each(|| {
        let extent = [2, 3, 1, 5, 4, 7];
        let start = Array::from_fn(extent, |[a, b, c, d, e, f]| (a + b + c + d + e + f) as u32)?;
        let mut seen = Array::<([u8; 6], u32), 6>::zeros(extent)?;
        parallel_for_each(extent, amp!(|i| seen[i] = (i.map(|axis| axis as u8), seen[i].1 + start[i] + 1)))?;
        let mut expected = Vec::new();
        for flat in 0..seen.len() {
            let strides = [420, 140, 140, 28, 7, 1];
            let index: [u8; 6] = std::array::from_fn(|axis| (flat / strides[axis] % extent[axis]) as u8);
            expected.push((index, u32::from(index.iter().sum::<u8>()) + 1));
        }
        assert_eq!(seen.to_vec()?, expected);
        Ok(())
    });
}

#[test]
fn a_fault_names_every_axis() {
    on_each(|| {
        let mut out = Array::<u32, 4>::zeros([3, 4, 2, 2])?;
        let launched = parallel_for_each(
            out.extent(),
            amp!(|i| {
                assert!(i != [2, 1, 0, 1]);
                out[i] = 1;
            }),
        );
        assert_says(launched.and_then(|()| out.to_vec()), &["in thread [2, 1, 0, 1]"]);
        Ok(())
    });
}
