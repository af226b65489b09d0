//! Copies statements, with a new value for each that they define.

use std::collections::HashMap;

use crate::ir::{Block, Expr, Module, Pointer, Root, Statement, Value, Variable, walk_mut};

/// What a copy has in place of each value and variable. Those that are missing stay.
#[derive(Default)]
pub(crate) struct Renaming {
    pub values: HashMap<Value, Value>,
    pub variables: HashMap<Variable, Variable>,
}

impl Renaming {
    pub fn copy(&mut self, module: &mut Module, block: &[Statement]) -> Block {
        let mut copy = block.to_vec();
        walk_mut(&mut copy, &mut |statement| self.rename(module, statement));
        copy
    }

    fn rename(&mut self, module: &mut Module, statement: &mut Statement) {
        match statement {
            Statement::Store(Pointer { root: Root::Variable(variable), .. }, _) => self.update_variable(variable),
            Statement::Call { variables, .. } => variables.iter_mut().for_each(|it| self.update_variable(it)),
            _ => {}
        }
        let (used, defined) = statement.values_mut();
        used.into_iter().for_each(|value| self.update(value));
        for value in defined {
            let mut data = module[*value].clone();
            data.expr.operands_mut().iter_mut().for_each(|operand| self.update(operand));
            if let Expr::Load(Pointer { root: Root::Variable(variable), .. }) = &mut data.expr {
                self.update_variable(variable);
            }
            module.values.push(data);
            let copy = Value(module.values.len() - 1);
            self.values.insert(std::mem::replace(value, copy), copy);
        }
    }

    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    fn update(&self, value: &mut Value) {
        *value = self.value(*value);
    }

    fn update_variable(&self, variable: &mut Variable) {
        *variable = self.variables.get(variable).copied().unwrap_or(*variable);
    }
}
