//! Lends an accelerator's shadow to a kernel that looks for races.

use std::ptr;

use amp_compiler::{Method, ShadowWord, Shadowing};
use amp_syntax::Scalar;

use super::Ready;
use super::guard::Checker;
use crate::accelerator::Accelerator;
use crate::backend::{Address, Array, Launch, Loan, Shadow};
use crate::core::{ErrorKind, Result, block, ledger, lock, unique_id};
use crate::memory::host::HostMemory;

/// An accelerator keeps no larger a shadow between launches: 64 MiB, and room for notes and padding.
const MAX_KEPT_WORDS: usize = (1 << 24) + (1 << 13);
/// Or this, after a launch that had so few threads that a new shadow would take far longer than they do.
const MAX_KEPT_IF_SPARSE: usize = 1 << 28;

fn is_sparse(words: usize, threads: usize) -> bool {
    words / 64 > threads
}

pub(super) struct Lease<'a> {
    accelerator: &'a Accelerator,
    /// It is there until the lease is dropped.
    shadow: Option<Shadow>,
    floor: u32,
    threads: usize,
}

impl<'a> Lease<'a> {
    /// `None` if the accelerator is a device with no room for the checker.
    pub fn new(ready: &Ready<'a>, checker: &'static Checker) -> Result<Option<Self>> {
        let (accelerator, launch) = (ready.accelerator, Launch { kernel: &checker.kernel, ..*ready.launch });
        let size = checker.shadowing.size(|buffer| launch.shadow_word(ShadowWord::Len(buffer)));
        if !checker.fits(accelerator, size) {
            return Ok(None);
        }
        let rise = checker.shadowing.rise(launch.threads);
        let kept = lock(accelerator.shadow()).take().filter(|it| it.array.len >= size && it.floor + rise <= 1 << 32);
        let mut shadow = match kept.map_or_else(|| allocate(accelerator, size, launch.threads), Ok) {
            Err(error) if error.kind() == ErrorKind::OutOfMemory && !ready.is_on_cpu() => return Ok(None),
            shadow => shadow?,
        };
        let floor = shadow.floor as u32;
        shadow.floor += rise;
        Ok(Some(Self { accelerator, shadow: Some(shadow), floor, threads: launch.threads }))
    }

    fn array(&self) -> &Array {
        &self.shadow.as_ref().expect("the lease has not been dropped").array
    }

    /// Launches a checker, on `copies` of some of the arrays.
    pub fn run(&self, ready: &Ready, checker: &'static Checker, copies: &[(usize, Array)]) -> Result<()> {
        self.start(ready, checker, Loan { shadow: self.array(), floor: self.floor, gate: None, copies })
    }

    /// Launches one if a word of the shadow has reached the floor. A device finds that out by itself.
    pub fn run_if(&self, ready: &Ready, gate: usize, checker: impl FnOnce() -> Result<&'static Checker>) -> Result<()> {
        let start = self.array().host.at(0).cast::<u32>();
        // SAFETY: the word is one of the shadow's, and a launch on the host has ended when it returns.
        if !start.is_null() && unsafe { start.add(gate).read() } < self.floor {
            return Ok(());
        }
        self.start(ready, checker()?, Loan { shadow: self.array(), floor: self.floor, gate: Some(gate), copies: &[] })
    }

    fn start(&self, ready: &Ready, checker: &'static Checker, loan: Loan) -> Result<()> {
        let mut launch = Launch { kernel: &checker.kernel, loan: ptr::from_ref(&loan).cast(), ..*ready.launch };
        launch.is_extra = !matches!(checker.method, Method::Marks | Method::Tally);
        if launch.is_extra {
            // Only a survey follows a count that a device applies. What holds for the whole domain holds for any.
            (launch.overwritten, launch.count) = (None, ptr::null());
        }
        ready.start(&launch)
    }

    /// Waits for the checker, and returns its fault.
    pub fn wait(&self) -> Result<()> {
        let Some(memory) = self.array().on_devices.iter().next() else { return Ok(()) };
        block(memory.download(Scalar::U32.as_type(), 0..0, &mut |_, _| {}))
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let Some(shadow) = self.shadow.take() else { return };
        // A fault is none of the next checker's business.
        match shadow.array.on_devices.iter().next() {
            Some(memory) => memory.clear_poison(),
            None => ledger::of_host().forget(shadow.array.id),
        }
        if shadow.array.len
            <= if is_sparse(shadow.array.len, self.threads) { MAX_KEPT_IF_SPARSE } else { MAX_KEPT_WORDS }
        {
            *lock(self.accelerator.shadow()) = Some(shadow);
        }
    }
}

fn allocate(accelerator: &Accelerator, size: usize, threads: usize) -> Result<Shadow> {
    let (id, word, floor) = (unique_id(), Scalar::U32.as_type(), Shadowing::FIRST_FLOOR);
    let Some(device) = accelerator.device()? else {
        let memory = HostMemory::zeroed(word, size)?;
        if !is_sparse(size, threads) {
            memory.expect_dense_use();
        }
        return Ok(Shadow {
            array: Array::new(id, word, &[size], Address(memory.start())),
            floor,
            _host: Some(Box::new(memory)),
        });
    };
    let array = Array::new(id, word, &[size], Address(ptr::null_mut()));
    array.on_devices.push(device.allocate(id, word, size)?);
    Ok(Shadow { array, floor, _host: None })
}
