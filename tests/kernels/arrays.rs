use amp::prelude::*;

use crate::harness::{ACCELERATORS, assert_says, natively, on_each, on_each_device};

#[test]
fn everyday_operations() {
    on_each(|| {
        let mut a =
            Array::<(u32, bool), 2>::from_fn([2, 3], |[row, column]| (row as u32 * 10 + column as u32, column == 1))?;
        assert_eq!((a.extent(), a.len(), a.get([1, 1])?), (Extent::from([2, 3]), 6, (11, true)));
        let copy = a.clone();
        a.fill((7, true))?;
        assert_eq!((a.to_vec()?, copy.get([1, 2])?), (vec![(7, true); 6], (12, false)));
        let mut out = [(0, false); 6];
        copy.copy_to_slice(&mut out)?;
        a.copy_from_slice(&out)?;
        assert_eq!(a.to_vec()?, copy.to_vec()?);
        assert_says(a.copy_from_slice(&out[1..]), &["5", "6"]);
        assert_says(a.get([0, 3]), &["the len is 3", "the index is 3 on axis 1"]);
        Ok(())
    });
}

#[test]
fn indexing_on_the_host_is_never_stale() {
    on_each(|| {
        let mut a = Array::from_slice(&[1, 2])?;
        assert_eq!(a[1], 2);
        a[0] = 5;
        parallel_for_each(2, amp!(|i| a[i] *= 10))?;
        assert_eq!([a[0], a[1]], [50, 20]);
        assert!(natively(|| a[2]).is_err());
        Ok(())
    });
}

#[test]
fn every_index_of_every_rank_runs_once() {
    on_each(|| {
        for [depth, height, width] in [[1, 1, 1], [3, 17, 33], [70, 2, 3], [1, 300, 1]] {
            let (mut cube, mut plane) =
                (Array::<usize, 3>::zeros([depth, height, width])?, Array::<usize, 2>::zeros([height, width])?);
            parallel_for_each(
                cube.extent(),
                amp!(|[z, y, x]| cube[[z, y, x]] += (z * height + y) * width + x + cube.len()),
            )?;
            parallel_for_each([height, width], amp!(|at| plane[at] += at[0] * plane.extent()[1] + at[1] + 1))?;
            assert!(cube.to_vec()?.into_iter().eq(cube.len()..2 * cube.len()));
            assert!(plane.to_vec()?.into_iter().eq(1..=plane.len()));
        }
        Ok(())
    });
}

#[test]
fn empty_domains_and_arrays() {
    on_each(|| {
        let (mut none, mut out) = (Array::<f32>::zeros(0)?, Array::<(usize, bool)>::zeros(1)?);
        parallel_for_each(0, amp!(|i| none[i] = 1.0))?;
        parallel_for_each([0, 5], amp!(|[_, column]| none[column] = 1.0))?;
        parallel_for_each(1, amp!(|i| out[i] = (none.len(), none.is_empty() || none[0] > 0.0)))?;
        assert_eq!((none.to_vec()?, out.get(0)?), (vec![], (0, true)));
        assert_says(parallel_for_each(1, amp!(|i| none[i] = 1.0)).and_then(|()| none.to_vec()), &["the len is 0"]);
        Ok(())
    });
}

#[test]
fn domains_beyond_the_limit_on_groups() {
    on_each(|| {
        for len in [65_535 * 256, 65_535 * 256 + 1, 25_000_000] {
            let (mut a, mut wrong) = (Array::<u32>::zeros(len)?, Array::<u32>::zeros(1)?);
            parallel_for_each(len, amp!(|i| a[i] += i as u32 + 1))?;
            parallel_for_each(
                len,
                amp!(|i| if a[i] != i as u32 + 1 {
                    wrong[0] = 1
                }),
            )?;
            assert_eq!((wrong.get(0)?, a.get(len - 1)?, a.get(65_535 * 256 - 1)?), (0, len as u32, 65_535 * 256));
        }
        Ok(())
    });
}

#[test]
#[allow(clippy::identity_op, reason = "the kernel must capture an array that it never reads")]
fn an_upload_waits_its_turn_behind_a_launch_whose_arrays_may_be_gone() {
    on_each(|| {
        let (mut input, mut sum) = (Array::<u32>::zeros(1)?, Array::<u32>::zeros(1)?);
        for digit in 1..=3 {
            input.copy_from_slice(&[digit])?;
            let (ten, unused) = (Array::from_slice(&[10u32])?, Array::<u32>::zeros(1)?);
            parallel_for_each(1, amp!(|i| sum[i] = sum[i] * ten[i] + input[i] + if false { unused[i] } else { 0 }))?;
        }
        assert_eq!(sum.get(0)?, 123);
        Ok(())
    });
}

#[test]
fn many_host_threads_share_an_accelerator() {
    share_among_threads(100);
}

#[test]
#[ignore = "this takes half a minute"]
fn many_host_threads_share_an_accelerator_for_long() {
    share_among_threads(1000);
}

fn share_among_threads(rounds: u32) {
    fn work(seed: u32, rounds: u32) -> amp::Result<()> {
        for round in 0..rounds {
            let mut a = Array::<u32>::filled(3, seed)?;
            let outcome = parallel_for_each(3, amp!(|i| a[i] = (a[i] + round) / (seed % 2))).and_then(|()| a.to_vec());
            match seed % 2 {
                0 => assert_says(outcome, &["divide by zero"]),
                _ => assert_eq!(outcome?, [seed + round; 3]),
            }
        }
        amp::accelerator()?.wait()
    }
    for accelerator in &*ACCELERATORS {
        std::thread::scope(|scope| {
            (0..8).for_each(|seed| drop(scope.spawn(move || accelerator.install(|| work(seed, rounds)).unwrap())))
        });
    }
}

#[test]
fn arrays_on_two_accelerators_are_an_error() {
    on_each_device(|| {
        let (here, mut there) = (Accelerator::cpu().install(|| Array::<f32>::zeros(1))?, Array::<f32>::zeros(1)?);
        assert_says(parallel_for_each(1, amp!(|i| there[i] = here[i])), &["`here`", "`there`"]);
        Ok(())
    });
}
