//! The types that have no parts.

use crate::identity::id_of;

/// Calls a macro with each variant of [`Scalar`] and its type.
macro_rules! with_scalars {
    ($callback:ident) => {
        $callback!(Bool bool Char char I8 i8 I16 i16 I32 i32 I64 i64 Isize isize U8 u8 U16 u16 U32 u32 U64 u64 Usize usize F32 f32 F64 f64);
    };
}
pub(crate) use with_scalars;

macro_rules! define {
    ($($variant:ident $ty:ident)*) => {
        /// A number, a `bool` or a `char`. Its *bits* are those of the host's value, extended with zeros.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub enum Scalar {
            $($variant),*
        }

        impl Scalar {
            /// Every one.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The scalar that `T` is, if it is one.
            pub fn of<T: ?Sized>() -> Option<Self> {
                Self::with_id(id_of::<T>())
            }

            fn with_id(id: std::any::TypeId) -> Option<Self> {
                [$((Self::$variant, id_of::<$ty>())),*].into_iter().find(|it| it.1 == id).map(|it| it.0)
            }

            /// The type's name in Rust.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($ty)),*
                }
            }

            /// Its size on the host, in bytes.
            #[inline]
            pub const fn size(self) -> usize {
                match self {
                    $(Self::$variant => size_of::<$ty>()),*
                }
            }
        }
    };
}

with_scalars!(define);

impl Scalar {
    /// Its size in a device's memory, in bytes.
    #[inline]
    pub const fn device_size(self) -> usize {
        if matches!(self, Self::Bool | Self::Isize | Self::Usize) { 4 } else { self.size() }
    }

    /// How many bits it has on the host.
    #[inline]
    pub fn width(self) -> u32 {
        if self == Self::Bool { 1 } else { 8 * self.size() as u32 }
    }

    /// Whether it is `f32` or `f64`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether it is a signed integer.
    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::Isize)
    }

    /// Whether it is `usize` or `isize`, which take one word of a device's layout.
    #[inline]
    pub fn is_pointer_sized(self) -> bool {
        matches!(self, Self::Isize | Self::Usize)
    }

    /// The integer that these bits stand for.
    #[inline]
    pub fn integer(self, bits: u64) -> i128 {
        let spare = 64 - self.width();
        if self.is_signed() { ((bits << spare).cast_signed() >> spare).into() } else { bits.into() }
    }

    /// The bits of an integer, wrapped to this type.
    #[inline]
    pub fn wrap(self, value: i128) -> u64 {
        value as u64 & (u64::MAX >> (64 - self.width()))
    }

    /// The least and the greatest integer of this type on the host.
    pub fn range(self) -> (i128, i128) {
        self.range_of_width(self.width())
    }

    /// The least and the greatest integer of this type on a device.
    #[inline]
    pub fn device_range(self) -> (i128, i128) {
        self.range_of_width(if self.is_pointer_sized() { 32 } else { self.width() })
    }

    #[inline]
    fn range_of_width(self, width: u32) -> (i128, i128) {
        if self.is_signed() { (-1 << (width - 1), (1 << (width - 1)) - 1) } else { (0, (1 << width) - 1) }
    }

    /// The type of 64 bits that has every value of a `usize` or an `isize`. Any other type is its own.
    pub fn widened(self) -> Self {
        match self {
            Self::Usize if usize::BITS == 64 => Self::U64,
            Self::Isize if usize::BITS == 64 => Self::I64,
            _ => self,
        }
    }

    /// Whether a device's layout has room for the value with these bits.
    #[inline]
    pub fn fits_device(self, bits: u64) -> bool {
        self.high_half(bits) == 0
    }

    /// What a device's layout has no room for: a value is its low 32 bits, extended as its type is, plus 2^32 times this.
    /// So it is 0 for a small negative `isize` too, and for any type that is not pointer-sized.
    #[inline]
    pub fn high_half(self, bits: u64) -> u32 {
        let rest = bits.wrapping_sub(self.with_high_half(bits as u32, 0));
        if self.is_pointer_sized() { (rest >> 32) as u32 } else { 0 }
    }

    /// The bits of the `usize` or the `isize` with this low word and this [high half](Self::high_half).
    #[inline]
    pub fn with_high_half(self, low: u32, high: u32) -> u64 {
        let low = if self.is_signed() { low.cast_signed().into() } else { i128::from(low) };
        self.wrap(low + (i128::from(high) << 32))
    }

    /// Reads a host value's bits.
    ///
    /// # Safety
    /// `address` points to an initialised, aligned value of this type.
    #[inline]
    pub unsafe fn read(self, address: *const u8) -> u64 {
        // SAFETY: the caller vouches for the type, and so for its size.
        unsafe {
            match self.size() {
                1 => address.read().into(),
                2 => address.cast::<u16>().read().into(),
                4 => address.cast::<u32>().read().into(),
                _ => address.cast::<u64>().read(),
            }
        }
    }

    /// Stores some bits as a valid host value.
    ///
    /// # Safety
    /// `address` is aligned and writable for a value of this type.
    #[inline]
    pub unsafe fn write(self, address: *mut u8, bits: u64) {
        let bits = match self {
            Self::Bool => (bits != 0).into(),
            Self::Char => char::from_u32(bits as u32).unwrap_or_default().into(),
            _ => bits,
        };
        // SAFETY: the caller vouches for the type, and the bits are valid for it.
        unsafe {
            match self.size() {
                1 => address.write(bits as u8),
                2 => address.cast::<u16>().write(bits as u16),
                4 => address.cast::<u32>().write(bits as u32),
                _ => address.cast::<u64>().write(bits),
            }
        }
    }
}
