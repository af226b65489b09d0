//! A wgpu application draws a strange attractor in `wgpu_app.png`: `cargo run --release --example wgpu_app`.
//!
//! The application opens the device and owns the vertex buffer. Kernels move the points in it, and nothing is copied.

#[path = "../common/mod.rs"]
mod common;
mod renderer;

use amp::prelude::*;
use amp::wgpu::BufferUsages;
use image::RgbaImage;
use renderer::Renderer;

/// One step of de Jong's map, scaled to the square from -1 to 1.
#[restrict(cpu, amp)]
fn jump([x, y]: [f32; 2]) -> [f32; 2] {
    [((2.8 * y).sin() - (-4.6 * x).cos()) / 2.0, ((4.8 * x).sin() - (-4.2 * y).cos()) / 2.0]
}

#[restrict(cpu, amp)]
fn start(i: usize, count: usize) -> [f32; 2] {
    [i as f32 / count as f32, 0.3]
}

fn draw_attractor(renderer: &Renderer, count: usize, steps: usize) -> anyhow::Result<RgbaImage> {
    let usage = BufferUsages::VERTEX | BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    let vertices = renderer.buffer(count * size_of::<[f32; 2]>(), usage);

    let accelerator = Accelerator::from_wgpu(renderer.device.clone(), renderer.queue.clone())?;
    let mut points = Array::<[f32; 2]>::from_buffer(&accelerator, count, vertices.clone())?;
    parallel_for_each(count, amp!(|i| points[i] = start(i, count)))?;
    for _ in 0..steps {
        parallel_for_each(count, amp!(|i| points[i] = jump(points[i])))?;
    }
    // The launches are on the application's queue already, so this draws what they write.
    let picture = renderer.draw(&vertices)?;
    // wgpu knows nothing of a kernel's faults.
    accelerator.wait()?;
    Ok(picture)
}

fn main() -> anyhow::Result<()> {
    common::save(draw_attractor(&Renderer::new()?, 600_000, 30)?, "wgpu_app.png")
}

#[test]
fn draws_the_points_that_a_plain_loop_finds() {
    if common::harness::ACCELERATORS.iter().all(|accelerator| accelerator.info().is_cpu) {
        return;
    }
    let picture = draw_attractor(&Renderer::new().unwrap(), 20, 2).unwrap();
    let lit: Vec<_> = picture.enumerate_pixels().filter(|(_, _, pixel)| pixel[2] > 0).collect();
    assert_eq!(lit.len(), 20);
    let to_pixels = |coordinate: f32| (coordinate + 1.0) / 2.0 * renderer::SIDE as f32 - 0.5;
    for [x, y] in (0..20).map(|i| jump(jump(start(i, 20)))) {
        let is_near = |column: u32, row: u32| (column as f32 - to_pixels(x)).hypot(row as f32 - to_pixels(-y)) < 1.0;
        assert!(lit.iter().any(|&(column, row, _)| is_near(column, row)), "nothing is drawn at {x}, {y}");
    }
}
