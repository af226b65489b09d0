//! Traits that are not marked, and the methods of std's generic traits by name.

use amp::prelude::*;

use crate::harness::{agree, assert_says, on_each};

/// As another crate has them.
mod published {
    pub trait Source {
        type Seed;

        fn from_seed(seed: Self::Seed) -> Self;
        fn draw(&mut self) -> u32;
        fn mapped<T>(&mut self, change: impl Fn(u32) -> T) -> T;
    }

    pub trait Scale<By> {
        fn scale(&self, by: By) -> u32;
    }

    pub trait Tally {
        fn r#yield(&self) -> u32;
    }

    pub trait Sink<Word> {
        fn write(&mut self, word: Word);
    }
}

same_module!(impls {
    use core::hash::Hasher;
    use core::ops::Deref;

    use super::published::{Scale, Sink, Source, Tally};

    struct Total(u64);

    impl Hasher for Total {
        fn write(&mut self, bytes: &[u8]) {
            bytes.iter().for_each(|byte| self.0 = self.0.wrapping_mul(31) ^ u64::from(*byte));
        }

        fn write_u16(&mut self, value: u16) {
            self.0 ^= u64::from(value) << 7 ^ Self::finish(self) >> 1;
        }

        fn finish(&self) -> u64 {
            self.0
        }
    }

    struct Lcg<const STEP: u32, T>(u32, T);

    impl<const STEP: u32, T> Lcg<STEP, T> {
        fn draw(&mut self) -> u32 {
            self.0 = self.0.wrapping_mul(STEP) | 1;
            self.0
        }
    }

    impl<const STEP: u32, T: Default> Source for Lcg<STEP, T> {
        type Seed = [u8; 4];

        fn from_seed(seed: Self::Seed) -> Self {
            Self(u32::from_le_bytes(seed), T::default())
        }

        fn draw(&mut self) -> u32 {
            unreachable!("the inherent method comes first")
        }

        fn mapped<U>(&mut self, change: impl Fn(u32) -> U) -> U {
            change(self.draw())
        }
    }

    pub struct Wrapper(u32);

    impl Deref for Wrapper {
        type Target = u32;

        fn deref(&self) -> &u32 {
            &self.0
        }
    }

    impl Scale<u8> for Lcg<1, Wrapper> {
        fn scale(&self, by: u8) -> u32 {
            self.1.wrapping_mul(by.into())
        }
    }

    impl Tally for Wrapper {
        fn r#yield(&self) -> u32 {
            Lcg::<1, _>(0, Wrapper(**self)).scale(3)
        }
    }

    // Two impls with one name do no harm.
    impl Scale<u8> for Total {
        fn scale(&self, _: u8) -> u32 {
            1
        }
    }

    impl Scale<u16> for Total {
        fn scale(&self, _: u16) -> u32 {
            2
        }
    }

    impl Sink<Wrapper> for [u32] {
        fn write(&mut self, word: Wrapper) {
            self[1] = word.0;
        }
    }

    pub fn run(k: u32) -> (u64, u32, u32, [u32; 2]) {
        let mut total = Total(1);
        total.write(&k.to_le_bytes());
        total.write_i32(-7);
        total.write_i16(k as i16);
        let mut source = Lcg::<69069, u8>::from_seed(k.to_be_bytes());
        let mut words = [0u32; 2];
        words.write(source.mapped(|x| Wrapper(x >> 3)));
        (Total::finish(&total) ^ (total.finish() >> 1), source.draw(), Wrapper::r#yield(&Wrapper(k)), words)
    }
} for [0, 9, u32::MAX]);

same_module!(by_name {
    use core::cmp::Ordering;
    use core::ops::{Add, AddAssign, Mul, Neg, Not, Rem, Shl};

    #[derive(Clone, Copy)]
    struct V(i32);

    impl Add for V {
        type Output = V;

        fn add(self, other: V) -> V {
            V(self.0 + other.0)
        }
    }

    impl Add<V> for &V {
        type Output = V;

        fn add(self, other: V) -> V {
            Add::add(*self, other).add(V(100))
        }
    }

    impl Mul<i32> for &V {
        type Output = V;

        fn mul(self, by: i32) -> V {
            V(self.0.mul(by))
        }
    }

    impl AddAssign for V {
        fn add_assign(&mut self, other: V) {
            *self = self.add(other);
        }
    }

    impl PartialEq for V {
        fn eq(&self, other: &V) -> bool {
            self.0.eq(&other.0)
        }

        // It is not the negation, so that a call shows.
        #[allow(clippy::partialeq_ne_impl)]
        fn ne(&self, other: &V) -> bool {
            self.0 < other.0
        }
    }

    struct Level(f32);

    impl PartialEq<f32> for Level {
        fn eq(&self, other: &f32) -> bool {
            self.0 == *other
        }
    }

    impl PartialEq<Level> for f32 {
        fn eq(&self, other: &Level) -> bool {
            other.eq(self)
        }
    }

    impl PartialOrd<Level> for f32 {
        fn partial_cmp(&self, other: &Level) -> Option<Ordering> {
            self.partial_cmp(&other.0)
        }
    }

    impl AsRef<i32> for V {
        fn as_ref(&self) -> &i32 {
            &self.0
        }
    }

    #[allow(clippy::from_over_into)]
    impl Into<i64> for V {
        fn into(self) -> i64 {
            i64::from(self.0) << 1
        }
    }

    fn generic<T: Add<Output = T> + Add<u8> + PartialEq + Copy>(a: T, b: T) -> (T, bool) {
        (a.add(b), a.ne(&b))
    }

    fn bytes(data: impl AsRef<[u8]>, mut out: impl AsMut<[u8]>) {
        out.as_mut()[0] = data.as_ref().iter().fold(0, u8::wrapping_add_ref);
    }

    trait Extra {
        fn wrapping_add_ref(self, other: &Self) -> Self;
    }

    impl Extra for u8 {
        fn wrapping_add_ref(self, other: &u8) -> u8 {
            self.wrapping_add(*other)
        }
    }

    pub fn run(k: i32) -> ([i32; 6], [bool; 8], (u8, bool), f32, i64, [u8; 1]) {
        let (mut v, x) = (V(k), k as f32);
        v.add_assign(V(1));
        let mut n = k;
        n.add_assign(&2);
        let mut out = [0u8];
        bytes(&k.to_le_bytes(), &mut out);
        (
            [v.add(v).0, v.mul(2).0, n.neg().not(), k.shl(1u8), [k, 1].into_iter().fold(0, Add::add), *v.as_ref()],
            [v != V(3), (v, 1) != (V(3), 1), &v != &V(3), v.ne(&V(3)), v.eq(&v), x < Level(3.0), x.eq(&Level(2.0)), x.lt(&2.0)],
            generic(k as u8, 200),
            x.rem(1.5),
            v.into(),
            out,
        )
    }
} for [-300, 2, 50, 99, i32::MAX]);

// `ops::Add` is not in scope, so these are the user's.
same_module!(own_add {
    trait Field {
        fn add(self, other: Self) -> Self;
    }

    impl Field for u32 {
        fn add(self, other: u32) -> u32 {
            (self + other) % 7
        }
    }

    pub fn run(k: u32) -> u32 {
        k.add(5)
    }
} for [1, 6]);

#[test]
fn an_unmarked_method_that_hides_an_operators_is_refused() {
    #[restrict(amp)]
    #[derive(Clone, Copy)]
    struct V(i32);

    #[restrict(cpu, amp)]
    impl Neg for V {
        type Output = i32;

        fn neg(self) -> i32 {
            -self.0
        }
    }

    impl V {
        fn neg(self) -> i32 {
            self.0
        }
    }

    use std::ops::Neg;
    agree(&[1], |k| -V(k), |x, y| parallel_for_each(1, amp!(|i| y[i] = -V(x[i]))));
    on_each(|| {
        assert_says(amp::eval(amp!(|| V(1).neg())), &["`neg`", "host code"]);
        Ok(())
    });
}
