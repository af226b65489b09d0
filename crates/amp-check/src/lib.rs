//! The build-time rules and diagnostics of restrict-amp.
