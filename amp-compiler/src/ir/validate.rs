//! Checks the IR's rules of scope and type, so that a broken pass is caught where it ran.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{AtomicOp, Scalar};

use super::{Base, Collective, Expr, Function, Label, Module, Op, Pointer, Root, Statement, Ty, Value, Variable};

/// Says which rule the module breaks first, if any.
pub(crate) fn validate(module: &Module) -> Result<(), String> {
    let mut validator =
        Validator { module, scopes: vec![Scope::Undefined; module.values.len()], labels: Vec::new(), callees: &[] };
    for (index, function) in module.functions.iter().enumerate() {
        validator.callees = &module.functions[..index];
        let outcome = validator.block(&function.body, &function.values, &function.results);
        outcome.map_err(|cause| format!("in `{}`, {cause}", function.name))?;
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Undefined,
    Open,
    Closed,
}

struct Validator<'a> {
    module: &'a Module,
    /// For each value.
    scopes: Vec<Scope>,
    /// The enclosing blocks and loops, and whether each is a loop.
    labels: Vec<(Label, bool)>,
    callees: &'a [Function],
}

impl Validator<'_> {
    /// `given` is defined at the block's start, and `results` must be visible at its end.
    fn block(&mut self, block: &[Statement], given: &[Value], results: &[Value]) -> Result<(), String> {
        self.define(given)?;
        for statement in block {
            let operands = statement.operands(self.module);
            self.sees(&operands)?;
            if !self.is_well_typed(statement) {
                return Err(self.ill_typed(statement, &operands));
            }
            self.control_flow(statement)?;
            self.define(statement.results())?;
        }
        self.sees(results)?;
        let defined = given.iter().chain(block.iter().flat_map(Statement::results));
        defined.for_each(|value| self.scopes[value.0] = Scope::Closed);
        Ok(())
    }

    fn define(&mut self, values: &[Value]) -> Result<(), String> {
        let is_old = |value: &&Value| std::mem::replace(&mut self.scopes[value.0], Scope::Open) != Scope::Undefined;
        values.iter().find(is_old).map_or(Ok(()), |value| Err(format!("{:?} is defined twice", self.module[*value])))
    }

    fn sees(&self, values: &[Value]) -> Result<(), String> {
        let is_hidden = |value: &&Value| self.scopes[value.0] != Scope::Open && !self.module[**value].expr.is_global();
        values.iter().find(is_hidden).map_or(Ok(()), |it| Err(format!("{:?} is used out of scope", self.module[*it])))
    }

    fn control_flow(&mut self, statement: &Statement) -> Result<(), String> {
        let (label, counter) = match statement {
            Statement::Break(to) if self.labels.iter().any(|(label, _)| label == to) => return Ok(()),
            Statement::Continue(to) if self.labels.contains(&(*to, true)) => return Ok(()),
            Statement::Break(_) | Statement::Continue(_) => return Err("a jump has no target".into()),
            Statement::Block(label, _) => (Some((*label, false)), None),
            Statement::Loop(label, range, _) => (Some((*label, true)), range.map(|range| range.counter)),
            _ => (None, None),
        };
        let depth = self.labels.len();
        self.labels.extend(label);
        statement.blocks().try_for_each(|inner| self.block(inner, counter.as_slice(), &[]))?;
        self.labels.truncate(depth);
        Ok(())
    }

    fn ill_typed(&self, statement: &Statement, operands: &[Value]) -> String {
        let types =
            |values: &[Value]| Vec::from_iter(values.iter().map(|it| self.module[*it].ty.to_string())).join(", ");
        let what = match statement {
            Statement::Let(value) => format!("{:?}", self.module[*value].expr),
            _ => format!("{statement:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
        };
        format!("{what} can't take ({}) and give ({})", types(operands), types(statement.results()))
    }

    /// A value's type, if that is a scalar.
    fn scalar(&self, value: Value) -> Option<Scalar> {
        let ty = &self.module[value].ty;
        (matches!(ty.base, Base::Scalar(_)) && ty.lengths.is_empty()).then(|| ty.scalar())
    }

    fn is_vector(&self, value: Value) -> bool {
        matches!(self.module[value].ty.base, Base::Vector(_))
    }

    fn are(&self, values: &[Value], test: impl Fn(Scalar) -> bool) -> bool {
        values.iter().all(|value| self.scalar(*value).is_some_and(&test))
    }

    fn are_all(&self, values: &[Value], scalar: Scalar) -> bool {
        self.are(values, |other| other == scalar)
    }

    fn have_same_types(&self, values: &[Value], others: &[Value]) -> bool {
        values.iter().map(|it| &self.module[*it].ty).eq(others.iter().map(|it| &self.module[*it].ty))
    }

    fn is_well_typed(&self, statement: &Statement) -> bool {
        let module = self.module;
        let fits_word = |scalar: Scalar| scalar.device_size() <= 4;
        match *statement {
            Statement::Let(value) => match &module[value].expr {
                Expr::Load(pointer) => self.points_to(pointer, value),
                Expr::Op(op, operands) => self.gives(*op, operands, value),
                _ => false,
            },
            Statement::Store(ref pointer, value) => self.points_to(pointer, value) && self.is_writable(pointer),
            Statement::Check { check, condition, ref operands } => {
                check < module.checks.len() && self.are_all(&[condition], Scalar::Bool) && self.are(operands, fits_word)
            }
            Statement::Print(print, ref words) => print < module.prints.len() && self.are(words, fits_word),
            Statement::Atomic { op, ref pointer, ref operands, result } => {
                let count = usize::from(op != AtomicOp::Load) + usize::from(op == AtomicOp::CompareExchange);
                matches!(pointer.root, Root::Buffer(memory) if module[memory].atomics.contains(&op))
                    && self.points_to(pointer, result)
                    && self.have_same_types(operands, &[result; 2][..count])
            }
            Statement::Collective(..) if module.tile.is_none() => false,
            Statement::Collective(_, Collective::Declare { memory, len }) => {
                memory < module.tile_memory.len() && self.are_all(&[len], Scalar::Usize)
            }
            Statement::Collective(_, Collective::Shuffle { value, lane, result, .. }) => {
                self.are(&[value, lane], fits_word) && self.have_same_types(&[value], &[result])
            }
            Statement::Collective(_, Collective::Ballot { vote, result, .. }) => {
                self.are_all(&[vote], Scalar::Bool) && self.are_all(&[result], Scalar::U32)
            }
            Statement::If(condition, ..) => self.are_all(&[condition], Scalar::Bool),
            Statement::Loop(_, Some(range), _) => self
                .scalar(range.counter)
                .is_some_and(|counter| !counter.is_float() && self.are_all(&[range.start, range.end], counter)),
            Statement::Call { function, ref values, ref variables, ref results } => {
                let ty = |variable: &Variable| &module.variables[variable.0].ty;
                self.callees.get(function).is_some_and(|callee| {
                    self.have_same_types(values, &callee.values)
                        && self.have_same_types(results, &callee.results)
                        && variables.iter().map(ty).eq(callee.variables.iter().map(ty))
                })
            }
            _ => true,
        }
    }

    fn is_writable(&self, pointer: &Pointer) -> bool {
        match pointer.root {
            Root::Variable(_) => true,
            Root::Buffer(memory) => self.module[memory].written,
            Root::Words => false,
        }
    }

    /// Whether the pointer leads to something of the value's type.
    fn points_to(&self, Pointer { root, indices }: &Pointer, value: Value) -> bool {
        let module = self.module;
        let size = self.scalar(value).map(Scalar::device_size);
        self.are_all(indices, Scalar::Usize)
            && match (*root, &indices[..]) {
                (Root::Variable(variable), _) => {
                    let (whole, part) = (&module.variables[variable.0].ty, &module[value].ty);
                    whole.base == part.base && whole.lengths.get(indices.len()..) == Some(&part.lengths)
                }
                (Root::Words, [_]) | (Root::Buffer(_), [_, _]) if !module.is_packed => size.is_some(),
                (Root::Words, [_]) => size == Some(4),
                (Root::Buffer(memory), [_]) => module[memory].has_vectors && self.is_vector(value),
                (Root::Buffer(memory), [_, _]) => {
                    size == Some(4) || matches!(size, Some(..4)) && module[memory].has_bytes
                }
                _ => false,
            }
    }

    /// Whether the operation takes these operands, and gives the type of `result`.
    fn gives(&self, op: Op, operands: &[Value], result: Value) -> bool {
        use Scalar::{Bool, F32, F64, U32, U64, Usize};
        let ty = &self.module[result].ty;
        let is_element_of =
            |element: Value, array: &Ty| !array.lengths.is_empty() && self.module[element].ty == array.element(1);
        let is_word = |scalar: Scalar| scalar.device_size() == 4;
        let (first, result) = match (op, operands) {
            (Op::Compose, [_, _, _, _]) if self.is_vector(result) => return self.are(operands, is_word),
            (Op::Extract(..4), &[vector]) if self.is_vector(vector) => return self.are(&[result], is_word),
            (Op::Compose, _) => {
                return ty.lengths.first() == Some(&operands.len()) && operands.iter().all(|it| is_element_of(*it, ty));
            }
            (Op::ProgramPoint, _) | (Op::BorrowedSince(_), [_]) => {
                return operands.iter().chain([&result]).all(|point| self.module[*point].ty == Base::POINT.into());
            }
            (Op::Splat, &[element]) => return is_element_of(element, ty),
            (Op::Extract(k), &[array]) => {
                return is_element_of(result, &self.module[array].ty) && k < self.module[array].ty.lengths[0];
            }
            (_, &[first, ..]) if let (Some(first), Some(result)) = (self.scalar(first), self.scalar(result)) => {
                (first, result)
            }
            _ => return false,
        };
        // Whether it takes so many operands of one type, and gives this one.
        let maps = |count: usize, to: Scalar| operands.len() == count && self.are_all(operands, first) && result == to;
        let is_float = first.is_float();
        let is_shift = !is_float && operands.len() == 2 && self.are_all(&operands[1..], U32);
        match op {
            Op::Binary(BinaryOp::Shl | BinaryOp::Shr) => is_shift && result == first,
            Op::Fits(BinaryOp::Shl) => is_shift && result == Bool,
            Op::Binary(op) | Op::Loose(op) if op.compares() => maps(2, Bool),
            Op::Binary(op) | Op::Loose(op) => {
                maps(2, first)
                    && (!is_float || matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div))
            }
            Op::Fits(_) => !is_float && maps(2, Bool),
            Op::Neg => maps(1, first),
            Op::Not => !is_float && maps(1, first),
            Op::AndNot | Op::Min | Op::Max | Op::SaturatingSub => !is_float && maps(2, first),
            Op::Cast => maps(1, result),
            Op::Join => first == U32 && maps(2, U64),
            Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros | Op::ReverseBits => first == U32 && maps(1, U32),
            Op::ToBits => operands.len() == 1 && matches!((first, result), (F32, U32) | (F64, U64)),
            Op::FromBits => operands.len() == 1 && matches!((first, result), (U32, F32) | (U64, F64)),
            Op::Floor | Op::Ceil | Op::Trunc | Op::RoundTiesEven | Op::Sqrt => is_float && maps(1, first),
            Op::MulAdd | Op::Contracted => is_float && maps(3, first),
            Op::Select => first == Bool && operands.len() == 3 && self.are_all(&operands[1..], result),
            Op::Approximate(_) => is_float && maps(operands.len(), first),
            Op::Lent(_) => first == Usize && maps(3, Usize),
            Op::Element(_) => first == Usize && maps(operands.len().next_multiple_of(2), Usize),
            Op::Compose | Op::Splat | Op::Extract(_) | Op::ProgramPoint | Op::BorrowedSince(_) => false,
        }
    }
}
