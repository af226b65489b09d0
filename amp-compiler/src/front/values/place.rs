//! What is known at compile time about a Rust value, or about a place that holds one.

use amp_syntax::{TypeId, Variant};

use super::form::{Callable, Environment, Form};
use super::lending::Elements;
use super::lens::Lens;
use crate::front::inputs::HostData;
use crate::ir::{Memory, Value, Variable};

/// A tree shaped like the Rust type, whose leaves say where each scalar is.
///
/// A *value* is a place that can't change: outside its references it has only `Value` leaves.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Place {
    Value(Value),
    /// A variable, or the element of it at these indices.
    Variable(Variable, Vec<Value>),
    /// A scalar or a fixed array in memory that the host laid out.
    Stored(Origin, TypeId),
    /// A struct, a tuple or an enum. One that implements `Drop` has one more part, its [drop flag](Place::drop_flag).
    Record(Form, Vec<Place>),
    /// A fixed array. It is shaped like one element, but each leaf is an array of this length. See `column.rs`.
    Array(usize, Box<Place>),
    /// A column of references: one for each element of an array, or one that all share.
    Each(Vec<Place>),
    /// A closure or a function, and its captures.
    Closure(Callable, Vec<Place>),
    /// The storage of an array or a view, and its element.
    Buffer(Home, TypeId),
    Reference(Box<Place>),
    /// A variable that holds a reference (see `reference.rs`), and a mark like [`Form::coercible_since`].
    RefVariable(usize, Option<Value>),
    /// The target of a reference that is chosen at run time: the alternative with this index.
    Choice(Value, Vec<Place>),
    /// Part of a fixed array, or of one of the next two: where it starts, and its length.
    Slice(Box<Place>, Value, Value),
    /// The elements of a place from this start on, in another grouping.
    Lens(Lens, Box<Place>, Value),
    /// What a slice of an array, a view or tile memory is a part of.
    Elements(Elements),
    /// What no thread can have, such as the `Some` of a `None`.
    Absent,
    /// Variables whose type is not known yet, or their elements at these indices. See `deferred.rs`.
    Deferred(usize, Vec<Value>),
    /// A `str`. A kernel can only pass it on, compare it and print it.
    Text(&'static str),
}

/// Where the elements of an array or a view are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Home {
    /// Behind the pointer at this offset in the captures. See [`amp_syntax::Kind::Buffer`] for the rank.
    Captured { offset: usize, rank: usize },
    /// An index into the module's tile memory.
    Tile(usize),
}

/// Where stored data starts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    Host(HostData),
    /// This many bytes into the launch words.
    Words(Value),
    Element {
        buffer: Memory,
        position: Value,
        /// In bytes, in the element's device layout.
        offset: Value,
    },
}

/// An IR name that a place mentions.
pub enum Mention<'a> {
    Value(&'a mut Value),
    Variable(&'a mut Variable),
    RefVariable,
    Deferred(&'a mut Place),
}

impl Place {
    pub const UNIT: Self = Self::Record(Form::TUPLE, Vec::new());

    pub fn reference(self) -> Self {
        Self::Reference(Box::new(self))
    }

    /// One of these places, which needs no selector if they are all the same.
    pub fn choice(selector: Value, mut alternatives: Vec<Self>) -> Self {
        let is_one = !alternatives.is_empty() && alternatives.iter().all(|other| *other == alternatives[0]);
        if is_one { alternatives.swap_remove(0) } else { Self::Choice(selector, alternatives) }
    }

    /// The place itself, or the first alternative of a choice that is present.
    pub fn any_alternative(&self) -> &Self {
        let Self::Choice(_, alternatives) = self else { return self };
        alternatives.iter().map(Self::any_alternative).find(|place| **place != Self::Absent).unwrap_or(&Self::Absent)
    }

    pub fn form(&self) -> Option<&Form> {
        if let Self::Record(form, _) = self.any_alternative() { Some(form) } else { None }
    }

    /// Empty unless it is an enum.
    pub fn variants(&self) -> &'static [Variant] {
        self.form().map_or(&[], |form| form.variants)
    }

    /// What it captures, if it is a closure that was written in amp code.
    pub fn environment(&self) -> Option<&Environment> {
        if let Self::Closure(Callable::Nested(closure), _) = self { Some(&closure.environment) } else { None }
    }

    /// The memory that it lies in, if it is a leaf that threads share.
    pub fn memory(&self) -> Option<Memory> {
        match self {
            Self::Stored(Origin::Element { buffer: memory, .. }, _) | Self::Elements(Elements { memory, .. }) => {
                Some(*memory)
            }
            _ => None,
        }
    }

    /// Whether it, or any alternative of it, is a record that passes the test.
    pub fn any_form(&self, test: &dyn Fn(&Form) -> bool) -> bool {
        match self {
            Self::Choice(_, alternatives) => alternatives.iter().any(|place| place.any_form(test)),
            _ => self.form().is_some_and(test),
        }
    }

    /// The parts that are held inline.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Record(_, parts) | Self::Closure(_, parts) | Self::Each(parts) => parts,
            Self::Array(_, element) => std::slice::from_ref(element),
            _ => &[],
        }
    }

    /// The part at the end of a path through records.
    pub fn part(&self, path: &[usize]) -> &Self {
        path.iter().fold(self, |place, position| &place.parts()[*position])
    }

    pub fn part_mut(&mut self, path: &[usize]) -> &mut Self {
        path.iter().fold(self, |place, position| match place {
            Self::Record(_, parts) => &mut parts[*position],
            _ => unreachable!("a path leads through records"),
        })
    }

    /// The parts that the user can name.
    pub fn fields(&self) -> &[Self] {
        match self {
            Self::Record(Form { drop: Some(_), .. }, parts) => &parts[..parts.len() - 1],
            _ => self.parts(),
        }
    }

    /// The `bool` that says whether this record's `drop` is still to run. What the kernel does not
    /// own, such as a capture, has a unit in its place.
    pub fn drop_flag(&self) -> Option<&Self> {
        self.parts().get(self.fields().len()).filter(|flag| flag.is_leaf())
    }

    /// The drop flags in it that a move can clear, each as a variable and indices into it.
    pub fn drop_flags(&self) -> Vec<(Variable, &[Value])> {
        let own =
            if let Some(Self::Variable(flag, indices)) = self.drop_flag() { Some((*flag, &indices[..])) } else { None };
        own.into_iter().chain(self.fields().iter().flat_map(Self::drop_flags)).collect()
    }

    pub fn needs_drop(&self) -> bool {
        match self {
            Self::Choice(_, alternatives) => alternatives.iter().any(Self::needs_drop),
            Self::Record(form, _) if form.owns => true,
            Self::Slice(whole, ..) | Self::Lens(_, whole, _) => whole.needs_drop(),
            _ => self.drop_flag().is_some() || self.parts().iter().any(Self::needs_drop),
        }
    }

    pub fn is_leaf(&self) -> bool {
        !matches!(self, Self::Record(..) | Self::Closure(..) | Self::Array(..) | Self::Each(_))
    }

    /// The same node with other parts.
    pub fn with_parts(&self, mut parts: Vec<Self>) -> Self {
        match self {
            Self::Record(form, _) => Self::Record(form.clone(), parts),
            Self::Closure(code, _) => Self::Closure(code.clone(), parts),
            Self::Array(len, _) => Self::Array(*len, Box::new(parts.remove(0))),
            Self::Each(_) => Self::Each(parts),
            leaf => leaf.clone(),
        }
    }

    /// Replaces each leaf. References are leaves.
    pub fn map_leaves<E>(&self, change: &mut impl FnMut(&Self) -> Result<Self, E>) -> Result<Self, E> {
        if self.is_leaf() {
            return change(self);
        }
        let parts = self.parts().iter().map(|part| part.map_leaves(change));
        Ok(self.with_parts(parts.collect::<Result<_, E>>()?))
    }

    pub fn any_leaf(&self, test: &impl Fn(&Self) -> bool) -> bool {
        if self.is_leaf() { test(self) } else { self.parts().iter().any(|part| part.any_leaf(test)) }
    }

    /// Visits what lies behind its references and choices. A reference variable is not followed.
    pub fn for_each_referent(&mut self, visit: &mut impl FnMut(&mut Self)) {
        match self {
            Self::Reference(target) => target.for_each_referent(visit),
            Self::Choice(_, alternatives) => alternatives.iter_mut().for_each(|it| it.for_each_referent(visit)),
            _ => visit(self),
        }
    }

    /// Visits every IR name, behind references too, in a fixed order.
    pub fn for_each_mention(&mut self, visit: &mut impl FnMut(Mention<'_>)) {
        match self {
            Self::Value(value) | Self::Stored(Origin::Words(value), _) => visit(Mention::Value(value)),
            Self::Deferred(_, indices) => {
                indices.iter_mut().for_each(|index| visit(Mention::Value(index)));
                visit(Mention::Deferred(self));
            }
            Self::Slice(whole, start, len) => {
                whole.for_each_mention(visit);
                [start, len].into_iter().for_each(|value| visit(Mention::Value(value)));
            }
            Self::Lens(_, whole, start) => {
                whole.for_each_mention(visit);
                visit(Mention::Value(start));
            }
            Self::Elements(Elements { base, since, .. }) => {
                [base].into_iter().chain(since).for_each(|value| visit(Mention::Value(value)));
            }
            Self::Variable(variable, indices) => {
                visit(Mention::Variable(variable));
                indices.iter_mut().for_each(|index| visit(Mention::Value(index)));
            }
            Self::Stored(Origin::Element { position, offset, .. }, _) => {
                [position, offset].into_iter().for_each(|value| visit(Mention::Value(value)));
            }
            Self::Stored(..) | Self::Buffer(..) | Self::Absent | Self::Text(_) => {}
            Self::Record(form, parts) => {
                form.coercible_since.iter_mut().for_each(|point| visit(Mention::Value(point)));
                parts.iter_mut().for_each(|part| part.for_each_mention(visit));
            }
            Self::Closure(_, parts) | Self::Each(parts) => parts.iter_mut().for_each(|it| it.for_each_mention(visit)),
            Self::Array(_, inner) | Self::Reference(inner) => inner.for_each_mention(visit),
            Self::RefVariable(_, since) => {
                since.iter_mut().for_each(|point| visit(Mention::Value(point)));
                visit(Mention::RefVariable);
            }
            Self::Choice(selector, alternatives) => {
                visit(Mention::Value(selector));
                alternatives.iter_mut().for_each(|alternative| alternative.for_each_mention(visit));
            }
        }
    }

    /// Splits into the part known at compile time and the values that complete it.
    pub fn take_values(mut self) -> (Self, Vec<Value>) {
        let mut values = Vec::new();
        self.for_each_mention(&mut |mention| {
            if let Mention::Value(value) = mention {
                values.push(std::mem::replace(value, Value(values.len())));
            }
        });
        (self, values)
    }

    /// Undoes [`Self::take_values`].
    pub fn with_values(mut self, values: &[Value]) -> Self {
        self.for_each_mention(&mut |mention| {
            if let Mention::Value(value) = mention {
                *value = values[value.0];
            }
        });
        self
    }
}
