//! Descriptions of device types: their parts, and where each part lies in host memory.

use crate::Reflector;

/// A type with no parts. On a wgpu device each takes one 32-bit word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    I32,
    U32,
    Usize,
    F32,
}

impl Scalar {
    /// The type's name in Rust.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I32 => "i32",
            Self::U32 => "u32",
            Self::Usize => "usize",
            Self::F32 => "f32",
        }
    }

    /// Reads a host value's bits, extended with zeros. Only a `usize` can exceed 32 bits.
    ///
    /// # Safety
    /// `address` points to an initialised, aligned value of this type.
    #[inline]
    pub unsafe fn read(self, address: *const u8) -> u64 {
        // SAFETY: the caller vouches for the type.
        unsafe {
            match self {
                Self::Bool => u64::from(address.read()),
                Self::I32 | Self::U32 | Self::F32 => u64::from(address.cast::<u32>().read()),
                Self::Usize => address.cast::<usize>().read() as u64,
            }
        }
    }

    /// Stores a device word as a valid host value.
    ///
    /// # Safety
    /// `address` is aligned and writable for a value of this type.
    #[inline]
    pub unsafe fn write(self, address: *mut u8, word: u32) {
        // SAFETY: the caller vouches for the type.
        unsafe {
            match self {
                Self::Bool => address.write(u8::from(word != 0)),
                Self::I32 | Self::U32 | Self::F32 => address.cast::<u32>().write(word),
                Self::Usize => address.cast::<usize>().write(word as usize),
            }
        }
    }
}

/// A device type as the host lays it out.
///
/// In a device buffer a value is its scalars in declaration order, one word each, with no padding.
#[derive(Clone, Copy, Debug)]
pub struct Type {
    /// Gives its name.
    pub name: fn() -> &'static str,
    /// The size on the host, in bytes.
    pub size: usize,
    /// The alignment on the host, in bytes.
    pub align: usize,
    /// What the type is made of.
    pub kind: Kind,
    /// Describes it further, if it is a user's struct.
    pub shape: Option<fn() -> Shape>,
}

/// A struct's fields, and the code that runs where no syntax shows a call.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The names of its fields, in declaration order.
    pub fields: &'static [&'static str],
    /// Its `Drop::drop`.
    pub drop: Option<Reflector>,
    /// How it is cloned.
    pub cloning: Cloning,
}

/// What a type's definition shows of its `Clone`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cloning {
    /// It is a plain copy.
    Bitwise,
    /// It clones each field.
    Fieldwise,
    /// It is written by hand, if there is one.
    Written,
}

/// What a [`Type`] is made of.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// A number or a `bool`.
    Scalar(Scalar),
    /// A fixed array: its element and length.
    Array(&'static Type, usize),
    /// A struct or a tuple.
    Record(&'static [Field]),
    /// A pointer to the runtime's storage for an `Array` with this element.
    Buffer(&'static Type),
    /// A captured reference. The host holds a copy of its target in its place.
    Reference(&'static Type),
    /// A captured amp closure: its body, and a record of its own captures.
    Closure(Reflector, &'static Field),
}

/// A part of a [`Kind::Record`].
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The field's name; a number in a tuple.
    pub name: &'static str,
    /// Where it starts on the host, in bytes.
    pub offset: usize,
    /// Its type.
    pub ty: &'static Type,
}

impl Type {
    /// Describes `T`, which is made of `kind`.
    pub const fn of<T>(kind: Kind) -> Self {
        Self { name: std::any::type_name::<T>, size: size_of::<T>(), align: align_of::<T>(), kind, shape: None }
    }

    /// Describes the user's struct `T`.
    pub const fn of_struct<T>(fields: &'static [Field], shape: fn() -> Shape) -> Self {
        Self { shape: Some(shape), ..Self::of::<T>(Kind::Record(fields)) }
    }

    /// Whether dropping a value runs code of the user's.
    pub fn needs_drop(&self) -> bool {
        match self.kind {
            Kind::Array(element, _) => element.needs_drop(),
            Kind::Record(fields) => {
                self.shape.is_some_and(|shape| shape().drop.is_some())
                    || fields.iter().any(|field| field.ty.needs_drop())
            }
            _ => false,
        }
    }

    /// How many words a value takes in a device buffer.
    pub fn words(&self) -> usize {
        match self.kind {
            Kind::Scalar(_) => 1,
            Kind::Array(element, len) => element.words() * len,
            Kind::Record(fields) => fields.iter().map(|field| field.ty.words()).sum(),
            Kind::Buffer(_) => 0,
            Kind::Reference(target) => target.words(),
            Kind::Closure(_, captures) => captures.ty.words(),
        }
    }

    /// Whether a value has an `Array` anywhere in it.
    pub const fn holds_buffer(&self) -> bool {
        match self.kind {
            Kind::Scalar(_) => false,
            Kind::Buffer(_) => true,
            Kind::Array(inner, _) | Kind::Reference(inner) | Kind::Closure(_, &Field { ty: inner, .. }) => {
                inner.holds_buffer()
            }
            Kind::Record(mut fields) => {
                while let [first, rest @ ..] = fields {
                    if first.ty.holds_buffer() {
                        return true;
                    }
                    fields = rest;
                }
                false
            }
        }
    }

    /// Visits each scalar in device order, with its host offset counted from `start`.
    pub fn for_each_scalar(&self, start: usize, visit: &mut impl FnMut(usize, Scalar)) {
        match self.kind {
            Kind::Scalar(scalar) => visit(start, scalar),
            Kind::Array(element, len) if element.size > 0 => {
                (0..len).for_each(|k| element.for_each_scalar(start + k * element.size, visit));
            }
            Kind::Record(fields) => {
                fields.iter().for_each(|field| field.ty.for_each_scalar(start + field.offset, visit));
            }
            Kind::Array(..) | Kind::Buffer(_) => {}
            Kind::Reference(target) => target.for_each_scalar(start, visit),
            Kind::Closure(_, captures) => captures.ty.for_each_scalar(start + captures.offset, visit),
        }
    }
}
