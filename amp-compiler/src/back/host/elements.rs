//! Finds scalars in an element that holds an enum, whose layout only its own code knows.

use amp_syntax::{Kind, Type};

/// The bits of the scalar that a device would have at `offset` in an element. A variant that is absent has zeros.
///
/// # Safety
/// `element` points to a `ty` that no other thread writes, and a scalar starts at that offset.
pub unsafe extern "C" fn load_part(ty: &'static Type, element: *mut u8, offset: usize) -> u64 {
    let mut bits = 0;
    // SAFETY: the caller vouches for the element, and so for its parts.
    unsafe {
        match find(ty, element, offset) {
            Some((Type { kind: Kind::Scalar(scalar), .. }, part)) => bits = scalar.read(part),
            Some((Type { kind: Kind::Enum { inspect, .. }, .. }, part)) => {
                inspect(part, &mut |tag, _, _| bits = tag.into())
            }
            _ => {}
        }
    }
    bits
}

/// Stores what [`load_part`] loads. A tag zeroes its variant's fields, which the kernel stores next.
///
/// # Safety
/// As for [`load_part`], and no other thread reads the element either.
pub unsafe extern "C" fn store_part(ty: &'static Type, element: *mut u8, offset: usize, bits: u64) -> u64 {
    // SAFETY: the caller vouches for the element, and so for its parts.
    unsafe {
        if let Some((ty, part)) = find(ty, element, offset) {
            ty.write_scalars(part, 0, &|offset, _| if offset == 0 { bits } else { 0 });
        }
    }
    0
}

/// The scalar at an offset on a device, or the enum whose tag is there.
///
/// # Safety
/// `value` points to a `ty`.
unsafe fn find(ty: &'static Type, value: *mut u8, offset: usize) -> Option<(&'static Type, *mut u8)> {
    let mut fields = ty.fields().enumerate();
    let field = fields.find(|(_, (field, at))| (*at..at + field.ty.device_size).contains(&offset));
    // SAFETY: each part lies where the description says.
    unsafe {
        match (ty.kind, field) {
            (Kind::Array(element, _), _) => {
                find(element, value.add(offset / element.device_size * element.size), offset % element.device_size)
            }
            (Kind::Enum { inspect, .. }, Some((index, (field, at)))) => {
                let mut address = None;
                inspect(value, &mut |_, first, addresses| address = addresses.get(index.wrapping_sub(first)).copied());
                find(field.ty, value.with_addr(address?.addr()), offset - at)
            }
            (_, Some((_, (field, at)))) => find(field.ty, value.add(field.offset), offset - at),
            _ => Some((ty, value)),
        }
    }
}
