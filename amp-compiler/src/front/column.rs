//! How a fixed array is kept: as one column for each leaf of its element.
//!
//! A column of scalars is an IR array. A column of references is a [`Place::Each`], which a run-time
//! index turns into a choice.

use super::place::Place;
use super::{Flow, Specialiser};
use crate::ir::{Op, Value};

/// The most scalars in one local array. WGSL promises a function only 8,192 bytes of locals.
pub(super) const MAX_ARRAY_WORDS: usize = 2048;

/// The longest array whose elements may refer to different things. Each costs a branch wherever the array is indexed.
const MAX_REFERENCES: usize = 64;

/// How many references stand for those of an array of this length.
fn width(len: usize) -> usize {
    if len > MAX_REFERENCES { 1 } else { len }
}

fn holds_references(column: &Place) -> bool {
    matches!(column, Place::Reference(_) | Place::Each(_))
}

impl Place {
    fn map_columns<E>(&self, change: &mut impl FnMut(&Self) -> Result<Self, E>) -> Result<Self, E> {
        if self.is_leaf() || holds_references(self) {
            return change(self);
        }
        let parts = self.parts().iter().map(|part| part.map_columns(change));
        Ok(self.with_parts(parts.collect::<Result<_, E>>()?))
    }
}

impl Specialiser {
    /// The array value with these elements.
    pub(super) fn compose(&mut self, elements: Vec<Place>) -> Flow {
        let len = elements.len();
        let element = if len == 0 { Place::UNIT } else { self.zip_leaves(&elements.iter().collect::<Vec<_>>())? };
        Ok(Place::Array(len, Box::new(element)))
    }

    fn zip_leaves(&mut self, elements: &[&Place]) -> Flow {
        let Some(first) = elements.iter().copied().find(|element| **element != Place::Absent) else {
            return Ok(Place::Absent);
        };
        // No thread reads what an absent part is given.
        let elements: Vec<_> = elements.iter().map(|it| if **it == Place::Absent { first } else { *it }).collect();
        if holds_references(first) {
            let (kept, rest) = elements.split_at(width(elements.len()));
            if rest.iter().any(|other| *other != first) {
                return self.refuse_references_in_array();
            }
            return Ok(Place::Each(kept.iter().copied().cloned().collect()));
        }
        if first.is_leaf() {
            let values = elements.iter().map(|element| self.array_leaf(element)).collect::<Flow<Vec<_>>>()?;
            return self.array_op(Op::Compose, &values, values.len());
        }
        if elements.iter().any(|other| matches!((first, other), (Place::Closure(a, _), Place::Closure(b, _)) if a != b))
        {
            return self.error("an array in a kernel can't hold different closures; use a tuple");
        }
        let column = |k| elements.iter().map(|element| &element.parts()[k]).collect::<Vec<_>>();
        let parts = (0..first.parts().len()).map(|k| self.zip_leaves(&column(k))).collect::<Flow<_>>()?;
        Ok(first.with_parts(parts))
    }

    pub(super) fn repeat(&mut self, element: &Place, len: usize) -> Flow {
        if len == 0 {
            return self.compose(Vec::new());
        }
        let element = element.map_columns(&mut |column| match column {
            Place::Absent => Ok(Place::Absent),
            _ if holds_references(column) => Ok(Place::Each(vec![column.clone(); width(len)])),
            _ => self.array_op(Op::Splat, &[self.array_leaf(column)?], len),
        })?;
        Ok(Place::Array(len, Box::new(element)))
    }

    fn array_leaf(&self, leaf: &Place) -> Flow<Value> {
        match leaf {
            Place::Value(value) => Ok(*value),
            _ => self
                .error("a fixed array in a kernel can't hold arrays or views; hold references to them, or use a tuple"),
        }
    }

    pub(super) fn refuse_references_in_array<T>(&self) -> Flow<T> {
        self.error(format!(
            "a fixed array of more than {MAX_REFERENCES} elements can't refer to different things in a kernel; hold indices"
        ))
    }

    fn array_op(&mut self, op: Op, operands: &[Value], len: usize) -> Flow {
        let ty = self.module[operands[0]].ty.array(len);
        self.check_array_size(ty.words())?;
        Ok(Place::Value(self.op(op, operands, ty)))
    }

    pub(super) fn check_array_size(&self, words: usize) -> Flow<()> {
        if words > MAX_ARRAY_WORDS {
            return self.error(format!(
                "a local array holds {words} numbers, and the limit is {MAX_ARRAY_WORDS}; keep it in an `Array`"
            ));
        }
        Ok(())
    }

    /// Slots that could hold `references` in each element of the `outer` arrays, which are the first of `lengths`.
    pub(super) fn new_slots(
        &mut self,
        references: &Place,
        name: &'static str,
        outer: &[usize],
        lengths: &[usize],
    ) -> Place {
        Place::Each(match (outer, references) {
            ([len, inner @ ..], _) => {
                (0..width(*len)).map(|_| self.new_slots(references, name, inner, lengths)).collect()
            }
            (_, Place::Each(parts)) => parts.iter().map(|part| self.new_slots(part, name, outer, lengths)).collect(),
            _ => return self.new_slot(name, lengths.iter().any(|len| width(*len) < *len)),
        })
    }

    /// One element of columns whose scalars are in variables.
    pub(super) fn row(&self, columns: &Place, index: Value) -> Place {
        let Ok(row) = columns.map_columns::<std::convert::Infallible>(&mut |column| {
            Ok(match column {
                Place::Variable(variable, indices) => Place::Variable(*variable, [indices, &[index][..]].concat()),
                Place::Late(late, indices) => Place::Late(*late, [indices, &[index][..]].concat()),
                Place::Choice(selector, alternatives) => {
                    Place::Choice(*selector, alternatives.iter().map(|it| self.row(it, index)).collect())
                }
                Place::Each(parts) => match self.module.constant(index) {
                    Some(k) => parts[(k as usize).min(parts.len() - 1)].clone(),
                    None => Place::choice(index, parts.clone()),
                },
                _ => column.clone(),
            })
        });
        row
    }

    /// As [`Self::row`], for the constant index `k` and any columns.
    pub(super) fn known_row(&mut self, columns: &Place, index: Value, k: usize) -> Flow {
        columns.map_columns(&mut |column| match column {
            Place::Value(value) => {
                let ty = self.module[*value].ty.element(1);
                Ok(Place::Value(self.op(Op::Extract(k), &[*value], ty)))
            }
            _ => Ok(self.row(column, index)),
        })
    }
}
