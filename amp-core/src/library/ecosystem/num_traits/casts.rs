//! `ToPrimitive`, `FromPrimitive`, `NumCast` and `AsPrimitive`.

use super::unmirrored;
use super::{digits, is_float, is_same, is_signed};
use crate::data::Primitive;
use crate::library::intrinsics::{cast, is_equal, is_less, same};
use crate::twin::{Found, any};

/// The number as a `B`, unless that is an integer which can't hold its whole part.
///
/// The compiler goes by an operand's value, so `same` lends an `A` the operations of `f32` or of `u32`.
#[library]
fn converted<A: Primitive, B: Primitive>(number: A) -> Option<B> {
    let fits = if const { is_float::<B>() } {
        true
    } else if const { is_float::<A>() } {
        let whole = same::<A, f32>(number).trunc();
        let limit = same::<A, f32>(cast(const { 2.0 * (1u128 << (digits::<B>() - 1)) as f64 }));
        (whole < limit) & (whole >= if const { is_signed::<B>() } { -limit } else { same::<A, f32>(cast(0u8)) })
    } else if const { digits::<A>() <= digits::<B>() } {
        !(const { is_signed::<A>() && !is_signed::<B>() } && is_less(&number, &cast::<_, A>(0u8)))
    } else {
        let beyond = same::<A, u32>(number) >> const { digits::<B>() };
        is_equal(&beyond, &cast::<_, A>(0u8))
            | (const { is_signed::<A>() && is_signed::<B>() } && is_equal(&beyond, &cast::<_, A>(-1i8)))
    };
    if fits { Some(cast(number)) } else { None }
}

/// Each provided method goes by way of another in a user's type. The numbers convert directly.
macro_rules! conversions {
    ($($ty:ident: $to:ident by $to_other:ident, $from:ident by $from_other:ident;)*) => {
        mirrors! {
            pub trait ToPrimitiveMirror: num_traits::ToPrimitive + Sized {
                const AMP_CONVERTS_TO_ALL: bool = false;

                fn amp_directly_to<B: Primitive>(&self) -> Option<B> {
                    None
                }

                /// Calls the method for `B`.
                fn amp_to<B: Primitive>(&self) -> Option<B> {
                    match () {
                        $(() if const { is_same::<B, $ty>() } => same(self.$to()),)*
                        () if const { is_float::<B>() } => same(self.to_f64()),
                        () if const { is_signed::<B>() } => same(self.to_i64()),
                        () => same(self.to_u64()),
                    }
                }

                fn to_i64(&self) -> Option<i64>;

                fn to_u64(&self) -> Option<u64>;

                fn to_f64(&self) -> Option<f64> {
                    match () {
                        () if Self::AMP_CONVERTS_TO_ALL => self.amp_directly_to(),
                        () if let Some(number) = self.to_i64() => Some(number as f64),
                        () => Some(self.to_u64()? as f64),
                    }
                }

                $(fn $to(&self) -> Option<$ty> {
                    if Self::AMP_CONVERTS_TO_ALL { self.amp_directly_to() } else { converted(self.$to_other()?) }
                })*
            }

            pub trait FromPrimitiveMirror: num_traits::FromPrimitive {
                const AMP_CONVERTS_FROM_ALL: bool = false;

                fn amp_directly_from<A: Primitive>(_: A) -> Option<Self> {
                    None
                }

                fn from_i64(number: i64) -> Option<Self>;

                fn from_u64(number: u64) -> Option<Self>;

                fn from_f64(number: f64) -> Option<Self> {
                    match () {
                        () if Self::AMP_CONVERTS_FROM_ALL => Self::amp_directly_from(number),
                        () if let Some(whole) = converted(number) => Self::from_i64(whole),
                        () => Self::from_u64(converted(number)?),
                    }
                }

                $(fn $from(number: $ty) -> Option<Self> {
                    if Self::AMP_CONVERTS_FROM_ALL {
                        Self::amp_directly_from(number)
                    } else {
                        Self::$from_other(converted(number)?)
                    }
                })*
            }
        }
    };
}

conversions! {
    i8: to_i8 by to_i64, from_i8 by from_i64;
    i16: to_i16 by to_i64, from_i16 by from_i64;
    i32: to_i32 by to_i64, from_i32 by from_i64;
    i128: to_i128 by to_i64, from_i128 by from_i64;
    isize: to_isize by to_i64, from_isize by from_i64;
    u8: to_u8 by to_u64, from_u8 by from_u64;
    u16: to_u16 by to_u64, from_u16 by from_u64;
    u32: to_u32 by to_u64, from_u32 by from_u64;
    u128: to_u128 by to_u64, from_u128 by from_u64;
    usize: to_usize by to_u64, from_usize by from_u64;
    f32: to_f32 by to_f64, from_f32 by from_f64;
}

mirrors! {
    pub trait NumCastMirror: num_traits::NumCast + ToPrimitiveMirror {
        fn from<N: unmirrored::ToPrimitive + ToPrimitiveMirror>(number: N) -> Option<Self>;
    }

    pub trait AsPrimitiveMirror<B: Copy + 'static>: num_traits::AsPrimitive<B> + HasAs {
        fn as_(self) -> B;
    }
}

/// The marker of `as_`, which has no argument from which to infer the trait's.
pub trait HasAs: Sized {
    fn _mkr_as_(self) -> Found<Self> {
        any()
    }
}

impl<T> HasAs for T {}

#[library]
impl<T: Primitive + unmirrored::ToPrimitive> ToPrimitiveMirror for T {
    const AMP_CONVERTS_TO_ALL: bool = true;

    fn amp_directly_to<B: Primitive>(&self) -> Option<B> {
        converted(*self)
    }

    fn amp_to<B: Primitive>(&self) -> Option<B> {
        converted(*self)
    }

    fn to_i64(&self) -> Option<i64> {
        converted(*self)
    }

    fn to_u64(&self) -> Option<u64> {
        converted(*self)
    }
}

#[library]
impl<T: Primitive + unmirrored::FromPrimitive> FromPrimitiveMirror for T {
    const AMP_CONVERTS_FROM_ALL: bool = true;

    fn amp_directly_from<A: Primitive>(number: A) -> Option<T> {
        converted(number)
    }

    fn from_i64(number: i64) -> Option<T> {
        converted(number)
    }

    fn from_u64(number: u64) -> Option<T> {
        converted(number)
    }
}

#[library]
impl<T: Primitive + unmirrored::NumCast> NumCastMirror for T {
    fn from<N: unmirrored::ToPrimitive + ToPrimitiveMirror>(number: N) -> Option<T> {
        number.amp_to()
    }
}

#[library]
impl<T: Primitive + unmirrored::AsPrimitive<B>, B: Primitive + 'static> AsPrimitiveMirror<B> for T {
    fn as_(self) -> B {
        cast(self)
    }
}
