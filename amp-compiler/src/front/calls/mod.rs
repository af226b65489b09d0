//! What calls need besides the evaluation of a body: the call stack, intrinsics, messages, and outlining.

pub mod format;
pub mod intrinsic;
pub mod outline;
mod slices;

use std::rc::Rc;

use super::builder::{Builder, Flow};
use super::function::{Callee, Callees, Instance};
use super::values::UserType;

const MAX_CALL_DEPTH: usize = 256;

/// The calls in progress, outermost first.
#[derive(Default)]
pub struct CallStack(Vec<Rc<Instance>>);

impl CallStack {
    pub fn push(&mut self, ir: &mut Builder, function: Rc<Instance>) -> Flow<()> {
        ir.check_size()?;
        if self.0.len() >= MAX_CALL_DEPTH {
            return ir.error(self.overflow());
        }
        let definition = function.definition;
        ir.module.aborts_on_panic |= definition.aborts_on_panic;
        ir.module.closure_may_differ |= definition.has_unsafe;
        let files = &mut ir.module.files;
        if !definition.transparent && files.iter().all(|known| known.file != definition.location.file) {
            files.push(definition.location);
        }
        self.0.push(function);
        Ok(())
    }

    pub fn pop(&mut self) {
        self.0.pop();
    }

    fn overflow(&self) -> String {
        let (last, earlier) = self.0.split_last().expect("the stack is full");
        let Some(start) = earlier.iter().rposition(|function| function.id == last.id) else {
            return format!("calls in a kernel nest more than {MAX_CALL_DEPTH} deep");
        };
        let cycle: Vec<_> = self.0[start..].iter().map(|function| function.definition.name).collect();
        format!("a kernel can't recurse: `{}`; write a loop", cycle.join("` calls `"))
    }

    /// Whether the type's own `deref` is being compiled, or its `deref_mut` if that counts.
    pub fn is_in_deref(&self, callees: &Callees, ty: &UserType, is_mutable: bool) -> bool {
        ty.deref[..=usize::from(is_mutable)].iter().flatten().any(|method| {
            let Callee::Written(deref) = callees.get(*method) else { return false };
            let mut calls = self.0.iter().filter(|call| std::ptr::eq(call.definition, deref.definition));
            calls.any(|call| call.receiver.leads_to(&ty.identity))
        })
    }
}
