//! Slices of arrays, views and tile memory, and optional arrays.

#![allow(
    clippy::needless_range_loop,
    clippy::unnecessary_literal_unwrap,
    clippy::drop_non_drop,
    reason = "the code under test is spelt so"
)]

use std::ops::Bound;

use amp::prelude::*;

use crate::harness::{assert_says, natively, on_each, pairs, random};

#[restrict(cpu, amp)]
fn weigh(items: &[u32]) -> u32 {
    let mut total = items.len() as u32;
    for k in 0..items.len() {
        total += items[k] * (k as u32 + 1);
    }
    total
}

fn numbers(len: usize) -> Vec<u32> {
    random(7).take(len).map(|word| word % 100).collect()
}

/// Gives a range of each form to anything that takes them.
macro_rules! each_form {
    ($items:ident, $form:expr, $a:expr, $b:expr) => {
        match $form {
            0 => &$items[$a..$b],
            1 => &$items[$a..=$b],
            2 => &$items[$a..],
            3 => &$items[..$b],
            4 => &$items[..=$b],
            5 => &$items[..],
            _ => &$items[(Bound::Excluded($a), Bound::Included($b))],
        }
    };
}

#[test]
fn ranges_select_or_fault_as_a_slices_do() {
    let data = numbers(6);
    let plain = &data[1..5];
    on_each(|| {
        let (all, mut out) = (Array::from_slice(&data)?, Array::<u32>::zeros(1)?);
        let part = all.view().section(1, 4)?;
        for (form, (a, b)) in pairs(&[0, 1, 2, 3, 4, 5, 6], &pairs(&[0usize, 2, 4, 5], &[1usize, 3, 4])) {
            let expected = natively(|| weigh(each_form!(plain, form, a, b)));
            assert_eq!(natively(|| weigh(each_form!(part, form, a, b))), expected);
            let kernel = amp!(|i| {
                out[i] = weigh(match form {
                    0 => &part[a..b],
                    1 => &part[a..=b],
                    2 => &part[a..],
                    3 => &part[..b],
                    4 => &part[..=b],
                    5 => &part[..],
                    _ => &part[(Bound::Excluded(a), Bound::Included(b))],
                })
            });
            let found = parallel_for_each(1, kernel).and_then(|()| out.get(0));
            match expected {
                Ok(expected) => assert_eq!(found?, expected),
                Err(message) => assert_says(found, &[&message]),
            }
        }
        Ok(())
    });
}

#[restrict(cpu, amp)]
struct Holder<'a> {
    items: &'a [u32],
}

#[restrict(cpu, amp)]
fn whole(grid: &Array<u32, 2>) -> &[u32] {
    grid
}

#[test]
fn arrays_rows_and_views_are_coerced_to_slices() {
    let data = numbers(12);
    let expected = |i: usize| {
        let (row, inner) = (&data[4 * i..][..4], &data[4 * i + 1..][..2]);
        let chosen = [&data[..], &[7, 8], row][i];
        let found = [weigh(&data), weigh(row), weigh(inner), weigh(chosen), data[5 + i] * 3, row[0] + row[3]];
        (found, data.contains(&(i as u32 + 40)), data.chunks(5).nth(i).map(weigh), data.get(i * 6).copied())
    };
    on_each(|| {
        let (grid, line) = (Array::from_shape([3, 4], &data)?, View::new(12, &data)?);
        let inner = grid.view().section([0, 1], [3, 2])?;
        let mut out = Array::zeros(3)?;
        parallel_for_each(
            3,
            amp!(|i| {
                let (row, local) = (grid.row(i), [7, 8]);
                let choices: [&[u32]; 3] = [&line, &local, &row];
                let held = Holder { items: &grid };
                let ends = if let [first, .., last] = *row { first + last } else { 0 };
                let thrice = held.items[5 + i] + whole(&grid)[5 + i] + grid.view().as_slice().unwrap()[5 + i];
                assert!(inner.as_slice().is_err() && line[..] == grid.as_slice().unwrap()[..]);
                let found = [weigh(&grid), weigh(&row), weigh(&inner.row(i)), weigh(choices[i]), thrice, ends];
                out[i] =
                    (found, line.contains(&(i as u32 + 40)), grid.chunks(5).nth(i).map(weigh), line.get(i * 6).ok());
            }),
        )?;
        assert_eq!(out.to_vec()?, [0, 1, 2].map(expected));
        assert_eq!((weigh(&grid), weigh(&inner.row(1))), (weigh(&data), weigh(&data[5..7])));
        Ok(())
    });
}

#[restrict(cpu, amp)]
fn scramble(items: &mut [u32]) {
    items.sort_unstable();
    items.rotate_left(2);
    let at = items[0] as usize % items.len();
    items[at] += 1000;
    if let Some([a, b]) = items.last_chunk_mut() {
        std::mem::swap(a, b);
    }
}

#[test]
fn threads_write_their_own_slices() {
    on_each(|| {
        for width in [3, 24] {
            let data = numbers(50 * width);
            let mut expected = data.clone();
            expected.chunks_mut(width).for_each(scramble);
            let (mut line, mut grid) = (Array::from_slice(&data)?, Array::from_shape([50, width], &data)?);
            parallel_for_each(50, amp!(|i| scramble(&mut line[i * width..(i + 1) * width])))?;
            parallel_for_each(50, amp!(|i| scramble(&mut grid.row_mut(i))))?;
            assert_eq!([line.to_vec()?, grid.to_vec()?], [expected.clone(), expected.clone()]);

            let mut copy = vec![0; data.len()];
            let mut target = ViewMut::new([50, width], &mut copy)?;
            parallel_for_each(
                50,
                amp!(|i| {
                    target.row(i).fill(1).unwrap();
                    assert!(target.row(i).copy_from_slice(&[]).is_err() && target.get([i, width]).is_err());
                    for (place, item) in target.row(i).into_iter().zip(grid.row(i)) {
                        *place *= item;
                    }
                    grid.row_mut(i).copy_from_slice(&line[..width]).unwrap();
                }),
            )?;
            drop(target);
            assert_eq!((copy, grid.to_vec()?), (expected.clone(), expected[..width].repeat(50)));

            // The host's changes reach the next launch.
            line[1..3].fill(5);
            line.reverse();
            parallel_for_each(2, amp!(|i| line.swap(2 * i, 2 * i + 1)))?;
            expected[1..3].fill(5);
            expected.reverse();
            expected[..4].chunks_mut(2).for_each(<[u32]>::reverse);
            assert_eq!(line.to_vec()?, expected);
        }
        Ok(())
    });
}

#[test]
fn slices_that_overlap_are_a_race() {
    on_each(|| {
        let mut line = Array::<u32>::zeros(201)?;
        let launched = parallel_for_each(100, amp!(|i| line[2 * i..2 * i + 3].fill(i as u32)));
        assert_says(launched.and_then(|()| line.to_vec()), &["data race on `line["]);
        Ok(())
    });
}

/// With an index in place of each slice, the CPU's closure would slide this stencil.
#[test]
fn a_stencil_reads_through_slices() {
    let data = numbers(1 << 15);
    let last = data.len() - 1;
    on_each(|| {
        let (x, mut y) = (Array::from_slice(&data)?, Array::<u32>::zeros(data.len())?);
        parallel_for_each(
            y.extent(),
            amp!(|i| {
                let all: &[u32] = &x;
                y[i] = all[(i + 1).min(last)];
            }),
        )?;
        assert_eq!(y.to_vec()?[..last], data[1..]);
        Ok(())
    });
}

#[restrict(amp)]
fn share(t: TiledIndex<Tile1<4>>, tile: &mut TileView<u32, 2>, items: &[u32]) -> u32 {
    tile.row_mut(t.local).copy_from_slice(items).unwrap();
    t.barrier();
    weigh(tile) + weigh(&tile.row(3 - t.local)[1..])
}

#[test]
fn tile_memory_is_sliced_between_barriers() {
    let data = numbers(24);
    on_each(|| {
        let (x, mut y) = (Array::from_slice(&data)?, Array::<u32>::zeros(8)?);
        parallel_for_each(
            y.extent().tile::<4>(),
            amp!(|t| {
                let mut tile = t.tile_view([4, 3]);
                y[t] = share(t, &mut tile, &x[3 * t.global..][..3]);
            }),
        )?;
        let expected = |i: usize| weigh(&data[i / 4 * 12..][..12]) + weigh(&data[3 * (i ^ 3) + 1..][..2]);
        assert_eq!(y.to_vec()?, Vec::from_iter((0..8).map(expected)));
        Ok(())
    });
}

#[restrict(amp)]
fn front(tile: &TileView<u32>) -> &[u32] {
    &tile[..2]
}

#[restrict(amp)]
fn wait_then_weigh(t: TiledIndex<Tile1<4>>, items: &[u32]) -> u32 {
    t.barrier();
    weigh(items)
}

#[restrict(amp)]
fn wrapped(tile: &TileView<u32>) -> Option<&[u32]> {
    Some(tile)
}

#[test]
fn a_slice_of_written_memory_may_not_cross_a_barrier() -> amp::Result<()> {
    fn run<const WAY: u32>(y: &mut Array<u32>) -> amp::Result<()> {
        parallel_for_each(
            y.extent().tile::<4>(),
            amp!(|t| {
                let mut tile = t.tile_view([4]);
                tile[t.local] = 1;
                t.barrier();
                let items = if WAY == 0 { Some(front(&tile)) } else { wrapped(&tile) };
                if WAY < 2 {
                    t.barrier();
                }
                y[t] = if WAY == 2 { wait_then_weigh(t, &tile) } else { weigh(items.unwrap()) };
            }),
        )
    }
    let mut y = Array::zeros(4)?;
    for launch in [run::<0>, run::<1>, run::<2>] {
        assert_says(launch(&mut y), &["a reference into tile memory lives across a barrier"]);
    }
    run::<3>(&mut y)?;
    assert_eq!(y.to_vec()?, [14; 4]);
    Ok(())
}

#[test]
fn a_parameter_that_indexes_an_array_needs_no_type() -> amp::Result<()> {
    let (x, mut y) = (Array::from_slice(&[1.0f32, -4.0, 9.0])?, Array::<f32>::zeros(2)?);
    let kernel = amp!(|i| {
        let next = i + 1;
        y[next - 1] = x[next].abs();
    });
    parallel_for_each(2, kernel.fast_math())?;
    assert_eq!(y.to_vec()?, [4.0, 9.0]);
    Ok(())
}

#[restrict(cpu, amp)]
enum Source<'a> {
    Constant(Option<u32>),
    Table { scale: u32, items: Option<View<'a, u32>> },
}

#[test]
fn optional_arrays_and_views_are_captured() {
    let data = numbers(6);
    let launch =
        |y: &mut Array<u32>, bias: Option<&Array<u32, 2>>, mut copy: Option<&mut Array<u32>>, source: &Source| {
            let extra = bias.map(|_| &data[0]);
            parallel_for_each(
                3,
                amp!(|i| {
                    y[i] = bias.map_or(1, |bias| weigh(&bias.row(i))) + extra.copied().unwrap_or(0);
                    y[i] += match source {
                        Source::Constant(value) => value.unwrap_or(0),
                        Source::Table { scale, items } => items.as_ref().map_or(0, |items| scale * items[i]),
                    };
                    if let Some(copy) = &mut copy {
                        copy[i] = y[i];
                    }
                }),
            )
        };
    on_each(|| {
        let (bias, mut y, mut copy) = (Array::from_shape([3, 2], &data)?, Array::zeros(3)?, Array::zeros(3)?);
        launch(&mut y, None, None, &Source::Constant(Some(5)))?;
        assert_eq!(y.to_vec()?, [6; 3]);
        launch(&mut y, None, Some(&mut copy), &Source::Table { scale: 2, items: None })?;
        assert_eq!([y.to_vec()?, copy.to_vec()?], [[1; 3]; 2]);
        launch(&mut y, Some(&bias), None, &Source::Table { scale: 2, items: Some(View::new(6, &data)?) })?;
        assert_eq!(y.to_vec()?, [0, 1, 2].map(|i| weigh(&data[2 * i..][..2]) + data[0] + 2 * data[i]));

        let missing: Option<&Array<u32>> = None;
        let launched = parallel_for_each(3, amp!(|i| y[i] = missing.unwrap()[i]));
        assert_says(launched.and_then(|()| y.to_vec()), &["on a `None` value"]);
        let (present, mut view) = (Some(&copy), Some(y.view_mut()));
        let mut kernel = amp!(|i: usize| view.as_mut().unwrap()[i] = present.unwrap()[i] + 1);
        parallel_for_each(3, &mut kernel)?;
        kernel(0);
        drop(kernel);
        drop(view);
        assert_eq!(y.to_vec()?, [2; 3]);
        Ok(())
    });
}

#[test]
fn slices_compile_to_what_indexing_does() -> amp::Result<()> {
    let (n, width) = (1 << 14, 32);
    let (grid, mut line) = (Array::<f32, 2>::zeros([n, width])?, Array::<f32>::zeros(n * width)?);
    let kernel = amp!(|i| {
        let (own, row) = (&mut line[i * width..(i + 1) * width], &grid.row(i)[..4]);
        for k in 0..own.len() {
            own[k] += row[0] * row[1] - row[2] * row[3];
        }
    });
    let text = amp::support::wgsl(n, kernel)?;
    // No check is left, every thread's loop is as long, and the row is read four words at a time.
    let [has_checks, is_uniform] = ["fault =", "< width_1;"].map(|words| text.contains(words));
    assert!(!has_checks && is_uniform, "{text}");
    assert!(text.contains("grid_1: array<vec4<f32>>") || amp::accelerator()?.info().is_cpu, "{text}");
    Ok(())
}

#[test]
fn the_rows_of_large_arrays_are_read_and_written_in_vectors() {
    let rows = 1 << 15;
    on_each(|| {
        for (width, margin) in [(12, 0), (12, 4), (12, 3), (10, 0)] {
            let mut data = numbers(rows * width);
            let mut grid = Array::from_shape([rows, width], &data)?;
            let mut all = grid.view_mut();
            let mut part = all.section([1, margin], [rows - 1, 8])?;
            parallel_for_each(rows - 1, amp!(|i| part.row(i)[4..8].reverse()))?;
            data.chunks_mut(width).skip(1).for_each(|row| row[margin + 4..][..4].reverse());
            drop(part);
            assert!(all.to_vec()? == data, "for {width} and {margin}");
        }
        Ok(())
    });
}
