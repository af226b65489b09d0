//! The kernel as a graph: what may run before and after each statement, and what each depends on.
//!
//! Variables are in SSA form. Each store is a *version* of its variable, and where paths meet, a *phi* stands for the
//! versions that may arrive. One walk builds it all, so its size is about that of the kernel.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::Hash;
use std::{mem, slice};

use amp_syntax::Location;

use crate::ir::{Label, Module, Pointer, Root, Statement, Variable, changed_variables};

/// A statement or a phi. Its lists hold indices into the graph.
#[derive(Clone, Default)]
pub(crate) struct Point<'a> {
    /// A phi has none, nor any line. A loop's statement starts each of its trips.
    pub statement: Option<&'a Statement>,
    pub line: Option<Location>,
    pub predecessors: Vec<usize>,
    pub successors: Vec<usize>,
    /// The versions that a phi merges, or the one that a statement finds in its variable.
    pub versions: Vec<usize>,
    /// The branch, loop or block whose body it starts.
    pub parent: Option<usize>,
    /// What else decides whether it runs: the statement before it, and the jumps that may skip it.
    pub controls: Vec<usize>,
    /// The jumps that end a loop's or a block's body.
    pub exits: Vec<usize>,
}

/// The graph starts with a phi of all the versions of each variable. Next is the entry, which is the first version of
/// every variable. Statements follow in the order of the text.
pub(crate) fn graph(module: &Module) -> Vec<Point<'_>> {
    let entry = module.variables.len();
    let mut points = vec![Point { versions: vec![entry], ..Point::default() }; entry];
    points.push(Point::default());
    let mut builder = Builder {
        module,
        points,
        line: module.location,
        last: vec![entry],
        versions: vec![entry; module.variables.len()],
        merges: Vec::new(),
        labels: HashMap::new(),
        jumps: Vec::new(),
    };
    builder.block(&module.kernel().body, None);
    builder.points
}

/// Carries each of the `pending` items from its point to all that it can reach, unless it has been `seen` there.
///
/// `step` gives the items that go on when one comes to a statement.
pub(crate) fn search<T: Copy + Eq + Hash>(
    points: &[Point<'_>],
    neighbours: impl Fn(&Point<'_>) -> Vec<usize>,
    mut pending: Vec<(usize, T)>,
    seen: &mut HashSet<(usize, T)>,
    mut step: impl FnMut(&Statement, T) -> Vec<T>,
) {
    while let Some((at, item)) = pending.pop() {
        if seen.insert((at, item)) {
            for next in neighbours(&points[at]) {
                let items = points[next].statement.into_iter().flat_map(|statement| step(statement, item));
                pending.extend(items.map(|item| (next, item)));
            }
        }
    }
}

/// Where paths meet.
struct Merge {
    phis: Vec<(Variable, usize)>,
    arrivals: Vec<usize>,
}

struct Builder<'a> {
    module: &'a Module,
    points: Vec<Point<'a>>,
    line: Location,
    /// The points that lead here. There are none after a jump.
    last: Vec<usize>,
    /// The current version of each variable.
    versions: Vec<usize>,
    /// The start and the end of each enclosing branch, loop and block.
    merges: Vec<Merge>,
    /// For each label, the index in `merges` of its start.
    labels: HashMap<Label, usize>,
    /// The jumps whose targets are still ahead: a point, and an index into `merges`.
    jumps: Vec<(usize, usize)>,
}

impl<'a> Builder<'a> {
    fn add(&mut self, point: Point<'a>) -> usize {
        self.points.push(point);
        self.points.len() - 1
    }

    fn block(&mut self, block: &'a [Statement], mut parent: Option<usize>) {
        let mut controls = Vec::new();
        for statement in block {
            let line = Some(self.line);
            let point = Point { statement: Some(statement), line, parent: parent.take(), controls, ..Point::default() };
            let here = self.add(point);
            self.link(here);
            let earlier = self.jumps.len();
            self.statement(statement, here);
            controls = self.jumps[earlier..].iter().map(|(jump, _)| *jump).chain([here]).collect();
        }
    }

    /// Leads the current path to a point.
    fn link(&mut self, to: usize) {
        for from in mem::take(&mut self.last) {
            self.points[from].successors.push(to);
            self.points[to].predecessors.push(from);
            self.last = vec![to];
        }
    }

    fn statement(&mut self, statement: &'a Statement, here: usize) {
        if let Some(Pointer { root: Root::Variable(variable), .. }) = statement.pointer(self.module) {
            self.points[here].versions.push(self.versions[variable.0]);
        }
        match statement {
            Statement::Line(line) => self.line = *line,
            Statement::If(..) | Statement::Block(..) | Statement::Loop(..) => self.nested(statement, here),
            Statement::Break(label) | Statement::Continue(label) => {
                let target = self.labels[label] + usize::from(matches!(statement, Statement::Break(_)));
                self.arrive(target);
                self.jumps.push((here, target));
                self.last.clear();
            }
            // A thread that has faulted may run on to meet its tile, so not even `Unreachable` ends a path.
            _ => {
                for variable in changed_variables(slice::from_ref(statement)) {
                    self.versions[variable.0] = here;
                    self.points[variable.0].versions.push(here);
                }
            }
        }
    }

    fn nested(&mut self, statement: &'a Statement, here: usize) {
        let changed = BTreeSet::from_iter(changed_variables(slice::from_ref(statement)));
        let [start, end] = [(); 2].map(|()| {
            let phis = changed.iter().map(|variable| (*variable, self.add(Point::default()))).collect();
            self.merges.push(Merge { phis, arrivals: Vec::new() });
            self.merges.len() - 1
        });
        self.arrive(start);
        if let Statement::Block(label, body) | Statement::Loop(label, _, body) = statement {
            self.labels.insert(*label, start);
            let is_loop = matches!(statement, Statement::Loop(..));
            self.resume(start);
            if let Statement::Loop(_, Some(_), _) = statement {
                self.arrive(end);
            }
            let first = self.points.len();
            let earlier = self.jumps.len();
            self.block(body, Some(here));
            self.arrive(if is_loop { start } else { end });
            self.resume(start);
            self.link(here);
            for (jump, target) in self.jumps.split_off(earlier) {
                self.points[here].exits.push(jump);
                // A thread that leaves a loop misses the later trips. One that continues meets the others at the next.
                self.points[first].controls.extend((is_loop && target != start).then_some(jump));
                self.jumps.extend((target < start).then_some((jump, target)));
            }
        } else {
            for branch in statement.blocks() {
                self.resume(start);
                self.block(branch, Some(here));
                self.arrive(end);
            }
        }
        self.resume(end);
        self.merges.truncate(start);
    }

    /// Leads the current path to a merge.
    fn arrive(&mut self, merge: usize) {
        let Merge { phis, arrivals } = &mut self.merges[merge];
        arrivals.extend(&self.last);
        for (variable, phi) in phis.iter().filter(|_| !self.last.is_empty()) {
            self.points[*phi].versions.push(self.versions[variable.0]);
        }
    }

    /// Starts a path at a merge.
    fn resume(&mut self, merge: usize) {
        self.last = self.merges[merge].arrivals.clone();
        self.merges[merge].phis.iter().for_each(|(variable, phi)| self.versions[variable.0] = *phi);
    }
}
