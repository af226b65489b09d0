//! The intrinsics that the methods of slices are built on.

use amp_syntax::SliceOp;

use crate::front::values::{Flow, Lens, Place, Values, column};
use crate::ir::Value;

pub fn call(values: &mut Values, op: SliceOp, arguments: &[Place]) -> Flow {
    let first = arguments[0].clone();
    let number = |values: &mut Values, k: usize| values.scalar(arguments[k].clone());
    let constant = |values: &mut Values, k| number(values, k).map(|it| values.ir.constant(it).unwrap_or(0) as usize);
    let slice = |values: &mut Values, whole, len: Value| {
        let start = values.ir.index(0);
        values.subslice(whole, start, len)
    };
    let place = match op {
        SliceOp::Lend => {
            let (start, len) = (number(values, 1)?, number(values, 2)?);
            values.lend(first, start, len)?
        }
        SliceOp::Array => constant(values, 1).and_then(|len| values.through(Lens::Array(len), first))?,
        SliceOp::Chunks | SliceOp::Flattened => {
            let lens = constant(values, 1).map(if op == SliceOp::Chunks { Lens::Chunks } else { Lens::Flattened })?;
            let (whole, len) = (values.through(lens, first)?, number(values, 2)?);
            slice(values, whole, len)?
        }
        SliceOp::Only => {
            let [start, len] = [0, 1].map(|number| values.ir.index(number));
            let whole = Place::Lens(Lens::Only, Box::new(values.referent(first)), start);
            slice(values, whole, len)?
        }
        SliceOp::Coordinates => {
            let numbers = values.coordinates(first)?;
            return column::from_fn(values, numbers.len(), |_, axis| Ok(Place::Value(numbers[axis])));
        }
        SliceOp::Identical => return values.are_identical(first, arguments[1].clone()).map(Place::Value),
        SliceOp::HasState => {
            let has_state = values.peel(first, 0).any_alternative().environment().is_some_and(|it| it.changes);
            return Ok(Place::Value(values.ir.boolean(has_state)));
        }
    };
    Ok(place.reference())
}
