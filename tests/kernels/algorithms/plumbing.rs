//! `amp::plumbing`, as another library of algorithms would use it.

use amp::ErrorKind;
use amp::plumbing::{self, ElementType, Launch, Tuning, UncheckedView, UncheckedViewMut, bit_cast};
use amp::prelude::*;

use super::{assert_holds, tuned};
use crate::harness::{assert_says, on_each, on_each_device};

#[test]
fn arrays_carry_the_tuning_of_the_handle_that_made_them() {
    on_each(|| {
        let usual = amp::accelerator()?;
        let other = tuned(&usual, 1);
        assert_eq!((&other, usual.tuning()), (&usual, Tuning::default()));

        let x = other.install(|| Array::from_slice(&[1u32, 2]))?;
        let doubled = x.amp_iter().map(amp!(|x| 2 * x)).collect()?;
        assert_eq!(doubled.accelerator().tuning(), other.tuning());

        let mut y = Array::zeros(2)?;
        parallel_for_each(2, amp!(|i| y[i] = x[i] + doubled[i]))?;
        assert_holds(&y, [3, 6]);
        Ok(())
    });
}

#[test]
fn a_launch_that_overwrites_forgets_a_fault() {
    on_each(|| {
        let mut x = Array::<u32>::zeros(4)?;
        let divided = parallel_for_each(4, amp!(|i| x[i] = 1 / x[i]));
        assert_says(divided.and_then(|()| x.to_vec()), &["divide by zero"]);
        let mut out = x.view_mut();
        Launch::new().overwrites(&out).run_heavy(1, amp!(|_| (0..4).for_each(|i| out[i] = 7)))?;
        drop(out);
        assert_holds(&x, [7; 4]);
        Ok(())
    });
}

#[test]
fn overwriting_a_section_keeps_the_rest_of_its_slice() {
    on_each(|| {
        let mut host = [1u32, 2, 3, 4];
        let mut all = ViewMut::new(4, &mut host)?;
        let launch = Launch::new().overwrites(&all.section(0, 2)?);
        launch.run(2, amp!(|i| all[i] = 9))?;
        drop(all);
        assert_eq!(host, [9, 9, 3, 4]);
        Ok(())
    });
}

#[test]
fn options_that_outlive_their_view_say_nothing_of_a_later_one() {
    on_each(|| {
        let mut host = [1u32, 2, 3, 4];
        let launch = Launch::new().overwrites(&ViewMut::new(4, &mut [0u32; 4])?);
        let mut later = ViewMut::new(4, &mut host)?;
        launch.run(4, amp!(|i| later[i] += 10))?;
        drop(later);
        assert_eq!(host, [11, 12, 13, 14]);
        Ok(())
    });
}

#[test]
fn an_algorithm_runs_on_a_device_whose_array_gives_only_its_length() {
    on_each(|| {
        let on_device = Array::<u32>::zeros(3)?;
        for len in [10, 1000] {
            let mut sum = [0];
            let items = (0..len).amp_iter().map(amp!(|i: usize| i + on_device.len()));
            Accelerator::cpu().install(|| items.sum_into(ViewMut::new(1, &mut sum)?))?;
            assert_eq!(sum[0], (3..len + 3).sum::<usize>());
        }
        Ok(())
    });
}

#[test]
fn a_scratch_array_that_was_shared_is_not_reused() {
    on_each_device(|| {
        let buffer = || plumbing::scratch::<u32, 1>(&amp::accelerator()?, 777)?.share_buffer();
        assert_ne!(buffer()?, buffer()?);
        Ok(())
    });
}

#[test]
fn a_scan_takes_any_number_of_spins() {
    on_each(|| {
        let mut tuning = Tuning::default();
        tuning.max_spins = usize::MAX;
        let ones = amp::accelerator()?.with_tuning(tuning).install(|| Array::from_fn(100, |_| 1u32))?;
        assert_eq!(ones.amp_iter().inclusive_scan(0, amp!(|a, b| a + b))?.get(99)?, 100);
        Ok(())
    });
}

#[test]
fn a_heavy_launch_may_have_tiles_or_a_count_on_the_device() {
    on_each(|| {
        let mut x = Array::<u32>::zeros(4)?;
        Launch::new().run_heavy(x.extent().tile::<2>(), amp!(|t| x[t] = t.reduce(t.global as u32, |a, b| a + b)))?;
        let count = Array::from_slice(&[3u32])?;
        Launch::new().run_heavy(x.extent().limited_by(&count), amp!(|i| x[i] += 10))?;
        assert_holds(&x, [11, 11, 15, 5]);
        Ok(())
    });
}

#[test]
fn an_independent_launch_scatters() {
    on_each(|| {
        let to = Array::from_slice(&[2usize, 0, 1])?;
        let mut out = Array::zeros(3)?;
        // SAFETY: the indices differ.
        unsafe { Launch::new().independent() }.run(3, amp!(|i| out[to[i]] = i))?;
        assert_holds(&out, [1, 2, 0]);
        Ok(())
    });
}

#[test]
fn the_cpu_refuses_a_kernel_for_a_device() {
    on_each(|| {
        let mut x = Array::<u32>::zeros(1)?;
        let launched = Launch::new().run_on_device(1, amp!(|i| x[i] = 1));
        if x.accelerator().info().is_cpu {
            assert_eq!(launched.clone().unwrap_err().kind(), ErrorKind::InvalidInput);
            assert_says(launched, &["only for a device"]);
            assert_holds(&x, [0]);
            return Ok(());
        }
        launched.map(|()| assert_holds(&x, [1]))
    });
}

#[test]
fn closures_show_their_accelerator_and_what_they_write() {
    on_each(|| {
        let mut x = Array::<u32>::zeros(1)?;
        assert_eq!(plumbing::accelerator_of(&amp!(|i: usize| i)), None);
        assert_eq!(plumbing::accelerator_of(&amp!(|i: usize| x[i])), Some(amp::accelerator()?));
        assert_eq!(plumbing::written_array(amp!(|i| x[i]))?, None);
        assert_eq!(plumbing::written_array(amp!(|i| x[i] = 1))?, Some("x"));
        Ok(())
    });
    assert_eq!(plumbing::bad_argument("why".into()).kind(), ErrorKind::InvalidInput);
}

#[test]
fn composed_closures_keep_their_captures_in_a_kernel_and_on_the_host() {
    on_each(|| {
        let x = Array::from_slice(&[3u32, 0])?;
        let scale = 100u32;
        let first = amp!(move |i: usize| 12u32.checked_div(x[i]));
        let both = plumbing::and_then(first, amp!(move |i: usize, n: u32| Some((i, scale * n))));
        assert_eq!(amp::eval(amp!(|| [both(0), both(1)]))?, [Some((0, 400)), None]);
        Ok(())
    });
}

#[test]
fn unchecked_views_skip_gaps_and_start_at_their_section() {
    on_each(|| {
        let grid = Array::from_shape([2, 3], &[0, 1, 2, 3, 4, 5])?;
        let mut out = Array::filled(6, 9)?;
        let mut all = out.view_mut();
        // SAFETY: both views have 4 elements, and only this kernel of 4 threads uses them.
        let (from, mut to) = unsafe {
            (UncheckedView::new(grid.view().section([0, 1], [2, 2])?), UncheckedViewMut::new(all.section(1, 4)?))
        };
        parallel_for_each(4, amp!(|i| to.set(i, from.get(i))))?;
        drop(to);
        assert_eq!(all.to_vec()?, [9, 1, 2, 4, 5, 9]);
        Ok(())
    });
}

#[test]
fn bit_cast_takes_only_numbers_of_one_size() {
    on_each(|| {
        let x = -1.5f32;
        let bits = amp::eval(amp!(|| (bit_cast::<f32, u32>(x), bit_cast::<i8, u8>(x as i8))))?;
        assert_eq!(bits, (x.to_bits(), 255));
        assert_says(amp::eval(amp!(|| bit_cast::<f32, u64>(x))), &["`bit_cast` takes a number"]);
        Ok(())
    });
}

#[test]
fn element_types_are_described() {
    let kinds = |ty: ElementType| [ty.is_integer(), ty.is_signed(), ty.is_float(), ty.is_enum()];
    assert_eq!(kinds(ElementType::of::<u8>()), [true, false, false, false]);
    assert_eq!(kinds(ElementType::of::<isize>()), [true, true, false, false]);
    assert_eq!(kinds(ElementType::of::<f64>()), [false, true, true, false]);
    assert_eq!(kinds(ElementType::of::<char>()), [false; 4]);
    assert_eq!(kinds(ElementType::of::<Option<u8>>()), [false, false, false, true]);
    assert_eq!(ElementType::of::<([u8; 3], f64)>().tile_words(), 5);
}

#[test]
fn tile_scratch_is_zeroed_if_other_words_would_be_invalid() {
    on_each(|| {
        let mut out = Array::filled(2, (1u8, 0u32))?;
        let kernel = amp!(|t: TiledIndex<Tile1<2>>| {
            let bytes = t.tile_scratch::<u8, 1>([2]);
            let mut words = t.tile_scratch::<u32, 1>([2]);
            words[t.local] = 10 + t.local as u32;
            t.tile_memory_barrier();
            out[t] = (bytes[t.local], words[1 - t.local]);
        });
        parallel_for_each(Extent::from(2).tile::<2>(), kernel)?;
        assert_holds(&out, [(0, 11), (0, 10)]);
        Ok(())
    });
}
