//! A ray-marched island, as a shader toy is written: noise in constant loops, under a scene that many places call.

use std::ops::{Add, Mul, Sub};

use amp::prelude::*;

#[restrict(cpu, amp)]
#[derive(Clone, Copy)]
struct Vector {
    x: f32,
    y: f32,
    z: f32,
}

#[restrict(cpu, amp)]
fn vector(x: f32, y: f32, z: f32) -> Vector {
    Vector { x, y, z }
}

#[restrict(cpu, amp)]
impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        vector(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

#[restrict(cpu, amp)]
impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

#[restrict(cpu, amp)]
impl Mul<f32> for Vector {
    type Output = Self;

    fn mul(self, by: f32) -> Self {
        vector(self.x * by, self.y * by, self.z * by)
    }
}

#[restrict(cpu, amp)]
impl Vector {
    fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    fn unit(self) -> Self {
        self * (1.0 / self.length())
    }

    fn towards(self, other: Self, share: f32) -> Self {
        self + (other - self) * share
    }
}

#[restrict(cpu, amp)]
fn hash(x: f32, y: f32) -> f32 {
    let scrambled = (x * 91.7 + y * 47.3).sin() * 2753.19;
    scrambled - scrambled.floor()
}

#[restrict(cpu, amp)]
fn noise(x: f32, y: f32) -> f32 {
    let (column, row) = (x.floor(), y.floor());
    let ease = |t: f32| t * t * (3.0 - 2.0 * t);
    let (u, v) = (ease(x - column), ease(y - row));
    let along = |row: f32| amp::math::lerp(hash(column, row), hash(column + 1.0, row), u);
    amp::math::lerp(along(row), along(row + 1.0), v)
}

#[restrict(cpu, amp)]
fn fbm(mut x: f32, mut y: f32) -> f32 {
    let (mut total, mut weight) = (0.0, 0.5);
    for _ in 0..6 {
        total += weight * noise(x, y);
        (x, y) = (1.7 * x + 1.1 * y, 1.7 * y - 1.1 * x);
        weight *= 0.5;
    }
    total
}

#[restrict(cpu, amp)]
fn waves(p: Vector, time: f32) -> f32 {
    let mut height = 0.0;
    for k in 1..5 {
        let (across, along) = (k as f32 * 2.4).sin_cos();
        let phase = (p.x * along + p.z * across) * k as f32 * 3.0 + time;
        height += (phase.sin() - 1.0).exp() * 0.04 / k as f32;
    }
    height
}

/// The distance to the nearest thing, and which thing that is.
#[restrict(cpu, amp)]
fn scene(p: Vector, time: f32) -> (f32, u32) {
    let land = (p.y + 0.7 - 1.6 * fbm(p.x * 0.6, p.z * 0.6)) * 0.6;
    let sea = p.y - waves(p, time);
    let mut nearest = if land < sea { (land, 0) } else { (sea, 1) };
    for k in 0..3 {
        let angle = time + k as f32 * 2.1;
        let balloon = (p - vector(angle.cos() * 1.5, 1.2, 4.0 + angle.sin())).length() - 0.3;
        if balloon < nearest.0 {
            nearest = (balloon, 2);
        }
    }
    nearest
}

#[restrict(cpu, amp)]
fn march(from: Vector, ray: Vector, time: f32) -> Option<(f32, u32)> {
    let mut travelled = 0.02;
    for _ in 0..96 {
        let (distance, thing) = scene(from + ray * travelled, time);
        if distance < 0.002 * travelled {
            return Some((travelled, thing));
        }
        travelled += distance;
        if travelled > 30.0 {
            break;
        }
    }
    None
}

#[restrict(cpu, amp)]
fn normal(p: Vector, time: f32) -> Vector {
    let slope = |step: Vector| scene(p + step, time).0 - scene(p - step, time).0;
    vector(slope(vector(0.01, 0.0, 0.0)), slope(vector(0.0, 0.01, 0.0)), slope(vector(0.0, 0.0, 0.01))).unit()
}

#[restrict(cpu, amp)]
fn soft_shadow(p: Vector, sun: Vector, time: f32) -> f32 {
    let (mut light, mut travelled) = (1.0f32, 0.05);
    for _ in 0..16 {
        let distance = scene(p + sun * travelled, time).0;
        light = light.min(8.0 * distance / travelled);
        travelled += distance.clamp(0.05, 0.5);
    }
    light.max(0.0)
}

#[restrict(cpu, amp)]
fn openness(p: Vector, normal: Vector, time: f32) -> f32 {
    let mut hidden = 0.0;
    for k in 1..=5 {
        let reach = 0.06 * k as f32;
        hidden += (reach - scene(p + normal * reach, time).0) * 0.7f32.powi(k);
    }
    (1.0 - 2.0 * hidden).clamp(0.0, 1.0)
}

#[restrict(cpu, amp)]
fn sky(ray: Vector, sun: Vector) -> Vector {
    let blue = vector(0.7, 0.8, 0.9).towards(vector(0.2, 0.4, 0.8), ray.y.max(0.0).sqrt());
    let height = ray.y.max(0.05);
    let cloud = (2.5 * fbm(ray.x / height, ray.z / height) - 1.2).clamp(0.0, 1.0);
    blue.towards(vector(1.0, 1.0, 1.0), cloud) + vector(1.0, 0.8, 0.5) * ray.dot(sun).max(0.0).powf(40.0)
}

#[restrict(cpu, amp)]
fn shade(from: Vector, ray: Vector, time: f32) -> Vector {
    let sun = vector(0.6, 0.5, 0.4).unit();
    let Some((travelled, thing)) = march(from, ray, time) else { return sky(ray, sun) };
    let p = from + ray * travelled;
    let normal = normal(p, time);
    let paint = match thing {
        0 => vector(0.2, 0.35, 0.1).towards(vector(0.5, 0.45, 0.4), fbm(p.x * 5.0, p.z * 5.0)),
        1 => vector(0.0, 0.15, 0.25).towards(sky(ray - normal * (2.0 * ray.dot(normal)), sun), 0.4),
        _ => vector(0.8, 0.15, 0.1),
    };
    let light = normal.dot(sun).max(0.0) * soft_shadow(p, sun, time) + 0.3 * openness(p, normal, time);
    (paint * light).towards(vector(0.7, 0.8, 0.9), 1.0 - (-0.004 * travelled * travelled).exp())
}

/// One pixel of a square picture, from four rays.
#[restrict(cpu, amp)]
pub fn pixel([row, column]: [usize; 2], side: usize, time: f32) -> [f32; 3] {
    let mut sum = vector(0.0, 0.0, 0.0);
    for down in 0..2 {
        for across in 0..2 {
            let at = |index: usize, half: usize| (2 * index + half) as f32 / side as f32 - 1.0;
            let ray = vector(at(column, across), -at(row, down) - 0.2, 1.5).unit();
            sum = sum + shade(vector(0.0, 1.5, 0.0), ray, time) * 0.25;
        }
    }
    [sum.x, sum.y, sum.z].map(|level| level.max(0.0).powf(1.0 / 2.2))
}
