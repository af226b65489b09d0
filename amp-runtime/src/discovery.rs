//! The accelerators of this machine, and the choice of the default one.

use std::cell::Cell;
use std::sync::{LazyLock, Mutex};

use crate::accelerator::Accelerator;
use crate::core::{Error, ErrorKind, OnDrop, Result, lock};
use crate::cpu::Cpu;
use crate::wgpu::Adapter;
use crate::wgpu::launch::preview;

/// Best first. Listing them loads the drivers, so the CPU accelerator never asks.
static ADAPTERS: LazyLock<Vec<Accelerator>> = LazyLock::new(Adapter::all);

static SET_DEFAULT: Mutex<Option<Accelerator>> = Mutex::new(None);

thread_local! {
    /// Null, or what a call of `install` has borrowed. A raw pointer needs no destructor, so it can still be used
/// while other thread-locals are dropped.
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
            let hardware = ADAPTERS.iter().filter(|adapter| !adapter.info().is_software);
            Ok(first_that_opens(hardware).and_then(Result::ok).unwrap_or_else(Accelerator::cpu))
        }
        "cpu" => Ok(Accelerator::cpu()),
        "gpu" => first_that_opens(ADAPTERS.iter()).unwrap_or_else(|| {
            let message = "no Vulkan, Metal or DX12 adapter was found; install a driver, or set AMP_ACCELERATOR=cpu";
            Err(Error::new(ErrorKind::Unavailable, message.into()))
        }),
        part => {
            let cpu = Accelerator::cpu();
            let named = ADAPTERS.iter().chain([&cpu]).filter(|each| each.name().to_lowercase().contains(part));
            first_that_opens(named).unwrap_or_else(|| {
                let names: String = ADAPTERS.iter().map(|adapter| format!(", `{}`", adapter.name())).collect();
                let message =
                    format!("AMP_ACCELERATOR={wanted} matches no accelerator; the choices are `cpu`, `gpu`{names}");
                Err(Error::new(ErrorKind::Unavailable, message))
            })
        }
    }
}

/// If none opens, the first one's error; `None` if there are no candidates.
fn first_that_opens<'a>(candidates: impl Iterator<Item = &'a Accelerator>) -> Option<Result<Accelerator>> {
    let mut failure = None;
    for candidate in candidates {
        match candidate.device() {
            Ok(_) => return Some(Ok(candidate.clone())),
            Err(error) => failure = failure.or(Some(Err(error))),
        }
    }
    failure
}

impl Accelerator {
    /// Every accelerator: the wgpu adapters, best first, and then the CPU.
    ///
    /// A software adapter that is known to give wrong answers is left out.
    pub fn all() -> Vec<Self> {
        let usable = ADAPTERS.iter().filter(|adapter| !adapter.info().is_software || adapter.device().is_ok());
        usable.cloned().chain([Self::cpu()]).collect()
    }

    /// The accelerator that runs kernels on the host's cores, in the lanes of their vectors. It needs no driver.
    pub fn cpu() -> Self {
        // Under `AMP_DUMP` it saves the shaders that a GPU would run.
        static CPU: LazyLock<Accelerator> = LazyLock::new(|| Cpu::accelerator(|it| preview::new_wgsl(it).map(drop)));
        CPU.clone()
    }

    /// Makes this the default accelerator of every thread that has not [installed](Self::install) another, whatever
    /// `AMP_ACCELERATOR` says. Arrays that exist stay where they are.
    ///
    /// # Errors
    /// If it can't be opened. The default is then unchanged.
    pub fn set_default(&self) -> Result<()> {
        self.device()?;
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
        let outer = INSTALLED.replace(self);
        let _restore = OnDrop(|| INSTALLED.set(outer));
        work()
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
        assert!(!choose("").unwrap().info().is_software);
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
