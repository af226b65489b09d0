//! Where the elements of views are, and how they move.

use std::fmt::Debug;

use amp::prelude::*;

use crate::harness::{ACCELERATORS, assert_says, natively, on_each, on_each_device, random};

const SIDES: [usize; 2] = [7, 9];

/// Does random things to random sections, on random accelerators, and the same to a plain `Vec`.
fn follows_a_model<T: amp::Element + PartialEq + Debug>(
    mut all: ViewMut<T, 2>,
    places: &[Accelerator],
    value: fn(u32) -> T,
    seed: u64,
) -> amp::Result<Vec<T>> {
    let (mut model, mut words) = (all.to_vec()?, random(seed));
    let mut below = |bound: usize| words.next().unwrap() as usize % bound;
    for step in 0..200 {
        let origin = SIDES.map(|side| below(side) * below(2));
        let extent = [0, 1].map(|axis| (SIDES[axis] - origin[axis]).min(below(2 * SIDES[axis])));
        let rows = (origin[0]..origin[0] + extent[0]).map(|y| y * SIDES[1] + origin[1]);
        let positions: Vec<_> = rows.flat_map(|start| start..start + extent[1]).collect();
        let old: Vec<_> = positions.iter().map(|&position| model[position]).collect();
        let fresh: Vec<_> = old.iter().map(|_| value(below(1 << 16) as u32)).collect();
        let (mut part, mut new) = (all.section(origin, extent)?, old.clone());
        let (here, anywhere) = (&places[below(places.len())], &ACCELERATORS[below(ACCELERATORS.len())]);
        let (action, width, half) = (below(13), extent[1], extent[0] / 2);
        match action {
            0 | 1 => {
                let source = View::new(extent, &fresh)?;
                if action == 1 {
                    part.discard();
                }
                here.install(|| parallel_for_each(extent, amp!(|at| part[at] = source[at])))?;
                new = fresh;
            }
            2 | 3 => {
                let (mut top, mut bottom) = part.split_at(half);
                let swap = amp!(|at| std::mem::swap(&mut top[at], &mut bottom[at]));
                here.install(|| parallel_for_each([half, width], swap))?;
                new[..2 * half * width].rotate_left(half * width);
            }
            4 if !old.is_empty() => {
                let k = below(old.len());
                assert_eq!(part[[k / width, k % width]], old[k], "step {step}");
                (part[[k / width, k % width]], new[k]) = (fresh[k], fresh[k]);
            }
            5 => {
                part.fill(value(step))?;
                new.fill(value(step));
            }
            6 => {
                part.copy_from_slice(&fresh)?;
                new = fresh;
            }
            7 => {
                anywhere.install(|| Array::from_shape(extent, &fresh))?.copy_to(&mut part)?;
                new = fresh;
            }
            8 => {
                let mut copy = Array::zeros_on(anywhere, extent)?;
                part.copy_to(&mut copy)?;
                assert_eq!(copy.to_vec()?, old, "step {step}");
            }
            9 => {
                let (top, mut bottom) = part.split_at(half);
                top.copy_to(bottom.section([0, 0], [half, width])?)?;
                new.copy_within(..half * width, half * width);
            }
            10 => {
                assert!(part.iter().eq(&old), "step {step}");
                part.iter_mut().zip(&fresh).for_each(|(element, value)| *element = *value);
                new = fresh;
            }
            11 => part.prefetch(here)?,
            _ => assert_eq!(part.to_vec()?, old, "step {step}"),
        }
        positions.iter().zip(new).for_each(|(&position, value)| model[position] = value);
    }
    Ok(model)
}

fn every_home_follows_a_model<T: amp::Element + PartialEq + Debug>(value: fn(u32) -> T) {
    let start: Vec<T> = (0..Extent::from(SIDES).size() as u32).map(value).collect();
    for seed in 0..3 {
        let mut data = start.clone();
        let model = follows_a_model(ViewMut::new(SIDES, &mut data).unwrap(), &ACCELERATORS, value, seed).unwrap();
        assert_eq!(data, model);
    }
    on_each(|| {
        let mut array = Array::from_shape(SIDES, &start)?;
        let model = follows_a_model(array.view_mut(), &[amp::accelerator()?], value, 7)?;
        assert_eq!(array.to_vec()?, model);
        Ok(())
    });
}

#[test]
fn words_follow_a_model() {
    every_home_follows_a_model(|n| n);
}

#[test]
fn elements_that_share_words_follow_a_model() {
    every_home_follows_a_model(|n| [n as u8, (n >> 8) as u8, 7]);
}

#[test]
fn elements_with_another_layout_on_a_device_follow_a_model() {
    every_home_follows_a_model(|n| (n % 3 != 0).then_some((n as usize, n % 2 == 0)));
}

#[test]
fn transfers_larger_than_the_staging_area() {
    let (height, width) = (700, 3001);
    let data: Vec<u32> = (0..height as u32 * width as u32).collect();
    let expected: Vec<u32> = data.chunks(width).flat_map(|row| &row[1..]).copied().collect();
    on_each(|| {
        let (mut array, extent) = (Array::<u32, 2>::zeros([height, width])?, [height, width - 1]);
        View::new([height, width], &data)?
            .section([0, 1], extent)?
            .copy_to(array.view_mut().section([0, 0], extent)?)?;
        assert!(array.view().section([0, 0], extent)?.to_vec()? == expected);
        let copy = array.to(&Accelerator::cpu())?;
        assert_eq!([copy[[height - 1, width - 2]], copy[[height - 1, width - 1]]], [data[data.len() - 1], 0]);
        Ok(())
    });
}

#[test]
fn host_memory_too_large_for_a_device_is_an_error_and_works_in_chunks() {
    let Some(device) = ACCELERATORS[0].with_default_limits() else { return };
    let mut data = vec![0; (32 << 20) + 1];
    data[32 << 20] = 3;
    let mut all = ViewMut::new(data.len(), &mut data).unwrap();
    assert_says(device.install(|| divide(&mut all)), &["134217732", "134217728"]);
    drop(all);
    device.install(|| divide(&mut ViewMut::new(1, &mut data[32 << 20..])?)).unwrap();
    assert_eq!(data[32 << 20], 2);
}

#[test]
fn casts_show_the_same_bytes() {
    on_each(|| {
        let mut floats = [1.0f32, -2.0, 0.5, 4.0];
        {
            let mut all = ViewMut::new([2, 2], &mut floats)?;
            let mut bytes = all.cast::<u8>()?;
            parallel_for_each(4, amp!(|i| bytes[4 * i + 3] ^= 0x80))?;
            assert_says(bytes.section(2, 8)?.cast::<u32>(), &["byte 2", "u32", "4"]);
            let mut last = bytes.section(8, 8)?;
            let mut pair = last.cast::<[f32; 2]>()?;
            parallel_for_each(1, amp!(|i| pair[i].swap(0, 1)))?;
        }
        assert_eq!(floats, [-1.0, 2.0, -4.0, -0.5]);

        let bytes = Array::from_shape([3, 3], &[1u8, 0, 0, 0, 2, 1, 0, 0, 9])?;
        let words = bytes.view().reshape(9)?.section(0, 8)?.cast::<u32>()?;
        assert_eq!((amp::eval(amp!(|| words[0] + words[1]))?, words.as_slice()?), (259, &[1, 258][..]));
        assert_says(bytes.view().cast::<u16>(), &["9 bytes"]);
        assert_says(bytes.view().cast::<bool>(), &["`bool`"]);
        assert_says(bytes.view().cast::<()>(), &["`()`"]);
        assert_says(bytes.view().section([0, 0], [2, 2])?.cast::<u32>(), &["gaps"]);
        assert_says(bytes.view().reshape([2, 4]), &["[3, 3]", "[2, 4]"]);
        let unaligned = &words.cast::<u8>()?.as_slice()?[1..5];
        assert_says(View::new(4, unaligned)?.cast::<u32>(), &["alignment of 4"]);
        Ok(())
    });
}

#[test]
fn sections_move_one_after_another() {
    on_each_device(|| {
        let mut data = [1, 2, usize::MAX];
        let mut all = ViewMut::new(3, &mut data)?;
        let mut front = all.section(0, 2)?;
        parallel_for_each(2, amp!(|i| front[i] += 1))?;
        drop(front);
        assert_eq!(all.get(2)?, usize::MAX);
        all.section(2, 1)?.discard();
        parallel_for_each(1, amp!(|i| all[2] = all[i] + all[i + 1]))?;
        drop(all);
        assert_eq!(data, [2, 3, 5]);
        Ok(())
    });
}

#[test]
fn results_stay_on_the_device_until_asked_for_and_forgetting_is_sound() {
    on_each_device(|| {
        let mut data = vec![1u32; 4];
        let mut all = ViewMut::new(4, &mut data)?;
        parallel_for_each(4, amp!(|i| all[i] += 1))?;
        all.section(1, 2)?.synchronize()?;
        parallel_for_each(4, amp!(|i| all[i] += 1))?;
        std::mem::forget(all);
        amp::accelerator()?.wait()?;
        assert_eq!(data, [1, 2, 2, 1]);
        Ok(())
    });
}

fn divide(view: &mut ViewMut<u32>) -> amp::Result<()> {
    parallel_for_each(view.extent(), amp!(|i| view[i] = 6 / view[i]))
}

#[test]
fn a_fault_is_reported_until_the_view_is_overwritten() {
    on_each(|| {
        let mut data = [3, 0];
        let mut view = ViewMut::new(2, &mut data)?;
        assert_says(divide(&mut view).and_then(|()| view.synchronize()), &["divide by zero", "thread 1"]);
        for other in &*ACCELERATORS {
            assert_says(other.install(|| amp::eval(amp!(|| view[0]))), &["divide by zero"]);
        }
        assert!(natively(|| view[0]).is_err());
        view.fill(2)?;
        divide(&mut view)?;
        assert_eq!(view.to_vec()?, [3, 3]);

        for other in &*ACCELERATORS {
            view.fill(0)?;
            assert!(divide(&mut view).and_then(|()| view.synchronize()).is_err());
            other.install(|| parallel_for_each(2, amp!(|i| view[i] = 5)))?;
            assert_eq!((view.to_vec()?, amp::eval(amp!(|| view[1]))?), (vec![5, 5], 5));
        }
        Ok(())
    });
}

#[test]
fn dropping_a_view_panics_only_with_an_unreported_fault() {
    on_each_device(|| {
        let dropped = |after: fn(&ViewMut<u32>)| {
            natively(|| {
                let mut data = [0];
                let mut view = ViewMut::new(1, &mut data).unwrap();
                divide(&mut view).unwrap();
                after(&view);
            })
        };
        assert!(dropped(|_| {}).unwrap_err().contains("divide by zero"));
        assert_eq!(dropped(|view| assert!(view.synchronize().is_err())), Ok(()));
        assert_eq!(dropped(|_| assert!(amp::accelerator().unwrap().wait().is_err())), Ok(()));
        assert_eq!(dropped(|_| panic!("first")), Err("first".into()));
        Ok(())
    });
}

#[test]
fn a_lost_device_is_reported_once_for_a_view() {
    for is_asked in [false, true] {
        let Some(device) = ACCELERATORS[0].with_default_limits() else { return };
        let mut data = [3];
        let mut view = ViewMut::new(1, &mut data).unwrap();
        device.install(|| divide(&mut view)).unwrap();
        device.lose_device();
        if is_asked {
            assert_says(view.synchronize(), &["was lost"]);
        }
        assert_eq!(natively(|| drop(view)).is_ok(), is_asked);
    }
}

#[test]
fn host_threads_work_on_the_parts_of_one_view() {
    on_each(|| {
        let (mut data, accelerator) = (vec![0u8; 14], amp::accelerator()?);
        let steps = View::new(7, &[1u8, 2, 3, 4, 5, 6, 7])?;
        let work = |mut part: ViewMut<u8>| {
            for round in 0..14 {
                accelerator.install(|| parallel_for_each(7, amp!(|i| part[i] += steps[i]))).unwrap();
                part[round % 7] += 1;
            }
        };
        let mut all = ViewMut::new(14, &mut data)?;
        let (low, high) = all.split_at(7);
        std::thread::scope(|scope| drop([scope.spawn(|| work(low)), scope.spawn(|| work(high))]));
        drop(all);
        assert_eq!(data, [16, 30, 44, 58, 72, 86, 100].repeat(2));
        Ok(())
    });
}

#[test]
fn arrays_are_made_on_and_copied_to_any_accelerator() {
    on_each(|| {
        let array = Array::from_shape([2, 2], &[1u16, 2, 3, 4])?;
        for other in &*ACCELERATORS {
            let (copy, mut out) = (array.to(other)?, [0; 4]);
            let mut sum = ViewMut::new([2, 2], &mut out)?;
            parallel_for_each([2, 2], amp!(|at| sum[at] = 2 * copy[at]))?;
            assert_eq!((sum.to_vec()?, copy.view().accelerator()), (vec![2, 4, 6, 8], Some(other.clone())));
            assert_eq!(array.view().prefetch(other).is_ok(), *other == array.accelerator());
            assert_says(array.copy_to(&mut Array::zeros_on(other, [1, 4])?), &["[2, 2]", "[1, 4]"]);
        }
        let mut poisoned = Array::from_slice(&[0])?;
        _ = divide(&mut poisoned.view_mut());
        for other in &*ACCELERATORS {
            assert_says(poisoned.to(other).and_then(|copy| copy.to_vec()), &["divide by zero"]);
        }
        Ok(())
    });
}

#[test]
#[cfg(feature = "ndarray")]
fn ndarray_converts_both_ways() {
    use ndarray::{array, s};
    on_each(|| {
        let (source, mut target) = (array![[1, 2, 3], [4, 5, 6]], ndarray::Array2::<i32>::zeros((2, 3)));
        let (input, turned) = (View::try_from(source.view())?, Array::try_from(&source.t())?);
        let mut output = ViewMut::try_from(target.view_mut())?;
        parallel_for_each([2, 3], amp!(|[y, x]| output[[y, x]] = 10 * input[[y, x]] + turned[[x, y]]))?;
        output.section([0, 1], [2, 1])?.as_ndarray_mut()?.fill(0);
        parallel_for_each([2, 3], amp!(|at| output[at] += 1))?;
        drop(output);
        assert_eq!((target, turned.to_ndarray()?), (array![[12, 1, 34], [45, 1, 67]], source.t().to_owned()));
        assert_eq!(turned.view().section([1, 1], [2, 1])?.as_ndarray()?, array![[5], [6]]);
        assert_eq!(input.section([2, 1], [0, 2])?.as_ndarray()?.dim(), (0, 2));
        assert_says(View::try_from(source.slice(s![.., 1..])), &["standard layout", "[3, 1]"]);
        Ok(())
    });
}
