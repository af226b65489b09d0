//! The kernel's control-flow graph, for questions about what may run between two statements.

use std::collections::HashMap;

use amp_syntax::Location;

use crate::ir::{Label, Module, Statement};

/// A statement and its neighbours, which are indices into the graph.
pub(super) struct Point<'a> {
    pub statement: &'a Statement,
    pub line: Location,
    pub predecessors: Vec<usize>,
    pub successors: Vec<usize>,
}

/// A point for each statement of the kernel, in the order of the text. A loop's point starts each of its trips.
pub(super) fn graph(module: &Module) -> Vec<Point<'_>> {
    let mut builder = Builder { points: Vec::new(), line: module.location, labels: HashMap::new() };
    builder.block(&module.kernel().body, Vec::new());
    builder.points
}

struct Builder<'a> {
    points: Vec<Point<'a>>,
    line: Location,
    /// The point of each enclosing loop and block, and those that leave it.
    labels: HashMap<Label, (usize, Vec<usize>)>,
}

impl<'a> Builder<'a> {
    /// Takes the points that lead into the block, and returns those that lead to its end.
    fn block(&mut self, block: &'a [Statement], mut last: Vec<usize>) -> Vec<usize> {
        for statement in block {
            if let Statement::Line(line) = statement {
                self.line = *line;
            }
            let here = self.points.len();
            self.points.push(Point { statement, line: self.line, predecessors: Vec::new(), successors: Vec::new() });
            self.link(&last, here);
            last = self.statement(statement, here);
        }
        last
    }

    fn statement(&mut self, statement: &'a Statement, here: usize) -> Vec<usize> {
        match statement {
            Statement::If(..) => statement.blocks().flat_map(|branch| self.block(branch, vec![here])).collect(),
            Statement::Block(label, body) | Statement::Loop(label, _, body) => {
                self.labels.insert(*label, (here, Vec::new()));
                let mut ends = self.block(body, vec![here]);
                if let Statement::Loop(_, range, _) = statement {
                    self.link(&ends, here);
                    ends = Vec::from_iter(range.map(|_| here));
                }
                ends.extend(self.labels.remove(label).into_iter().flat_map(|(_, breaks)| breaks));
                ends
            }
            Statement::Break(label) => {
                self.labels.entry(*label).and_modify(|(_, breaks)| breaks.push(here));
                Vec::new()
            }
            Statement::Continue(label) => {
                self.link(&[here], self.labels[label].0);
                Vec::new()
            }
            _ => vec![here],
        }
    }

    fn link(&mut self, from: &[usize], to: usize) {
        self.points[to].predecessors.extend(from);
        from.iter().for_each(|point| self.points[*point].successors.push(to));
    }
}
