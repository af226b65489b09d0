//! Tiled kernels, against the same work with no tiles.

use std::hint::black_box;

use amp::prelude::*;
use amp::{Result, Tile1, Tile2, TiledIndex};
use rayon::prelude::*;

use crate::memory::clamped;
use crate::{compare, noise, widest};

pub fn run() -> Result<()> {
    let n = black_box(512);
    // Whole numbers, whose sums are exact in any order.
    let plain = Vec::from_iter(noise(4 * n * n).map(|bits| (bits % 8) as f32));
    on_line(&plain)?;
    on_grid(&plain[..n * n], n)
}

fn on_line(plain: &[f32]) -> Result<()> {
    let line = Array::from_slice(plain)?;
    let tiles = line.extent().tile::<256>();
    let tree = |sums: &mut Array<f32>| {
        let kernel = amp!(|t: TiledIndex<Tile1<256>>| {
            let mut slots = t.tile_static::<[f32; 256]>();
            slots[t.local] = line[t];
            let mut stride = 128;
            while stride > 0 {
                t.barrier();
                if t.local < stride {
                    slots[t.local] += slots[t.local + stride];
                }
                stride /= 2;
            }
            if t.local == 0 {
                sums[t.tile] = slots[0];
            }
        });
        parallel_for_each(tiles, kernel)
    };
    let sums = by_rows!(16, |y, x| plain[(16 * y + x) * 256..][..256].iter().sum::<f32>());
    compare("tiled sum, as a tree", [plain.len() / 256], tree, sums)?;
    let reduce = |sums: &mut Array<f32>| {
        let kernel = amp!(|t: TiledIndex<Tile1<256>>| {
            let total = t.reduce(line[t], |a, b| a + b);
            if t.local == 0 {
                sums[t.tile] = total;
            }
        });
        parallel_for_each(tiles, kernel)
    };
    compare("tiled sum, by `reduce`", [plain.len() / 256], reduce, sums)?;
    let scan =
        |out: &mut Array<f32>| parallel_for_each(tiles, amp!(|t| out[t] = t.inclusive_scan(line[t], |a, b| a + b)));
    compare("tiled scan", [plain.len()], scan, |out| {
        out.par_chunks_mut(256).zip(plain.par_chunks(256)).for_each(|(out, line)| {
            let mut sum = 0.0;
            for (out, item) in out.iter_mut().zip(line) {
                sum += item;
                *out = sum;
            }
        })
    })
}

fn on_grid(plain: &[f32], n: usize) -> Result<()> {
    let (grid, last) = (Array::from_shape([n, n], plain)?, n - 1);
    let tiles = grid.extent().tile::<16, 16>();
    let multiply = |c: &mut Array<f32, 2>| {
        let kernel = amp!(|t: TiledIndex<Tile2<16, 16>>| {
            let ([row, col], [y, x]) = (t.global, t.local);
            let (mut a, mut b) = (t.tile_static::<[[f32; 16]; 16]>(), t.tile_static::<[[f32; 16]; 16]>());
            let mut sum = 0.0;
            for first in (0..n).step_by(16) {
                (a[y][x], b[y][x]) = (grid[[row, first + x]], grid[[first + y, col]]);
                t.barrier();
                for k in 0..16 {
                    sum += a[y][k] * b[k][x];
                }
                t.barrier();
            }
            c[t] = sum;
        });
        parallel_for_each(tiles, kernel)
    };
    compare("tiled product", [n, n], multiply, |c| {
        c.par_chunks_mut(n).zip(plain.par_chunks(n)).for_each(|(c, a)| {
            c.fill(0.0);
            widest(|| {
                a.iter().zip(plain.chunks(n)).for_each(|(a, b)| c.iter_mut().zip(b).for_each(|(c, b)| *c += a * b))
            });
        })
    })?;
    let transpose = |out: &mut Array<f32, 2>| {
        let kernel = amp!(|t: TiledIndex<Tile2<16, 16>>| {
            let ([y, x], [top, left]) = (t.local, t.origin);
            let mut square = t.tile_static::<[[f32; 17]; 16]>();
            square[y][x] = grid[t];
            t.barrier();
            out[[left + y, top + x]] = square[x][y];
        });
        parallel_for_each(tiles, kernel)
    };
    compare("tiled transpose", [n, n], transpose, by_rows!(n, |y, x| plain[x * n + y]))?;
    let halo = |out: &mut Array<f32, 2>| {
        let kernel = amp!(|t: TiledIndex<Tile2<16, 16>>| {
            let ([y, x], [top, left]) = (t.local, t.origin);
            let mut near = t.tile_static::<[[f32; 18]; 18]>();
            for k in (16 * y + x..18 * 18).step_by(256) {
                let [row, col] = [top + k / 18, left + k % 18].map(|index| index.saturating_sub(1).min(last));
                near[k / 18][k % 18] = grid[[row, col]];
            }
            t.barrier();
            out[t] = near[y + 1][x + 1] + near[y][x + 1] + near[y + 2][x + 1] + near[y + 1][x] + near[y + 1][x + 2];
        });
        parallel_for_each(tiles, kernel)
    };
    let sums = by_rows!(n, |y, x| clamped([y, x], last, |y, x| plain[y * n + x]).iter().sum::<f32>());
    compare("tiled stencil", [n, n], halo, sums)
}
