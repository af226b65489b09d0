//! What the GPU report asks of a process of its own. A test's would not do: its harness prints, and owns `main`.

use std::error::Error;
use std::sync::mpsc;
use std::time::Duration;
use std::{process, thread};

use amp::prelude::*;

const LENGTH: usize = 1 << 16;

/// Prints a line for each wgpu adapter, best first: `hardware` or `software`, its name, its driver, and what
/// it can do.
pub fn list_adapters() -> Result<(), Box<dyn Error>> {
    for adapter in Accelerator::all().iter().filter(|accelerator| !accelerator.info().is_cpu) {
        let info = adapter.info();
        let kind = if info.is_software { "software" } else { "hardware" };
        let findings = adapter.describe_driver().unwrap_or_else(|error| error.to_string().replace('\n', " "));
        println!("{kind}\t{}\t{}\t{info:?} {findings}", adapter.name(), info.driver);
    }
    Ok(())
}

/// Opens the default accelerator, launches, and ends in the named way. If all is well, nothing is printed.
pub fn start_and_exit(way: &str) -> Result<(), Box<dyn Error>> {
    match way {
        "read" => assert_eq!(launch()?.to_vec()?, [255; LENGTH]),
        "queued" => drop(launch()?),
        "call" => {
            let _alive = launch()?;
            process::exit(0);
        }
        "threads" => {
            let (launched, wait) = mpsc::channel();
            for launched in [launched.clone(), launched.clone(), launched] {
                thread::spawn(move || {
                    loop {
                        let numbers = launch().unwrap();
                        _ = launched.send(());
                        assert_eq!(numbers.get(0).unwrap(), 255);
                    }
                });
            }
            wait.recv()?;
            // So that each process ends at another point of the work.
            thread::sleep(Duration::from_millis(u64::from(process::id() % 50)));
        }
        _ => return Err(format!("there is no way to exit called `{way}`").into()),
    }
    Ok(())
}

/// Leaves some launches with the driver, and others not yet sent.
fn launch() -> amp::Result<Array<u32>> {
    let mut numbers = Array::<u32>::zeros(LENGTH)?;
    for _ in 0..7 {
        parallel_for_each(LENGTH, amp!(|i| numbers[i] = 2 * numbers[i] + 1))?;
    }
    amp::accelerator()?.flush()?;
    parallel_for_each(LENGTH, amp!(|i| numbers[i] += 128))?;
    Ok(numbers)
}
