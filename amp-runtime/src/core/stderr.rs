//! Writes to the standard error in a way that is safe as the process exits.

use std::fs::File;
use std::io::{self, Write};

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
