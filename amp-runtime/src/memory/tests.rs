use std::mem::offset_of;

use amp_syntax::{Field, Kind, Scalar, Type};

use super::storage::Storage;
use super::transfer::Part;
use crate::accelerator::Accelerator;
use crate::backend::region::Region;
use crate::core::completion::block;

const U32: &Type = &Type::of::<u32>(Kind::Scalar(Scalar::U32));
const UNIT: &Type = &Type::of::<()>(Kind::Record(&[]));

/// Padded and reordered on the host. Its three words straddle the ends of chunks.
type Mixed = (bool, usize, f32);
const MIXED: &Type = &Type::of::<Mixed>(Kind::Record(&[
    Field { name: "0", offset: offset_of!(Mixed, 0), ty: &Type::of::<bool>(Kind::Scalar(Scalar::Bool)) },
    Field { name: "1", offset: offset_of!(Mixed, 1), ty: &Type::of::<usize>(Kind::Scalar(Scalar::Usize)) },
    Field { name: "2", offset: offset_of!(Mixed, 2), ty: &Type::of::<f32>(Kind::Scalar(Scalar::F32)) },
]));

/// A device of the test's own, if there is an adapter.
fn device() -> Option<Accelerator> {
    let device = Accelerator::all()[0].with_default_limits();
    if device.is_none() {
        eprintln!("no wgpu adapter: only the CPU accelerator was tested");
    }
    device
}

fn accelerators() -> impl Iterator<Item = Accelerator> {
    device().into_iter().chain([Accelerator::cpu()])
}

fn all_of(storage: &Storage) -> Part<'_> {
    // SAFETY: this is the storage's own element and length.
    unsafe { storage.part(Region::run(storage.array.element, 0..storage.array.len)) }
}

/// Writes, copies, fills and reads back `len` elements, which `element` describes.
fn exercise<T: Copy + PartialEq>(accelerator: &Accelerator, element: &'static Type, len: usize, value: fn(usize) -> T) {
    let values: Vec<T> = (0..len).map(value).collect();
    let storages = [(); 2].map(|()| Storage::zeroed(accelerator.clone(), element, &[len]).unwrap());
    let [original, copy] = storages.each_ref().map(all_of);
    // SAFETY: `T` is the element, and nothing else uses these storages.
    unsafe {
        assert!(block(original.to_vec::<T>()).unwrap() == vec![value(0); len]);
        original.write(&values).unwrap();
        block(original.copy_to(copy)).unwrap();
        for filler in [value(7), value(0)] {
            original.fill(filler).unwrap();
            assert!(block(original.to_vec::<T>()).unwrap() == vec![filler; len]);
        }
        assert!(block(copy.to_vec::<T>()).unwrap() == values);
    }
}

#[test]
fn elements_survive_every_transfer() {
    for accelerator in accelerators() {
        for len in [0, 1, 1000, 750_001] {
            exercise(&accelerator, U32, 3 * len, |i| i as u32);
            exercise(&accelerator, MIXED, len, |i| (i % 2 == 1, 3 * i, i as f32));
            exercise(&accelerator, UNIT, len, |_| ());
        }
    }
}

#[test]
fn the_host_and_the_device_never_see_stale_elements() {
    for accelerator in accelerators() {
        let [storage, before] = [(); 2].map(|()| Storage::zeroed(accelerator.clone(), U32, &[4]).unwrap());
        // SAFETY: `u32` is the element, positions are in range, and nothing else uses these storages.
        unsafe {
            let set = |at, to| storage.host_elements_mut(4, 0..4, Some(at)).unwrap().cast::<u32>().add(at).write(to);
            set(2, 20);
            set(1, 10);
            block(all_of(&storage).copy_to(all_of(&before))).unwrap();
            all_of(&storage).write(&[1u32, 2, 3, 4]).unwrap();
            assert_eq!(storage.host_elements(4, || 0..4).unwrap().cast::<u32>().add(2).read(), 3);
            set(0, 9);
            storage.part(Region::run(U32, 3..4)).write(&[8u32]).unwrap();
            assert_eq!(block(all_of(&storage).to_vec::<u32>()).unwrap(), [9, 2, 3, 8]);
            assert_eq!(block(all_of(&before).to_vec::<u32>()).unwrap(), [0, 10, 20, 0]);
        }
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_wide_usize_is_kept_until_it_is_overwritten() {
    let Some(device) = device() else { return };
    let storage = Storage::zeroed(device, MIXED, &[2]).unwrap();
    // SAFETY: `Mixed` is the element, and nothing else uses the storage.
    unsafe {
        for elements in [[(true, 1, 1.0), (true, 1 << 32, 1.0)], [(false, 2, 0.5); 2]] {
            all_of(&storage).write::<Mixed>(&elements).unwrap();
            assert_eq!(block(all_of(&storage).to_vec::<Mixed>()).unwrap(), elements);
        }
        for element in [(true, usize::MAX, 1.0), (false, 0, 0.0)] {
            all_of(&storage).fill::<Mixed>(element).unwrap();
            assert_eq!(block(all_of(&storage).to_vec::<Mixed>()).unwrap(), [element; 2]);
        }
    }
}

#[test]
fn sizes_beyond_a_limit_are_errors() {
    let refusal = |accelerator, extent: &[usize]| Storage::zeroed(accelerator, U32, extent).err().unwrap().to_string();
    for accelerator in accelerators() {
        assert!(refusal(accelerator.clone(), &[usize::MAX, 2]).contains("overflows"));
        assert!(refusal(accelerator.clone(), &[usize::MAX]).contains("too large"));
        assert!(refusal(accelerator, &[usize::MAX / 16]).contains(&(usize::MAX / 16 * 4).to_string()));
    }
    let Some(device) = device() else { return };
    let message = refusal(device, &[(32 << 20) + 1]);
    assert!(message.contains("134217732 bytes") && message.contains("134217728 bytes"), "{message}");
}

#[test]
fn a_lost_device_gives_errors_and_never_data() {
    let Some(device) = device() else { return };
    let storage = Storage::zeroed(device.clone(), U32, &[4]).unwrap();
    // SAFETY: `u32` is the element, and nothing else uses the storage.
    let read = unsafe {
        all_of(&storage).fill(7u32).unwrap();
        device.lose_device();
        block(all_of(&storage).to_vec::<u32>())
    };
    for error in [read.err(), device.wait().err(), block(all_of(&storage).synchronize()).err()] {
        assert!(error.unwrap().to_string().contains("was lost"));
    }
}
