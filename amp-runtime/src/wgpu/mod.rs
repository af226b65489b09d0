//! The wgpu back end.
//!
//! `context` is the bottom layer, and `device` adds the state behind its lock: the open `batch`, the `bindings` and the
//! ledger. `memory/` and `launch/` record their work there, `readback` brings results back, and `open` makes a device.

mod batch;
mod bindings;
mod close;
mod context;
mod cost;
mod device;
mod float_controls;
pub(crate) mod launch;
pub(crate) mod memory;
mod open;
mod pass_counter;
mod poller;
pub(crate) mod precise;
mod probe;
mod readback;
mod scratch_pool;
mod shader;
mod staging;
mod timeline;
mod timer;

use std::any::Any;
use std::sync::{Arc, OnceLock};

use amp_syntax::Type;

use self::device::Device;
use self::memory::array::DeviceArray;
use self::open::Capabilities;
use self::timeline::MAX_IN_FLIGHT;
use crate::accelerator::Accelerator;
use crate::backend::{self, Backend, DeviceFuture, DeviceMemory, Launch, Native};
use crate::core::{ArrayId, Error, Result, lock};

/// A wgpu adapter, whose device is opened on first use.
pub(crate) struct Adapter {
    name: String,
    /// `None` if the device was the application's.
    source: Option<(wgpu::Adapter, Capabilities)>,
    device: OnceLock<Result<Arc<Device>>>,
}

impl Adapter {
    /// An accelerator for each adapter that can compute, best first.
    pub fn all() -> Vec<Accelerator> {
        open::adapters().into_iter().map(|raw| Self::accelerator(raw, Capabilities::All)).collect()
    }

    fn accelerator(raw: wgpu::Adapter, capabilities: Capabilities) -> Accelerator {
        let described = raw.get_info();
        let name = open::name(&described, if capabilities == Capabilities::Default { ", default limits" } else { "" });
        let (features, limits) = capabilities.on(&raw);
        let adapter = Self { name: name.clone(), source: Some((raw, capabilities)), device: OnceLock::new() };
        Accelerator::new(name, open::info(&described, features, &limits), adapter)
    }

    /// An accelerator for a device that is already open.
    pub fn adopt(raw: wgpu::Device, queue: wgpu::Queue) -> Result<Accelerator> {
        let name = open::name(&raw.adapter_info(), ", adopted");
        let device = Device::adopt(raw, queue, &name)?;
        let info = device.context.info.clone();
        Ok(Accelerator::new(name.clone(), info, Self { name, source: None, device: Ok(device).into() }))
    }

    pub fn with_default_limits(&self) -> Option<Accelerator> {
        self.source.as_ref().map(|(raw, _)| Self::accelerator(raw.clone(), Capabilities::Default))
    }

    /// The adapter behind an accelerator, if it is a wgpu one.
    pub fn of(accelerator: &Accelerator) -> Option<&Self> {
        <dyn Any>::downcast_ref(accelerator.backend())
    }

    /// The open device behind an accelerator, if it is a wgpu one.
    pub fn device_of(accelerator: &Accelerator) -> Result<Option<&Arc<Device>>> {
        Self::of(accelerator).map(Self::opened).transpose()
    }

    fn opened(&self) -> Result<&Arc<Device>> {
        let open = || {
            let (raw, capabilities) = self.source.as_ref().expect("an adopted device is open from the start");
            Device::open(raw, &self.name, *capabilities)
        };
        self.device.get_or_init(open).as_ref().map_err(Clone::clone)
    }
}

impl Backend for Adapter {
    fn device(&self) -> Result<Option<&dyn backend::Device>> {
        Ok(Some(self.opened()?))
    }

    unsafe fn launch(&self, launch: &Launch<'static>, _: &Native) -> Result<()> {
        self.opened()?.launch(launch)
    }

    fn poison(&self, launch: &Launch, fault: &Error) {
        self.opened().into_iter().for_each(|device| lock(&device.state).ledger.poison(fault, launch.accesses()));
    }
}

impl backend::Device for Arc<Device> {
    fn id(&self) -> u64 {
        self.context.id
    }

    fn allocate(&self, id: ArrayId, element: &'static Type, len: usize) -> Result<Box<dyn DeviceMemory>> {
        Ok(Box::new(DeviceArray::zeroed(self, id, element, len)?))
    }

    fn allocate_scratch(&self, element: &'static Type, len: usize) -> Result<Box<dyn DeviceMemory>> {
        Ok(Box::new(DeviceArray::reused(self, element, len)?))
    }

    fn backpressure(&self) -> Option<DeviceFuture<'_>> {
        let batch = lock(&self.state).batch.number.saturating_sub(MAX_IN_FLIGHT / 2);
        if self.context.is_done(batch) { None } else { Some(Box::pin(self.batch_done(batch))) }
    }

    fn flush(&self) -> Result<()> {
        self.submit().map(drop)
    }

    fn wait(&self) -> DeviceFuture<'_> {
        let caller = std::thread::current().id();
        Box::pin(async move {
            let end = lock(&self.state).ledger.unresolved().end;
            self.resolve().await?;
            self.locked(|_, state| state.ledger.report_next(caller, end))
        })
    }
}
