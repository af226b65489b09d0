//! Faults that no call has returned to the program. They are printed once no call can return them any more.

use std::collections::HashSet;
use std::sync::{Mutex, Once};

use super::error::{Error, ErrorKind};
use super::sync::lock;
use super::{exit, stderr};

/// Faults that a ledger may have dropped, since it took them for reported.
static KEPT: Mutex<Vec<Error>> = Mutex::new(Vec::new());

/// Has the exit print a fault that was about to be returned, unless the program gets it by then.
pub(crate) fn keep_for_exit(error: &Error) {
    static REGISTERED: Once = Once::new();
    error.retract_report();
    if error.kind() == ErrorKind::Fault && !error.is_reported() {
        let mut kept = lock(&KEPT);
        kept.retain(|known| !known.is_reported() && (known.file(), known.line()) != (error.file(), error.line()));
        kept.push(error.clone());
        REGISTERED.call_once(|| exit::print_at_exit(print_kept));
    }
}

fn print_kept() {
    let kept = lock(&KEPT).clone();
    print(&kept);
}

/// Prints the first fault at each line, of those that are still unreported.
pub(crate) fn print(faults: &[Error]) {
    let mut lines = HashSet::new();
    for fault in faults.iter().filter(|fault| !fault.is_reported()) {
        fault.report();
        if lines.insert((fault.file(), fault.line())) {
            stderr::warn(format_args!("a kernel had a fault that no read or `wait()` has reported: {fault}"));
        }
    }
}
