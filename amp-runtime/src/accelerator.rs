//! The accelerators of this machine, and the choice of the default one.

use std::cell::Cell;
use std::fmt;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::thread;

use crate::core::completion::{Completion, block};
use crate::core::error::{Cause, Result};
use crate::core::info::Info;
use crate::core::ledger::Ledger;
use crate::core::sync::lock;
use crate::wgpu::Device;
use crate::wgpu::open::Capabilities;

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
pub struct Accelerator(Arc<Inner>);

struct Inner {
    name: String,
    info: Info,
    hardware: Hardware,
}

enum Hardware {
    Cpu(Mutex<Ledger>),
    Adapter { adapter: wgpu::Adapter, capabilities: Capabilities, device: OnceLock<Result<Arc<Device>>> },
    Adopted(Arc<Device>),
}

/// An accelerator that is ready for work.
#[derive(Clone, Copy)]
pub(crate) enum Backend<'a> {
    Cpu(&'a Mutex<Ledger>),
    Device(&'a Arc<Device>),
}

/// Best first. Listing them loads the drivers, so the CPU accelerator never asks.
static ADAPTERS: LazyLock<Vec<Accelerator>> = LazyLock::new(|| {
    crate::wgpu::open::adapters()
        .into_iter()
        .map(|adapter| Accelerator::of_adapter(adapter, Capabilities::All))
        .collect()
});

static SET_DEFAULT: Mutex<Option<Accelerator>> = Mutex::new(None);

thread_local! {
    /// Null, or what a call of `install` has borrowed. With no destructor, it works in other thread-locals' too.
    static INSTALLED: Cell<*const Accelerator> = const { Cell::new(std::ptr::null()) };
}

/// The default accelerator: the one that this thread has [installed](Accelerator::install), or else the
/// one that the program has [set](Accelerator::set_default), or else the one that `AMP_ACCELERATOR` chooses.
/// The variable is read once.
///
/// | `AMP_ACCELERATOR` | Accelerator |
/// |---|---|
/// | unset or empty | a hardware GPU if there is one, else the CPU |
/// | `cpu` | the CPU, with no driver loaded |
/// | `gpu` | the best wgpu adapter, software ones included |
/// | anything else | the best one whose name contains it, in either case |
///
/// # Errors
/// If nothing matches the variable, or what matches can't be opened or is known to give wrong answers.
///
/// ```
/// # use amp_runtime as amp;
/// println!("running on {}", amp::accelerator()?.name());
/// # Ok::<(), amp::Error>(())
/// ```
pub fn accelerator() -> Result<Accelerator> {
    static CHOSEN: LazyLock<Result<Accelerator>> =
        LazyLock::new(|| choose(std::env::var_os("AMP_ACCELERATOR").unwrap_or_default().to_string_lossy().trim()));
    // SAFETY: that call is still running on this thread.
    let installed = unsafe { INSTALLED.get().as_ref() }.cloned();
    let preferred = installed.or_else(|| lock(&SET_DEFAULT).clone());
    preferred.map_or_else(|| CHOSEN.clone(), Ok)
}

fn choose(wanted: &str) -> Result<Accelerator> {
    match wanted.to_lowercase().as_str() {
        "" => {
            let hardware = ADAPTERS.iter().filter(|adapter| !adapter.is_software());
            Ok(first_that_opens(hardware).and_then(Result::ok).unwrap_or_else(Accelerator::cpu))
        }
        "cpu" => Ok(Accelerator::cpu()),
        "gpu" => first_that_opens(ADAPTERS.iter()).unwrap_or_else(|| Err(Cause::NoAdapter.into())),
        part => {
            let cpu = Accelerator::cpu();
            let named = ADAPTERS.iter().chain([&cpu]).filter(|each| each.name().to_lowercase().contains(part));
            first_that_opens(named).unwrap_or_else(|| {
                let choices = ADAPTERS.iter().map(|adapter| adapter.name().to_owned()).collect();
                Err(Cause::UnknownAccelerator { wanted: wanted.to_owned(), choices }.into())
            })
        }
    }
}

/// If none opens, the first one's error; `None` if there are no candidates.
fn first_that_opens<'a>(candidates: impl Iterator<Item = &'a Accelerator>) -> Option<Result<Accelerator>> {
    let mut refusal = None;
    for candidate in candidates {
        match candidate.backend() {
            Ok(_) => return Some(Ok(candidate.clone())),
            Err(error) => refusal = refusal.or(Some(Err(error))),
        }
    }
    refusal
}

impl Accelerator {
    /// Every accelerator: the wgpu adapters, best first, and then the CPU.
    ///
    /// A software adapter that is known to give wrong answers is left out.
    pub fn all() -> Vec<Self> {
        let usable = ADAPTERS.iter().filter(|adapter| !adapter.is_software() || adapter.backend().is_ok());
        usable.cloned().chain([Self::cpu()]).collect()
    }

    /// The accelerator that runs kernels as native code on the host's cores. It needs no driver.
    pub fn cpu() -> Self {
        static CPU: LazyLock<Accelerator> = LazyLock::new(|| {
            Accelerator(Arc::new(Inner {
                name: "cpu".to_owned(),
                info: Info::of_cpu(),
                hardware: Hardware::Cpu(Mutex::default()),
            }))
        });
        CPU.clone()
    }

    /// Adopts the application's device, so that arrays can share buffers with its own wgpu code.
    ///
    /// Kernels get the features and limits that it was opened with. Its handlers of errors and of loss stay as
    /// they are. Each call makes a distinct accelerator, which is not in [`all`](Self::all).
    ///
    /// # Errors
    /// If the queue is another device's, a limit on computing is below [`wgpu::Limits::downlevel_defaults`], or the
    /// driver is known to give wrong answers.
    pub fn from_wgpu(device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        let adapter = device.adapter_info();
        let (name, info) = (
            crate::wgpu::open::name(&adapter, ", adopted"),
            crate::wgpu::open::info(&adapter, (device.features(), device.limits())),
        );
        let hardware = Hardware::Adopted(Device::adopt(device, queue, &name)?);
        Ok(Self(Arc::new(Inner { name, info, hardware })))
    }

    /// Its wgpu device and queue, or `None` for the CPU. An uncaptured error on a device that this library opened
    /// loses the accelerator.
    ///
    /// # Errors
    /// If the device can't be opened.
    pub fn wgpu(&self) -> Result<Option<(wgpu::Device, wgpu::Queue)>> {
        Ok(match self.backend()? {
            Backend::Cpu(_) => None,
            Backend::Device(device) => Some(device.wgpu()),
        })
    }

    /// What it is, and its limits. This opens no device.
    pub fn info(&self) -> &Info {
        &self.0.info
    }

    /// `cpu`, or the adapter's name followed by its API, such as `Apple M2 (Metal)`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Blocks until everything launched so far has finished.
    ///
    /// # Errors
    /// If the device is lost, or a kernel that this thread launched had a fault that no launch, read
    /// or wait has reported yet. Repeats of that fault, at the same line, count as reported with it.
    pub fn wait(&self) -> Result<()> {
        match self.backend()? {
            Backend::Cpu(ledger) => lock(ledger).report_untold(thread::current().id()),
            Backend::Device(device) => block(device.wait()),
        }
    }

    /// As [`wait`](Self::wait), without blocking. It covers what was launched before this call, and reports the
    /// faults of the thread that made this call.
    pub fn wait_async(&self) -> Completion<'static, ()> {
        let accelerator = self.clone();
        Completion::start(async move {
            let Backend::Device(device) = accelerator.backend()? else { return accelerator.wait() };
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
        match self.backend()? {
            Backend::Cpu(_) => Ok(()),
            Backend::Device(device) => device.flush().map(drop),
        }
    }

    /// Makes this the default accelerator of every thread that has not [installed](Self::install) another, whatever
    /// `AMP_ACCELERATOR` says. Arrays that exist stay where they are.
    ///
    /// # Errors
    /// If it can't be opened. The default is then unchanged.
    pub fn set_default(&self) -> Result<()> {
        self.backend()?;
        *lock(&SET_DEFAULT) = Some(self.clone());
        Ok(())
    }

    /// Makes this the calling thread's default accelerator while `work` runs.
    ///
    /// Arrays made meanwhile stay on it afterwards. Other threads keep their own default.
    ///
    /// ```
    /// # use amp_runtime::{self as amp, Accelerator};
    /// let inside = Accelerator::cpu().install(amp::accelerator)?;
    /// assert_eq!(inside, Accelerator::cpu());
    /// # Ok::<(), amp::Error>(())
    /// ```
    pub fn install<R>(&self, work: impl FnOnce() -> R) -> R {
        struct Restore(*const Accelerator);
        impl Drop for Restore {
            fn drop(&mut self) {
                INSTALLED.set(self.0);
            }
        }
        let _restore = Restore(INSTALLED.replace(self));
        work()
    }

    /// For tests: a new device on this adapter, with wgpu's default limits and no optional features.
    /// `None` for the CPU.
    #[doc(hidden)]
    pub fn with_default_limits(&self) -> Option<Self> {
        match &self.0.hardware {
            Hardware::Cpu(_) | Hardware::Adopted(_) => None,
            Hardware::Adapter { adapter, .. } => Some(Self::of_adapter(adapter.clone(), Capabilities::Default)),
        }
    }

    /// For tests: loses the device, as a driver's reset would.
    #[doc(hidden)]
    pub fn lose_device(&self) {
        if let Ok(Backend::Device(device)) = self.backend() {
            device.destroy();
        }
    }

    /// For reports: what trying the driver has shown.
    #[doc(hidden)]
    pub fn describe_driver(&self) -> Result<String> {
        Ok(if let Backend::Device(device) = self.backend()? { device.describe_driver() } else { String::new() })
    }

    /// Opens the device on first use.
    pub(crate) fn backend(&self) -> Result<Backend<'_>> {
        match &self.0.hardware {
            Hardware::Cpu(ledger) => Ok(Backend::Cpu(ledger)),
            Hardware::Adopted(device) => Ok(Backend::Device(device)),
            Hardware::Adapter { adapter, capabilities, device } => {
                let opened = device.get_or_init(|| Device::open(adapter, self.name(), *capabilities));
                opened.as_ref().map(Backend::Device).map_err(Clone::clone)
            }
        }
    }

    fn of_adapter(adapter: wgpu::Adapter, capabilities: Capabilities) -> Self {
        let described = adapter.get_info();
        let name = crate::wgpu::open::name(
            &described,
            if capabilities == Capabilities::Default { ", default limits" } else { "" },
        );
        let info = crate::wgpu::open::info(&described, capabilities.on(&adapter));
        let hardware = Hardware::Adapter { adapter, capabilities, device: OnceLock::new() };
        Self(Arc::new(Inner { name, info, hardware }))
    }

    fn is_software(&self) -> bool {
        self.0.info.is_software
    }
}

impl PartialEq for Accelerator {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Accelerator {}

impl fmt::Debug for Accelerator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Accelerator").field(&self.name()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_name_lists_the_choices() {
        let message = choose("no such card").unwrap_err().to_string();
        assert!(message.contains("no such card") && message.contains("`gpu`"), "{message}");
        for accelerator in Accelerator::all() {
            assert!(message.contains(accelerator.name()), "{message}");
        }
    }

    #[test]
    fn a_name_matches_in_either_case() {
        for accelerator in Accelerator::all() {
            assert_eq!(choose(&accelerator.name().to_uppercase()).unwrap().name(), accelerator.name());
        }
    }

    #[test]
    fn a_software_adapter_is_never_the_default() {
        assert!(!choose("").unwrap().is_software());
    }

    #[test]
    fn install_is_undone_by_a_panic() {
        let outer = Accelerator::all().remove(0);
        outer.install(|| {
            assert!(crate::core::panics::catch(|| Accelerator::cpu().install(|| panic!("inside"))).is_err());
            assert_eq!(accelerator().unwrap(), outer);
        });
        assert!(INSTALLED.get().is_null());
    }
}
