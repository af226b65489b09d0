//! `num_complex::Complex`, with that crate's order of operations and its special cases.

// `#[library]` adds a mirror to a bound by its name, so these aliases mean std's traits alone.
use std::iter::{Product as StdProduct, Sum as StdSum};

use num_complex::Complex;

use super::num_traits::traits::{NumFloatMirror, OneMirror, ZeroMirror};
use super::operators::{Argument, add, div, mul, sub};
use crate::library::Number;

/// What amp code has a `Complex` of.
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't compute with `{Self}` as a number",
    note = "use an integer or a float; for a generic type, add the bound `amp::Number`"
)]
pub trait Part: num_traits::Num + Number + ZeroMirror + OneMirror {}

#[diagnostic::do_not_recommend]
impl<T: num_traits::Num + Number + ZeroMirror + OneMirror> Part for T {}

#[library(foreign)]
#[derive(Clone, Copy, Default, PartialEq)]
struct Complex<T> {
    pub re: T,
    pub im: T,
}

macro_rules! operators {
    ($($operator:ident $method:ident($z:ident, $other:ident: $ty:ty) = $re:expr, $im:expr;)*) => {$(
        #[library]
        impl<T: Part> $operator<$ty> for Complex<T> {
            fn $method(self, $other: $ty) -> Complex<T> {
                let $z = self;
                Complex { re: $re, im: $im }
            }
        }
    )*};
}

operators! {
    Add add(z, w: Complex<T>) = z.re + w.re, z.im + w.im;
    Sub sub(z, w: Complex<T>) = z.re - w.re, z.im - w.im;
    Mul mul(z, w: Complex<T>) = z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re;
    Div div(z, w: Complex<T>) = (z.re * w.re + z.im * w.im) / w.norm_sqr(), (z.im * w.re - z.re * w.im) / w.norm_sqr();
    Add add(z, real: T) = z.re + real, z.im;
    Sub sub(z, real: T) = z.re - real, z.im;
    Mul mul(z, real: T) = z.re * real, z.im * real;
    Div div(z, real: T) = z.re / real, z.im / real;
}

derived!([T: Part] add sub mul div = (Complex<T>, Complex<T>));
derived!([T: Part] add sub mul div = (Complex<T>, T));

macro_rules! real_on_the_left {
    ($($operator:ident $method:ident($real:ident, $z:ident) = $re:expr, $im:expr;)*) => {$(
        real_on_the_left!(f32: $operator $method($real, $z) = $re, $im);
        real_on_the_left!(f64: $operator $method($real, $z) = $re, $im);
    )*};
    ($ty:ty: $operator:ident $method:ident($real:ident, $z:ident) = $re:expr, $im:expr) => {
        #[library]
        impl $operator<Complex<$ty>> for $ty {
            fn $method(self, $z: Complex<$ty>) -> Complex<$ty> {
                let $real = self;
                Complex { re: $re, im: $im }
            }
        }

        derived!([] $method ($ty, Complex<$ty>));
    };
}

real_on_the_left! {
    Add add(real, z) = real + z.re, z.im;
    Sub sub(real, z) = real - z.re, 0.0 - z.im;
    Mul mul(real, z) = real * z.re, real * z.im;
    Div div(real, z) = real * z.re / z.norm_sqr(), 0.0 - real * z.im / z.norm_sqr();
}

#[library]
impl<T: Part + std::ops::Neg<Output = T>> Neg for Complex<T> {
    fn neg(self) -> Complex<T> {
        Complex { re: -self.re, im: -self.im }
    }
}

#[library]
impl<T: Part> From<T> for Complex<T> {
    fn from(re: T) -> Complex<T> {
        Complex { re, im: T::zero() }
    }
}

#[library]
impl<T: Part, A: Argument<Complex<T>>> Sum<A> for Complex<T>
where
    Self: StdSum<A>,
{
    fn sum<I: Iterator<Item = A>>(items: I) -> Complex<T> {
        items.fold(Complex::new(T::zero(), T::zero()), |sum: Complex<T>, item| sum + A::value(item))
    }
}

#[library]
impl<T: Part, A: Argument<Complex<T>>> Product<A> for Complex<T>
where
    Self: StdProduct<A>,
{
    fn product<I: Iterator<Item = A>>(items: I) -> Complex<T> {
        items.fold(Complex::new(T::one(), T::zero()), |product: Complex<T>, item| product * A::value(item))
    }
}

#[library]
impl<T: Part> ZeroMirror for Complex<T> {
    fn zero() -> Complex<T> {
        Complex { re: T::zero(), im: T::zero() }
    }

    fn is_zero(&self) -> bool {
        self.re.is_zero() && self.im.is_zero()
    }
}

#[library]
impl<T: Part> OneMirror for Complex<T> {
    fn one() -> Complex<T> {
        Complex { re: T::one(), im: T::zero() }
    }
}

#[library(ComplexMethods)]
impl<T: Part> Complex<T> {
    fn new(re: T, im: T) -> Complex<T> {
        Complex { re, im }
    }

    fn i() -> Complex<T> {
        Complex { re: T::zero(), im: T::one() }
    }

    fn norm_sqr(&self) -> T {
        self.re * self.re + self.im * self.im
    }

    fn scale(&self, factor: T) -> Complex<T> {
        *self * factor
    }

    fn unscale(&self, divisor: T) -> Complex<T> {
        *self / divisor
    }

    fn powu(&self, exponent: u32) -> Complex<T> {
        // The first factor replaces the one, since a product with one can change a zero's sign or make a NaN.
        let mut product = Complex { re: T::one(), im: T::zero() };
        let mut power = *self;
        let mut has_factor = false;
        for bit in 0..32 - exponent.leading_zeros() {
            if bit > 0 {
                power = power * power;
            }
            if exponent.wrapping_shr(bit) & 1 == 1 {
                product = if has_factor { product * power } else { power };
                has_factor = true;
            }
        }
        product
    }
}

#[library(ComplexSignedMethods)]
impl<T: Part + std::ops::Neg<Output = T>> Complex<T> {
    fn conj(&self) -> Complex<T> {
        Complex { re: self.re, im: -self.im }
    }

    fn inv(&self) -> Complex<T> {
        self.conj() / self.norm_sqr()
    }

    fn powi(&self, exponent: i32) -> Complex<T> {
        let base = if exponent < 0 { self.inv() } else { *self };
        base.powu(exponent.unsigned_abs())
    }
}

#[library(ComplexFloatMethods)]
impl<T: NumFloatMirror> Complex<T> {
    fn cis(phase: T) -> Complex<T> {
        let (im, re) = phase.sin_cos();
        Complex { re, im }
    }

    fn from_polar(radius: T, phase: T) -> Complex<T> {
        Complex::<T>::cis(phase) * radius
    }

    fn to_polar(self) -> (T, T) {
        (self.norm(), self.arg())
    }

    fn norm(self) -> T {
        self.re.hypot(self.im)
    }

    fn l1_norm(&self) -> T {
        self.re.abs() + self.im.abs()
    }

    fn arg(self) -> T {
        self.im.atan2(self.re)
    }

    fn finv(self) -> Complex<T> {
        let norm = self.norm();
        self.conj() / norm / norm
    }

    fn fdiv(self, divisor: Complex<T>) -> Complex<T> {
        self * divisor.finv()
    }

    fn exp(self) -> Complex<T> {
        let Complex { re, im } = self;
        let zero = T::zero();
        match () {
            () if re.is_infinite() && !im.is_finite() && re < zero => Complex { re: zero, im: zero },
            () if re.is_infinite() && !im.is_finite() => Complex { re, im: T::nan() },
            () if im == zero && !(re < T::infinity()) => self,
            () => Complex::from_polar(re.exp(), im),
        }
    }

    fn ln(self) -> Complex<T> {
        Complex { re: self.norm().ln(), im: self.arg() }
    }

    fn sqrt(self) -> Complex<T> {
        let Complex { re, im } = self;
        let zero = T::zero();
        let two = T::one() + T::one();
        // On the axes the root is exact, and the sign of a zero picks the side of the cut.
        let root = (if im == zero { re.abs() } else { im.abs() / two }).sqrt();
        match () {
            () if im == zero && re.is_sign_positive() => Complex { re: root, im },
            () if im == zero => Complex { re: zero, im: root.copysign(im) },
            () if re == zero => Complex { re: root, im: root.copysign(im) },
            () => Complex::from_polar(self.norm().sqrt(), self.arg() / two),
        }
    }

    fn powf(self, exponent: T) -> Complex<T> {
        if exponent == T::zero() {
            return self.powu(0);
        }
        Complex::from_polar(self.norm().powf(exponent), self.arg() * exponent)
    }

    fn powc(self, exponent: Complex<T>) -> Complex<T> {
        if exponent.re == T::zero() && exponent.im == T::zero() { self.powu(0) } else { (exponent * self.ln()).exp() }
    }

    fn sin(self) -> Complex<T> {
        Complex { re: self.re.sin() * self.im.cosh(), im: self.re.cos() * self.im.sinh() }
    }

    fn cos(self) -> Complex<T> {
        Complex { re: self.re.cos() * self.im.cosh(), im: -self.re.sin() * self.im.sinh() }
    }

    fn tan(self) -> Complex<T> {
        let Complex { re, im } = self + self;
        Complex { re: re.sin(), im: im.sinh() } / (re.cos() + im.cosh())
    }

    fn sinh(self) -> Complex<T> {
        Complex { re: self.re.sinh() * self.im.cos(), im: self.re.cosh() * self.im.sin() }
    }

    fn cosh(self) -> Complex<T> {
        Complex { re: self.re.cosh() * self.im.cos(), im: self.re.sinh() * self.im.sin() }
    }

    fn tanh(self) -> Complex<T> {
        let Complex { re, im } = self + self;
        Complex { re: re.sinh(), im: im.sin() } / (re.cosh() + im.cos())
    }

    fn is_nan(self) -> bool {
        self.re.is_nan() || self.im.is_nan()
    }

    fn is_finite(self) -> bool {
        self.re.is_finite() && self.im.is_finite()
    }

    fn is_infinite(self) -> bool {
        !self.is_nan() && !self.is_finite()
    }
}
