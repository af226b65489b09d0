//! How a fixed array is kept: as one column for each leaf of its element.
//!
//! A `[(f32, &T); 4]` is an IR array of four `f32` beside a [`Place::Each`] of four references, since
//! no IR array can hold a reference. An index that is known only at run time turns the second into a choice.

use super::{Flow, Place};
use crate::front::builder::{Builder, Emitter};
use crate::ir::{Op, Value};

/// The most scalars in one local array. WGSL promises a function only 8,192 bytes of locals.
const MAX_ARRAY_SCALARS: usize = 2048;

/// The longest array whose elements may refer to different things. Each costs a branch wherever the array is indexed.
const MAX_REFERENCES: usize = 64;

/// The array value with these elements.
pub fn compose(ir: &mut Builder, elements: &[Place]) -> Flow {
    let columns = if elements.is_empty() { Place::UNIT } else { transpose(ir, &Vec::from_iter(elements))? };
    Ok(Place::Array(elements.len(), Box::new(columns)))
}

/// The array value whose element `k` is `element(k)`.
pub fn from_fn<E: Emitter>(cx: &mut E, len: usize, mut element: impl FnMut(&mut E, usize) -> Flow) -> Flow {
    let elements = (0..len).map(|k| element(cx, k)).collect::<Flow<Vec<_>>>()?;
    compose(cx.ir(), &elements)
}

fn transpose(ir: &mut Builder, elements: &[&Place]) -> Flow {
    let Some(first) = elements.iter().copied().find(|element| **element != Place::Absent) else {
        return Ok(Place::Absent);
    };
    // No thread reads an absent part, so any value can stand in for it.
    let elements: Vec<_> = elements.iter().map(|it| if **it == Place::Absent { first } else { *it }).collect();
    if holds_references(first) {
        let (kept, rest) = elements.split_at(references_kept(elements.len()));
        if rest.iter().any(|other| *other != first) {
            return refuse_references(ir);
        }
        return Ok(Place::Each(kept.iter().copied().cloned().collect()));
    }
    if first.is_leaf() {
        return column(ir, Op::Compose, &elements, elements.len());
    }
    if elements.iter().any(|other| matches!((first, other), (Place::Closure(a, _), Place::Closure(b, _)) if a != b)) {
        return ir.error("an array in a kernel can't hold different closures; use a tuple");
    }
    let column = |k| elements.iter().map(|element| &element.parts()[k]).collect::<Vec<_>>();
    let parts = (0..first.parts().len()).map(|k| transpose(ir, &column(k))).collect::<Flow<_>>()?;
    Ok(first.with_parts(parts))
}

/// `[element; len]`.
pub fn repeat(ir: &mut Builder, element: &Place, len: usize) -> Flow {
    if len == 0 {
        return compose(ir, &[]);
    }
    let columns = map_columns(element, &mut |leaf| match leaf {
        Place::Absent => Ok(Place::Absent),
        _ if holds_references(leaf) => Ok(Place::Each(vec![leaf.clone(); references_kept(len)])),
        _ => column(ir, Op::Splat, &[leaf], len),
    })?;
    Ok(Place::Array(len, Box::new(columns)))
}

fn column(ir: &mut Builder, op: Op, leaves: &[&Place], len: usize) -> Flow {
    let operand = |leaf: &&Place| match leaf {
        Place::Value(value) => Ok(*value),
        _ => ir.error("a fixed array in a kernel can't hold arrays or views; hold references to them, or use a tuple"),
    };
    let operands = leaves.iter().map(operand).collect::<Flow<Vec<_>>>()?;
    let ty = ir.ty(operands[0]).array(len);
    check_size(ir, ty.count())?;
    Ok(Place::Value(ir.op(op, &operands, ty)))
}

/// One element of columns whose scalars are in variables.
pub(super) fn row(ir: &Builder, columns: &Place, index: Value) -> Place {
    let Ok(row) = map_columns::<std::convert::Infallible>(columns, &mut |column| {
        Ok(match column {
            Place::Variable(variable, indices) => Place::Variable(*variable, [indices, &[index][..]].concat()),
            Place::Deferred(id, indices) => Place::Deferred(*id, [indices, &[index][..]].concat()),
            Place::Choice(selector, alternatives) => {
                Place::Choice(*selector, alternatives.iter().map(|it| row(ir, it, index)).collect())
            }
            Place::Each(parts) => match ir.constant(index) {
                Some(k) => parts[(k as usize).min(parts.len() - 1)].clone(),
                None => Place::choice(index, parts.clone()),
            },
            _ => column.clone(),
        })
    });
    row
}

/// As [`row`], for an index that is the constant `k`. The scalars need not be in variables.
pub(super) fn known_row(ir: &mut Builder, columns: &Place, index: Value, k: usize) -> Flow {
    map_columns(columns, &mut |column| match column {
        Place::Value(value) => Ok(Place::Value(ir.op(Op::Extract(k), &[*value], ir.ty(*value).element(1)))),
        _ => Ok(row(ir, column, index)),
    })
}

fn map_columns<E>(place: &Place, change: &mut impl FnMut(&Place) -> Result<Place, E>) -> Result<Place, E> {
    if place.is_leaf() || holds_references(place) {
        return change(place);
    }
    let parts = place.parts().iter().map(|part| map_columns(part, change));
    Ok(place.with_parts(parts.collect::<Result<_, E>>()?))
}

fn holds_references(column: &Place) -> bool {
    matches!(column, Place::Reference(_) | Place::Each(_))
}

/// How many references a column of this length keeps. The elements of a long array share one.
pub(super) fn references_kept(len: usize) -> usize {
    if len > MAX_REFERENCES { 1 } else { len }
}

pub(super) fn refuse_references<T>(ir: &Builder) -> Flow<T> {
    ir.error(format!(
        "a fixed array of more than {MAX_REFERENCES} elements can't refer to different things in a kernel; hold indices"
    ))
}

pub fn check_size(ir: &Builder, scalars: usize) -> Flow<()> {
    if scalars > MAX_ARRAY_SCALARS {
        return ir.error(format!(
            "a local array holds {scalars} numbers, and the limit is {MAX_ARRAY_SCALARS}; keep it in an `Array`"
        ));
    }
    Ok(())
}
