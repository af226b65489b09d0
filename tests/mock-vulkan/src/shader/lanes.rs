//! Renumbers a workgroup's threads along x. Its subgroups stay as they are, so their lanes are no longer consecutive.

use spirv::{BuiltIn, Decoration, ExecutionMode, Op};

use super::editor::{Editor, Id};

const BUILT_IN: u32 = Decoration::BuiltIn as u32;
const LOCAL_SIZE: u32 = ExecutionMode::LocalSize as u32;

/// naga loads each built-in value whole, in the entry point.
pub fn scramble(editor: &mut Editor, op: Op, operands: &[u32]) -> Option<Id> {
    let (Op::Load, &[ty, _, variable, ..]) = (op, operands) else { return None };
    let built_in = editor.declared(Op::Decorate).find_map(|it| it.strip_prefix(&[variable, BUILT_IN]))?[0];
    let size = editor.declared(Op::ExecutionMode).find_map(|it| it.strip_prefix(&[editor.function, LOCAL_SIZE]))?[0];
    match BuiltIn::from_u32(built_in)? {
        BuiltIn::LocalInvocationIndex => {
            let index = editor.emit(Op::Load, ty, &[variable]);
            Some(renumber(editor, index, size))
        }
        BuiltIn::LocalInvocationId | BuiltIn::GlobalInvocationId => {
            let (id, word) = (editor.emit(Op::Load, ty, &[variable]), editor.u32_type());
            let x = editor.emit(Op::CompositeExtract, word, &[id, 0]);
            let x = renumber(editor, x, size);
            Some(editor.emit(Op::CompositeInsert, ty, &[x, id, 0]))
        }
        _ => None,
    }
}

/// Each of a thread's numbers is its local x plus a multiple of `size`. That x becomes `(x * stride + 1) % size`.
fn renumber(editor: &mut Editor, number: Id, size: u32) -> Id {
    // A prime that does not divide the size makes this a bijection, and no workgroup is as wide as their product.
    let stride =
        [3, 5, 7, 11, 13].into_iter().find(|prime| !size.is_multiple_of(*prime)).expect("a narrower workgroup");
    let word = editor.u32_type();
    let [size, stride, one] = [size, stride, 1].map(|value| editor.constant(word, &[value]));
    let x = editor.emit(Op::UMod, word, &[number, size]);
    let first = editor.emit(Op::ISub, word, &[number, x]);
    let spread = editor.emit(Op::IMul, word, &[x, stride]);
    let shifted = editor.emit(Op::IAdd, word, &[spread, one]);
    let x = editor.emit(Op::UMod, word, &[shifted, size]);
    editor.emit(Op::IAdd, word, &[first, x])
}
