//! Three flames wander under a cooling plate, in `heat.gif`: `cargo run --release --example heat`.
//!
//! It shows a stencil over two axes, and a loop of many launches that reads nothing back between frames.

mod common;

use amp::math::smoothstep;
use amp::prelude::*;
use common::Pixel;

const PLATE: [usize; 2] = [240, 400];
const FRAMES: usize = 120;
const STEPS_PER_FRAME: usize = 60;
/// The scheme is stable up to 0.25.
const DIFFUSION: f32 = 0.2;
const COOLING: f32 = 0.0004;
const FLAME_POWER: f32 = 0.03;
const FLAME_RADIUS: f32 = 7.0;

/// One explicit step of the heat equation. No heat crosses an edge, since the cell beyond it is the edge's own.
fn step(now: &Array<f32, 2>, next: &mut Array<f32, 2>, flames: [[f32; 2]; 3]) -> amp::Result<()> {
    parallel_for_each(
        now.extent(),
        amp!(|[row, column]| {
            let near = |offset| now[now.extent().offset_clamped([row, column], offset)];
            let here = now[[row, column]];
            let flow = near([-1, 0]) + near([1, 0]) + near([0, -1]) + near([0, 1]) - 4.0 * here;
            let is_lit =
                |[y, x]: &[f32; 2]| (row as f32 - y).powi(2) + (column as f32 - x).powi(2) < FLAME_RADIUS.powi(2);
            let gain = if flames.iter().any(is_lit) { FLAME_POWER } else { 0.0 };
            next[[row, column]] = here + DIFFUSION * flow - COOLING * here + gain;
        }),
    )
}

/// From black through red and yellow to white, in few enough levels for a GIF's palette.
#[restrict(amp)]
fn glow(temperature: f32) -> Pixel {
    let level = (temperature.sqrt() * 100.0).round() / 100.0;
    let channel = |start, end| (255.0 * smoothstep(start, end, level)) as u8;
    [channel(0.0, 0.5), channel(0.25, 0.9), channel(0.6, 1.3), 255]
}

fn flames_at(step: usize) -> [[f32; 2]; 3] {
    let (time, [height, width]) = (step as f32 / 1200.0, PLATE.map(|side| side as f32));
    let wave = |phase: f32| 0.5 + 0.4 * phase.sin();
    [0.0, 2.1, 4.2].map(|phase| [height * wave(2.0 * time + 2.0 * phase), width * wave(time + phase)])
}

fn main() -> anyhow::Result<()> {
    let (mut now, mut next, mut pixels) = (Array::zeros(PLATE)?, Array::zeros(PLATE)?, Array::zeros(PLATE)?);
    common::animate("heat.gif", FRAMES, |frame| {
        for number in frame * STEPS_PER_FRAME..(frame + 1) * STEPS_PER_FRAME {
            step(&now, &mut next, flames_at(number))?;
            std::mem::swap(&mut now, &mut next);
        }
        parallel_for_each(PLATE, amp!(|at| pixels[at] = glow(now[at])))?;
        common::download(&pixels)
    })
}

#[test]
fn matches_plain_loops() {
    let flames = [[0.5, 0.5], [14.0, 25.5], [-40.0, 0.0]];
    let mut plain = [[0.0f32; 31]; 19];
    for _ in 0..10 {
        let old = plain;
        for (y, x) in (0..19usize).flat_map(|y| (0..31usize).map(move |x| (y, x))) {
            let vertical = old[y.saturating_sub(1)][x] + old[(y + 1).min(18)][x];
            let flow = vertical + old[y][x.saturating_sub(1)] + old[y][(x + 1).min(30)] - 4.0 * old[y][x];
            plain[y][x] = old[y][x] + DIFFUSION * flow - COOLING * old[y][x];
            if flames.iter().any(|[fy, fx]: &[f32; 2]| (y as f32 - fy).hypot(x as f32 - fx) < FLAME_RADIUS) {
                plain[y][x] += FLAME_POWER;
            }
        }
    }
    common::harness::on_each(|| {
        let (mut now, mut next) = (Array::zeros([19, 31])?, Array::zeros([19, 31])?);
        for _ in 0..10 {
            step(&now, &mut next, flames)?;
            std::mem::swap(&mut now, &mut next);
        }
        assert_eq!(now.to_vec()?, plain.as_flattened());
        assert_eq!(amp::eval(amp!(|| [glow(0.0), glow(9.0)]))?, [[0, 0, 0, 255], [255; 4]]);
        Ok(())
    });
}
