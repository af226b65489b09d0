//! Makes a variable of each element of a small local array that only constants index.
//!
//! Before: `a = [x, y]; b = a[1];`. After: `a0 = x; a1 = y; b = a1;`. `simplify` and the proofs then follow each
//! element by itself.

use std::collections::{BTreeSet, HashMap};

use crate::ir::{Block, Expr, Module, Op, Pointer, Root, Statement, Ty, Value, Variable, VariableData, walk};

/// An 8 by 8 block of sums, which is about what a thread's registers hold.
const MAX_ELEMENTS: usize = 64;

pub(crate) fn scalarise(module: &mut Module) {
    let (mut arrays, mut kept) = (BTreeSet::new(), BTreeSet::new());
    for function in &module.functions {
        kept.extend(&function.variables);
        walk(&function.body, &mut |statement| match (statement, statement.pointer(module)) {
            (Statement::Call { variables, .. }, _) => kept.extend(variables),
            (_, Some(Pointer { root: Root::Variable(variable), indices })) => {
                let ty = &module.variables[variable.0].ty;
                let is_fixed = |index: &Value| module.constant(*index).is_some();
                let suits = !ty.lengths.is_empty() && ty.words() <= MAX_ELEMENTS && indices.iter().all(is_fixed);
                if suits { &mut arrays } else { &mut kept }.insert(*variable);
            }
            _ => {}
        });
    }
    let mut firsts = HashMap::new();
    for &array in arrays.difference(&kept) {
        let data = module.variables[array.0].clone();
        firsts.insert(array, module.variables.len());
        module.variables.extend(vec![VariableData { ty: data.ty.base.into(), ..data.clone() }; data.ty.words()]);
    }
    if firsts.is_empty() {
        return;
    }
    module.rewrite_functions(|module, function| Splitter { module, firsts: &firsts }.rewrite(&mut function.body));
    super::simplify::simplify(module);
}

struct Splitter<'a> {
    module: &'a mut Module,
    /// The variable for each array's first element. The rest follow in row-major order.
    firsts: &'a HashMap<Variable, usize>,
}

impl Splitter<'_> {
    fn rewrite(&mut self, block: &mut Block) {
        for mut statement in std::mem::take(block) {
            statement.blocks_mut().for_each(|inner| self.rewrite(inner));
            match (&statement, statement.pointer(self.module).and_then(|pointer| self.first(pointer))) {
                (&Statement::Store(_, value), Some(first)) => self.store(first, value, block),
                (&Statement::Let(value), Some(first)) => {
                    self.module.values[value.0].expr = self.load(first, &self.module[value].ty.clone(), block);
                    block.push(statement);
                }
                _ => block.push(statement),
            }
        }
    }

    /// The variable for the first element behind a pointer.
    fn first(&self, pointer: &Pointer) -> Option<usize> {
        let Root::Variable(array) = pointer.root else { return None };
        let first = self.firsts.get(&array)?;
        let ty = &self.module.variables[array.0].ty;
        let step =
            |(depth, index): (usize, &Value)| Some(self.module.constant(*index)? as usize * ty.element(depth).words());
        Some(first + (1..).zip(&pointer.indices).map(step).sum::<Option<usize>>()?)
    }

    fn load(&mut self, first: usize, ty: &Ty, block: &mut Block) -> Expr {
        let Some(&len) = ty.lengths.first() else { return Expr::Load(Variable(first).into()) };
        let element = ty.element(1);
        let load = |k| {
            let expr = self.load(first + k * element.words(), &element, block);
            self.module.define(expr, element.clone(), block)
        };
        Expr::Op(Op::Compose, (0..len).map(load).collect())
    }

    fn store(&mut self, first: usize, value: Value, block: &mut Block) {
        let ty = self.module[value].ty.clone();
        let Some(&len) = ty.lengths.first() else { return block.push(Statement::Store(Variable(first).into(), value)) };
        let element = ty.element(1);
        for k in 0..len {
            let part = self.module.define(Expr::Op(Op::Extract(k), vec![value]), element.clone(), block);
            self.store(first + k * element.words(), part, block);
        }
    }
}
