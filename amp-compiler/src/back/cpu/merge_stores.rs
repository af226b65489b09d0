//! Stores the small scalars that fill four bytes of an element as one word, such as the channels of a pixel.

use amp_syntax::Scalar;

use crate::ir::{Block, Builder, Expr, Memory, Module, Pointer, Root, Statement, Value};

/// A store of 8 or 16 bits, at a known offset in an element.
struct Part {
    /// Its index in the block.
    at: usize,
    element: (Memory, Value),
    start: u64,
    end: u64,
    value: Value,
}

pub(super) fn merge_stores(module: &mut Module) {
    module.rewrite_functions(|module, function| merge(module, &mut function.body));
}

fn merge(module: &mut Module, block: &mut Block) {
    // Stores to consecutive bytes, with only arithmetic between them.
    let mut run: Vec<Part> = Vec::new();
    for mut statement in std::mem::take(block) {
        statement.blocks_mut().for_each(|inner| merge(module, inner));
        match (&statement, part(module, &statement, block.len())) {
            (_, Some(part)) => {
                let follows = |last: &Part| last.element == part.element && last.end == part.start;
                if !run.last().is_some_and(follows) || part.end > run[0].start + 4 {
                    run.clear();
                }
                run.push(part);
            }
            (Statement::Line(_), _) => {}
            (Statement::Let(value), _) if matches!(module[*value].expr, Expr::Op(..)) => {}
            _ => run.clear(),
        }
        block.push(statement);
        if let [first, .., last] = &run[..]
            && last.end == first.start + 4
        {
            run.iter().rev().for_each(|part| _ = block.remove(part.at));
            let mut out = Builder { module, block };
            let mut word = out.integer(0, Scalar::U32);
            for part in &run {
                let shift = out.integer(i128::from(part.start - first.start) * 8, Scalar::U32);
                word = out.with_bits(word, part.value, shift);
            }
            let offset = out.integer(first.start.into(), Scalar::Usize);
            block.push(Statement::Store(Pointer::to_scalar(first.element.0, first.element.1, offset), word));
            run.clear();
        }
    }
}

fn part(module: &Module, statement: &Statement, at: usize) -> Option<Part> {
    let &Statement::Store(Pointer { root: Root::Buffer(memory), ref indices }, value) = statement else { return None };
    let size = module.scalar(value).device_size() as u64;
    let start = module.constant(indices[1])?;
    (size < 4 && module.target.has_host_layout(module[memory].element)).then_some(Part {
        at,
        element: (memory, indices[0]),
        start,
        end: start + size,
        value,
    })
}
