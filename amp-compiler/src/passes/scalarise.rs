//! Makes a variable of each element of a small local array that only constants index.
//!
//! Before: `a = [x, y]; b = a[1];`. After: `a0 = x; a1 = y; b = a1;`. `simplify` and the proofs then follow each
//! element by itself.

use std::collections::{BTreeSet, HashMap};

use crate::ir::{Builder, Expr, Module, Op, Pointer, Root, Statement, Ty, Value, Variable, VariableData};

/// An 8 by 8 block of sums, which is about what a thread's registers hold.
const MAX_ELEMENTS: usize = 64;

pub(crate) fn scalarise(module: &mut Module) {
    let mut firsts = Firsts::new();
    for array in splittable(module) {
        let data = module.variables[array.0].clone();
        firsts.insert(array, module.variables.len());
        module.variables.extend(vec![VariableData { ty: data.ty.base.into(), ..data.clone() }; data.ty.count()]);
    }
    if firsts.is_empty() {
        return;
    }
    module.rewrite_statements(|out, statement| {
        match (&statement, statement.pointer(out.module).and_then(|pointer| first(out.module, &firsts, pointer))) {
            (&Statement::Store(_, value), Some(first)) => return store(out, first, value),
            (&Statement::Let(value), Some(first)) => {
                out.module.values[value.0].expr = load(out, first, &out.module[value].ty.clone());
            }
            _ => {}
        }
        out.block.push(statement);
    });
    super::simplify(module);
}

/// The variable for each array's first element. The rest follow in row-major order.
type Firsts = HashMap<Variable, usize>;

fn splittable(module: &Module) -> BTreeSet<Variable> {
    let mut arrays = BTreeSet::new();
    let mut kept: BTreeSet<_> = module.functions.iter().flat_map(|function| function.variables.clone()).collect();
    for statement in module.statements() {
        match (statement, statement.pointer(module)) {
            (Statement::Call { variables, .. }, _) => kept.extend(variables),
            (_, Some(Pointer { root: Root::Variable(variable), indices })) => {
                let ty = &module.variables[variable.0].ty;
                let is_fixed = |index: &Value| module.constant(*index).is_some();
                let suits = !ty.lengths.is_empty() && ty.count() <= MAX_ELEMENTS && indices.iter().all(is_fixed);
                if suits { &mut arrays } else { &mut kept }.insert(*variable);
            }
            _ => {}
        }
    }
    &arrays - &kept
}

/// The variable for the first element behind a pointer.
fn first(module: &Module, firsts: &Firsts, pointer: &Pointer) -> Option<usize> {
    let Root::Variable(array) = pointer.root else { return None };
    let ty = &module.variables[array.0].ty;
    let step = |(depth, index): (usize, &Value)| Some(module.constant(*index)? as usize * ty.element(depth).count());
    Some(firsts.get(&array)? + (1..).zip(&pointer.indices).map(step).sum::<Option<usize>>()?)
}

fn load(out: &mut Builder, first: usize, ty: &Ty) -> Expr {
    let Some(&len) = ty.lengths.first() else { return Expr::Load(Variable(first).into()) };
    let element = ty.element(1);
    let elements = (0..len).map(|k| {
        let expr = load(out, first + k * element.count(), &element);
        out.define(expr, element.clone())
    });
    Expr::Op(Op::Compose, elements.collect())
}

fn store(out: &mut Builder, first: usize, value: Value) {
    let ty = out.module[value].ty.clone();
    let Some(&len) = ty.lengths.first() else { return out.store(Variable(first), value) };
    let element = ty.element(1);
    for k in 0..len {
        let part = out.op(Op::Extract(k), &[value], element.clone());
        store(out, first + k * element.count(), part);
    }
}
