//! Descriptions of device types: their parts, and where each part lies on the host and on a device.
//!
//! On a device, parts follow one another in declaration order, each aligned to its size or to a
//! word. An enum is a word with the number of its variant, and then the fields of *every* variant.

use super::{Reflector, Role, Shape};
use crate::scalar::{Scalar, with_scalars};

/// A device type's two layouts.
#[derive(Clone, Copy, Debug)]
pub struct Type {
    /// Gives its name, for messages.
    pub name: fn() -> &'static str,
    /// The size on the host, in bytes.
    pub size: usize,
    /// The alignment on the host, in bytes.
    pub align: usize,
    /// The size on a device, in bytes.
    pub device_size: usize,
    /// The alignment on a device: 1, 2 or 4.
    pub device_align: usize,
    /// What the type is made of.
    pub kind: Kind,
    /// Describes it further, if it is a marked struct or enum.
    pub shape: Option<fn() -> Shape>,
    /// What indexing it means.
    pub role: Role,
    /// Whether it is a captured reference through which its target can be changed.
    pub is_unique: bool,
}

/// A type that is compared by address. One type may have two addresses, and then code for it is compiled twice.
#[derive(Clone, Copy, Debug)]
pub struct TypeId(pub &'static Type);

impl PartialEq for TypeId {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for TypeId {}

impl std::hash::Hash for TypeId {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

/// What a [`Type`] is made of.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// A number, a `bool` or a `char`.
    Scalar(Scalar),
    /// A fixed array: its element and length.
    Array(&'static Type, usize),
    /// A struct or a tuple.
    Record(&'static [Field]),
    /// An enum, whose layout on the host only its own code knows.
    Enum {
        /// The fields of every variant, in order. Their offsets mean nothing.
        fields: &'static [Field],
        /// Given a value, calls back with its variant's number, the index of that variant's first
        /// field in `fields`, and the address of each of its fields.
        /// If the host holds a field in another form, as `NonZero` does, that is the address of a copy.
        inspect: unsafe fn(*const u8, Inspector<'_>),
        /// Writes a value of a variant. It calls back to have each field, named by its index into
        /// `fields`, written to an address.
        build: unsafe fn(*mut u8, u32, Builder<'_>),
    },
    /// A pointer to the runtime's storage for elements of this type, and the rank of the view that holds it: 0 in
    /// an `Array`. A view's base, extent and sides are the `usize`s just before it.
    Buffer(&'static Type, usize),
    /// A captured reference. The host holds a copy of its target in its place.
    Reference(&'static Type),
    /// A captured amp closure: its body, and a record of its own captures.
    Closure(Reflector, &'static Field),
}

/// See [`Kind::Enum`].
pub type Inspector<'a> = &'a mut dyn FnMut(u32, usize, &[*const u8]);
/// See [`Kind::Enum`].
pub type Builder<'a> = &'a mut dyn FnMut(usize, *mut u8);

/// A part of a record or of a variant.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The field's name; a number in a tuple.
    pub name: &'static str,
    /// Where it starts on the host, in bytes.
    pub offset: usize,
    /// Its type.
    pub ty: &'static Type,
}

macro_rules! as_type {
    ($($variant:ident $ty:ident)*) => {
        /// It, as a type.
        pub fn as_type(self) -> &'static Type {
            match self {
                $(Self::$variant => const { &Type::of::<$ty>(Kind::Scalar(Self::$variant)) }),*
            }
        }
    };
}

impl Scalar {
    with_scalars!(as_type);
}

/// The size and alignment on a device of `fields`, after a header of this size and alignment.
const fn packed(mut fields: &[Field], mut size: usize, mut align: usize) -> (usize, usize) {
    while let [Field { ty, .. }, rest @ ..] = fields {
        size = size.next_multiple_of(ty.device_align) + ty.device_size;
        align = if ty.device_align > align { ty.device_align } else { align };
        fields = rest;
    }
    (size.next_multiple_of(align), align)
}

impl Type {
    /// Describes `T`, which is made of `kind`.
    pub const fn of<T>(kind: Kind) -> Self {
        let (device_size, device_align) = match kind {
            Kind::Scalar(scalar) if scalar.device_size() < 4 => (scalar.size(), scalar.size()),
            Kind::Scalar(scalar) => (scalar.device_size(), 4),
            Kind::Array(element, len) => (element.device_size * len, element.device_align),
            Kind::Record(fields) => packed(fields, 0, 1),
            Kind::Enum { fields, .. } => packed(fields, 4, 4),
            Kind::Buffer(..) => (0, 1),
            Kind::Reference(ty) | Kind::Closure(_, &Field { ty, .. }) => (ty.device_size, ty.device_align),
        };
        let name = std::any::type_name::<T>;
        let size = size_of::<T>();
        let align = align_of::<T>();
        Self { name, size, align, device_size, device_align, kind, shape: None, role: Role::Plain, is_unique: false }
    }

    /// The same type, with this [`Role`].
    pub const fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Describes the marked struct or enum `T`.
    pub const fn marked<T>(kind: Kind, shape: fn() -> Shape) -> Self {
        Self { shape: Some(shape), ..Self::of::<T>(kind) }
    }

    /// The fields of a record or an enum, each with its offset on a device.
    #[inline]
    pub fn fields(&self) -> impl Iterator<Item = (&'static Field, usize)> + use<> {
        let (fields, start): (&[Field], usize) = match self.kind {
            Kind::Record(fields) => (fields, 0),
            Kind::Enum { fields, .. } => (fields, 4),
            _ => (&[], 0),
        };
        fields.iter().scan(start, |end, field| {
            let offset = (*end + field.ty.device_align - 1) & !(field.ty.device_align - 1);
            *end = offset + field.ty.device_size;
            Some((field, offset))
        })
    }

    /// How many words a value takes on a device, the last perhaps in part.
    pub fn words(&self) -> usize {
        self.device_size.div_ceil(4)
    }

    /// Whether neighbours in an array share words.
    pub fn shares_words(&self) -> bool {
        !self.device_size.is_multiple_of(4)
    }

    /// Whether this type, or any part of it, passes the test.
    pub fn any_part(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self.kind {
                Kind::Array(ty, _) | Kind::Reference(ty) | Kind::Closure(_, &Field { ty, .. }) => ty.any_part(test),
                _ => self.fields().any(|(field, _)| field.ty.any_part(test)),
            }
    }

    /// Whether dropping a value runs code of the user's.
    pub fn needs_drop(&self) -> bool {
        self.any_part(&|part| part.shape.is_some_and(|shape| shape().drop.is_some()))
    }

    /// Whether it is an enum, or has one in it.
    pub fn holds_enum(&self) -> bool {
        self.any_part(&|part| matches!(part.kind, Kind::Enum { .. }))
    }

    /// Whether it is a `usize` or an `isize`, or has one in it.
    pub fn holds_pointer_sized(&self) -> bool {
        self.any_part(&|part| matches!(part.kind, Kind::Scalar(scalar) if scalar.is_pointer_sized()))
    }

    /// Whether a value has an `Array` anywhere in it.
    pub const fn holds_buffer(&self) -> bool {
        match self.kind {
            Kind::Scalar(_) => false,
            Kind::Buffer(..) => true,
            Kind::Array(inner, _) | Kind::Reference(inner) | Kind::Closure(_, &Field { ty: inner, .. }) => {
                inner.holds_buffer()
            }
            Kind::Record(mut fields) | Kind::Enum { mut fields, .. } => {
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

    /// How many floats a value has room for, outside any `Array`.
    pub const fn floats(&self) -> usize {
        match self.kind {
            Kind::Scalar(Scalar::F32 | Scalar::F64) => 1,
            Kind::Array(element, len) => len * element.floats(),
            Kind::Record(mut fields) | Kind::Enum { mut fields, .. } => {
                let mut count = 0;
                while let [first, rest @ ..] = fields {
                    count += first.ty.floats();
                    fields = rest;
                }
                count
            }
            _ => 0,
        }
    }

    /// Whether the two layouts have the same bytes, all of them used, and any bits are valid.
    pub fn is_plain_bytes(&self) -> bool {
        self.size == self.device_size
            && match self.kind {
                Kind::Scalar(scalar) => scalar != Scalar::Char,
                Kind::Array(element, _) => element.is_plain_bytes(),
                Kind::Record(fields) => {
                    fields.iter().map(|field| field.ty.size).sum::<usize>() == self.size
                        && self.fields().all(|(field, offset)| field.offset == offset && field.ty.is_plain_bytes())
                }
                _ => false,
            }
    }

    /// Visits each scalar of the device's layout, with its offset counted from `start`.
    pub fn for_each_scalar(&self, start: usize, visit: &mut impl FnMut(usize, Scalar)) {
        match self.kind {
            _ if self.device_size == 0 => {}
            Kind::Scalar(scalar) => visit(start, scalar),
            Kind::Array(element, len) => {
                (0..len).for_each(|k| element.for_each_scalar(start + k * element.device_size, visit));
            }
            Kind::Reference(ty) | Kind::Closure(_, &Field { ty, .. }) => ty.for_each_scalar(start, visit),
            Kind::Enum { .. } => visit(start, Scalar::U32),
            Kind::Record(_) | Kind::Buffer(..) => {}
        }
        self.fields().for_each(|(field, offset)| field.ty.for_each_scalar(start + offset, visit));
    }

    /// Calls `visit` with the type and the address of a host value, and if that returns `true` does so for its parts.
    ///
    /// # Safety
    /// `value` points to an initialised value of this type.
    pub unsafe fn walk(&self, value: *const u8, visit: &mut dyn FnMut(&Self, *const u8) -> bool) {
        // SAFETY: each part lies where the description says.
        unsafe {
            match self.kind {
                _ if !visit(self, value) => {}
                Kind::Scalar(_) | Kind::Buffer(..) => {}
                Kind::Array(element, len) => (0..len).for_each(|k| element.walk(value.add(k * element.size), visit)),
                Kind::Record(fields) => fields.iter().for_each(|field| field.ty.walk(value.add(field.offset), visit)),
                Kind::Enum { fields, inspect, .. } => inspect(value, &mut |_, first, addresses| {
                    fields[first..].iter().zip(addresses).for_each(|(field, address)| field.ty.walk(*address, visit));
                }),
                Kind::Reference(target) => target.walk(value, visit),
                Kind::Closure(_, captures) => captures.ty.walk(value.add(captures.offset), visit),
            }
        }
    }

    /// Visits each scalar of a host value, with its offset on a device counted from `start`, and its bits.
    ///
    /// # Safety
    /// `value` points to an initialised value of this type.
    pub unsafe fn read(&self, value: *const u8, start: usize, visit: &mut impl FnMut(usize, Scalar, u64)) {
        // SAFETY: each part lies where the description says.
        unsafe {
            match self.kind {
                _ if self.device_size == 0 => {}
                Kind::Scalar(scalar) => visit(start, scalar, scalar.read(value)),
                Kind::Array(element, len) => (0..len)
                    .for_each(|k| element.read(value.add(k * element.size), start + k * element.device_size, visit)),
                Kind::Record(_) => {
                    self.fields().for_each(|(field, at)| field.ty.read(value.add(field.offset), start + at, visit));
                }
                Kind::Enum { inspect, .. } => inspect(value, &mut |variant, first, addresses| {
                    visit(start, Scalar::U32, variant.into());
                    for ((field, at), address) in self.fields().skip(first).zip(addresses) {
                        field.ty.read(*address, start + at, visit);
                    }
                }),
                Kind::Reference(target) => target.read(value, start, visit),
                Kind::Closure(_, captures) => captures.ty.read(value.add(captures.offset), start, visit),
                Kind::Buffer(..) => {}
            }
        }
    }

    /// Writes the host value that a device holds in `bytes`. `highs` has each [high half](Scalar::high_half) in the
    /// same layout, or is empty if they are all 0.
    ///
    /// # Safety
    /// `value` is aligned and writable for this type, which holds no `Array`, reference or closure.
    pub unsafe fn write(&self, value: *mut u8, bytes: &[u8], highs: &[u8]) {
        let bits = |offset: usize, scalar: Scalar| {
            let read = |bytes: &[u8]| {
                bytes[offset..][..scalar.device_size()].iter().rfold(0, |high, byte| high << 8 | u64::from(*byte))
            };
            if !scalar.is_pointer_sized() {
                return read(bytes);
            }
            scalar.with_high_half(read(bytes) as u32, if highs.is_empty() { 0 } else { read(highs) as u32 })
        };
        // SAFETY: the caller vouches for it.
        unsafe { self.write_scalars(value, 0, &bits) }
    }

    /// As [`Self::write`], given the bits of the scalar at each offset on a device, counted from `start`.
    ///
    /// # Safety
    /// As for [`Self::write`].
    pub unsafe fn write_scalars(&self, value: *mut u8, start: usize, bits: &impl Fn(usize, Scalar) -> u64) {
        // SAFETY: each part lies where the description says.
        unsafe {
            match self.kind {
                _ if self.device_size == 0 => {}
                Kind::Scalar(scalar) => scalar.write(value, bits(start, scalar)),
                Kind::Array(element, len) => (0..len).for_each(|k| {
                    element.write_scalars(value.add(k * element.size), start + k * element.device_size, bits);
                }),
                Kind::Enum { build, .. } => build(value, bits(start, Scalar::U32) as u32, &mut |index, address| {
                    let (field, at) = self.fields().nth(index).expect("the enum has this field");
                    field.ty.write_scalars(address, start + at, bits);
                }),
                _ => self.fields().for_each(|(field, at)| {
                    field.ty.write_scalars(value.add(field.offset), start + at, bits);
                }),
            }
        }
    }
}
