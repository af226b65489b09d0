//! What the runtime and a shader agree on.

use amp_syntax::MAX_RANK;

use super::Floats;
#[cfg(doc)]
use crate::ir::Module;
use crate::ir::{Check, Print};
use crate::passes::Coarsening;

impl Print {
    /// How many words at the start of the fault buffer are for prints. They must be zero when a launch starts.
    ///
    /// The first counts the words claimed. Each entry after it is one more than an index into
    /// [`Module::prints`], and then that message's words.
    pub const BUFFER_WORDS: usize = 1 << 18;
}

/// The words that precede [`Module::words`] in a launch's data. Axes are the device's: `x` is
/// the domain's last axis, an axis that the domain lacks has size 1, and `z` counts through all before `y`.
#[derive(Clone, Copy, Debug)]
pub struct LaunchHeader {
    /// The size of the domain.
    pub domain: [u32; 3],
    /// The index of this dispatch's first thread. A large domain takes several dispatches.
    pub origin: [u32; 3],
    /// The word of the fault buffer at which this launch's record starts.
    pub fault_record: u32,
}

impl LaunchHeader {
    /// How many words the header takes.
    pub const WORDS: usize = 8;

    /// The header as the shader reads it. The last word is a zero that the driver can't see through.
    pub fn words(self) -> [u32; Self::WORDS] {
        let Self { domain: [x, y, z], origin: [i, j, k], fault_record } = self;
        [x, y, z, i, j, k, fault_record, 0]
    }
}

/// The first fault of a launch, as one thread left it in the fault buffer.
#[derive(Clone, Copy, Debug)]
pub struct FaultRecord {
    /// Its index into [`Module::checks`].
    pub check: usize,
    /// The thread's index, `x` first.
    pub thread: [u32; MAX_RANK],
    /// The words for the check's message.
    pub operands: [u32; Check::MAX_WORDS],
}

impl FaultRecord {
    /// How many words a record takes. They must be zero when the launch starts.
    pub const WORDS: usize = 2 + MAX_RANK + Check::MAX_WORDS;

    /// Reads a record, if the launch left one.
    pub fn parse(words: &[u32; Self::WORDS]) -> Option<Self> {
        let [claims, check, x, y, z, u, v, w, operands @ ..] = *words;
        (claims != 0).then_some(Self { check: check as usize, thread: [x, y, z, u, v, w], operands })
    }
}

/// The choices that make one shader of a kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Variant<'a> {
    /// For each of [`Module::checks`], whether the shader makes it, and then the other flags of
    /// [`needed_checks`](crate::Program::needed_checks).
    pub checks: &'a [bool],
    /// The workgroup's size, `x` first. It is the tile's, if the program has one.
    pub workgroup: [u32; 3],
    /// Whether the workgroups cover the domain exactly, so that no invocation is idle.
    pub whole: bool,
    /// Whether launch data arrives as immediates, and not in a read-only storage buffer.
    pub immediates: bool,
    /// Which threads each invocation runs, if more than one.
    ///
    /// The [`LaunchHeader`]'s `origin` then counts invocations. Its `domain` still counts threads, all on `x` if they
    /// are in row-major order.
    pub coarsening: Option<Coarsening>,
    /// Whether no loop is partly unrolled. That is faster on some devices, where loops are short.
    pub rolled: bool,
    /// A bit for each of the first 64 buffers: whether each of its rows starts at a multiple of 4 elements, in a
    /// binding with room for a multiple of 4.
    pub aligned: u64,
    /// Whether a store to one lane of a vector leaves the others alone. WGSL does not promise that.
    pub stores_lanes: bool,
    /// Whether the device has 64-bit integers. Without, they are emulated.
    pub int64: bool,
    /// The least size of the device's subgroups, or 0 if it has none.
    pub subgroup: usize,
    /// Whether the device can add to an `f32` atomically.
    pub float_atomics: bool,
    /// What the driver's floats get right by themselves.
    pub floats: Floats,
    /// How deeply the driver can nest branches and loops, if that is less than WGSL allows.
    pub max_nesting: Option<usize>,
    /// The device's limit on tile memory, in bytes.
    pub tile_room: u64,
    /// Whether every array is bound `read_write`, as wgpu demands of a buffer that is bound twice.
    pub shared: bool,
}

/// A compute shader whose entry point is `main`.
///
/// In group 0, [`Module::buffers`] are bound in order from 0, `read_write` if written, and then the `high_halves`
/// likewise. Next comes the fault buffer if `can_fault`, then the launch data unless it is immediate. The shader never
/// indexes out of bounds or divides by zero, provided that each check it omits was proved, unless it `runs_on`.
#[derive(Debug)]
pub struct Shader {
    /// The WGSL.
    pub text: String,
    /// The IR after each stage that led to it, if [`compile`](crate::compile) was asked to keep that.
    pub stages: Option<String>,
    /// The indices of the buffers whose [high halves](amp_syntax::Scalar::high_half) it uses, each in a buffer of the same size.
    pub high_halves: Vec<usize>,
    /// Whether it makes any check, or prints.
    pub can_fault: bool,
    /// Whether it needs a device with `f64` and 64-bit integers.
    pub needs_f64: bool,
    /// Whether it has an `f64` `mul_add` that this driver would round twice. There is no repair for that.
    pub lacks_fma: bool,
    /// Whether the driver must be told to be [precise](Floats::is_precise). The arithmetic then has no
    /// optimisation barriers.
    pub is_precise: bool,
    /// Whether it has any loop.
    pub has_loops: bool,
    /// Whether every loop provably ends.
    pub loops_end: bool,
    /// Whether a thread may run on after its fault, to meet its tile's barriers. wgpu's own checks must then be on.
    pub runs_on: bool,
    /// How much workgroup memory it uses, as WebGPU counts it.
    pub tile_bytes: u64,
}

impl Shader {
    /// WebGPU demands this line of a shader that uses subgroups.
    pub(crate) const ENABLE_SUBGROUPS: &str = "enable subgroups;\n";

    /// The text for naga, which has subgroups but refuses the directive that enables them.
    pub fn text_for_naga(&self) -> String {
        self.text.replacen(&format!("\n{}", Self::ENABLE_SUBGROUPS), "\n\n", 1)
    }
}
