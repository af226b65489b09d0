//! Lets one invocation run four neighbouring threads, so that it loads and stores whole vectors.
//!
//! Before: `y[i] += x[i]`. After: `y += x`, on copies of the thread's own elements, which the entry
//! point takes from a `vec4` and puts back. A stencil or a gather is left alone: its scalar loads
//! would be four elements apart, which a GPU serves worse.

use crate::analysis::overwrites::is_own;
use crate::ir::{Block, Buffer, Expr, Module, Pointer, Root, Statement, Value, walk};

/// Beyond this many statements, arithmetic outweighs memory, and four copies only slow compiling.
const MAX_STATEMENTS: usize = 128;
/// Four elements of each buffer must fit in registers.
const MAX_WORDS: usize = 16;

/// Whether the kernel is short, and each thread touches only the elements at its own index.
pub(crate) fn suits_quads(module: &Module) -> bool {
    let words = || module.buffers.iter().map(|buffer| buffer.element.words());
    let is_awkward =
        |buffer: &Buffer| buffer.spoils || buffer.is_atomic() || buffer.element.words() == 0 || buffer.has_bytes;
    if module.tile.is_some()
        || module.buffers.iter().any(is_awkward)
        || words().sum::<usize>() > MAX_WORDS
        || !touches_only_its_own(module)
    {
        return false;
    }
    let mut module = module.clone();
    super::drop_checks(&mut module, &|_| false);
    forget_positions(&mut module);
    super::prune(&mut module);

    let is_index = |value: &Value| matches!(module[*value].expr, Expr::Thread(_));
    let mut sizes = Vec::new();
    for function in &module.functions {
        let mut size = 0usize;
        walk(&function.body, &mut |statement| {
            size = size.saturating_add(match statement {
                // Threads are numbered in row-major order, and recovering their axes would take divisions.
                _ if module.rank > 1 && statement.operands(&module).iter().any(is_index) => usize::MAX,
                Statement::Loop(..) | Statement::Print(..) => usize::MAX,
                Statement::Call { function, .. } => sizes[*function],
                Statement::Line(_) => 0,
                _ => 1,
            });
        });
        sizes.push(size);
    }
    sizes.last().is_some_and(|size| *size <= MAX_STATEMENTS)
}

fn touches_only_its_own(module: &Module) -> bool {
    let (mut any, mut all) = (false, true);
    for function in &module.functions {
        walk(&function.body, &mut |statement| {
            if let Some(pointer @ &Pointer { root: Root::Buffer(buffer), .. }) = statement.pointer(module) {
                any = true;
                let words = module[buffer].element.words() as u64;
                all &= is_own(module, pointer.indices[0])
                    && module.constant(pointer.indices[1]).is_some_and(|word| word < words);
            }
        });
    }
    any && all
}

/// Makes every position in a buffer 0, so that pruning removes what computed them.
pub(crate) fn forget_positions(module: &mut Module) {
    fn forget(pointer: &mut Pointer, zero: Value) {
        if let Root::Buffer(_) = pointer.root {
            pointer.indices[0] = zero;
        }
    }
    fn forget_in_stores(block: &mut Block, zero: Value) {
        for statement in block {
            if let Statement::Store(pointer, _) = statement {
                forget(pointer, zero);
            }
            statement.blocks_mut().for_each(|inner| forget_in_stores(inner, zero));
        }
    }
    let zero = module.add(Expr::Constant(0), amp_syntax::Scalar::Usize);
    for value in &mut module.values {
        if let Expr::Load(pointer) = &mut value.expr {
            forget(pointer, zero);
        }
    }
    module.functions.iter_mut().for_each(|function| forget_in_stores(&mut function.body, zero));
}
