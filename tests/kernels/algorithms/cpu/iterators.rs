//! A view's iterators, which take a run of elements at a time.

use amp::prelude::*;

use super::on_cpu;
use crate::algorithms::assert_holds;

#[test]
fn folds_go_on_from_either_end_across_gaps() -> amp::Result<()> {
    let numbers = Vec::from_iter(0..60);
    let all = View::new([3, 4, 5], &numbers)?;
    let push = |mut items: Vec<i32>, item: &i32| {
        items.push(*item);
        items
    };
    for extent in [[3, 4, 5], [2, 3, 2], [3, 1, 1], [1, 1, 4], [2, 0, 2]] {
        let view = all.section([3 - extent[0], 0, 5 - extent[2]], extent)?;
        let elements = view.to_vec()?;
        for (front, back) in [(0, 0), (1, 2), (3, 1), (70, 0)] {
            let (mut ours, mut theirs) = (view.iter(), elements.iter());
            assert_eq!((ours.nth(front), ours.nth_back(back)), (theirs.nth(front), theirs.nth_back(back)));
            assert_eq!(ours.clone().fold(vec![], push), theirs.clone().fold(vec![], push));
            assert_eq!(ours.clone().rfold(vec![], push), theirs.clone().rfold(vec![], push));
            assert!(ours.clone().zip(&all).eq(theirs.clone().zip(&numbers)));
            assert!(all.iter().zip(ours.clone()).rev().eq(numbers.iter().zip(theirs.clone()).rev()));
            assert!(ours.eq(theirs));
        }
    }
    Ok(())
}

#[test]
fn a_stencil_may_reach_its_neighbour_through_an_iterator() {
    on_cpu(|| {
        let len = 40_000;
        let (x, mut y) = (Array::from_fn(len, |i| i as u32)?, Array::zeros(len)?);
        parallel_for_each(len, amp!(|i| y[i] = x.iter().nth((i + 1).min(len - 1)).copied().unwrap_or(0)))?;
        assert_holds(&y, (0..len).map(|i| (i + 1).min(len - 1) as u32));
        Ok(())
    });
}
