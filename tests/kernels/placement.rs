//! Launches that are told their accelerator, and domains whose size is a count on it.

use amp::prelude::*;

use crate::harness::{ACCELERATORS, assert_says, on_each, on_each_device};

fn visit(visits: &mut Array<u32>, count: &Array<u32>) -> amp::Result<()> {
    parallel_for_each(visits.extent().limited_by(count), amp!(|i| visits[i] += 1))
}

#[test]
fn a_view_follows_its_launches_from_one_accelerator_to_the_next() -> amp::Result<()> {
    let mut data = [1usize];
    let mut view = ViewMut::new(1, &mut data)?;
    for accelerator in &*ACCELERATORS {
        parallel_for_each_on(accelerator, 1, amp!(|i| view[i] *= 3))?;
    }
    assert_eq!(view.get(0)?, 3usize.pow(ACCELERATORS.len() as u32));
    Ok(())
}

#[test]
fn a_launch_runs_where_it_is_told_whatever_the_default() {
    // Only the CPU can start so long a domain.
    on_each(|| {
        for accelerator in &*ACCELERATORS {
            match parallel_for_each_on(accelerator, 1 << 32, amp!(|i| assert!(i == usize::MAX, "it ran"))) {
                outcome if accelerator.info().is_cpu => assert_says(outcome, &["it ran"]),
                outcome => assert_says(outcome, &["32 bits"]),
            }
        }
        Ok(())
    });
}

#[test]
fn an_array_or_a_count_elsewhere_is_an_error() {
    on_each_device(|| {
        let (mut values, cpu, device) = (Array::<u32>::zeros(1)?, Accelerator::cpu(), amp::accelerator()?);
        let misplaced = format!("is to run on cpu, but `values` is on {}", device.name());
        assert_says(parallel_for_each_on(&cpu, 1, amp!(|i| values[i] = 1)), &[&misplaced]);
        assert_says(visit(&mut values, &Array::zeros_on(&cpu, 1)?), &["count is on cpu", device.name()]);
        assert_says(visit(&mut values, &Array::zeros(2)?), &["1 element", "has 2"]);
        assert_eq!(values.get(0)?, 0);
        Ok(())
    });
}

#[test]
fn each_launch_sees_the_count_that_the_one_before_it_left() {
    on_each(|| {
        let (mut count, mut visits) = (Array::<u32>::zeros(1)?, Array::zeros(700)?);
        // More launches than the launch buffer and the fault records have room for.
        for _ in 0..1402 {
            visit(&mut visits, &count)?;
            parallel_for_each(1, amp!(|i| count[i] = (count[i] + 1) % 701))?;
        }
        assert!(visits.to_vec()?.into_iter().eq((1..=700).rev().map(|later| 2 * later)));
        count[0] = 1;
        visit(&mut visits, &count)?;
        assert_eq!((visits.get(0)?, visits.get(1)?), (1401, 1398));
        Ok(())
    });
}

#[test]
fn a_count_may_end_in_any_dispatch_of_a_large_domain() {
    on_each(|| {
        let first_dispatch = 65_535 * 256;
        let mut visits = Array::zeros(first_dispatch + 300)?;
        for count in [5, first_dispatch + 2] {
            visit(&mut visits, &Array::from_slice(&[count as u32])?)?;
        }
        let places = [4, 5, first_dispatch - 1, first_dispatch + 1, first_dispatch + 2];
        assert_eq!(places.map(|i| visits.get(i).unwrap()), [2, 1, 1, 1, 0]);
        Ok(())
    });
}

#[test]
fn a_count_limits_the_first_axis_and_leaves_the_other_elements() {
    on_each(|| {
        let (count, mut data) = (Array::from_slice(&[2])?, [9u32; 3 * 20]);
        let mut rows = ViewMut::new([3, 20], &mut data)?;
        parallel_for_each(rows.extent().limited_by(&count), amp!(|[y, x]| rows[[y, x]] = y as u32))?;
        assert_eq!(rows.to_vec()?, [[0; 20], [1; 20], [9; 20]].as_flattened());

        let mut boxes = Array::filled([3, 5, 2, 2], 9u32)?;
        parallel_for_each(boxes.extent().limited_by(&count), amp!(|i| boxes[i] = i[0] as u32))?;
        assert_eq!(boxes.to_vec()?, rows.to_vec()?);
        Ok(())
    });
}

#[test]
fn a_count_that_is_too_large_or_poisoned_poisons_the_results() {
    on_each(|| {
        let (mut count, mut visits) = (Array::from_slice(&[4])?, Array::zeros(3)?);
        let too_large = ["placement.rs:", "is 4 but the domain's length is 3"];
        assert_says(visit(&mut visits, &count).and_then(|()| amp::accelerator()?.wait()), &too_large);
        assert_says(visits.to_vec(), &too_large);
        assert_says(visit(&mut Array::zeros(0)?, &count), &["is 4 but the domain's length is 0"]);

        visits.fill(0)?;
        _ = parallel_for_each(1, amp!(|i| count[i] = 1 / (count[i] - 4)));
        _ = visit(&mut visits, &count);
        assert_says(visits.to_vec(), &["divide by zero"]);
        amp::accelerator()?.wait()
    });
}

#[test]
fn only_threads_below_the_count_can_fault() {
    on_each(|| {
        let mut short = Array::<u32>::zeros(2)?;
        let mut run = |count| {
            let count = Array::from_slice(&[count])?;
            parallel_for_each(Extent::from(1000).limited_by(&count), amp!(|i| short[i] += 1))?;
            short.to_vec()
        };
        assert_eq!(run(2)?, [1, 1]);
        assert_says(run(3), &["the len is 2 but the index is 2", "thread 2"]);
        Ok(())
    });
}

#[test]
fn a_count_is_rounded_up_to_whole_tiles() {
    on_each(|| {
        for (count, expected) in [(0, [0; 4]), (8, [8, 0, 0, 0]), (17, [8, 8, 1, 0])] {
            let (count, mut sums) = (Array::from_slice(&[count])?, Array::filled(4, 100u32)?);
            parallel_for_each(
                Extent::from(32).tile::<8>().limited_by(&count),
                amp!(|t| {
                    let sum = t.reduce(u32::from(t.global < count[0] as usize), |a, b| a + b);
                    if t.local == 0 {
                        sums[t.tile] = sum;
                    }
                }),
            )?;
            assert_eq!(sums.to_vec()?, expected.map(|sum| if sum == 0 { 100 } else { sum }));
        }
        Ok(())
    });
}
