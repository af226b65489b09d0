//! A library of amp code as a user might write it: in edition 2021, with the dependency renamed and
//! strict lints. `tests/system/cross_crate.rs` calls it from kernels.

#![forbid(unsafe_code)]
#![deny(warnings)]

use std::ops::Add;

use gpu::prelude::*;

/// A point in the plane.
#[restrict(amp)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point<T> {
    /// Across.
    pub x: T,
    /// Up.
    pub y: T,
}

#[restrict(cpu, amp)]
impl<T: gpu::Number> Point<T> {
    /// The dot product.
    pub fn dot(self, other: Self) -> T {
        self.x * other.x + self.y * other.y
    }
}

#[restrict(cpu, amp)]
impl<T: Add<Output = T>> Add for Point<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

/// A function of position.
#[restrict(cpu, amp)]
pub trait Field {
    /// Its value at a point.
    fn at(&self, point: Point<f32>) -> f32;

    /// How much it rises over one step.
    fn rise(&self, from: Point<f32>, step: Point<f32>) -> f32 {
        self.at(from + step) - self.at(from)
    }
}

/// A field whose only data is private.
#[restrict(amp)]
#[derive(Clone, Copy)]
pub struct Slope(Point<f32>);

#[restrict(cpu, amp)]
impl Slope {
    /// The plane through the origin with these gradients.
    pub fn new(x: f32, y: f32) -> Self {
        Self(Point { x, y })
    }
}

#[restrict(cpu, amp)]
impl Field for Slope {
    fn at(&self, point: Point<f32>) -> f32 {
        self.0.dot(point)
    }
}

/// The sum of a field at `N` whole steps along the diagonal.
#[restrict(cpu, amp)]
pub fn sum_on_diagonal<const N: usize>(field: &impl Field) -> f32 {
    let mut sum = 0.0;
    for step in 0..N {
        sum += field.at(diagonal(step));
    }
    sum
}

#[restrict(cpu, amp)]
fn diagonal(step: usize) -> Point<f32> {
    Point { x: step as f32, y: step as f32 }
}

/// Applies `f` twice.
#[restrict(amp)]
pub fn twice<T>(f: impl Fn(T) -> T, value: T) -> T {
    f(f(value))
}

/// The line of the division in [`ratio`].
pub const RATIO_LINE: u32 = line!() + 5;

/// Faults if `divisor` is zero.
#[restrict(amp)]
pub fn ratio(dividend: u32, divisor: u32) -> u32 {
    dividend / divisor
}

/// Multiplies each value by `factor` twice, with a launch of this crate's own.
pub fn scale_twice<T: gpu::Number>(values: &mut Array<T>, factor: T) -> gpu::Result<()> {
    parallel_for_each(values.extent(), amp!(|i| values[i] = twice(|value| value * factor, values[i])))
}

/// Calls a function and another macro of this crate, and has a variable of its own.
#[restrict(cpu, amp)]
#[macro_export]
macro_rules! scrambled {
    ($x:expr) => {{
        let kept = 7;
        assert!($x != 0, "nothing to scramble");
        $crate::scramble($crate::plus!($x, kept))
    }};
}

/// A sum.
#[restrict(cpu, amp)]
#[macro_export]
macro_rules! plus {
    ($a:expr, $b:expr) => {
        $a + $b
    };
}

/// What [`scrambled!`] calls.
#[restrict(cpu, amp)]
pub fn scramble(x: u32) -> u32 {
    x.reverse_bits()
}
