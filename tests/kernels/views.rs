//! Views in kernels and in amp functions.

use amp::prelude::*;

use crate::harness::{assert_says, natively, on_each};

fn counting(len: usize) -> Vec<u32> {
    (0..len as u32).collect()
}

#[test]
fn host_memory_is_read_and_written() {
    on_each(|| {
        let (x, mut y) = (vec![1.0f32, 2.0, 3.0], vec![10.0f32; 3]);
        let input = View::new(3, &x)?;
        let mut output = ViewMut::new(3, &mut y)?;
        for _ in 0..2 {
            parallel_for_each(output.extent(), amp!(|i| output[i] += input[i]))?;
        }
        assert_eq!((output[2], output.get(0)?, output.accelerator()), (16.0, 12.0, None));
        output[0] = 0.0;
        parallel_for_each(3, amp!(move |i| output[i] *= input[i]))?;
        assert_eq!(y, [0.0, 28.0, 48.0]);
        Ok(())
    });
}

#[test]
fn a_section_keeps_its_gaps_and_checks_each_axis() {
    on_each(|| {
        let mut data = counting(20);
        {
            let mut all = ViewMut::new([4, 5], &mut data)?;
            let mut inner = all.section([1, 1], [3, 3])?;
            let mut corner = inner.section([1, 1], [2, 2])?;
            parallel_for_each(corner.extent(), amp!(|[y, x]| corner[[y, x]] += 100))?;
            assert_eq!(corner.to_vec()?, [112, 113, 117, 118]);
        }
        let changed = |k| if [12, 13, 17, 18].contains(&k) { k + 100 } else { k };
        assert!(data.iter().copied().eq((0..20).map(changed)));

        let (grid, mut out) = (Array::from_shape([4, 5], &data)?, Array::<u32>::zeros(1)?);
        let part = grid.view().section([1, 1], [2, 2])?;
        let outcome = parallel_for_each(1, amp!(|i| out[i] = part[[i, 2]])).and_then(|()| out.to_vec());
        assert_says(outcome, &["views.rs:", "the len is 2", "the index is 2 on axis 1"]);
        assert_says(part.section([1, 0], [2, 1]), &["[1, 0]", "[2, 1]", "[2, 2]"]);
        assert_says(part.section([usize::MAX, 0], [2, 1]), &["out of range"]);
        assert_says(part.get([0, 2]), &["the len is 2"]);
        assert_says(View::new([2, 3], &data), &["6", "20"]);
        assert_says(View::new([usize::MAX, 2], &data), &["overflows"]);
        Ok(())
    });
}

#[test]
fn halves_of_one_buffer() {
    fn mirror<T: amp::Element>(mut all: ViewMut<T>) -> amp::Result<()> {
        let half = all.len() / 2;
        let (low, mut high) = all.split_at(half);
        parallel_for_each(half, amp!(|i| high[i] = low[half - 1 - i]))
    }
    on_each(|| {
        let mut array = Array::from_slice(&counting(2000))?;
        mirror(array.view_mut())?;
        assert!(array.iter().copied().eq((0..1000).chain((0..1000).rev())));

        // These halves share a word.
        let mut bytes = [1u8, 2, 3, 4, 5, 0, 0, 0, 0, 0];
        mirror(ViewMut::new(10, &mut bytes)?)?;
        assert_eq!(bytes, [1, 2, 3, 4, 5, 5, 4, 3, 2, 1]);

        let mut all = array.view_mut();
        let (mut low, mut high) = all.split_at(1000);
        parallel_for_each(1000, amp!(|i| (low[i], high[i]) = (high[i] + 1, low[i])))?;
        assert_eq!((low.get(0)?, high.get(7)?), (1000, 7));
        Ok(())
    });
}

#[test]
fn empty_views() {
    on_each(|| {
        let (data, mut out) = (counting(6), Array::<(usize, usize, u32)>::zeros(1)?);
        let (none, edge) = (View::<u32, 2>::new([0, 5], &[])?, View::new([2, 3], &data)?.section([2, 3], [0, 0])?);
        let mut empty = ViewMut::<u32>::new(0, &mut [])?;
        parallel_for_each(none.extent(), amp!(|[y, x]| empty[x] = none[[y, x]]))?;
        parallel_for_each(1, amp!(|i| out[i] = (none.len(), edge.len(), none.iter().chain(&edge).sum())))?;
        assert_eq!((out.get(0)?, edge.to_vec()?, empty.to_vec()?), ((0, 0, 0), vec![], vec![]));
        assert_says(parallel_for_each(1, amp!(|i| empty[i] = 1)).and_then(|()| empty.synchronize()), &["the len is 0"]);
        Ok(())
    });
}

#[restrict(amp)]
#[derive(Clone)]
struct Image<'a> {
    pixels: View<'a, u32, 2>,
    gain: u32,
}

#[restrict(cpu, amp)]
impl Image<'_> {
    fn block(&self, y: usize, x: usize) -> u32 {
        self.gain * total(self.pixels.section([y, x], [2, 2]).unwrap())
    }
}

#[restrict(cpu, amp)]
fn total<const N: usize>(values: View<u32, N>) -> u32 {
    values.iter().sum()
}

#[restrict(cpu, amp)]
fn ramp(mut line: ViewMut<u32>, first: u32) {
    for (k, value) in line.iter_mut().enumerate() {
        *value = first + k as u32;
    }
}

#[test]
fn views_are_passed_held_and_cut_in_amp_code() {
    on_each(|| {
        let data = counting(20);
        let image = Image { pixels: View::new([4, 5], &data)?.section([1, 1], [3, 4])?, gain: 2 };
        let blocks = Array::from_fn([2, 3], |[y, x]| image.block(y, x))?;
        let mut out = Array::<u32, 2>::zeros([2, 3])?;
        parallel_for_each([2, 3], amp!(|[y, x]| out[[y, x]] = image.clone().block(y, x)))?;
        assert_eq!((out.to_vec()?, out[[0, 0]]), (blocks.to_vec()?, 2 * (6 + 7 + 11 + 12)));

        parallel_for_each(2, amp!(|y| ramp(out.row_mut(y), total(image.pixels.row(y)))))?;
        assert_eq!(out.to_vec()?, [30, 31, 32, 50, 51, 52]);

        let outcome = parallel_for_each(1, amp!(|i| out[[i, i]] = image.block(2, 0))).and_then(|()| out.to_vec());
        assert_says(outcome, &["views.rs:", "out of range"]);
        let outcome = amp::eval(amp!(|| total(image.pixels.row(3))));
        assert_says(outcome, &["views.rs:", "the len is 3 but the index is 3"]);
        Ok(())
    });
}

#[restrict(amp)]
struct Channels<'a> {
    even: View<'a, u32>,
    odd: View<'a, u32>,
    out: ViewMut<'a, u32>,
}

#[restrict(amp)]
impl Channels<'_> {
    fn mix(&mut self, i: usize) {
        let mut rest = if i.is_multiple_of(2) { self.even.clone() } else { self.odd.clone() };
        while rest.len() > i + 1 {
            rest = rest.split_at(1).1;
        }
        self.out[i] = rest[0];
    }
}

#[test]
fn a_struct_holds_a_writable_view_and_a_variable_changes_its_view() {
    on_each(|| {
        let (odd, mut out) = (Array::from_slice(&[10, 20, 30, 40])?, [0; 4]);
        let mut all = Channels { even: View::new(3, &[1, 2, 3])?, odd: odd.view(), out: ViewMut::new(4, &mut out)? };
        parallel_for_each(4, amp!(move |i| all.mix(i)))?;
        assert_eq!(out, [3, 30, 1, 10]);
        Ok(())
    });
}

#[restrict(cpu, amp)]
fn survey(cube: &View<u32, 3>, k: usize) -> amp::Result<[u32; 8]> {
    let flat = cube.reshape(cube.len())?;
    let (front, back) = flat.split_at(k);
    let chosen = if k & 1 == 0 { front.clone() } else { back.view() };
    let column = cube.section([0, 1, k % 4], [2, 2, 1])?;
    let mut items = column.iter();
    let mut weighted = 0;
    for (weight, value) in (1..).zip(&column) {
        weighted += weight * value;
    }
    Ok([
        total(chosen),
        front.iter().rev().skip(1).step_by(2).sum(),
        flat.reshape([4, 6])?.row(k % 4)[5] + cube.row(1).row(2)[k % 4],
        weighted,
        items.next().unwrap() + 100 * items.next_back().unwrap() + items.len() as u32,
        items.clone().copied().max().unwrap_or(0),
        u32::from(column.reshape(4).is_err()) + 2 * u32::from(flat.reshape([k, 2]).is_ok()),
        flat.section(k, 10).map_or(0, |part| part[9]),
    ])
}

#[test]
fn amp_code_cuts_and_iterates_as_the_host_does() {
    on_each(|| {
        let (cube, mut out) = (Array::from_shape([2, 3, 4], &counting(24))?, Array::<[u32; 8]>::zeros(25)?);
        parallel_for_each(25, amp!(|k| out[k] = survey(&cube.view(), k).unwrap()))?;
        assert_eq!(out.get(12)?, [66, 30, 25, 4 + 16 + 48 + 80, 2006, 16, 3, 21]);
        (0..25).try_for_each(|k| survey(&cube.view(), k).map(|expected| assert_eq!(out[k], expected, "for {k}")))
    });
}

#[test]
fn arrays_are_iterated() {
    on_each(|| {
        let mut a = Array::from_slice(&[1u32, 2, 3])?;
        a.iter_mut().for_each(|value| *value *= 2);
        let mut b = Array::<u32, 2>::zeros([2, 2])?;
        parallel_for_each(
            1,
            amp!(|_| for (k, value) in b.iter_mut().enumerate() {
                for term in &a {
                    *value += k as u32 * term;
                }
            }),
        )?;
        assert!(b.iter().rev().eq(&[36, 24, 12, 0]));
        Ok(())
    });
}

#[test]
fn a_closure_whose_threads_overlap_through_sections_loses_no_write() {
    Accelerator::cpu().with_jit(amp::Jit::Never).install(|| {
        let mut counts = Array::<u32>::zeros(200_001).unwrap();
        let launched =
            parallel_for_each(200_000, amp!(|i| counts.view_mut().section(i % 2, 1).unwrap()[0] += 1).allow_races());
        launched.unwrap();
        assert_eq!([counts[0], counts[1]], [100_000; 2]);
    });
}

#[test]
fn rank_five() {
    on_each(|| {
        let (data, mut out) = (counting(2 * 3 * 4 * 5 * 6), Array::<u32, 4>::zeros([2, 2, 2, 3])?);
        let part = View::new([2, 3, 4, 5, 6], &data)?.section([0, 1, 1, 2, 3], [2, 2, 2, 2, 3])?;
        parallel_for_each(out.extent(), amp!(|at| out[at] = part.row(1)[at]))?;
        assert_eq!((out.to_vec()?, out[[0; 4]]), (part.row(1).to_vec()?, 360 + 120 + 30 + 12 + 3));
        Ok(())
    });
}

#[test]
fn a_large_stencil_over_sections() {
    let (height, width) = (300, 1000);
    let data: Vec<u32> = crate::harness::random(3).map(|word| word >> 8).take(height * width).collect();
    on_each(|| {
        let (all, mut out) = (View::new([height, width], &data)?, Array::<u32, 2>::zeros([height, width])?);
        for (origin, extent) in [([0, 0], [height, width]), ([2, 3], [height - 5, width - 7])] {
            let (input, mut whole) = (all.section(origin, extent)?, out.view_mut());
            let (mut output, extent) = (whole.section(origin, extent)?, input.extent());
            parallel_for_each(extent, amp!(|at| output[at] = 3 * input[at]))?;
            let blur = amp!(|at| {
                output[at] += input[extent.offset_clamped(at, [0, -1])] + input[extent.offset_wrapped(at, [-1, 1])]
            });
            parallel_for_each(extent, blur)?;
            let pixel = |y: usize, x: usize| data[(origin[0] + y) * width + origin[1] + x];
            let expected = (0..extent.size()).map(|k| (k / extent[1], k % extent[1])).map(|(y, x)| {
                let above = (y + extent[0] - 1) % extent[0];
                3 * pixel(y, x) + pixel(y, x.saturating_sub(1)) + pixel(above, (x + 1) % extent[1])
            });
            assert!(output.to_vec()?.into_iter().eq(expected));
        }
        Ok(())
    });
}

same! {
    offsets_step_in_either_direction((at, by): (usize, isize)) -> (Option<usize>, usize, usize, Option<[usize; 2]>) {
        let (line, plane) = (Extent::from(5), Extent::from([5, 2]));
        (line.offset(at, by), line.offset_clamped(at, by), line.offset_wrapped(at, by), plane.offset([at, 1], [by, -1]))
    } for crate::harness::pairs(&[0, 1, 4, 9], &[-i32::MAX as isize, -11, -5, -1, 0, 1, 5, 13, i32::MAX as isize])
}

#[test]
fn offsets_agree_with_signed_arithmetic() {
    let line = Extent::from(5);
    for (at, by) in crate::harness::pairs(&[0, 1, 4, 9], &[isize::MIN, -11, -5, -1, 0, 1, 5, 13, isize::MAX]) {
        let sum = at as i128 + by as i128;
        assert_eq!(line.offset(at, by), (0..5).contains(&sum).then_some(sum as usize));
        assert_eq!(line.offset_clamped(at, by), sum.clamp(0, 4) as usize);
        assert_eq!(line.offset_wrapped(at, by), sum.rem_euclid(5) as usize);
    }
    assert!(natively(|| Extent::from(0).offset_clamped(0, 0)).unwrap_err().contains("empty"));
}

#[test]
fn host_code_that_calls_a_closure_sees_no_stale_element() {
    on_each(|| {
        let mut data = [1u32, 2];
        let mut view = ViewMut::new(2, &mut data)?;
        let mut double = amp!(|i: usize| view[i] *= 2);
        parallel_for_each(2, &mut double)?;
        double(0);
        parallel_for_each(2, &mut double)?;
        assert_eq!(view.to_vec()?, [8, 8]);
        Ok(())
    });
}
