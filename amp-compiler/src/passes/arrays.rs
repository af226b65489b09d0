//! Leaves no value that is a large array: each is moved an element at a time, between variables.
//!
//! Before: `v = load a; ..; store b, v`. After: `for k { t[k] = a[k] } ..; for k { b[k] = t[k] }`. There is no `t` if
//! nothing changes `a` while `v` is in use. An array that a call takes or gives stays a value.

use std::collections::{HashMap, HashSet, VecDeque};

use amp_syntax::Scalar;

use crate::ir::{
    Block, Builder, Expr, Label, Module, Op, Pointer, Range, Root, Statement, Ty, Value, Variable, changed_variables,
    walk,
};

/// A longer copy is a loop.
const MAX_UNROLLED: usize = 16;

/// What a back end asks of [`expand_arrays`].
#[derive(Clone, Copy)]
pub(crate) struct Expansion {
    /// An array of up to this many scalars stays a value.
    pub max_whole: usize,
    /// The label of the new loops, to which nothing jumps.
    pub label: Label,
    /// A statement that says that nothing is left of a variable's old contents.
    pub declaration: Option<fn(&mut Module, Variable) -> Statement>,
}

/// Something to copy.
#[derive(Clone)]
enum Source {
    Value(Value),
    Place(Pointer),
}

pub(crate) fn expand_arrays(module: &mut Module, options: Expansion) {
    module.rewrite_functions(|module, function| {
        let passed = walk(&function.body).flat_map(|statement| match statement {
            Statement::Call { values, .. } => &values[..],
            _ => &[],
        });
        let whole = passed.chain(&function.results).copied().collect();
        let mut expander = Expander { options, whole, places: HashMap::new(), spare: Vec::new() };
        expander.keep_parts(module, &function.body);
        expander.block(module, &mut function.body);
    });
}

struct Expander {
    options: Expansion,
    /// The arrays that stay values, however large.
    whole: HashSet<Value>,
    /// Where each array that was loaded can be found.
    places: HashMap<Value, Pointer>,
    /// The variables for copies that are no longer in use.
    spare: Vec<Variable>,
}

impl Expander {
    fn is_large(&self, ty: &Ty) -> bool {
        !ty.lengths.is_empty() && ty.count() > self.options.max_whole
    }

    fn is_expanded(&self, module: &Module, value: Value) -> bool {
        self.is_large(&module[value].ty) && module[value].expr != Expr::Bound && !self.whole.contains(&value)
    }

    /// What a value is made of stays one too.
    fn keep_parts(&mut self, module: &Module, body: &Block) {
        let defined = walk(body).filter_map(|it| if let Statement::Let(value) = it { Some(*value) } else { None });
        let arrays = Vec::from_iter(defined.filter(|value| self.is_large(&module[*value].ty)));
        for array in arrays.iter().rev() {
            if self.whole.contains(array) {
                self.whole.extend(module[*array].expr.operands());
            }
        }
        // And so does a part of one.
        for array in arrays {
            if matches!(&module[array].expr, Expr::Op(Op::Extract(_), outer) if !self.is_expanded(module, outer[0])) {
                self.whole.insert(array);
            }
        }
    }

    fn block(&mut self, module: &mut Module, block: &mut Block) {
        let mut rest = VecDeque::from(std::mem::take(block));
        // Each copy that is in use, and how many statements are left when it no longer is.
        let mut busy: Vec<(Variable, usize)> = Vec::new();
        while let Some(mut statement) = rest.pop_front() {
            statement.blocks_mut().for_each(|inner| self.block(module, inner));
            let out = &mut Builder { module, block };
            match statement {
                Statement::Store(to, value) if self.is_expanded(out.module, value) => {
                    self.start_copy(out, &Source::Value(value), &to, &out.module[value].ty.clone());
                }
                // Any other array is made of values, which don't change, so it is taken apart where it is used.
                Statement::Let(value) if self.is_expanded(out.module, value) => {
                    if let Expr::Load(mut from) = out.module[value].expr.clone() {
                        let rest = rest.make_contiguous();
                        let life = life(out.module, value, rest);
                        if matches!(from.root, Root::Variable(it) if changed_variables(&rest[..life]).contains(&it)) {
                            let ty = out.module[value].ty.clone();
                            let copy = self.variable(out, &ty);
                            self.start_copy(out, &Source::Place(from), &copy.into(), &ty);
                            busy.push((copy, rest.len() - life));
                            from = copy.into();
                        }
                        self.places.insert(value, from);
                    }
                }
                Statement::Let(value)
                    if let Expr::Op(Op::Extract(_), array) = &out.module[value].expr
                        && self.is_expanded(out.module, array[0]) =>
                {
                    out.module.values[value.0].expr = match self.resolve(out, Source::Value(value)) {
                        Source::Place(pointer) => Expr::Load(pointer),
                        Source::Value(element) => same_as(out, element),
                    };
                    out.block.push(statement);
                }
                _ => out.block.push(statement),
            }
            self.spare.extend(busy.extract_if(.., |(_, left)| *left >= rest.len()).map(|(copy, _)| copy));
        }
    }

    /// A variable for a copy. A shader zeroes each one that it has, so they are used again.
    fn variable(&mut self, out: &mut Builder, ty: &Ty) -> Variable {
        let suits = |spare: &Variable| self.options.declaration.is_none() && out.module.variables[spare.0].ty == *ty;
        let spare = self.spare.iter().position(suits).map(|index| self.spare.swap_remove(index));
        spare.unwrap_or_else(|| out.variable("copy", ty.clone()))
    }

    /// The same as a place, or as a value that is neither loaded whole nor an element of another.
    fn resolve(&self, out: &mut Builder, source: Source) -> Source {
        let Source::Value(value) = source else { return source };
        match out.module[value].expr {
            _ if let Some(place) = self.places.get(&value) => Source::Place(place.clone()),
            Expr::Op(Op::Extract(k), ref array) if self.is_expanded(out.module, array[0]) => {
                let array = self.resolve(out, Source::Value(array[0]));
                let index = out.integer(k as i128, Scalar::Usize);
                let element = element(out, &array, index);
                self.resolve(out, element)
            }
            _ => source,
        }
    }

    fn start_copy(&self, out: &mut Builder, from: &Source, to: &Pointer, ty: &Ty) {
        if let (Some(declaration), Root::Variable(variable), []) = (self.options.declaration, to.root, &to.indices[..])
        {
            out.block.push(declaration(out.module, variable));
        }
        self.copy(out, from, to, ty);
    }

    fn copy(&self, out: &mut Builder, from: &Source, to: &Pointer, ty: &Ty) {
        let from = if self.is_large(ty) { self.resolve(out, from.clone()) } else { from.clone() };
        let is_composed = match &from {
            Source::Value(value) if self.is_expanded(out.module, *value) => {
                !matches!(out.module[*value].expr, Expr::Op(Op::Splat, _))
            }
            Source::Place(_) if self.is_large(ty) => false,
            Source::Value(value) => return out.block.push(Statement::Store(to.clone(), *value)),
            Source::Place(pointer) => {
                let value = out.define(Expr::Load(pointer.clone()), ty.clone());
                return out.block.push(Statement::Store(to.clone(), value));
            }
        };
        let copy_element = |out: &mut Builder, index| {
            let from = element(out, &from, index);
            self.copy(out, &from, &indexed(to, index), &ty.element(1));
        };
        if is_composed || ty.count() <= MAX_UNROLLED {
            for k in 0..ty.lengths[0] {
                let index = out.integer(k as i128, Scalar::Usize);
                copy_element(out, index);
            }
            return;
        }
        let [start, end] = [0, ty.lengths[0]].map(|bound| out.integer(bound as i128, Scalar::Usize));
        let counter = out.module.add(Expr::Bound, Scalar::Usize);
        let body = out.nested(|out| copy_element(out, counter));
        out.block.push(Statement::Loop(
            self.options.label,
            Some(Range { counter, start, end, inclusive: false }),
            body,
        ));
    }
}

/// How many of the statements after an array's definition it takes to reach the last use of it, or of an array that is
/// made from it.
fn life(module: &Module, array: Value, rest: &[Statement]) -> usize {
    let (mut made, mut life) = (HashSet::from([array]), 0);
    for (index, outer) in rest.iter().enumerate() {
        for statement in walk(std::slice::from_ref(outer)) {
            if statement.operands(module).iter().any(|operand| made.contains(operand)) {
                made.extend(statement.results().iter().filter(|result| !module[**result].ty.lengths.is_empty()));
                life = index + 1;
            }
        }
    }
    life
}

/// `array` has been resolved. Unless it is a place or repeats one element, `index` is a constant.
fn element(out: &mut Builder, array: &Source, index: Value) -> Source {
    match array {
        Source::Place(pointer) => Source::Place(indexed(pointer, index)),
        Source::Value(value) => Source::Value(match &out.module[*value].expr {
            Expr::Op(Op::Splat, element) => element[0],
            _ => {
                let k = out.module.constant(index).expect("only a loop's index is not a constant") as usize;
                out.op(Op::Extract(k), &[*value], out.module[*value].ty.element(1))
            }
        }),
    }
}

fn indexed(pointer: &Pointer, index: Value) -> Pointer {
    Pointer { root: pointer.root, indices: [&pointer.indices[..], &[index]].concat() }
}

/// An expression that gives this value.
fn same_as(out: &mut Builder, value: Value) -> Expr {
    let ty = out.module[value].ty.clone();
    if ty.lengths.is_empty() {
        return Expr::Op(Op::Cast, vec![value]);
    }
    Expr::Op(Op::Extract(0), vec![out.define(Expr::Op(Op::Splat, vec![value]), ty.array(1))])
}
