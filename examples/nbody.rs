//! Two galaxies collide, in `nbody.gif`: `cargo run --release --example nbody --features glam`.
//!
//! It shows tiles: each tile copies a batch of bodies into its own memory, where all its threads read them.

mod common;

use std::f32::consts::TAU;

use amp::prelude::*;
use amp::random::Rng;
use common::Pixel;
use glam::{Quat, Vec3, vec3};

const STARS_PER_GALAXY: usize = 2000;
const FRAMES: usize = 120;
const STEPS_PER_FRAME: usize = 6;
const TIME_STEP: f32 = 0.02;
const SIDE: usize = 400;
const TILE: usize = 128;
/// Added to each squared distance, which keeps a close pass finite and a body's pull on itself zero.
const SOFTENING: f32 = 0.01;

#[restrict(amp)]
#[derive(Clone, Copy, Debug, Default)]
struct Body {
    position: Vec3,
    velocity: Vec3,
    mass: f32,
}

/// One step of symplectic Euler, in which every body pulls on every other.
fn step(now: &Array<Body>, next: &mut Array<Body>) -> amp::Result<()> {
    parallel_for_each(
        now.extent().tile::<TILE>().pad(),
        amp!(|t| {
            // The threads that pad the last tile must reach the barriers too, so they carry bodies with no mass.
            let body = |i| if i < now.len() { now[i] } else { Body::default() };
            let (mut me, mut pull) = (body(t.global), Vec3::ZERO);
            let mut batch = t.tile_static::<[(Vec3, f32); TILE]>();
            for first in (0..now.len()).step_by(TILE) {
                let Body { position, mass, .. } = body(first + t.local);
                batch[t.local] = (position, mass);
                t.barrier();
                for &(position, mass) in batch.iter() {
                    let towards = position - me.position;
                    pull += towards * mass * amp::math::rsqrt(towards.length_squared() + SOFTENING).powi(3);
                }
                t.barrier();
            }
            me.velocity += pull * TIME_STEP;
            me.position += me.velocity * TIME_STEP;
            if t.global < now.len() {
                next[t] = me;
            }
        }),
    )
}

/// Counts the bodies over each pixel, and makes that its brightness.
fn draw(bodies: &Array<Body>) -> amp::Result<Array<Pixel, 2>> {
    let (mut counts, mut pixels) = (Array::<u32, 2>::zeros([SIDE; 2])?, Array::zeros([SIDE; 2])?);
    let shared = counts.atomic();
    parallel_for_each(
        bodies.extent(),
        amp!(|i| {
            let [x, y, _] = ((bodies[i].position / 8.0 + 0.5) * SIDE as f32).to_array();
            if (0.0..SIDE as f32).contains(&x) && (0.0..SIDE as f32).contains(&y) {
                shared[[y as usize, x as usize]].fetch_add(1);
            }
        }),
    )?;
    parallel_for_each(
        pixels.extent(),
        amp!(|at| {
            let level = |gain: u32| (counts[at] * gain).min(255) as u8;
            pixels[at] = [level(110), level(140), level(220), 255];
        }),
    )?;
    Ok(pixels)
}

/// A heavy core, and a disc of light stars in orbit around it.
fn galaxy(core: Body, tilt: f32, stars: usize, rng: &mut Rng) -> Vec<Body> {
    let star = |_| {
        let turn = Quat::from_rotation_x(tilt) * Quat::from_rotation_z(TAU * rng.next_f32());
        let radius = 0.25 + rng.next_f32();
        Body {
            position: core.position + turn * Vec3::X * radius,
            velocity: core.velocity + turn * Vec3::Y * (core.mass / radius).sqrt(),
            mass: 0.05 * core.mass / stars as f32,
        }
    };
    (0..stars).map(star).chain([core]).collect()
}

fn collision(stars_per_galaxy: usize) -> Vec<Body> {
    let core =
        |side: f32| Body { position: side * vec3(2.4, 0.8, 0.0), velocity: side * vec3(-0.2, 0.17, 0.0), mass: 1.0 };
    let rng = &mut Rng::new(1, 0);
    [galaxy(core(-1.0), 0.0, stars_per_galaxy, rng), galaxy(core(1.0), 0.9, stars_per_galaxy, rng)].concat()
}

fn main() -> anyhow::Result<()> {
    let mut now = Array::from_slice(&collision(STARS_PER_GALAXY))?;
    let mut next = Array::zeros(now.extent())?;
    common::animate("nbody.gif", FRAMES, |_| {
        for _ in 0..STEPS_PER_FRAME {
            step(&now, &mut next)?;
            std::mem::swap(&mut now, &mut next);
        }
        common::download(&draw(&now)?)
    })
}

#[test]
fn matches_plain_loops() {
    // More than one tile, and not a whole number of them.
    let bodies = collision(70);
    common::harness::on_each(|| {
        let (now, mut next) = (Array::from_slice(&bodies)?, Array::zeros(bodies.len())?);
        step(&now, &mut next)?;
        for (old, new) in bodies.iter().zip(next.to_vec()?) {
            let pull = |other: &Body| {
                let towards = other.position - old.position;
                other.mass * towards / (towards.length_squared() + SOFTENING).powf(1.5)
            };
            let velocity = old.velocity + TIME_STEP * bodies.iter().map(pull).sum::<Vec3>();
            assert!(new.velocity.abs_diff_eq(velocity, 1e-5), "{new:?} should have the velocity {velocity}");
            assert!(new.position.abs_diff_eq(old.position + TIME_STEP * velocity, 1e-5), "{new:?}");
        }

        let at = |x| Body { position: vec3(x, 0.0, 0.0), ..Body::default() };
        let pixels = draw(&Array::from_slice(&[at(0.0), at(0.001), at(-9.0)])?)?;
        assert_eq!(pixels.get([SIDE / 2; 2])?, [220, 255, 255, 255]);
        assert_eq!(pixels.get([SIDE / 2, 0])?, [0, 0, 0, 255]);
        Ok(())
    });
}
