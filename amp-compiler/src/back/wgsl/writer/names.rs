//! The one source of identifiers.

use std::collections::HashMap;

use amp_syntax::Location;

#[derive(Default)]
pub(super) struct Names {
    uses: HashMap<String, usize>,
}

impl Names {
    /// A new identifier that resembles `wish`.
    ///
    /// It is ASCII and ends in `_` and a number, as no word of WGSL and no fixed name of ours does.
    pub fn fresh(&mut self, wish: &str) -> String {
        let plain = wish.trim_start_matches("r#").replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let stem = plain.trim_start_matches(|c: char| !c.is_ascii_alphabetic()).trim_end_matches('_');
        let stem = if stem.is_empty() { "t" } else { stem };
        let uses = self.uses.entry(stem.into()).or_default();
        *uses += 1;
        format!("{stem}_{uses}")
    }
}

/// A location as text that can't end a comment.
pub(super) fn comment(location: Location) -> String {
    location.to_string().replace(|c: char| c != ' ' && !c.is_ascii_graphic() && !c.is_alphanumeric(), "?")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_distinct_and_plain() {
        let mut names = Names::default();
        let made = ["x", "x", "x_1", "__tmp", "r#loop", "größe", "_", "δ"].map(|wish| names.fresh(wish));
        assert_eq!(made, ["x_1", "x_2", "x_1_1", "tmp_1", "loop_1", "gr__e_1", "t_1", "t_2"]);
    }

    #[test]
    fn a_path_stays_inside_its_comment() {
        assert_eq!(comment(Location { file: "a\nfn b\u{2028}é.rs", line: 3, in_library: false }), "a?fn b?é.rs:3");
    }
}
