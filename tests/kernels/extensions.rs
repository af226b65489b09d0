//! Marked traits for slices, for `?Sized` parameters, with parameters, and with the names of library methods.

use amp::prelude::*;

use crate::harness::on_each;

same_module!(traits_for_slices_and_unsized_parameters {
    trait Count { fn count(&self) -> usize; }
    trait Total: Count {
        fn total(&self) -> u32;
        fn mean(&self) -> u32 { self.total() / self.count() as u32 }
        fn into_total(self) -> u32 where Self: Sized { self.total() }
    }
    impl<T> Count for [T] { fn count(&self) -> usize { self.len() } }
    impl Total for [u32] { fn total(&self) -> u32 { self.iter().sum() } }
    impl Count for u32 { fn count(&self) -> usize { 1 } }
    impl Total for u32 { fn total(&self) -> u32 { *self + 1 } }
    impl<T: Count + ?Sized> Count for &T { fn count(&self) -> usize { (**self).count() } }
    impl<T> Total for &T where T: Total + ?Sized { fn total(&self) -> u32 { T::total(self) + 100 } }

    trait Doubled { fn doubled(&self) -> u32; }
    impl<T: Total + ?Sized> Doubled for T { fn doubled(&self) -> u32 { 2 * self.total() } }

    trait Shift<T> { fn shift(&mut self, by: T); }
    impl<T: Copy + core::ops::AddAssign> Shift<T> for [T] {
        fn shift(&mut self, by: T) { for value in self { *value += by } }
    }

    struct Lens<'a, T: ?Sized>(&'a T);
    impl<T> Lens<'_, T> where T: Total + ?Sized { fn look(&self) -> u32 { self.0.mean() } }

    fn read<S>(source: &S) -> u32 where S: Total + ?Sized { source.total() + source.doubled() }
    fn bytes<B: AsRef<[u8]> + ?Sized>(bytes: &B) -> u32 { bytes.as_ref()[1] as u32 }

    pub fn run(k: u32) -> [u32; 9] {
        let mut values = [k, 2, 3, 4];
        values[1..].shift(k);
        let part = &mut values[k as usize % 5..];
        part.shift(1);
        let (mean, part) = (part.mean(), &*part);
        let lenses = Lens(part).look() + Lens(&k).look();
        [mean, read(part), read(&part), read(&k), lenses, k.into_total(), Total::total(part), values.total(), bytes(&[1, k as u8])]
    }
} for [0, 1, 3, 4, 7]);

same_module!(a_trait_that_is_dyn_serves_sized_instances {
    trait Source { fn value(&self) -> u32; }
    impl Source for u32 { fn value(&self) -> u32 { *self + 1 } }
    impl Source for [u32] { fn value(&self) -> u32 { self[0] } }
    trait Twice { fn twice(&self) -> u32; }
    impl<S: Source + ?Sized> Twice for S { fn twice(&self) -> u32 { 2 * self.value() } }

    fn read<S: Source + ?Sized>(source: &S, other: &(impl Source + ?Sized)) -> u32 { source.twice() + other.value() }
    fn on_host(source: &dyn Source) -> u32 { read(source, &[1][..]) }
    pub fn run(k: u32) -> u32 { read(&k, &7) }
} for [0, 5]);

same_module!(two_impls_of_a_generic_trait_for_one_type {
    trait Scale<T = Self> {
        type Output;
        fn scale(self, by: T) -> Self::Output;
        fn grow(&mut self, by: T) where Self: Copy + Scale<T, Output = Self> { *self = self.scale(by) }
    }
    impl Scale for f32 { type Output = f32; fn scale(self, by: f32) -> f32 { self * by } }
    impl Scale<u32> for f32 { type Output = f32; fn scale(self, by: u32) -> f32 { self + by as f32 } }

    trait Get<T, const N: usize> { fn get(&self, change: impl Fn(T) -> T) -> [T; N]; }
    struct Cell(u32);
    impl Get<u32, 1> for Cell { fn get(&self, change: impl Fn(u32) -> u32) -> [u32; 1] { [change(self.0)] } }
    impl Get<f32, 2> for Cell { fn get(&self, change: impl Fn(f32) -> f32) -> [f32; 2] { [change(0.5); 2] } }

    fn both<S: Scale<f32, Output = S> + Scale<u32, Output = S>>(value: S) -> S { value.scale(2.0f32).scale(3u32) }

    pub fn run(k: u32) -> (f32, f32, f32, [u32; 1], [f32; 2]) {
        let (mut x, cell) = (k as f32, &Cell(k));
        x.grow(k);
        (x.scale(0.5f32), x.scale(k), both(x), cell.get(|v| v + 1), Cell(1).get(|v| v * x))
    }
} for [0, 5]);

same_module!(inherent_methods_win_over_a_trait_that_repeats_them {
    trait Maybe { fn is_some(&self) -> bool; fn is_none_or(self, test: impl FnOnce(u32) -> bool) -> bool; }
    impl<T> Maybe for Option<T> {
        fn is_some(&self) -> bool { false }
        fn is_none_or(self, test: impl FnOnce(u32) -> bool) -> bool { test(1) }
    }
    trait Sorted { fn is_sorted(&self) -> bool; fn reverse(&mut self); }
    impl<T> Sorted for [T] { fn is_sorted(&self) -> bool { false } fn reverse(&mut self) {} }

    trait Parts { fn first_chunk<const N: usize>(&self) -> Option<&[u32; N]>; }
    impl Parts for [u32] { fn first_chunk<const N: usize>(&self) -> Option<&[u32; N]> { None } }
    trait Pipe: Sized { fn then<R>(self, next: impl Fn(Self) -> R) -> R { next(self) } }
    impl<T> Pipe for T {}

    pub fn run(k: u32) -> [bool; 8] {
        let (some, values) = (k.checked_sub(1), &mut [k, 3, 2][..]);
        values.reverse();
        let (is_even, values) = (|v: u32| v % 2 == 0, &*values);
        [some.is_some(), Maybe::is_some(&some), some.is_none_or(is_even), Maybe::is_none_or(some, is_even), values.is_sorted(), Sorted::is_sorted(values),
            values.first_chunk::<2>().is_some(), k.then(|v| v + 1 == 2)]
    }
} for [0, 1, 4]);

#[cfg(feature = "glam")]
same_module!(traits_that_repeat_glams_methods {
    use glam::{Vec2, Vec3, vec2};

    trait Extra { fn abs(self) -> Self; }
    impl Extra for Vec2 { fn abs(self) -> Vec2 { self * 2.0 } }
    trait Ground { fn xz(self) -> Vec2; fn xy(&self) -> f32; }
    impl Ground for Vec3 { fn xz(self) -> Vec2 { vec2(self.x, -self.z) } fn xy(&self) -> f32 { self.x * self.y } }

    pub fn run(k: f32) -> [Vec2; 4] {
        let (v, w) = (vec2(-k, 1.0), Vec3::new(k, 2.0, 3.0));
        [v.abs(), Extra::abs(v), w.xz(), (&w).xz() * w.xy()]
    }
} for [0.5, -3.0]);

#[cfg(all(feature = "half", feature = "num-complex"))]
same_module!(traits_that_repeat_methods_of_other_numbers {
    use half::f16;
    use num_complex::Complex;

    trait Size { fn norm_sqr(&self) -> f32; fn to_f32(self) -> f32; }
    impl Size for Complex<f32> { fn norm_sqr(&self) -> f32 { 1.0 } fn to_f32(self) -> f32 { self.re } }
    impl Size for f16 { fn norm_sqr(&self) -> f32 { 2.0 } fn to_f32(self) -> f32 { 3.0 } }

    pub fn run(k: f32) -> [f32; 5] {
        let (z, h) = (Complex::new(k, 2.0), f16::from_f32(k));
        [z.norm_sqr(), z.to_f32(), h.norm_sqr(), h.to_f32(), Size::to_f32(h)]
    }
} for [0.5, -3.0]);

#[restrict(cpu, amp)]
trait Peak: amp::Unsized {
    fn peak(&self) -> u32;
}

#[restrict(cpu, amp)]
impl Peak for [u32] {
    fn peak(&self) -> u32 {
        self.iter().fold(0, |peak, value| peak.max(*value))
    }
}

#[restrict(amp)]
fn peak_of<T: Peak + amp::Unsized + ?Sized>(values: &T) -> u32 {
    values.peak()
}

#[test]
fn a_trait_for_slices_reaches_device_memory() {
    on_each(|| {
        let (values, mut out) = (Array::from_slice(&[1, 5, 2, 9])?, Array::<u32>::zeros(3)?);
        parallel_for_each(3, amp!(|i| out[i] = peak_of(&values[i..i + 2]) + 10 * values.peak()))?;
        assert_eq!(out.to_vec()?, [95, 95, 99]);
        Ok(())
    });
}

#[restrict(cpu, amp)]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Metres(u32);

#[restrict(cpu, amp)]
impl std::ops::AddAssign for Metres {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

#[test]
fn a_parameter_that_indexes_needs_no_type() {
    on_each(|| {
        let (mut a, b) = (Array::from_slice(&[1, -2])?, Array::from_slice(&[Metres(3), Metres(4)])?);
        let mut c = Array::from_slice(&[Metres(1), Metres(2)])?;
        let tiles = c.extent().tile::<2>();
        let tiled = amp!(|t| {
            a[t] += 1i32;
            c[t] += b[t];
        });
        parallel_for_each(tiles, tiled)?;
        assert_eq!(c.to_vec()?, [Metres(4), Metres(6)]);

        let mut out = Array::<i32>::zeros(2)?;
        let kernel = amp!(|i| {
            let (own, at) = (a[i], |k| a[k].abs());
            out[i] = own.signum() * at(1 - i);
        });
        parallel_for_each(2, kernel.fast_math())?;
        assert_eq!(out.to_vec()?, [1, -2]);
        Ok(())
    });
}

same_module!(a_blanket_impl_serves_the_modules_own_types {
    trait Source { fn draw(&mut self) -> u32; }
    trait Pairs: Source { fn pair(&mut self) -> u32 { self.draw() * 100 + self.draw() } }
    impl<T: Source> Pairs for T {}

    struct Counter(u32);
    impl Source for Counter { fn draw(&mut self) -> u32 { self.0 += 1; self.0 } }
    mod inner {
        pub struct Fixed(pub u32);
        impl super::Source for Fixed { fn draw(&mut self) -> u32 { self.0 } }
        impl Fixed { pub fn pair(&mut self) -> u32 { 7 } }
    }

    pub fn run(k: u32) -> [u32; 3] {
        [Counter(k).pair(), inner::Fixed(k).pair(), Pairs::pair(&mut inner::Fixed(k))]
    }
} for [0, 5]);

same_module!(range_bounds_serve_as_a_bound {
    use core::ops::{Bound, RangeBounds};

    fn ends(range: impl RangeBounds<u32>) -> (Bound<u32>, Bound<u32>, bool) {
        (range.start_bound().cloned(), range.end_bound().map(|end| end + 1), range.contains(&3))
    }

    pub fn run(k: u32) -> [(Bound<u32>, Bound<u32>, bool); 8] {
        let mut spent = k..=k;
        spent.next();
        let pair = (Bound::Excluded(k), Bound::Included(4));
        [ends(..), ends(k..), ends(..k), ends(..=k), ends(2..k), ends(k..=3), ends(spent), ends(pair)]
    }
} for [0, 3, 4]);

same_module!(spellings {
    use core::num::Wrapping as w;

    pub trait FromLevel<T> {
        fn from_level(level: T) -> Self;
    }

    impl FromLevel<u32> for u8 {
        fn from_level(level: u32) -> u8 {
            (level >> 24) as u8
        }
    }

    pub trait ToLevel<T> {
        fn to_level(self) -> T;
    }

    impl<T, U: FromLevel<T>> ToLevel<U> for T {
        fn to_level(self) -> U {
            U::from_level(self)
        }
    }

    #[allow(non_camel_case_types)]
    struct u8x2(u8, u8);

    #[allow(non_camel_case_types, dead_code)]
    struct max(u32);

    fn converted<T: ToLevel<U>, U>(level: T) -> U {
        level.to_level()
    }

    pub fn run(k: u32) -> u8 {
        //! A comment may stand inside what it is about.
        let level: w<u32> = w(core::cmp::max(k, 2)) * w(0x9e37_79b9);
        if let u8x2(high @ 9.., 1) = u8x2(converted(level.0), 1) { high } else { 0 }
    }
} for [1, 77]);
