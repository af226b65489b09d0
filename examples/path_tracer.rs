//! Renders a scene in `path_tracer.jpg`: `cargo run --release --example path_tracer --features glam`.
//!
//! It shows enums, traits, iterators and glam in a kernel. Nothing in `tracer` knows of the GPU but one attribute.

mod common;

use amp::prelude::*;
use amp::random::Rng;
use glam::{Vec3, vec3};
use tracer::{Floor, Material, Sphere};

const PICTURE: [usize; 2] = [240, 720];
const SAMPLES: usize = 400;

#[restrict(cpu, amp)]
mod tracer {
    use amp::random::Rng;
    use glam::{Vec3, vec3};

    const MAX_BOUNCES: u32 = 10;
    /// A hit that is nearer than this is the surface that the ray has just left.
    const MIN_DISTANCE: f32 = 1e-3;

    #[derive(Clone, Copy)]
    pub struct Ray {
        pub origin: Vec3,
        pub direction: Vec3,
    }

    #[derive(Clone, Copy)]
    pub enum Material {
        Matte(Vec3),
        Metal { tint: Vec3, roughness: f32 },
        Glass { index: f32 },
        Lamp(Vec3),
    }

    pub struct Hit {
        distance: f32,
        normal: Vec3,
        material: Material,
    }

    pub trait Surface {
        fn hit(&self, ray: Ray) -> Option<Hit>;
    }

    #[derive(Clone, Copy)]
    pub struct Sphere {
        pub centre: Vec3,
        pub radius: f32,
        pub material: Material,
    }

    impl Surface for Sphere {
        fn hit(&self, ray: Ray) -> Option<Hit> {
            let towards = self.centre - ray.origin;
            let middle = towards.dot(ray.direction);
            let square = middle * middle - towards.length_squared() + self.radius * self.radius;
            let half_chord = (square > 0.0).then(|| square.sqrt())?;
            let distance = [middle - half_chord, middle + half_chord].into_iter().find(|&d| d > MIN_DISTANCE)?;
            Some(Hit { distance, normal: (distance * ray.direction - towards).normalize(), material: self.material })
        }
    }

    /// The plane `y = 0`, chequered in two colours.
    #[derive(Clone, Copy)]
    pub struct Floor(pub Vec3, pub Vec3);

    impl Surface for Floor {
        fn hit(&self, ray: Ray) -> Option<Hit> {
            let distance = -ray.origin.y / ray.direction.y;
            (MIN_DISTANCE..1e4).contains(&distance).then(|| {
                let square = (ray.origin + distance * ray.direction).floor();
                let colour = if (square.x + square.z) as i32 % 2 == 0 { self.0 } else { self.1 };
                Hit { distance, normal: Vec3::Y, material: Material::Matte(colour) }
            })
        }
    }

    impl<S: Surface, const N: usize> Surface for [S; N] {
        fn hit(&self, ray: Ray) -> Option<Hit> {
            self.iter().map(|surface| surface.hit(ray)).fold(None, nearer)
        }
    }

    impl<A: Surface, B: Surface> Surface for (A, B) {
        fn hit(&self, ray: Ray) -> Option<Hit> {
            nearer(self.0.hit(ray), self.1.hit(ray))
        }
    }

    fn nearer(a: Option<Hit>, b: Option<Hit>) -> Option<Hit> {
        match (a, b) {
            (Some(a), Some(b)) => Some(if a.distance < b.distance { a } else { b }),
            (a, b) => a.or(b),
        }
    }

    fn any_direction(rng: &mut Rng) -> Vec3 {
        let (z, (sin, cos)) = (2.0 * rng.next_f32() - 1.0, (std::f32::consts::TAU * rng.next_f32()).sin_cos());
        vec3(cos, sin, 0.0) * (1.0 - z * z).sqrt() + Vec3::Z * z
    }

    /// Refracts, or reflects with Schlick's probability.
    fn through_glass(direction: Vec3, normal: Vec3, index: f32, rng: &mut Rng) -> Vec3 {
        let (normal, ratio) = if direction.dot(normal) < 0.0 { (normal, 1.0 / index) } else { (-normal, index) };
        let head_on = ((1.0 - index) / (1.0 + index)).powi(2);
        let reflectance = head_on + (1.0 - head_on) * (1.0 + direction.dot(normal)).powi(5);
        let refracted = direction.refract(normal, ratio);
        if refracted == Vec3::ZERO || rng.next_f32() < reflectance { direction.reflect(normal) } else { refracted }
    }

    pub fn sky(direction: Vec3) -> Vec3 {
        vec3(0.95, 0.8, 0.7).lerp(vec3(0.2, 0.35, 0.7), direction.y.max(0.0).sqrt())
    }

    /// The light that arrives along one random path.
    pub fn trace(scene: &impl Surface, mut ray: Ray, rng: &mut Rng) -> Vec3 {
        let mut kept = Vec3::ONE;
        for _ in 0..MAX_BOUNCES {
            let Some(Hit { distance, normal, material }) = scene.hit(ray) else {
                return kept * sky(ray.direction);
            };
            let (tint, onwards) = match material {
                Material::Lamp(light) => return kept * light,
                Material::Matte(tint) => (tint, normal + any_direction(rng)),
                Material::Metal { tint, roughness } => {
                    (tint, ray.direction.reflect(normal) + roughness * any_direction(rng))
                }
                Material::Glass { index } => (Vec3::ONE, through_glass(ray.direction, normal, index, rng)),
            };
            kept *= tint;
            ray = Ray { origin: ray.origin + distance * ray.direction, direction: onwards.normalize_or(normal) };
        }
        Vec3::ZERO
    }

    /// A ray from the camera through a random point of this pixel.
    pub fn look([row, column]: [usize; 2], [height, width]: [usize; 2], rng: &mut Rng) -> Ray {
        let x = column as f32 + rng.next_f32() - width as f32 / 2.0;
        let y = height as f32 * 0.22 - row as f32 - rng.next_f32();
        Ray { origin: vec3(0.0, 2.0, 10.0), direction: vec3(x, y, -3.0 * height as f32).normalize() }
    }
}

type Scene = ([Sphere; 7], Floor);

fn scene() -> Scene {
    let ball = |x, z, radius, material| Sphere { centre: vec3(x, radius, z), radius, material };
    let balls = [
        ball(-2.6, -0.5, 1.0, Material::Matte(vec3(0.75, 0.15, 0.06))),
        ball(0.0, 0.5, 1.0, Material::Glass { index: 1.5 }),
        ball(2.6, -0.5, 1.0, Material::Metal { tint: Vec3::splat(0.85), roughness: 0.0 }),
        ball(-3.6, 1.4, 0.45, Material::Metal { tint: vec3(0.9, 0.65, 0.25), roughness: 0.25 }),
        ball(3.7, 1.4, 0.45, Material::Matte(vec3(0.08, 0.25, 0.6))),
        ball(-1.3, 1.8, 0.3, Material::Lamp(vec3(5.0, 3.0, 1.2))),
        ball(1.4, 1.8, 0.3, Material::Matte(vec3(0.1, 0.5, 0.25))),
    ];
    (balls, Floor(Vec3::splat(0.75), Vec3::splat(0.3)))
}

/// The mean light at each pixel. Each launch takes one sample, since drivers reset a GPU whose kernel runs for seconds.
fn render(scene: &Scene, size: [usize; 2], samples: usize) -> amp::Result<Array<Vec3, 2>> {
    let mut light = Array::<Vec3, 2>::zeros(size)?;
    for sample in common::progress(samples) {
        parallel_for_each(
            size,
            amp!(|[row, column]| {
                let rng = &mut Rng::new(sample as u64, (row * size[1] + column) as u64);
                light[[row, column]] +=
                    tracer::trace(scene, tracer::look([row, column], size, rng), rng) / samples as f32;
            }),
        )?;
        // Launches queue, and the bar should show what is done.
        light.accelerator().wait()?;
    }
    Ok(light)
}

fn main() -> anyhow::Result<()> {
    let (light, mut pixels) = (render(&scene(), PICTURE, SAMPLES)?, Array::zeros(PICTURE)?);
    parallel_for_each(
        PICTURE,
        amp!(|at| pixels[at] = light[at].extend(1.0).to_array().map(|level| (255.0 * level.powf(1.0 / 2.2)) as u8)),
    )?;
    common::save(common::download(&pixels)?, "path_tracer.jpg")
}

#[test]
fn matches_plain_loops() {
    let (scene, size) = (scene(), [12, 36]);
    let plain = |pixel: usize, sample| {
        let rng = &mut Rng::new(sample, pixel as u64);
        tracer::trace(&scene, tracer::look([pixel / size[1], pixel % size[1]], size, rng), rng)
    };
    common::harness::on_each(|| {
        let light = render(&scene, size, 2)?.to_vec()?;
        // The last bit of a square root can send a path to the other side of an edge.
        let strays =
            (0..light.len()).filter(|&i| !light[i].abs_diff_eq((plain(i, 0) + plain(i, 1)) / 2.0, 1e-3)).count();
        assert!(strays <= light.len() / 100, "{strays} pixels differ");
        Ok(())
    });
}

#[test]
fn a_mirror_shows_the_sky_behind_the_viewer() {
    let mirror =
        Sphere { centre: Vec3::ZERO, radius: 1.0, material: Material::Metal { tint: Vec3::X, roughness: 0.0 } };
    let down = tracer::Ray { origin: 3.0 * Vec3::Y, direction: -Vec3::Y };
    assert_eq!(tracer::trace(&mirror, down, &mut Rng::new(0, 0)), Vec3::X * tracer::sky(Vec3::Y));
}
