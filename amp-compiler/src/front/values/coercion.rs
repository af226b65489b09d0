//! Tells, in a tiled kernel, a handle to tile memory from a reference that rustc has coerced it to.
//!
//! A handle may live across a barrier, but a reference into the memory may not. A coercion turns one into
//! the other by calling `deref`, and no syntax shows it:
//!
//! ```text
//! let row = pick(&tile);     // A `&TileStatic<[f32; 8]>`, or has rustc coerced it to a `&[f32]`?
//! barrier();
//! sum(row)                   // `sum` takes a `&[f32]`, so `deref` was called: here, or two lines up.
//! ```
//!
//! So wherever rustc could coerce a reference to a type with a `Deref`, it is marked as *coercible since* that program
//! point. A type from rustc that shows it unchanged removes the mark. If `deref` is called on a marked reference,
//! the call is *backdated* to that point, and the barrier check refuses the kernel if a barrier lies between.
//! A program point is an IR value ([`Op::ProgramPoint`]), so it can pass through variables as the reference does.
//!
//! Arrays and views are marked likewise, since rustc coerces them to slices.

use amp_syntax::Identity;

use super::{Form, Place, Values};
use crate::front::builder::Builder;
use crate::ir::{Base, Expr, Memory, Op, Value, Variable};

/// Whether the place is one whose coercions matter.
pub fn is_tracked(values: &Values, place: &Place) -> bool {
    values.ir.is_tiled() && values.refs.may_lead_to(place, &Form::is_coercible)
}

/// Marks what a reference leads to as coercible from now on, or since an `earlier` point. An older mark stands.
pub fn mark(ir: &mut Builder, place: &mut Place, earlier: Option<Value>) {
    place.for_each_referent(&mut |referent| {
        let since = match referent {
            Place::Record(form, _) if form.is_coercible() => &mut form.coercible_since,
            Place::RefVariable(_, since) => since,
            _ => return,
        };
        *since = Some(point(ir, earlier.into_iter().chain(*since).collect()));
    });
}

/// The earliest of this program point and some others.
pub(super) fn point(ir: &mut Builder, others: Vec<Value>) -> Value {
    ir.plain().define(Expr::Op(Op::ProgramPoint, others), Base::POINT)
}

pub(super) fn borrowed_since(ir: &mut Builder, memory: Memory, since: Value) -> Value {
    ir.plain().define(Expr::Op(Op::BorrowedSince(memory), vec![since]), Base::POINT)
}

/// Removes the marks from a place if all that it may lead to is the type that rustc expects.
pub fn confirm(values: &mut Values, mut place: Place, is_expected: &dyn Fn(&Form) -> bool) -> Place {
    if is_tracked(values, &place) && !values.refs.may_lead_to(&place, &|form| !is_expected(form)) {
        unmark(values, &mut place);
    }
    place
}

fn unmark(values: &mut Values, place: &mut Place) {
    place.for_each_referent(&mut |referent| match referent {
        Place::Record(form, _) => form.coercible_since = None,
        Place::RefVariable(id, since) => {
            *since = None;
            values.refs.coercible_since(*id).store(&mut values.ir, None);
            // Its targets may lead to more such variables.
            let targets: Vec<_> = values.refs.targets(*id).cloned().collect();
            targets.into_iter().for_each(|mut target| unmark(values, &mut target));
        }
        _ => {}
    });
}

/// The type that a reference leads to, if that has a `Deref` and the reference is known not to be coerced.
pub fn uncoerced_target(value: &Place) -> Option<Identity> {
    let Place::Reference(target) = value else { return None };
    let Place::Record(form @ Form { coercible_since: None, .. }, _) = &**target else { return None };
    form.identity().filter(|_| form.has_deref())
}

/// Makes the `deref` that has just returned `reference` count as called at the point `since`.
pub fn backdate(values: &mut Values, reference: &mut Place, since: Value) {
    for memory in values.borrowed_memory([&*reference]) {
        values.backdated.push((since, memory));
        borrowed_since(&mut values.ir, memory, since);
    }
    mark(&mut values.ir, reference, Some(since));
}

/// The references that a call has been given.
pub struct Lent {
    /// What they certainly lead into.
    memory: Vec<Memory>,
    /// The marks on those that may have been coerced.
    points: Vec<Value>,
    /// How many calls of `deref` had been backdated, and how many values made, when the call began.
    backdated: usize,
    values: usize,
}

impl Lent {
    pub fn new(values: &Values, arguments: &[Place]) -> Self {
        let memory = values.borrowed_memory(arguments);
        Self { memory, points: Vec::new(), backdated: values.backdated.len(), values: values.ir.size() }
    }

    /// The type of a parameter may have dereferenced a handle, or confirmed one, so the arguments don't show all.
    pub fn add_parameters(&mut self, values: &mut Values, parameters: Vec<&Place>) {
        let mut variables = Vec::new();
        for place in values.reachable(parameters) {
            match place {
                Place::Record(form, _) => self.points.extend(form.coercible_since),
                Place::RefVariable(id, since) => {
                    self.points.extend(*since);
                    variables.extend(values.refs.coercible_since(*id).0);
                }
                _ => self.memory.extend(place.memory()),
            }
        }
        self.points.extend(variables.into_iter().map(|variable| values.ir.load(variable, &[])));
    }

    /// A call holds its arguments until it returns. If it backdated a `deref` to before its own start, a marked one
    /// may have been a reference into that memory all along. Returns the memory that was certainly lent.
    pub fn hold_until_now(self, values: &mut Values) -> Vec<Memory> {
        for (since, memory) in &values.backdated[self.backdated..] {
            if !self.contains(&values.ir, *since) {
                self.points.iter().for_each(|point| _ = borrowed_since(&mut values.ir, *memory, *point));
            }
        }
        self.memory
    }

    /// Whether a program point certainly lies inside the call. One that was loaded from a variable may not.
    fn contains(&self, ir: &Builder, point: Value) -> bool {
        match &ir.module[point].expr {
            Expr::Op(_, earlier) => point.0 >= self.values && earlier.iter().all(|it| self.contains(ir, *it)),
            expr => matches!(expr, Expr::Constant(_)),
        }
    }
}

/// Holds the mark on a reference variable's current target, so that a marked target is not a new one.
#[derive(Default)]
pub(super) struct PointVariable(Option<Variable>);

impl PointVariable {
    /// Moves the mark from a target into the variable.
    pub fn take_from(&mut self, ir: &mut Builder, mut target: Place) -> Place {
        let mut since = None;
        target.for_each_referent(&mut |referent| match referent {
            Place::Record(form, _) if form.is_coercible() && ir.is_tiled() => {
                self.0.get_or_insert_with(|| ir.variable(Base::POINT.into(), "since"));
                since = match (since, form.coercible_since.take()) {
                    (Some(one), Some(other)) if one != other => Some(point(ir, vec![one, other])),
                    (one, other) => one.or(other),
                };
            }
            _ => {}
        });
        self.store(ir, since);
        target
    }

    /// Undoes [`Self::take_from`].
    pub fn restore_to(&self, ir: &mut Builder, target: &mut Place) {
        let Some(since) = self.0.map(|variable| ir.load(variable, &[])) else { return };
        target.for_each_referent(&mut |referent| match referent {
            Place::Record(form, _) if form.is_coercible() => form.coercible_since = Some(since),
            _ => {}
        });
    }

    fn store(&self, ir: &mut Builder, since: Option<Value>) {
        if let Some(variable) = self.0 {
            let since = since.unwrap_or_else(|| ir.module.add(Expr::Constant(0), Base::POINT));
            ir.store(variable, &[], since);
        }
    }
}
