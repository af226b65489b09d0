//! The accelerators, memory and launches of restrict-amp.
