//! Traits that are not marked, and the methods of std's traits by name.
