//! The handle to a back end.

use std::fmt;
use std::sync::{Arc, Mutex};

use crate::backend::{Backend, Device, Shadow};
use crate::core::{Completion, Info, Jit, Result, Tuning, block};

/// Something that holds arrays and runs kernels: a wgpu adapter, or the host's own cores.
///
/// A new array goes to the default accelerator, and a kernel runs where its arrays are. Clones are
/// handles to the same accelerator, and any thread may use them.
///
/// ```
/// # use amp_runtime::Accelerator;
/// for accelerator in Accelerator::all() {
///     println!("{}", accelerator.name());
/// }
/// ```
#[derive(Clone)]
pub struct Accelerator {
    inner: Arc<Inner>,
    tuning: Tuning,
    jit: Jit,
}

struct Inner {
    name: String,
    info: Info,
    /// What the last check for races has left for the next.
    shadow: Mutex<Option<Shadow>>,
    backend: Box<dyn Backend>,
}

impl Accelerator {
    pub(crate) fn new(name: String, info: Info, backend: impl Backend) -> Self {
        let inner = Arc::new(Inner { name, info, shadow: Mutex::default(), backend: Box::new(backend) });
        Self { inner, tuning: Tuning::default(), jit: Jit::of_environment() }
    }

    /// What it is, and its limits. This opens no device.
    pub fn info(&self) -> &Info {
        &self.inner.info
    }

    /// `cpu`, or the adapter's name followed by its API, such as `Apple M2 (Metal)`.
    pub fn name(&self) -> &str {
        &self.inner.name
    }

    /// How algorithms divide their work when they are given this handle, or an array that was made with it.
    pub fn tuning(&self) -> Tuning {
        self.tuning
    }

    /// Another handle to the same accelerator, with this tuning. The two are equal, and a kernel may mix their arrays.
    #[must_use]
    pub fn with_tuning(&self, tuning: Tuning) -> Self {
        Self { tuning, ..self.clone() }
    }

    /// Which code the CPU accelerator runs when it is given this handle, or an array that was made with it.
    pub fn jit(&self) -> Jit {
        self.jit
    }

    /// Another handle to the same accelerator, with this choice of code. The two are equal, and a kernel that mixes their
    /// arrays goes by the first that it uses. Only the CPU accelerator heeds it.
    ///
    /// ```
    /// # use amp_runtime::{Accelerator, Jit};
    /// // From here on, a debugger can stop in kernels.
    /// Accelerator::cpu().with_jit(Jit::Never).set_default()?;
    /// # Ok::<(), amp_runtime::Error>(())
    /// ```
    #[must_use]
    pub fn with_jit(&self, jit: Jit) -> Self {
        Self { jit, ..self.clone() }
    }

    /// Blocks until everything launched so far has finished.
    ///
    /// # Errors
    /// If the device is lost, or a kernel that this thread launched had a fault that no launch, read
    /// or wait has reported yet. Repeats of that fault, at the same line, count as reported with it.
    pub fn wait(&self) -> Result<()> {
        self.device()?.map_or(Ok(()), |device| block(device.wait()))
    }

    /// As [`wait`](Self::wait), without blocking. It covers what was launched before this call, and reports the
    /// faults of the thread that made this call.
    pub fn wait_async(&self) -> Completion<'static, ()> {
        let accelerator = self.clone();
        Completion::start(async move {
            let Some(device) = accelerator.device()? else { return Ok(()) };
            device.wait().await
        })
    }

    /// Sends queued launches to the device now, without waiting for them.
    ///
    /// Launches go in batches, so the last few may otherwise not start until the next read or wait.
    ///
    /// # Errors
    /// If the device is lost.
    pub fn flush(&self) -> Result<()> {
        self.device()?.map_or(Ok(()), Device::flush)
    }

    pub(crate) fn shadow(&self) -> &Mutex<Option<Shadow>> {
        &self.inner.shadow
    }

    pub(crate) fn backend(&self) -> &dyn Backend {
        &*self.inner.backend
    }

    /// Its device, which the first call opens. `None` if its kernels use host memory.
    pub(crate) fn device(&self) -> Result<Option<&dyn Device>> {
        self.inner.backend.device()
    }
}

impl PartialEq for Accelerator {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.inner, &other.inner)
    }
}

impl Eq for Accelerator {}

impl fmt::Debug for Accelerator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Accelerator").field(&self.name()).finish()
    }
}
