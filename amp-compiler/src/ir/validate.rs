//! Checks the IR's rules of scope and type, so that a broken pass is caught where it ran.

use std::collections::HashSet;

use amp_syntax::tree::BinaryOp;

use crate::ir::{Expr, Label, Module, Op, Root, Statement, Together, Value};

pub(crate) fn validate(module: &Module) -> Result<(), String> {
    for function in &module.functions {
        let mut scope = Scope { module, visible: function.values.iter().copied().collect(), labels: Vec::new() };
        scope.statements(&function.body)?;
        scope.sees(&function.results)?;
    }
    Ok(())
}

struct Scope<'a> {
    module: &'a Module,
    visible: HashSet<Value>,
    labels: Vec<Label>,
}

impl Scope<'_> {
    fn sees(&self, values: &[Value]) -> Result<(), String> {
        match values.iter().find(|value| !self.visible.contains(value) && !self.module[**value].expr.is_global()) {
            Some(value) => Err(format!("{:?} is used out of scope", self.module[*value])),
            None => Ok(()),
        }
    }

    /// An operator takes two values of one type, except for a shift.
    fn check_operands(&self, value: Value) -> Result<(), String> {
        match &self.module[value].expr {
            Expr::Op(Op::Binary(op) | Op::Loose(op), operands)
                if let [a, b] = operands[..]
                    && !matches!(op, BinaryOp::Shl | BinaryOp::Shr)
                    && self.module[a].ty != self.module[b].ty =>
            {
                Err(format!("{op:?} is given {:?} and {:?}", self.module[a].ty, self.module[b].ty))
            }
            _ => Ok(()),
        }
    }

    /// Returns the values that the statements define.
    fn statements(&mut self, block: &[Statement]) -> Result<Vec<Value>, String> {
        let mut defined = Vec::new();
        for statement in block {
            self.sees(&statement.operands(self.module))?;
            let first = defined.len();
            if let Statement::Let(value) = statement {
                self.check_operands(*value)?;
            }
            match statement {
                Statement::Let(value)
                | Statement::Atomic { result: value, .. }
                | Statement::Together(_, Together::Shuffle { result: value, .. }) => defined.push(*value),
                Statement::Call { results, .. } => defined.extend(results),
                Statement::Store(pointer, value) => {
                    if let Root::Variable(variable) = pointer.root
                        && self.module.variables[variable.0].ty.element(pointer.indices.len()) != self.module[*value].ty
                    {
                        return Err(format!("{:?} is stored in a variable of another type", self.module[*value]));
                    }
                }
                Statement::Break(label) | Statement::Continue(label) if !self.labels.contains(label) => {
                    return Err("a jump has no target".into());
                }
                Statement::If(_, then, otherwise) => {
                    self.inner(then, None).and_then(|()| self.inner(otherwise, None))?
                }
                Statement::Block(label, body) => self.labelled(*label, body, None)?,
                Statement::Loop(label, range, body) => self.labelled(*label, body, range.map(|range| range.counter))?,
                _ => {}
            }
            self.visible.extend(&defined[first..]);
        }
        Ok(defined)
    }

    fn labelled(&mut self, label: Label, body: &[Statement], counter: Option<Value>) -> Result<(), String> {
        self.labels.push(label);
        self.inner(body, counter)?;
        self.labels.pop();
        Ok(())
    }

    fn inner(&mut self, block: &[Statement], counter: Option<Value>) -> Result<(), String> {
        self.visible.extend(counter);
        for value in self.statements(block)?.into_iter().chain(counter) {
            self.visible.remove(&value);
        }
        Ok(())
    }
}
