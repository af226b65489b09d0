//! Faults that no call has returned to the program. They go to the standard error when nothing can return them any more.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};
use std::sync::Mutex;

use super::error::{Error, ErrorKind};
use super::exit;
use super::sync::lock;

/// Faults that a device's ledger may have let go, since they seemed to have been told.
static WITHHELD: Mutex<Vec<Error>> = Mutex::new(Vec::new());

/// Notes that an error which was on its way to the program may never arrive.
pub(crate) fn withhold(error: &Error) {
    error.untell();
    if error.kind() == ErrorKind::Fault && !error.is_told() {
        let mut withheld = lock(&WITHHELD);
        withheld.retain(|known| !known.is_told() && (known.file(), known.line()) != (error.file(), error.line()));
        withheld.push(error.clone());
        exit::watch();
    }
}

/// Prints the first fault at each line, of those that are still untold.
pub(crate) fn print(faults: &[Error]) {
    let mut lines = HashSet::new();
    for fault in faults.iter().filter(|fault| !fault.is_told()) {
        let told = fault.tell();
        if lines.insert((fault.file(), fault.line())) {
            warn(format_args!("a kernel had a fault that no read or `wait()` has reported: {told}"));
        }
    }
}

pub(crate) fn print_withheld() {
    let withheld = lock(&WITHHELD).clone();
    print(&withheld);
}

pub(crate) fn warn(message: std::fmt::Arguments) {
    write(&format!("restrict-amp: {message}\n"));
}

/// `eprint!` would panic if the standard error were closed, and wait for ever for a thread that has locked it.
pub(crate) fn write(text: &str) {
    #[cfg(unix)]
    let own = std::os::fd::AsFd::as_fd(&io::stderr()).try_clone_to_owned();
    #[cfg(windows)]
    let own = std::os::windows::io::AsHandle::as_handle(&io::stderr()).try_clone_to_owned();
    _ = own.and_then(|own| File::from(own).write_all(text.as_bytes()));
}
