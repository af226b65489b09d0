//! What generic code can learn of an element's type, and do with its bits.

use amp_syntax::{Kind, Scalar, Type};

use crate::data::Element;
use crate::library::intrinsics::cast;

/// Describes an [`Element`], so that generic code can choose a kernel for it. Amp code uses it in a `const` block.
///
/// ```
/// use amp::plumbing::ElementType;
///
/// const PAIR: ElementType = ElementType::of::<(f32, usize)>();
/// assert_eq!((PAIR.device_size(), PAIR.floats(), PAIR.is_float()), (8, 1, false));
/// ```
#[derive(Clone, Copy)]
pub struct ElementType(&'static Type);

impl ElementType {
    /// Describes `T`.
    pub const fn of<T: Element>() -> Self {
        Self(T::TYPE)
    }

    /// Its size in bytes in a device's array, where a `usize` has 4.
    pub const fn device_size(self) -> usize {
        self.0.device_size
    }

    /// At most how many 32-bit words it takes in tile memory or in registers, where each small number takes one.
    pub fn tile_words(self) -> usize {
        let mut words = 0;
        self.0.for_each_scalar(0, &mut |_, scalar| words += scalar.device_size().div_ceil(4));
        words
    }

    /// How many floats it holds, over all its fields and variants.
    pub const fn floats(self) -> usize {
        self.0.floats()
    }

    /// Whether it is `f32` or `f64`.
    pub const fn is_float(self) -> bool {
        matches!(self.0.kind, Kind::Scalar(Scalar::F32 | Scalar::F64))
    }

    /// Whether it is one of Rust's integers.
    pub const fn is_integer(self) -> bool {
        matches!(self.0.kind, Kind::Scalar(scalar) if !matches!(scalar, Scalar::Bool | Scalar::Char))
            && !self.is_float()
    }

    /// Whether it is a float or a signed integer.
    pub const fn is_signed(self) -> bool {
        use Scalar::{I8, I16, I32, I64, Isize};
        matches!(self.0.kind, Kind::Scalar(I8 | I16 | I32 | I64 | Isize)) || self.is_float()
    }

    /// Whether it is an enum, such as an `Option`.
    pub const fn is_enum(self) -> bool {
        matches!(self.0.kind, Kind::Enum { .. })
    }
}

/// The bits of a number, as another number of the same [`size_of`]. With other types it faults.
///
/// Generic code calls it in a branch that an [`ElementType`] has chosen:
///
/// ```
/// use amp::plumbing::bit_cast;
/// use amp::prelude::*;
///
/// #[restrict(amp)]
/// fn ones<T: amp::Number>(x: T) -> Option<u32> {
///     if const { size_of::<T>() == 4 } { Some(bit_cast::<T, u32>(x).count_ones()) } else { None }
/// }
///
/// assert_eq!(amp::eval(amp!(|| [ones(-1i32), ones(2.0f32), ones(1u8)]))?, [Some(32), Some(1), None]);
/// # Ok::<(), amp::Error>(())
/// ```
#[restrict(amp)]
#[inline(always)]
#[track_caller]
pub fn bit_cast<A: Element, B: Element>(number: A) -> B {
    assert!(const { can_cast::<A, B>() }, "`bit_cast` takes a number, and gives one of the same size");
    Bits::cast::<A, B>(number)
}

const fn can_cast<A: Element, B: Element>() -> bool {
    const fn is_number(element: ElementType) -> bool {
        element.is_integer() || element.is_float()
    }
    is_number(ElementType::of::<A>()) && is_number(ElementType::of::<B>()) && size_of::<A>() == size_of::<B>()
}

/// Gives `cast` one body for the host's code and another for a device's.
#[restrict(amp)]
struct Bits;

impl Bits {
    #[inline(always)]
    fn cast<A: Element, B: Element>(number: A) -> B {
        assert!(const { can_cast::<A, B>() });
        // SAFETY: the sizes agree, a number has no padding, and any bits are a number.
        unsafe { std::mem::transmute_copy(&number) }
    }
}

#[library]
impl Bits {
    fn cast<A: Element, B: Element>(number: A) -> B {
        if const { ElementType::of::<A>().is_float() == ElementType::of::<B>().is_float() } {
            cast::<A, B>(number)
        } else if const { ElementType::of::<A>().is_float() && size_of::<A>() == 4 } {
            cast::<u32, B>(cast::<A, f32>(number).to_bits())
        } else if const { ElementType::of::<A>().is_float() } {
            cast::<u64, B>(cast::<A, f64>(number).to_bits())
        } else if const { size_of::<A>() == 4 } {
            cast::<f32, B>(f32::from_bits(cast::<A, u32>(number)))
        } else {
            cast::<f64, B>(f64::from_bits(cast::<A, u64>(number)))
        }
    }
}
