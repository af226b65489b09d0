//! Looks for races by running a launch on the CPU first, on copies of its arrays.
//!
//! That serves a device with no room for a checker, and the CPU accelerator where only the closure may run.

use amp_compiler::Method;

use super::Ready;
use super::shadow::Lease;
use crate::backend::{Address, Array, Binding, Device, DeviceMemory, Launch, codec};
use crate::core::{AppendList, ErrorKind, OnDrop, Result, block, ledger, unique_id};
use crate::launch::count;
use crate::memory::host::HostMemory;

pub(super) enum Rehearsal {
    Needless,
    Passed,
    /// Its results are the launch's. With atomics, a second run might use other elements, and race.
    Kept,
}

/// Fails as the launch would.
pub(super) fn run(ready: &Ready) -> Result<Rehearsal> {
    let device = ready.accelerator.device()?;
    let cpu = if device.is_some() { &(ready.cpu)() } else { ready.accelerator };
    let mut launch = Launch { jit: if device.is_some() { cpu.jit() } else { ready.launch.jit }, ..*ready.launch };
    if let Some(count) = ready.count {
        let Some(counted) = count::cut(&launch, count::read(&launch, count)?) else { return Ok(Rehearsal::Needless) };
        launch = Launch { count: std::ptr::null(), ..counted };
    }
    let on_cpu = Ready { launch: &launch, accelerator: cpu, count: None, ..*ready };
    let guard = on_cpu.guard()?;
    let contested = guard.contested(&launch)?;
    let has_arrays = launch.kernel.readies(&launch.kernel.for_host()?.program);
    if contested.is_empty() || !has_arrays || device.is_some() && on_cpu.survey(guard, contested)? {
        return Ok(Rehearsal::Needless);
    }
    let keeper = device.filter(|_| launch.kernel.program.has_atomics());
    let method = if keeper.is_some() { Method::Marks } else { Method::Rehearsal };
    let Some(checker) = guard.checker(&launch, method, contested)? else { return Ok(Rehearsal::Needless) };

    let (mut copies, mut memories) = (Vec::new(), Vec::new());
    for binding in launch.bindings().filter(|binding| device.is_some() || binding.buffer.written) {
        let is_needed = binding.buffer.read || keeper.is_some() && !ready.launch.replaces(&binding);
        let memory = match copy(&binding, device, is_needed) {
            // The kernel only writes it, and it stays poisoned.
            Err(poison) if poison.kind() == ErrorKind::Fault && !binding.buffer.read => {
                poison.retract_report();
                copy(&binding, device, false)?
            }
            // The launch will pass that on, and not run.
            Err(poison) if poison.kind() == ErrorKind::Fault => {
                poison.retract_report();
                return Ok(Rehearsal::Needless);
            }
            memory => memory?,
        };
        let host = Address(memory.start().wrapping_sub(binding.region().hull().start * binding.buffer.element.size));
        copies.push((
            binding.buffer.offset,
            Array { id: unique_id(), host, on_devices: AppendList::new(), ..*binding.array },
        ));
        memories.push(memory);
    }
    let _forget = OnDrop(|| copies.iter().for_each(|(_, array)| ledger::of_host().forget(array.id)));
    let lease = Lease::new(&on_cpu, checker)?.expect("the CPU has no limits");
    lease.run(&on_cpu, checker, &copies)?;
    let Some(device) = keeper else { return Ok(Rehearsal::Passed) };
    let mut written = launch.bindings().zip(&copies).filter(|(binding, _)| binding.buffer.written);
    let sent = written.try_for_each(|(binding, (_, copy))| {
        let (memory, element) = (memory_on(device, &binding), binding.buffer.element);
        if ready.launch.replaces(&binding) {
            memory.clear_poison();
        }
        // SAFETY: the copy has all the binding's elements.
        binding
            .region()
            .runs()
            .try_for_each(|run| unsafe { memory.upload(element, copy.host.at(run.start * element.size), run) })
    });
    // Some of the results may have been sent.
    sent.inspect_err(|error| ready.accelerator.backend().poison(ready.launch, error)).map(|()| Rehearsal::Kept)
}

fn memory_on<'a>(device: &dyn Device, binding: &Binding<'a>) -> &'a dyn DeviceMemory {
    let memory = binding.array.on_devices.iter().find(|it| it.device().id() == device.id());
    &**memory.expect("a launch prepares its arrays first")
}

/// The elements from a binding's first to its last. They are zeros unless the old ones are needed.
fn copy(binding: &Binding, device: Option<&dyn Device>, is_needed: bool) -> Result<HostMemory> {
    let (element, positions) = (binding.buffer.element, binding.region().hull());
    let memory = HostMemory::zeroed(element, positions.len())?;
    let start = Address(memory.start());
    match device {
        _ if !is_needed || element.size == 0 => {}
        Some(device) => {
            let first = positions.start;
            block(memory_on(device, binding).download(element, positions, &mut |part, bytes| {
                // SAFETY: the memory has room for all the positions.
                unsafe { codec::decode(element, bytes, start.at((part.start - first) * element.size)) };
            }))?;
        }
        None => {
            ledger::of_host().check(binding.array.id)?;
            for run in binding.region().runs() {
                let [from, to] = [run.start, run.start - positions.start].map(|position| position * element.size);
                // SAFETY: the launch has borrowed these elements, and the memory has room for them.
                unsafe { start.at(to).copy_from_nonoverlapping(binding.array.host.at(from), run.len() * element.size) };
            }
        }
    }
    Ok(memory)
}
