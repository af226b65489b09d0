//! Sets Cranelift up for this processor, and has it turn each function into executable memory.

use std::sync::LazyLock;

use cranelift_codegen::ir::{AbiParam, types};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module as _, ModuleError};

use super::abi::{Entry, MachineCode};
use super::emit::{Emitter, Scratch};
use super::{Shapes, Sharings};
use crate::error::CompileError;
use crate::ir::{Module, Statement};

/// `None` on an x86 processor with no SSE4.1, where rounding would need library calls.
static ISA: LazyLock<Option<OwnedTargetIsa>> = LazyLock::new(|| {
    let mut flags = settings::builder();
    let chosen = [
        ("opt_level", "speed"),
        // It would run after each of Cranelift's passes. A debug build runs it once, on what we wrote.
        ("enable_verifier", "false"),
        // So that a large frame can't step over the stack's guard page.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];
    chosen.into_iter().for_each(|(name, value)| flags.set(name, value).expect("Cranelift has this setting"));
    cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok().filter(|isa| isa.has_round())
});

/// Whether machine code can be made for this processor.
pub fn has_code_generator() -> bool {
    ISA.is_some()
}

/// If there are `stages`, it adds the assembly to them.
pub(super) fn assemble(
    module: &Module,
    sharings: &Sharings,
    shapes: &Shapes,
    mut stages: Option<String>,
) -> Result<MachineCode, CompileError> {
    let failed = |error: ModuleError| match error {
        ModuleError::Compilation(cause) => CompileError::bug(module.location, format_args!("Cranelift says {cause:?}")),
        _ => CompileError::new(module.location, format!("there is no executable memory for this kernel: {error}")),
    };
    let isa = ISA.clone().ok_or_else(|| CompileError::new(module.location, "Cranelift lacks this processor"))?;
    let mut jit = JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names()));
    let (mut context, mut builder_context) = (jit.make_context(), FunctionBuilderContext::new());
    let counts = module.statements().map(|statement| match statement {
        Statement::Check { operands, .. } | Statement::Print(_, operands) => operands.len(),
        _ => 0,
    });
    let operands = counts.max().unwrap_or(0);
    let mut scratch = Scratch::new(operands);
    let mut ids = Vec::new();
    for function in &module.functions {
        // A callee has the kernel's signature. It returns whether it faulted.
        context.func.signature.params = vec![AbiParam::new(types::I64); 3];
        context.func.signature.returns = vec![AbiParam::new(types::I64)];
        let id = jit.declare_anonymous_function(&context.func.signature).map_err(failed)?;
        let builder = FunctionBuilder::new(&mut context.func, &mut builder_context);
        Emitter::new(module, sharings, shapes, &mut scratch, &mut jit, &ids, builder).function(function);
        if cfg!(debug_assertions) {
            context.verify(jit.isa()).map_err(|errors| failed(ModuleError::Compilation(errors.into())))?;
        }
        context.set_disasm(stages.is_some());
        jit.define_function(id, &mut context).map_err(failed)?;
        if let (Some(stages), Some(assembly)) = (&mut stages, context.compiled_code().and_then(|it| it.vcode.as_ref()))
        {
            *stages += &format!("// `{}`, for {} lanes:\n{assembly}\n", function.name, shapes.lanes);
        }
        jit.clear_context(&mut context);
        ids.push(id);
    }
    jit.finalize_definitions().map_err(failed)?;
    let kernel = jit.get_finalized_function(ids[ids.len() - 1]);
    Ok(MachineCode {
        stages,
        stride: if module.tile.is_some() { 1 } else { shapes.lanes },
        speculates: shapes.speculates,
        scratch_bytes: scratch.bytes,
        tile: module.tile,
        operands,
        // SAFETY: it has this signature, and dropping a `JITModule` leaves its code in place.
        entry: unsafe { std::mem::transmute::<*const u8, Entry>(kernel) },
    })
}
