#![allow(clippy::eq_op, clippy::needless_range_loop, reason = "kernels loop over ranges")]

use std::ops::{Add, AddAssign, Mul, Neg};

use amp::prelude::*;

use crate::harness::{assert_says, on_each};

#[restrict(cpu, amp)]
mod geometry {
    use std::ops::{Add, AddAssign, Mul, Neg};

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Vector<const N: usize>(pub [f32; N]);

    impl<const N: usize> Vector<N> {
        pub const ZERO: Self = Self([0.0; N]);

        pub fn splat(value: f32) -> Self {
            Self([value; N])
        }

        pub fn map(mut self, f: impl Fn(usize, f32) -> f32) -> Self {
            for k in 0..N {
                self.0[k] = f(k, self.0[k]);
            }
            self
        }

        #[restrict(cpu)]
        pub fn show(&self) -> String {
            format!("{self:?}")
        }
    }

    impl<const N: usize> Add for Vector<N> {
        type Output = Self;

        fn add(self, other: Self) -> Self::Output {
            self.map(|k, v| v + other.0[k])
        }
    }

    impl<const N: usize> AddAssign for Vector<N> {
        fn add_assign(&mut self, other: Self) {
            *self = *self + other;
        }
    }

    impl<const N: usize> Mul<f32> for Vector<N> {
        type Output = Self;

        fn mul(self, by: f32) -> Self {
            self.map(|_, v| v * by)
        }
    }

    impl<const N: usize> Mul<Vector<N>> for f32 {
        type Output = Vector<N>;

        fn mul(self, vector: Vector<N>) -> Vector<N> {
            vector * self
        }
    }

    impl<const N: usize> Neg for Vector<N> {
        type Output = Self;

        fn neg(self) -> Self {
            -1.0 * self
        }
    }

    pub trait Shape {
        const SIDES: u32 = 0;

        fn unit() -> Self;
        fn area(&self) -> f32;
        fn grow(&mut self, by: f32);

        fn doubled(&self) -> f32 {
            2.0 * self.area()
        }

        #[restrict(cpu)]
        fn name(&self) -> String {
            "shape".into()
        }
    }

    pub fn squared(x: f32) -> f32 {
        x * x
    }
}

use geometry::{Shape, Vector, squared as renamed};

#[restrict(amp)]
struct Square(f32);

#[restrict(cpu, amp)]
impl Shape for Square {
    const SIDES: u32 = 4;

    fn unit() -> Self {
        Square(1.0)
    }

    fn area(&self) -> f32 {
        geometry::squared(self.0)
    }

    fn grow(&mut self, by: f32) {
        self.0 += by;
    }
}

#[restrict(amp)]
struct Stack<S>(S, f32);

#[restrict(cpu, amp)]
impl<S: Shape> geometry::Shape for Stack<S> {
    fn unit() -> Self {
        Self(S::unit(), 2.0)
    }

    fn area(&self) -> f32 {
        self.0.area() * self.1
    }

    fn grow(&mut self, by: f32) {
        self.0.grow(by);
    }

    fn doubled(&self) -> f32 {
        -1.0
    }
}

#[restrict(cpu, amp)]
fn measure<S: Shape>(by: f32) -> (f32, f32, u32) {
    let mut shape = S::unit();
    shape.grow(by);
    (Shape::area(&shape), shape.doubled(), S::SIDES)
}

same! { traits(x: f32) -> [(f32, f32, u32); 3] {
    let mut square = <Square as Shape>::unit();
    square.grow(renamed(x));
    [measure::<Square>(x), measure::<Stack<Stack<Square>>>(x), (square.doubled(), Square::area(&square), Square::SIDES)]
} for [2.0] }

#[restrict(cpu, amp)]
fn combine<T>(a: T, b: T) -> T
where
    T: Add<Output = T> + AddAssign + Neg<Output = T> + Mul<f32, Output = T> + Copy,
{
    let mut sum = a + b;
    sum += -a * 0.5;
    sum
}

same! { operators_and_generics(x: f32) -> (f32, Vector<3>, Vector<1>, bool) {
    let vector = 2.0 * Vector([x, 1.0, 2.0]);
    (combine(x, 1.0), combine(vector, Vector::splat(x)), Vector::ZERO + Vector::<1>::splat(x), vector == Vector::ZERO)
} for [3.0] }

#[restrict(cpu, amp)]
fn shifted<const K: u32>(v: u32) -> u32 {
    v * 10 + K
}

#[restrict(cpu, amp)]
fn largest<T: PartialOrd + Copy, const N: usize>(values: &[T; N]) -> T {
    let mut best = values[0];
    for k in 1..N {
        if values[k] > best {
            best = values[k];
        }
    }
    best
}

same! { instances(x: u32) -> (u32, u32, u32, f32) {
    fn nested<T: Ord>(a: T, b: T) -> T { a.max(b) }
    (shifted::<1>(x), shifted::<2>(nested(x, 9)), largest(&[3, x]), largest(&[0.5, x as f32, 2.0]))
} for [4] }

/// Shares its methods' names with std's, and with a marked inherent one.
#[restrict(cpu, amp)]
trait Real: Copy + Add<Output = Self> {
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;

    fn root_of_double(self) -> Self {
        (self + self).abs().sqrt()
    }
}

#[restrict(cpu, amp)]
impl Real for f32 {
    fn sqrt(self) -> f32 {
        f32::sqrt(self) + 1000.0
    }

    fn abs(self) -> f32 {
        self.abs()
    }
}

#[restrict(amp)]
struct Tile(f32);

#[restrict(cpu, amp)]
impl Tile {
    fn area(&self) -> f32 {
        100.0
    }
}

#[restrict(cpu, amp)]
impl Shape for Tile {
    fn unit() -> Self {
        Tile(1.0)
    }

    fn area(&self) -> f32 {
        self.area() + self.0
    }

    fn grow(&mut self, _: f32) {}
}

#[restrict(cpu, amp)]
trait Described {
    fn tripled(&self) -> f32;
}

#[restrict(cpu, amp)]
impl<S: Shape> Described for S {
    fn tripled(&self) -> f32 {
        3.0 * self.area()
    }
}

same! { an_inherent_method_wins_as_in_rust(x: f32) -> [f32; 6] {
    [x.sqrt(), Real::sqrt(x), (-2.0 * x).root_of_double(), Tile(x).area(), Tile(x).doubled(), Described::tripled(&Tile(x))]
} for [4.0] }

#[restrict(amp)]
fn put(values: &mut Array<u32>, at: usize, value: impl Fn() -> u32) {
    values[at] = halve(value()) + seven();
}

#[restrict(amp)]
fn halve<T: amp::Number>(value: T) -> T {
    let one = value / value;
    value / (one + one)
}

#[restrict(amp)]
fn seven() -> u32 {
    7
}

#[test]
fn amp_only_functions() {
    on_each(|| {
        let (mut a, mut b) = (Array::zeros(2)?, Array::<f32>::zeros(2)?);
        let target = &mut a;
        parallel_for_each(
            2,
            amp!(|i| {
                put(target, i, || 20 + i as u32 * 2);
                b[i] = halve(3.0) + halve(8) as f32 + seven() as f32 + self::halve::<f32>(1.0);
            }),
        )?;
        assert_eq!((a.to_vec()?, b.to_vec()?), (vec![17, 18], vec![13.0; 2]));
        Ok(())
    });
}

#[test]
fn one_call_site_has_an_instance_for_each_generic_parameter() {
    fn run<T: amp::Number, const K: usize>(value: T, bias: T) -> amp::Result<T> {
        let mut out = Array::zeros(1)?;
        parallel_for_each(
            1,
            amp!(|i| for _ in 0..K {
                out[i] += value + bias
            }),
        )?;
        out.get(0)
    }
    on_each(|| {
        assert_eq!([run::<u32, 1>(4, 0)?, run::<u32, 2>(4, 1)?, run::<u32, 1>(4, 100)?], [4, 10, 104]);
        assert_eq!((run::<i32, 2>(-4, 1)?, run::<f32, 2>(0.5, 1.0)?), (-6, 3.0));
        Ok(())
    });
}

#[restrict(cpu, amp)]
trait Volume {
    fn volume(&self) -> f32;
}

#[restrict(cpu)]
impl Volume for Square {
    fn volume(&self) -> f32 {
        self.name().len() as f32
    }
}

#[restrict(cpu, amp)]
impl Volume for Tile {
    fn volume(&self) -> f32 {
        weigh(self)
    }
}

#[restrict(cpu, amp)]
fn weigh(_: &Tile) -> f32 {
    1.0
}

#[restrict(amp)]
fn volume_of(shape: &impl Volume) -> f32 {
    shape.volume()
}

#[test]
fn host_parts_stay_usable_on_the_host_only() {
    let shapes: [&dyn Volume; 2] = [&Square(1.0), &Tile(1.0)];
    assert_eq!(shapes.map(Volume::volume), [5.0, 1.0]);
    assert_eq!(Vector([1.0]).show(), "Vector([1.0])");
    on_each(|| {
        assert_says(parallel_for_each(1, amp!(|_| volume_of(&Square(1.0)))), &["AMP0002", "`volume`", "items.rs"]);
        Ok(())
    });
}
