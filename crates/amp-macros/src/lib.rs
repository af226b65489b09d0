//! The macros of restrict-amp.
