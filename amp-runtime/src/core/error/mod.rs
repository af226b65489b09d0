//! The one error type, and the wording of each cause.

mod kind;
pub(crate) mod view;

use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use amp_compiler::CompileError;
use amp_syntax::{Location, MAX_RANK};

pub use self::kind::ErrorKind;

use self::view::ViewError;

/// The result of anything that uses an accelerator.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault in a kernel, an exceeded limit, or a failure of the accelerator.
///
/// The message names the cause and its numbers. `Debug` prints the same text as `Display`, so the
/// error reads well when `main` returns it. A program tells errors apart by their [`kind`](Self::kind).
#[derive(Clone)]
pub struct Error(Arc<Inner>);

struct Inner {
    cause: Cause,
    /// For a fault, how often it has been returned to the program.
    tellings: AtomicUsize,
}

pub(crate) enum Cause {
    /// What panics in Rust. `thread` has the domain's rank and order.
    Fault {
        location: Location,
        /// Formatted when it is shown, since that runs the user's code, which may use the device.
        message: LazyLock<String, Box<dyn FnOnce() -> String + Send>>,
        thread: Vec<usize>,
    },
    Compile(CompileError),
    Bug {
        kernel: Option<Location>,
        reason: String,
    },
    Dump {
        path: PathBuf,
        cause: std::io::Error,
    },

    NoAdapter,
    UnknownAccelerator {
        wanted: String,
        choices: Vec<String>,
    },
    CannotOpen {
        accelerator: String,
        reason: String,
    },
    CutsLoops {
        accelerator: String,
        driver: String,
    },
    Lost {
        accelerator: String,
        reason: String,
    },

    ExtentOverflow {
        extent: Vec<usize>,
    },
    ArrayTooLarge {
        accelerator: String,
        bytes: u128,
        limit: u64,
    },
    OutOfMemory {
        accelerator: String,
        bytes: u64,
    },
    NoMemoryForKernel {
        kernel: Location,
        accelerator: String,
    },
    RefusedByFxc {
        kernel: Location,
        accelerator: String,
        reason: String,
    },
    NoFma {
        kernel: Location,
        accelerator: String,
    },
    NoDoubles {
        kernel: Location,
        accelerator: String,
    },
    LengthMismatch {
        array: usize,
        slice: usize,
    },
    ViewError(ViewError),
    /// Why an algorithm can't take its arguments.
    Unsuitable(String),
    WideElement {
        element: usize,
        value: i128,
    },

    WideCapture {
        kernel: Location,
        name: String,
        value: i128,
    },
    WideDomain {
        kernel: Location,
        len: usize,
    },
    CapturesTooLarge {
        kernel: Location,
        bytes: u64,
        limit: u64,
    },
    TooManyBuffers {
        kernel: Location,
        accelerator: String,
        arrays: usize,
        extra: usize,
        limit: u32,
    },
    TileTooLarge {
        kernel: Location,
        accelerator: String,
        threads: usize,
        limit: usize,
    },
    NoBarriers {
        kernel: Location,
    },
    TooMuchTileMemory {
        kernel: Location,
        accelerator: String,
        bytes: u64,
        limit: u32,
    },
    PrintedTooMuch {
        kernel: Location,
        limit: u64,
    },
    Indivisible {
        kernel: Location,
        extent: Vec<usize>,
        tile: Vec<usize>,
    },
    MixedAccelerators {
        kernel: Location,
        arrays: [String; 2],
        accelerators: [String; 2],
    },
    Misplaced {
        kernel: Location,
        what: String,
        /// Where it is, and where the kernel runs.
        accelerators: [String; 2],
    },
    CountLength {
        kernel: Location,
        len: usize,
    },
    CountTooLarge {
        kernel: Location,
        count: u32,
        bound: usize,
    },
    Unshareable(String),
    IndexedShared,
    Aliased {
        kernel: Location,
        arrays: [String; 2],
    },
}

impl From<Cause> for Error {
    #[cold]
    fn from(cause: Cause) -> Self {
        Self(Arc::new(Inner { cause, tellings: AtomicUsize::new(0) }))
    }
}

impl Error {
    /// A fault in the thread at `axes`, which are in the device's order.
    pub(crate) fn fault(
        location: Location,
        message: impl FnOnce() -> String + Send + 'static,
        axes: [usize; MAX_RANK],
        rank: usize,
    ) -> Self {
        let thread = axes[..rank].iter().rev().copied().collect();
        Cause::Fault { location, message: LazyLock::new(Box::new(message)), thread }.into()
    }

    /// A copy to return to the program, which then knows of it.
    pub(crate) fn tell(&self) -> Self {
        self.0.tellings.fetch_add(1, Relaxed);
        self.clone()
    }

    /// Undoes one [`tell`](Self::tell), whose copy has not reached the program.
    pub(crate) fn untell(&self) {
        _ = self.0.tellings.try_update(Relaxed, Relaxed, |count| count.checked_sub(1));
    }

    pub(crate) fn is_told(&self) -> bool {
        self.0.tellings.load(Relaxed) > 0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NARROW: &str = "a `usize` has 32 bits on a wgpu device, as has an `isize`";
        match &self.0.cause {
            Cause::Fault { location, message, thread } => match thread[..] {
                [index] => write!(f, "{location}: {} (in thread {index})", **message),
                _ => write!(f, "{location}: {} (in thread {thread:?})", **message),
            },
            Cause::Compile(error) => error.fmt(f),
            Cause::Bug { kernel, reason } => {
                if let Some(kernel) = kernel {
                    write!(f, "{kernel}: ")?;
                }
                write!(f, "this is a bug in restrict-amp, not in your code; please report it: {reason}")
            }
            Cause::Dump { path, cause } => write!(f, "AMP_DUMP: cannot write {}: {cause}", path.display()),

            Cause::NoAdapter => {
                f.write_str("no Vulkan, Metal or DX12 adapter was found; install a driver, or set AMP_ACCELERATOR=cpu")
            }
            Cause::UnknownAccelerator { wanted, choices } => {
                write!(f, "AMP_ACCELERATOR={wanted} matches no accelerator; the choices are `cpu`, `gpu`")?;
                choices.iter().try_for_each(|choice| write!(f, ", `{choice}`"))
            }
            Cause::CannotOpen { accelerator, reason } => write!(f, "cannot open {accelerator}: {reason}"),
            Cause::CutsLoops { accelerator, driver } => write!(
                f,
                "refusing {accelerator}: its driver, {driver}, silently ends loops after 65,535 trips; \
                 install Mesa 25 or later, or set AMP_ACCELERATOR=cpu"
            ),
            Cause::Lost { accelerator, reason } => write!(f, "the device {accelerator} was lost: {reason}"),

            Cause::ExtentOverflow { extent } => {
                write!(f, "the extent {extent:?} is too large: its size overflows `usize`")
            }
            Cause::ArrayTooLarge { accelerator, bytes, limit } => write!(
                f,
                "an array of {bytes} bytes is too large for {accelerator}, whose limit is {limit} bytes; \
                 split it into smaller arrays"
            ),
            Cause::OutOfMemory { accelerator, bytes } => {
                write!(f, "out of memory: cannot allocate {bytes} bytes on {accelerator}")
            }
            Cause::NoMemoryForKernel { kernel, accelerator } => {
                write!(f, "{kernel}: out of memory: {accelerator} has none left for this kernel")
            }
            Cause::RefusedByFxc { kernel, accelerator, reason } => write!(
                f,
                "{kernel}: {accelerator} compiles with FXC, which refused this kernel; put DXC's `dxcompiler.dll` \
                 beside the program, or use a Vulkan accelerator: {reason}"
            ),
            Cause::NoFma { kernel, accelerator } => write!(
                f,
                "{kernel}: this kernel calls `mul_add` on an `f64`, which {accelerator} would round twice; \
                 use another accelerator, or write `a * b + c` if two roundings will do"
            ),
            Cause::NoDoubles { kernel, accelerator } => write!(
                f,
                "{kernel}: this kernel uses `f64`, which {accelerator} does not have; use `f32`, or another accelerator. \
                 An adopted device needs both `SHADER_F64` and `SHADER_INT64`. \
                 A float whose type nothing decides is an `f64`, so write `1.0f32`"
            ),
            Cause::LengthMismatch { array, slice } => {
                write!(f, "the array has {array} elements but the slice has {slice}")
            }
            Cause::ViewError(misfit) => misfit.fmt(f),
            Cause::Unsuitable(message) => f.write_str(message),
            Cause::WideElement { element, value } => {
                write!(f, "element {element} holds {value}, which does not fit: {NARROW}")
            }

            Cause::WideCapture { kernel, name, value } => {
                write!(f, "{kernel}: the kernel's `{name}` is {value}, which does not fit: {NARROW}")
            }
            Cause::WideDomain { kernel, len } => {
                write!(f, "{kernel}: the domain has an axis of length {len}, which does not fit: {NARROW}")
            }
            Cause::CapturesTooLarge { kernel, bytes, limit } => write!(
                f,
                "{kernel}: the kernel captures {bytes} bytes of data but the limit is {limit}; put it in arrays"
            ),
            Cause::TooManyBuffers { kernel, accelerator, arrays, extra, limit } => write!(
                f,
                "{kernel}: the kernel needs {} buffers ({arrays} arrays, and {extra} for faults and captured data) \
                 but the limit of {accelerator} is {limit}; merge arrays into an array of structs, or split the kernel",
                arrays + extra
            ),
            Cause::TileTooLarge { kernel, accelerator, threads, limit } => write!(
                f,
                "{kernel}: the tile has {threads} threads but the limit of {accelerator} is {limit}; use a smaller tile"
            ),
            Cause::NoBarriers { kernel } => write!(
                f,
                "{kernel}: the kernel's threads wait for each other, but the CPU accelerator has no barriers on {} for \
                 {}; run it on a wgpu accelerator",
                std::env::consts::OS,
                std::env::consts::ARCH
            ),
            Cause::TooMuchTileMemory { kernel, accelerator, bytes, limit } => write!(
                f,
                "{kernel}: the kernel needs {bytes} bytes of tile memory but the limit of {accelerator} is {limit}; \
                 use a smaller tile, or keep less in it"
            ),
            Cause::PrintedTooMuch { kernel, limit } => write!(
                f,
                "{kernel}: the launch has run, but it printed more than the {} KiB that a device holds, so lines are \
                 missing; print from fewer threads, or on the CPU accelerator",
                limit >> 10
            ),
            Cause::Indivisible { kernel, extent, tile } => write!(
                f,
                "{kernel}: the tile {tile:?} does not divide the extent {extent:?}; add `.pad()` to round the extent up \
                 and guard the extra threads, or `.truncate()` to round it down"
            ),
            Cause::MixedAccelerators { kernel, arrays: [a, b], accelerators: [first, second] } => write!(
                f,
                "{kernel}: a kernel's arrays must be on one accelerator, but `{a}` is on {first} and `{b}` is on {second}"
            ),
            Cause::Misplaced { kernel, what, accelerators: [home, chosen] } => {
                write!(
                    f,
                    "{kernel}: the kernel is to run on {chosen}, but {what} is on {home}; copy it with `Array::to`"
                )
            }
            Cause::CountLength { kernel, len } => {
                write!(f, "{kernel}: the count in `limited_by` must be an array of 1 element, but it has {len}")
            }
            Cause::CountTooLarge { kernel, count, bound } => {
                write!(f, "{kernel}: the count in `limited_by` is {count} but the domain's length is {bound}")
            }
            Cause::Unshareable(reason) => write!(f, "cannot share the buffer: {reason}"),
            Cause::IndexedShared => f.write_str(
                "host code can't index or iterate an array whose buffer is shared with wgpu; use `get` or `to_vec`",
            ),
            Cause::Aliased { kernel, arrays: [a, b] } => {
                write!(
                    f,
                    "{kernel}: `{a}` and `{b}` have the same elements, and the kernel writes them; capture them once"
                )
            }
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
