//! Walks the syntax tree in Rust's order of evaluation. The modules below it do the work of each node.

mod calls;
mod control;
mod expr;
mod loops;
mod matches;
mod operators;
mod statements;

use std::rc::Rc;

use amp_syntax::tree::{Expr, FactId, Line};
use amp_syntax::{Fact, Location, Scalar, Type};

use super::builder::{Emitter, Flow, Stop};
use super::calls::CallStack;
use super::calls::outline::Outlines;
use super::captures::Analysis;
use super::frame::{Frame, Locals};
use super::function::{Callees, Instance};
use super::implicit::drop_value;
use super::tile::{Tile, thread_index};
use super::values::{HasValues, NestedClosure, Values, poison};
use crate::analysis::tiles::Loans;
use crate::ir::{Module, Source, Word};

type Node = &'static Expr;

pub struct Evaluator {
    values: Values,
    frame: Frame,
    stack: CallStack,
    callees: Callees,
    outlines: Outlines,
    tile: Tile,
    /// Each distinct closure that has been made.
    closures: Vec<Rc<NestedClosure>>,
    /// Whether a certain panic has left code uncompiled that might write to an array, as in `a[i] = todo!()`.
    skips_code: bool,
}

impl Evaluator {
    /// `module` has no code yet.
    pub fn new(kernel: Rc<Instance>, mut module: Module) -> Self {
        if module.rank > 3 {
            let side = |axis| Word { name: "side".into(), scalar: Scalar::Usize, source: Source::Side(axis) };
            module.words.extend((2..module.rank).map(side));
        }
        Self {
            values: Values::new(module),
            frame: Frame::new(kernel.clone(), Locals::new(), kernel.definition.checks_overflow),
            stack: CallStack::default(),
            callees: Callees::default(),
            outlines: Outlines::default(),
            tile: Tile::default(),
            closures: Vec::new(),
            skips_code: false,
        }
    }

    /// Gives the kernel its captures, from the type of their chain of pairs.
    pub fn capture(&mut self, chain: &'static Type) -> Flow<()> {
        self.frame.locals = (0..).zip(self.values.captures(self.frame.function.definition, chain, 0)?).collect();
        Ok(())
    }

    /// Compiles a call of the kernel on the thread's index.
    pub fn run(&mut self) -> Flow<()> {
        let index = (self.ir().module.rank > 0).then(|| thread_index(self.ir())).transpose()?;
        let captures = Vec::from_iter(self.frame.locals.values().cloned());
        let outcome = self.inline_function(&self.frame.function.clone(), &captures, Vec::from_iter(index));
        if self.skips_code || matches!(outcome, Err(Stop::Diverged)) {
            // What the kernel would have written must still report its fault.
            for (local, _) in self.analysis().kernel_uses().into_iter().filter(|(_, writes)| *writes) {
                poison(&mut self.values, &self.frame.locals[&local]);
            }
        }
        drop_value(self, outcome?)
    }

    pub fn finish(mut self) -> (Module, Loans) {
        let loans = self.tile.finish(&mut self.values);
        (self.values.ir.finish(), loans)
    }

    pub fn closures(&self) -> &[Rc<NestedClosure>] {
        &self.closures
    }

    /// Finds what closures in the current function capture.
    pub fn analysis(&self) -> Analysis<'_> {
        let Self { frame, values, callees, .. } = self;
        Analysis { function: &frame.function, locals: &frame.locals, values, callees }
    }

    fn fact(&self, id: FactId) -> &Fact {
        self.frame.function.fact(id)
    }

    /// Moves to a line of the current function. A transparent one stays on its caller's line.
    fn at(&mut self, line: Line) {
        let definition = self.frame.function.definition;
        if !definition.transparent {
            self.ir().location = Location { line, ..definition.location };
        }
    }
}

impl HasValues for Evaluator {
    fn values(&mut self) -> &mut Values {
        &mut self.values
    }
}
