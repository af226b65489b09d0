//! Follows which values, and which branches, may differ between the threads of one tile.
//!
//! naga accepts a barrier that only some threads reach, and a driver then does anything.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use amp_syntax::{AtomicOp, Location};

use super::tiles::Tiles;
use crate::error::CompileError;
use crate::ir::{Expr, Label, Memory, Module, Op, Pointer, Range, Root, Statement, Together, Value, Variable, walk};

/// Whether a value is the same in every thread of a tile.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    /// It comes from the launch, the tile's index, arrays that nothing writes, and tile memory while no thread writes that.
    #[default]
    Same,
    Varies,
}

/// A spread, and the line of the condition that has it.
type Control = (Spread, Option<(&'static str, u32)>);

/// What holds at one point of the kernel.
#[derive(Clone, Default, PartialEq)]
struct State {
    /// Whether every way here has jumped.
    is_dead: bool,
    variables: BTreeMap<Variable, Spread>,
    /// Some threads may have left by these breaks and (if the flag is set) continues.
    escapes: BTreeMap<(Label, bool), Control>,
    /// The tile memory that may have been written since the last barrier.
    dirty: BTreeSet<usize>,
    /// The loads from tile memory since the last barrier.
    loads: BTreeSet<(usize, Value)>,
    /// The variables that hold the position of an element, and whether the thread has waited since it was taken.
    positions: BTreeMap<Variable, bool>,
    /// Names the last wait. A position is stale if it was taken under an earlier name.
    era: usize,
}

impl State {
    fn join(&mut self, mut other: Self) {
        if self.is_dead {
            std::mem::swap(self, &mut other);
        }
        raise(&mut self.escapes, other.escapes);
        if !other.is_dead {
            raise(&mut self.variables, other.variables);
            raise(&mut self.positions, other.positions);
            self.dirty.extend(other.dirty);
            self.loads.extend(other.loads);
            self.era = self.era.max(other.era);
        }
    }
}

fn raise<K: Ord, V: Ord + Copy>(ours: &mut BTreeMap<K, V>, theirs: BTreeMap<K, V>) {
    for (key, value) in theirs {
        ours.entry(key).and_modify(|known| *known = value.max(*known)).or_insert(value);
    }
}

struct Follower<'a> {
    module: &'a Module,
    tiles: &'a Tiles,
    state: State,
    /// From the enclosing branches and loops.
    control: Control,
    line: Location,
    values: HashMap<Value, Spread>,
    /// The era in which each position was taken.
    positions: HashMap<Value, usize>,
    eras: usize,
    /// The memory that has a store which is not atomic, or atomics behind a `&mut`.
    stored: HashSet<Memory>,
    /// The tile memory that each function may write.
    writes: &'a [BTreeSet<usize>],
    /// Loads from tile memory that a store follows with no barrier between.
    contested: HashSet<Value>,
    /// What jumps have brought to each break and continue's target.
    arrivals: HashMap<(Label, bool), State>,
    /// What held at the top of each loop when it was last followed. Starting from that keeps nested loops cheap.
    tops: HashMap<Label, State>,
    checks: HashMap<usize, Spread>,
}

pub(super) fn check(module: &Module, tiles: &Tiles) -> Result<HashSet<usize>, CompileError> {
    // A `&mut Atomic` promises as much as any other `&mut`.
    let mut stored: HashSet<_> = tiles.lent_mutably.iter().copied().filter(|it| module[*it].is_atomic()).collect();
    let mut writes: Vec<BTreeSet<usize>> = Vec::new();
    for function in &module.functions {
        let mut written = BTreeSet::new();
        walk(&function.body, &mut |statement| match *statement {
            Statement::Store(Pointer { root: Root::Buffer(memory), .. }, _)
            | Statement::Atomic { pointer: Pointer { root: Root::Buffer(memory), .. }, .. } => {
                stored.extend(matches!(statement, Statement::Store(..)).then_some(memory));
                if let (Memory::Tile(place), false) =
                    (memory, matches!(statement, Statement::Atomic { op: AtomicOp::Load, .. }))
                {
                    written.insert(place);
                }
            }
            Statement::Call { function, .. } => written.extend(&writes[function]),
            _ => {}
        });
        writes.push(written);
    }
    if let Some((memory, location)) = tiles.lent_across.iter().find(|(memory, _)| stored.contains(memory)) {
        return Err(held_across(module, *memory, *location));
    }
    let (state, control, values, positions, contested, arrivals, tops, checks) = Default::default();
    let (line, eras) = (module.location, 0);
    let mut follower = Follower {
        module,
        tiles,
        state,
        control,
        line,
        values,
        positions,
        eras,
        stored,
        writes: &writes,
        contested,
        arrivals,
        tops,
        checks,
    };
    let kernel = module.functions.last().expect("the kernel is the last function");
    loop {
        let known = follower.contested.len();
        follower.state = State::default();
        follower.statements(&kernel.body)?;
        if follower.contested.len() == known {
            break;
        }
    }
    let uniform = follower.checks.into_iter().filter(|(_, spread)| *spread == Spread::Same);
    Ok(uniform.map(|(check, _)| check).collect())
}

fn held_across(module: &Module, memory: Memory, location: Location) -> CompileError {
    let (what, handle) = match memory {
        Memory::Array(_) => (format!("`{}`", module[memory].name), "the array and an index"),
        Memory::Tile(_) => ("tile memory".into(), "the handle, as in `s: &mut TileStatic<[f32; 256]>`"),
    };
    let message = format!(
        "AMP0018: a reference into {what} lives across a barrier, where other threads may change what it points to; \
         index again after the barrier, and give a function that waits {handle}"
    );
    CompileError::new(location, message)
}

fn coerced_across(module: &Module, memory: Memory, location: Location) -> CompileError {
    let what = match memory {
        Memory::Array(_) => format!("`{}`", module[memory].name),
        Memory::Tile(_) => "tile memory".into(),
    };
    let message = format!(
        "AMP0018: this may be a reference into {what} that lives across a barrier, if rustc has coerced a handle to it; \
         keep the handle in a variable or a parameter whose type is written out, as in `s: &mut TileStatic<[f32; 256]>`"
    );
    CompileError::new(location, message)
}

type Outcome = Result<(), CompileError>;

impl Follower<'_> {
    fn of(&self, value: Value) -> Spread {
        match self.module[value].expr {
            Expr::Thread(axis) | Expr::Local(axis) if self.module.tile.is_some_and(|tile| tile[axis] == 1) => {
                Spread::Same
            }
            Expr::Thread(_) | Expr::Local(_) | Expr::FlatLocal => Spread::Varies,
            _ => self.values.get(&value).copied().unwrap_or_default(),
        }
    }

    fn of_all(&self, values: &[Value]) -> Spread {
        values.iter().map(|value| self.of(*value)).max().unwrap_or_default()
    }

    fn control(&self) -> Control {
        self.state.escapes.values().copied().fold(self.control, Ord::max)
    }

    /// The control inside something that depends on `spread`. The outermost cause keeps the blame.
    fn within(&self, spread: Spread) -> Control {
        if spread > self.control.0 { (spread, Some((self.line.file, self.line.line))) } else { self.control }
    }

    fn statements(&mut self, block: &[Statement]) -> Outcome {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    /// A jump beyond `label` must not carry the escapes to it, since nothing out there would end them.
    fn labelled(&mut self, label: Label, body: &[Statement]) -> Outcome {
        self.statements(body)?;
        for arrived in self.arrivals.iter_mut().filter(|(target, _)| target.0 != label).map(|(_, state)| state) {
            arrived.escapes.retain(|target, _| target.0 != label);
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Outcome {
        let module = self.module;
        if let Some(Pointer { root: Root::Buffer(memory), indices }) = statement.pointer(module)
            && self.stored.contains(memory)
            && self.is_stale(indices[0]) == Some(true)
        {
            return Err(held_across(self.module, *memory, self.line));
        }
        let operands = self.of_all(&statement.operands(module));
        match statement {
            Statement::Line(line) => self.line = *line,
            Statement::Let(value) if let Some(memory) = self.tiles.moments.get(value) => {
                self.moment(*value, &statement.operands(module), memory)?;
            }
            Statement::Let(value) => self.define(*value, operands),
            Statement::Store(pointer, value) => self.store(pointer, operands, self.is_stale(*value)),
            Statement::Atomic { op: AtomicOp::Load, pointer, result, .. } => self.load(pointer, *result, operands),
            Statement::Atomic { pointer, result, .. } => {
                self.store(pointer, operands, None);
                self.values.insert(*result, Spread::Varies);
            }
            Statement::Check { check, condition, .. } => {
                self.checks.insert(*check, self.of(*condition).max(self.control().0));
            }
            Statement::Together(location, what) => self.together(*location, *what)?,
            Statement::If(_, then, otherwise) => {
                let (before, outer) = (self.state.clone(), self.control);
                self.control = self.within(operands);
                self.statements(then)?;
                let after_then = std::mem::replace(&mut self.state, before);
                self.statements(otherwise)?;
                self.state.join(after_then);
                self.control = outer;
            }
            Statement::Block(label, body) => {
                self.labelled(*label, body)?;
                self.arrive((*label, false));
            }
            Statement::Loop(label, range, body) => self.repeat(*label, *range, operands, body)?,
            Statement::Break(label) => self.jump((*label, false)),
            Statement::Continue(label) => self.jump((*label, true)),
            // A thread that has faulted skips a call, so nothing of one is the same for all.
            Statement::Call { function, values, variables, results } => {
                for value in values {
                    if let Expr::Op(Op::Element(memory), _) = module[*value].expr
                        && self.stored.contains(&memory)
                        && self.is_stale(*value) == Some(true)
                    {
                        return Err(held_across(self.module, memory, self.line));
                    }
                }
                self.writes[*function].iter().for_each(|memory| self.write(*memory));
                self.values.extend(results.iter().map(|result| (*result, Spread::Varies)));
                self.state.variables.extend(variables.iter().map(|variable| (*variable, Spread::Varies)));
            }
            // A thread that has faulted runs on, past `Unreachable` too.
            Statement::Print(..) | Statement::Unreachable => {}
        }
        Ok(())
    }

    /// `None` if the value is not the position of an element.
    fn is_stale(&self, value: Value) -> Option<bool> {
        self.positions.get(&value).map(|era| *era < self.state.era)
    }

    /// A moment is followed as a position is. It is as old as the oldest of its operands.
    fn moment(&mut self, moment: Value, operands: &[Value], memory: &[Memory]) -> Outcome {
        let era = operands.iter().filter_map(|it| self.positions.get(it).copied()).fold(self.state.era, usize::min);
        self.positions.insert(moment, era);
        // A reference to atomics may have been a `&mut`.
        let is_shared = |memory: &&Memory| self.stored.contains(memory) || self.module[**memory].is_atomic();
        match memory.iter().find(is_shared) {
            Some(memory) if era < self.state.era => Err(coerced_across(self.module, *memory, self.line)),
            _ => Ok(()),
        }
    }

    fn define(&mut self, value: Value, operands: Spread) {
        match &self.module[value].expr {
            Expr::Load(pointer) => return self.load(pointer, value, operands),
            Expr::Op(Op::Element(_), _) => _ = self.positions.insert(value, self.state.era),
            _ => {}
        }
        self.values.insert(value, operands);
    }

    fn load(&mut self, pointer: &Pointer, value: Value, indices: Spread) {
        let contents = match pointer.root {
            Root::Variable(variable) => {
                let era = self.state.positions.get(&variable).map(|stale| if *stale { 0 } else { self.state.era });
                self.positions.extend(era.map(|era| (value, era)));
                self.state.variables.get(&variable).copied().unwrap_or_default()
            }
            Root::Buffer(Memory::Tile(memory)) if indices < Spread::Varies => {
                self.state.loads.insert((memory, value));
                let races = self.state.dirty.contains(&memory) || self.contested.contains(&value);
                if races { Spread::Varies } else { Spread::Same }
            }
            // Another tile may write it at any time.
            Root::Buffer(memory) if self.module[memory].written => Spread::Varies,
            _ => Spread::Same,
        };
        self.values.insert(value, contents.max(indices));
    }

    fn store(&mut self, pointer: &Pointer, operands: Spread, is_stale: Option<bool>) {
        match pointer.root {
            Root::Variable(variable) => {
                let rest = self.state.variables.get(&variable).copied().filter(|_| !pointer.indices.is_empty());
                self.state.variables.insert(variable, operands.max(self.control().0).max(rest.unwrap_or_default()));
                match is_stale {
                    Some(is_stale) => self.state.positions.insert(variable, is_stale),
                    None => self.state.positions.remove(&variable),
                };
            }
            Root::Buffer(Memory::Tile(memory)) => self.write(memory),
            _ => {}
        }
    }

    fn write(&mut self, memory: usize) {
        self.state.dirty.insert(memory);
        let earlier = self.state.loads.iter().filter(|(loaded, _)| *loaded == memory);
        self.contested.extend(earlier.map(|(_, load)| *load));
    }

    fn together(&mut self, location: Location, what: Together) -> Outcome {
        if let (Spread::Varies, Some((file, line))) = self.control() {
            let what = if matches!(what, Together::Declare { .. }) { "tile memory" } else { "barrier" };
            let message = format!(
                "AMP0017: some threads of a tile could miss this {what}: whether they reach it depends on {file}:{line}, \
                 which may differ between them; guard only the work with that condition, and leave the {what} outside it"
            );
            return Err(CompileError::new(location, message));
        }
        match what {
            Together::Declare { memory, .. } => {
                self.state.dirty.remove(&memory);
                self.state.loads.retain(|(loaded, _)| *loaded != memory);
                return Ok(());
            }
            Together::Barrier { .. } => (self.state.dirty, self.state.loads) = Default::default(),
            Together::Shuffle { result, .. } => _ = self.values.insert(result, Spread::Varies),
        }
        self.start_era();
        self.state.positions.values_mut().for_each(|is_stale| *is_stale = true);
        Ok(())
    }

    fn start_era(&mut self) {
        self.eras += 1;
        self.state.era = self.eras;
    }

    fn jump(&mut self, target: (Label, bool)) {
        self.state.escapes.insert(target, self.control());
        let dead = State { is_dead: true, ..State::default() };
        self.arrivals.entry(target).or_insert(dead).join(self.state.clone());
        self.state.is_dead = true;
    }

    /// Joins the threads that jumped to `target`.
    fn arrive(&mut self, target: (Label, bool)) {
        if let Some(arrived) = self.arrivals.remove(&target) {
            self.state.join(arrived);
        }
        self.state.escapes.remove(&target);
    }

    fn repeat(&mut self, label: Label, range: Option<Range>, bounds: Spread, body: &[Statement]) -> Outcome {
        let outer = self.control;
        self.control = self.within(bounds);
        self.values.extend(range.map(|range| (range.counter, self.of(range.start))));
        let mut has_barrier = false;
        walk(body, &mut |statement| {
            has_barrier |=
                matches!(statement, Statement::Together(_, Together::Barrier { .. } | Together::Shuffle { .. }));
        });
        if has_barrier {
            self.start_era();
        }
        let era = self.state.era;
        if let Some(earlier) = self.tops.remove(&label) {
            self.state.join(earlier);
        }
        let mut top = State { era, ..self.state.clone() };
        loop {
            self.state = top.clone();
            self.labelled(label, body)?;
            self.arrive((label, true));
            self.state.join(top.clone());
            let next = State { era, ..self.state.clone() };
            if std::mem::replace(&mut top, next) == top {
                break;
            }
        }
        self.tops.insert(label, top);
        self.state.is_dead |= range.is_none();
        self.arrive((label, false));
        // Those that broke out have brought word of the ones that went round again, who are all here now.
        self.state.escapes.remove(&(label, true));
        self.control = outer;
        Ok(())
    }
}
