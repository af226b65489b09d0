//! The kernels that amp's side writes without tiles.

use cubecl::prelude::*;

use crate::problem::{Problem, Variant, Vec4, launch, line, square};

const GROUPS: [usize; 2] = [64, 256];
const SHAPES: [[u32; 2]; 3] = [[8, 8], [16, 16], [64, 4]];

#[cube(launch_unchecked)]
fn saxpy_kernel(x: &[Vec4<f32>], y: &mut [Vec4<f32>], vectors: usize, a: f32) {
    if ABSOLUTE_POS < vectors {
        y[ABSOLUTE_POS] += Vector::new(a) * x[ABSOLUTE_POS];
    }
}

pub fn saxpy(problem: &Problem) -> Vec<Variant> {
    let (vectors, a) = (problem.size / 4, problem.float(1));
    let variant = |group| {
        problem.variant(format!("vec4 group={group}"), move |client, inputs, y| {
            launch!(saxpy_kernel, client, line(vectors, group), inputs[0].arg(), y.arg(), vectors, a)
        })
    };
    GROUPS.map(variant).into()
}

#[cube(launch_unchecked)]
fn stencil_kernel(grid: &[f32], out: &mut [f32], side: usize) {
    let (row, col) = (ABSOLUTE_POS_Y as usize, ABSOLUTE_POS_X as usize);
    if row < side && col < side {
        let i = row * side + col;
        let north = grid[select(row > 0, i - side, i)];
        let south = grid[select(row + 1 < side, i + side, i)];
        let west = grid[select(col > 0, i - 1, i)];
        let east = grid[select(col + 1 < side, i + 1, i)];
        out[i] = 0.2 * (grid[i] + north + south + west + east);
    }
}

pub fn stencil(problem: &Problem) -> Vec<Variant> {
    let side = problem.size;
    let variant = |shape| {
        problem.variant(format!("{shape:?}"), move |client, inputs, out| {
            launch!(stencil_kernel, client, square(side, shape), inputs[0].arg(), out.arg(), side)
        })
    };
    SHAPES.map(variant).into()
}

#[cube(launch_unchecked)]
fn mandelbrot_kernel(counts: &mut [u32], side: u32, spacing: f32, limit: u32) {
    if ABSOLUTE_POS_Y < side && ABSOLUTE_POS_X < side {
        let re = f32::cast_from(ABSOLUTE_POS_X) * spacing - 2.0;
        let im = f32::cast_from(ABSOLUTE_POS_Y) * spacing - 1.25;
        let mut x = 0.0f32;
        let mut y = 0.0f32;
        let mut count = 0u32;
        while count < limit && x * x + y * y <= 4.0 {
            let next_x = x * x - y * y + re;
            y = 2.0 * x * y + im;
            x = next_x;
            count += 1;
        }
        counts[(ABSOLUTE_POS_Y * side + ABSOLUTE_POS_X) as usize] = count;
    }
}

pub fn mandelbrot(problem: &Problem) -> Vec<Variant> {
    let (side, spacing, limit) = (problem.size, problem.float(1), problem.params[2]);
    let variant = |shape| {
        problem.variant(format!("{shape:?}"), move |client, _, counts| {
            launch!(mandelbrot_kernel, client, square(side, shape), counts.arg(), side as u32, spacing, limit)
        })
    };
    SHAPES.map(variant).into()
}

#[cube]
fn pull(me: Vec4<f32>, other: Vec4<f32>, softening: f32) -> Vec4<f32> {
    let mut offset = other - me;
    offset.insert(3usize, 0.0f32);
    let (x, y, z) = (offset.extract(0usize), offset.extract(1usize), offset.extract(2usize));
    let inverse = (x * x + y * y + z * z + softening).inverse_sqrt();
    offset * Vector::new(other.extract(3usize) * inverse * inverse * inverse)
}

/// A `tile` of 0 reads the other bodies straight from memory.
#[cube(launch_unchecked)]
fn nbody_kernel(bodies: &[Vec4<f32>], out: &mut [Vec4<f32>], count: usize, softening: f32, #[comptime] tile: usize) {
    let me = bodies[ABSOLUTE_POS.min(count - 1)];
    let mut sum = Vec4::<f32>::new(0.0f32);
    if comptime!(tile == 0) {
        for other in 0..count {
            sum += pull(me, bodies[other], softening);
        }
    } else {
        let mut others = Shared::<[Vec4<f32>]>::new_slice(tile);
        for first in range_stepped(0, count, tile) {
            let mine = first + UNIT_POS_X as usize;
            others[UNIT_POS_X as usize] = select(mine < count, bodies[mine.min(count - 1)], Vec4::<f32>::new(0.0f32));
            sync_cube();
            for other in 0..tile {
                sum += pull(me, others[other], softening);
            }
            sync_cube();
        }
    }
    if ABSOLUTE_POS < count {
        out[ABSOLUTE_POS] = sum;
    }
}

pub fn nbody(problem: &Problem) -> Vec<Variant> {
    let (count, softening) = (problem.size, problem.float(1));
    let variant = |(group, tile)| {
        problem.variant(format!("group={group} tile={tile}"), move |client, inputs, out| {
            launch!(nbody_kernel, client, line(count, group), inputs[0].arg(), out.arg(), count, softening, tile)
        })
    };
    [(64, 0), (256, 0), (64, 64), (256, 256)].map(variant).into()
}

#[cube(launch_unchecked)]
fn blur_kernel(picture: &[u32], out: &mut [u32], side: usize, #[comptime] along_rows: bool) {
    let (row, col) = (ABSOLUTE_POS_Y as usize, ABSOLUTE_POS_X as usize);
    if row < side && col < side {
        let mut shifts = Vec4::<u32>::new(0u32);
        #[unroll]
        for channel in 1..4usize {
            shifts.insert(channel, comptime!(8 * channel as u32).runtime());
        }
        let mut sums = Vec4::<u32>::new(128u32);
        #[unroll]
        for tap in 0..9usize {
            let pixel = if along_rows {
                picture[row * side + ((col + tap).max(4) - 4).min(side - 1)]
            } else {
                picture[((row + tap).max(4) - 4).min(side - 1) * side + col]
            };
            let weight = comptime!([1u32, 8, 28, 56, 70, 56, 28, 8, 1][tap]);
            sums += Vector::new(weight) * ((Vec4::<u32>::new(pixel) >> shifts) & Vector::new(255u32));
        }
        let bytes = (sums >> Vector::new(8u32)) << shifts;
        out[row * side + col] =
            bytes.extract(0usize) | bytes.extract(1usize) | bytes.extract(2usize) | bytes.extract(3usize);
    }
}

pub fn blur(problem: &Problem) -> Vec<Variant> {
    let side = problem.size;
    let variant = |shape| {
        let across = problem.scratch(side * side);
        problem.variant(format!("{shape:?}"), move |client, inputs, out| {
            launch!(blur_kernel, client, square(side, shape), inputs[0].arg(), across.arg(), side, true);
            launch!(blur_kernel, client, square(side, shape), across.arg(), out.arg(), side, false);
        })
    };
    SHAPES.map(variant).into()
}

/// `lanes` threads share a row.
#[cube(launch_unchecked)]
fn spmv_kernel(
    offsets: &[u32],
    columns: &[u32],
    values: &[f32],
    x: &[f32],
    y: &mut [f32],
    rows: usize,
    #[comptime] lanes: usize,
) {
    let (row, lane) = (ABSOLUTE_POS / lanes, ABSOLUTE_POS % lanes);
    let mut sum = 0.0f32;
    if row < rows {
        for entry in range_stepped(offsets[row] as usize + lane, offsets[row + 1] as usize, lanes) {
            sum += values[entry] * x[columns[entry] as usize];
        }
    }
    #[unroll]
    for step in 0..comptime!(lanes.ilog2()) {
        sum += plane_shuffle_xor(sum, 1u32 << step);
    }
    if lane == 0 && row < rows {
        y[row] = sum;
    }
}

pub fn spmv(problem: &Problem) -> Vec<Variant> {
    let rows = problem.size;
    let variant = |(group, lanes): (usize, usize)| {
        problem.variant(format!("group={group} lanes={lanes}"), move |client, inputs, y| {
            let [offsets, columns, values, x] = [0, 1, 2, 3].map(|input| inputs[input].arg());
            launch!(spmv_kernel, client, line(rows * lanes, group), offsets, columns, values, x, y.arg(), rows, lanes)
        })
    };
    let most = crate::collective::plane_size(&problem.client).unwrap_or(1);
    [(64, 1), (256, 1), (256, 4), (256, 8)].into_iter().filter(|&(_, lanes)| lanes <= most).map(variant).collect()
}

#[cube(launch_unchecked)]
fn add_kernel(y: &mut [f32], len: usize, amount: f32) {
    if ABSOLUTE_POS < len {
        y[ABSOLUTE_POS] += amount;
    }
}

pub fn launches(problem: &Problem) -> Vec<Variant> {
    let launches = problem.size;
    vec![problem.variant("plain".into(), move |client, _, y| {
        for amount in 1..=launches {
            launch!(add_kernel, client, line(y.words, y.words), y.arg(), y.words, amount as f32);
        }
    })]
}
