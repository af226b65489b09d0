//! Makes division, square roots and `fma` as inexact as hardware has them.

use spirv::{GlslStd450Op, Op};

use super::editor::{Editor, Id};

// naga imports no instructions but GLSL's.
const SQRT: u32 = GlslStd450Op::Sqrt as u32;
const INVERSE_SQRT: u32 = GlslStd450Op::InverseSqrt as u32;
const FMA: u32 = GlslStd450Op::Fma as u32;

pub fn use_reciprocals(editor: &mut Editor, op: Op, operands: &[u32]) -> Option<Id> {
    match (op, operands) {
        (Op::FDiv, &[ty, _, a, b]) => for_each_component(editor, ty, [a, b], quotient),
        (Op::ExtInst, &[ty, _, glsl, SQRT, x]) => {
            for_each_component(editor, ty, [x], |editor, float, [x]| root(editor, float, glsl, x))
        }
        _ => None,
    }
}

pub fn split_fma(editor: &mut Editor, op: Op, operands: &[u32]) -> Option<Id> {
    let (Op::ExtInst, &[ty, _, _, FMA, a, b, c]) = (op, operands) else { return None };
    let product = editor.emit_exact(Op::FMul, ty, &[a, b]);
    Some(editor.emit_exact(Op::FAdd, ty, &[product, c]))
}

/// `f32` or `f64`.
#[derive(Clone, Copy)]
struct Float {
    ty: Id,
    is_double: bool,
}

/// Applies `scalar` to scalars, or across vectors. It leaves `f16` alone.
fn for_each_component<const N: usize>(
    editor: &mut Editor,
    ty: Id,
    inputs: [Id; N],
    scalar: impl Fn(&mut Editor, Float, [Id; N]) -> Id,
) -> Option<Id> {
    let vector = editor.lookup(Op::TypeVector, ty).map(|vector| (vector[0], vector[1]));
    let element = vector.map_or(ty, |(element, _)| element);
    let &[bits @ (32 | 64)] = editor.lookup(Op::TypeFloat, element)? else { return None };
    let float = Float { ty: element, is_double: bits == 64 };
    let Some((_, len)) = vector else { return Some(scalar(editor, float, inputs)) };
    let component = |k| {
        let inputs = inputs.map(|input| editor.emit(Op::CompositeExtract, element, &[input, k]));
        scalar(editor, float, inputs)
    };
    let components: Vec<_> = (0..len).map(component).collect();
    Some(editor.emit(Op::CompositeConstruct, ty, &components))
}

fn quotient(editor: &mut Editor, float: Float, [a, b]: [Id; 2]) -> Id {
    let one = constant(editor, float, 1.0);
    let reciprocal = editor.emit_exact(Op::FDiv, float.ty, &[one, b]);
    let reciprocal = coarsen(editor, float, reciprocal);
    editor.emit_exact(Op::FMul, float.ty, &[a, reciprocal])
}

fn root(editor: &mut Editor, float: Float, glsl: Id, x: Id) -> Id {
    let inverse = editor.emit_exact(Op::ExtInst, float.ty, &[glsl, INVERSE_SQRT, x]);
    let inverse = coarsen(editor, float, inverse);
    let product = editor.emit_exact(Op::FMul, float.ty, &[x, inverse]);

    // For zero and infinity the product is NaN, so they keep the driver's own root.
    let boolean = editor.type_of(Op::TypeBool, &[]);
    let largest = if float.is_double { f64::MAX } else { f32::MAX.into() };
    let [zero, largest] = [0.0, largest].map(|value| constant(editor, float, value));
    let is_positive = editor.emit(Op::FOrdGreaterThan, boolean, &[x, zero]);
    let is_finite = editor.emit(Op::FOrdLessThanEqual, boolean, &[x, largest]);
    let is_ordinary = editor.emit(Op::LogicalAnd, boolean, &[is_positive, is_finite]);
    let own = editor.emit(Op::ExtInst, float.ty, &[glsl, SQRT, x]);
    editor.emit(Op::Select, float.ty, &[is_ordinary, product, own])
}

/// Clears the bits of an `f64`'s fraction that an `f32` lacks.
fn coarsen(editor: &mut Editor, float: Float, value: Id) -> Id {
    if !float.is_double {
        return value;
    }
    let word = editor.u32_type();
    let pair = editor.type_of(Op::TypeVector, &[word, 2]);
    let mask = [!0 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS), !0].map(|half| editor.constant(word, &[half]));
    let mask = editor.emit(Op::CompositeConstruct, pair, &mask);
    let bits = editor.emit(Op::Bitcast, pair, &[value]);
    let kept = editor.emit(Op::BitwiseAnd, pair, &[bits, mask]);
    editor.emit(Op::Bitcast, float.ty, &[kept])
}

fn constant(editor: &mut Editor, float: Float, value: f64) -> Id {
    if float.is_double {
        editor.constant(float.ty, &[value.to_bits() as u32, (value.to_bits() >> 32) as u32])
    } else {
        editor.constant(float.ty, &[(value as f32).to_bits()])
    }
}
