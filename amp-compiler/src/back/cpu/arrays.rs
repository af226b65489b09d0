//! Leaves no value that is an array: each is moved a scalar at a time, between variables.
//!
//! Before: `v = load a; ..; store b, v`. After: `for k { t[k] = a[k] } ..; for k { b[k] = t[k] }`.

use std::collections::HashMap;

use amp_syntax::Scalar;

use super::UNNUMBERED;
use super::declare::declaration;
use crate::ir::{Block, Builder, Expr, Module, Op, Pointer, Range, Root, Statement, Ty, Value};

/// A longer copy is a loop.
const MAX_UNROLLED: usize = 16;

/// Where each array that was loaded has been copied to.
type Copies = HashMap<Value, Pointer>;

/// Something to copy.
#[derive(Clone)]
enum Source {
    Value(Value),
    Place(Pointer),
}

pub(super) fn expand_arrays(module: &mut Module) {
    let mut copies = Copies::new();
    module.rewrite_functions(|module, function| expand(module, &mut function.body, &mut copies));
}

fn expand(module: &mut Module, block: &mut Block, copies: &mut Copies) {
    for mut statement in std::mem::take(block) {
        statement.blocks_mut().for_each(|inner| expand(module, inner, copies));
        let out = &mut Builder { module, block };
        let is_array = |value: Value| !out.module[value].ty.lengths.is_empty();
        match statement {
            Statement::Store(to, value) if is_array(value) => {
                let ty = out.module[value].ty.clone();
                start_copy(out, copies, &Source::Value(value), &to, &ty);
            }
            // Any other array is made of values, which don't change, so it is taken apart where it is used.
            Statement::Let(value) if is_array(value) => {
                if let Expr::Load(from) = out.module[value].expr.clone() {
                    let ty = out.module[value].ty.clone();
                    let to = out.variable("copy", ty.clone()).into();
                    start_copy(out, copies, &Source::Place(from), &to, &ty);
                    copies.insert(value, to);
                }
            }
            Statement::Let(value) if let Expr::Op(Op::Extract(_), _) = out.module[value].expr => {
                out.module.values[value.0].expr = match resolve(out, copies, Source::Value(value)) {
                    Source::Value(element) => Expr::Op(Op::Cast, vec![element]),
                    Source::Place(pointer) => Expr::Load(pointer),
                };
                out.block.push(statement);
            }
            _ => out.block.push(statement),
        }
    }
}

/// The same as a place, or as a value that is neither loaded whole nor an element of another.
fn resolve(out: &mut Builder, copies: &Copies, source: Source) -> Source {
    let Source::Value(value) = source else { return source };
    match out.module[value].expr {
        _ if let Some(copy) = copies.get(&value) => Source::Place(copy.clone()),
        Expr::Op(Op::Extract(k), ref array) => {
            let array = resolve(out, copies, Source::Value(array[0]));
            let index = out.integer(k as i128, Scalar::Usize);
            let element = element(out.module, &array, index);
            resolve(out, copies, element)
        }
        _ => source,
    }
}

/// `array` has been resolved. If it is composed, `index` is a constant.
fn element(module: &Module, array: &Source, index: Value) -> Source {
    match array {
        Source::Place(pointer) => Source::Place(indexed(pointer, index)),
        Source::Value(value) => Source::Value(match (&module[*value].expr, module.constant(index)) {
            (Expr::Op(Op::Compose, elements), Some(k)) => elements[k as usize],
            (Expr::Op(Op::Splat, element), _) => element[0],
            (expr, _) => unreachable!("{expr:?} is not an array"),
        }),
    }
}

fn indexed(pointer: &Pointer, index: Value) -> Pointer {
    Pointer { root: pointer.root, indices: [&pointer.indices[..], &[index]].concat() }
}

fn start_copy(out: &mut Builder, copies: &Copies, from: &Source, to: &Pointer, ty: &Ty) {
    // This tells `declare` that nothing of the old contents is left.
    if let (Root::Variable(variable), []) = (to.root, &to.indices[..]) {
        out.block.push(declaration(out.module, variable));
    }
    copy(out, copies, from, to, ty);
}

fn copy(out: &mut Builder, copies: &Copies, from: &Source, to: &Pointer, ty: &Ty) {
    let Some(&len) = ty.lengths.first() else {
        let value = match from {
            Source::Value(value) => *value,
            Source::Place(pointer) => out.define(Expr::Load(pointer.clone()), ty.clone()),
        };
        return out.block.push(Statement::Store(to.clone(), value));
    };
    let from = resolve(out, copies, from.clone());
    let copy_element = |out: &mut Builder, index| {
        copy(out, copies, &element(out.module, &from, index), &indexed(to, index), &ty.element(1));
    };
    let is_composed = matches!(from, Source::Value(it) if matches!(out.module[it].expr, Expr::Op(Op::Compose, _)));
    if is_composed || ty.count() <= MAX_UNROLLED {
        for k in 0..len {
            let index = out.integer(k as i128, Scalar::Usize);
            copy_element(out, index);
        }
        return;
    }
    let [start, end] = [0, len].map(|bound| out.integer(bound as i128, Scalar::Usize));
    let counter = out.module.add(Expr::Bound, Scalar::Usize);
    let mut body = Block::new();
    copy_element(&mut Builder { module: out.module, block: &mut body }, counter);
    out.block.push(Statement::Loop(UNNUMBERED, Some(Range { counter, start, end, inclusive: false }), body));
}
