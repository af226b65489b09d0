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
            Some((Type { kind: Kind::Scalar(scalar), .. }, part, _)) => bits = scalar.read(part),
            Some((Type { kind: Kind::Enum { inspect, .. }, .. }, part, 0)) => {
                inspect(part, &mut |tag, _, _| bits = tag.into())
            }
            Some((ty, part, offset)) => {
                ty.read(part, 0, &mut |at, _, found| bits = if at == offset { found } else { bits })
            }
            None => {}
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
        match find(ty, element, offset) {
            Some((ty, part, 0)) => ty.write_scalars(part, 0, &|at, _| if at == 0 { bits } else { 0 }),
            // An enum is built after its fields are read.
            Some((ty, part, offset)) => {
                ty.write_scalars(part, 0, &|at, _| if at == offset { bits } else { load_part(ty, part, at) });
            }
            None => {}
        }
    }
    0
}

/// The scalar at an offset on a device, or else the enum that has its tag or an encoded field there, and the offset in
/// that.
///
/// # Safety
/// `value` points to a `ty`.
unsafe fn find(ty: &'static Type, value: *mut u8, offset: usize) -> Option<(&'static Type, *mut u8, usize)> {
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
                match address?.addr().wrapping_sub(value.addr()) {
                    within if within < ty.size => find(field.ty, value.add(within), offset - at),
                    _ => Some((ty, value, offset)),
                }
            }
            (_, Some((_, (field, at)))) => find(field.ty, value.add(field.offset), offset - at),
            _ => Some((ty, value, 0)),
        }
    }
}
