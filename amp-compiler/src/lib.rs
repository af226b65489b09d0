//! Compiles a kernel's syntax tree and facts to WGSL.
//!
//! [`compile`] specialises the tree into a structured IR of scalars, simplifies it, and derives
//! the conditions under which its checks can't fail. [`Program::shader`] then writes one variant.

mod analysis;
mod back;
mod error;
mod front;
mod ir;
mod passes;
mod program;

use std::sync::OnceLock;
use std::thread;

use amp_syntax::{Function, Kernel, Location, Reflector};

pub use analysis::proof::Prover;
pub use analysis::races::{Access, ElementReader, Race, Site};
use analysis::{overwrites, proof, tiles, trip_counts, zeroing};
pub use back::wgsl::{FaultRecord, Floats, LaunchHeader, Rounded, Shader, Variant};
pub use error::CompileError;
pub use front::describe::Subject;
pub use ir::{Buffer, Check, Message, Module, Print, Source, Word};
pub use passes::BUNDLE;
pub use program::Program;

/// The compiler recurses as deep as calls and expressions nest, and a long body's facts need a large frame.
const STACK_BYTES: usize = 128 << 20;

/// Compiles one instance of a kernel.
pub fn compile(kernel: Kernel) -> Result<Program, CompileError> {
    on_own_stack(kernel.function, |function| phases(&kernel, function, Vec::new()))?
}

/// Shows an `amp!` closure, and the closures in it, as the structs that they stand for.
pub fn describe(subject: Subject) -> String {
    on_own_stack(subject.function, |function| front::describe::describe(&subject, function))
        .unwrap_or_else(|error| error.to_string())
}

fn on_own_stack<T: Send>(reflect: Reflector, work: impl FnOnce(Function) -> T + Send) -> Result<T, CompileError> {
    let known = OnceLock::new();
    let run = || {
        let function = reflect();
        if let Function::Written { definition, .. } = function {
            known.get_or_init(|| definition.location);
        }
        work(function)
    };
    let location = || known.get().copied().unwrap_or(Location { file: "(a kernel)", line: 0, in_library: false });
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("amp compiler".into()).stack_size(STACK_BYTES);
        let thread = builder
            .spawn_scoped(scope, run)
            .map_err(|cause| CompileError::new(location(), format!("can't start the compiler: {cause}")))?;
        thread.join().map_err(|_| CompileError::bug(location(), "the compiler panicked"))
    })
}

fn phases(kernel: &Kernel, function: Function, in_bytes: Vec<usize>) -> Result<Program, CompileError> {
    let (mut module, tiles) = front::kernel(kernel, function, in_bytes)?;
    // Before the passes, which merge what a reference and a later index have in common.
    let uniform_checks = tiles::check(&module, &tiles)?;
    passes::run(&mut module)?;
    // Only simplified indices show this. The second time, those buffers rewrite no words.
    if let in_bytes @ [_, ..] = &overwrites::buffers_with_shared_words(&module)[..] {
        return phases(kernel, (kernel.function)(), in_bytes.to_vec());
    }
    tiles::measure(&mut module)?;
    let overwritten = overwrites::overwritten(&module);
    // Before pruning: natively, even an element that is read for nothing is read.
    let proof = proof::derive(&module);
    passes::prune(&mut module);
    let trip_counts = trip_counts::trip_counts(&module);
    zeroing::skip_needless(&mut module);
    back::wgsl::check_limits(&module)?;
    let (race_code, suits_quads, suits_bundles) = Default::default();
    Ok(Program { module, proof, trip_counts, overwritten, uniform_checks, race_code, suits_quads, suits_bundles })
}
