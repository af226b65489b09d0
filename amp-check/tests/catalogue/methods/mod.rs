//! Fills in the tables of `docs/methods.md` from the library's source.
//!
//! A row of that page names, in a comment, the groups of functions that it lists. The rest of the row is generated:
//!
//! ```text
//! | `bool` <!-- BoolMethods --> | `then` `then_some` |
//! ```

mod coverage;
mod expand;
mod groups;

use std::collections::BTreeSet;
use std::fs;

use groups::Groups;

use crate::assert_current;
use crate::scratch::repository;

const PAGE: &str = "docs/methods.md";

#[test]
fn the_list_of_methods_is_current() {
    let groups = groups::in_folder(&repository().join("amp-core/src"));
    let page = fs::read_to_string(repository().join(PAGE)).unwrap();

    let named: BTreeSet<_> = page.lines().flat_map(groups_named_in).collect();
    let missing: Vec<_> = groups.keys().filter(|group| !named.contains(group.as_str())).collect();
    assert!(missing.is_empty(), "{PAGE} needs a row for each of {missing:?}");
    let unknown: Vec<_> = named.iter().filter(|group| !groups.contains_key(**group)).collect();
    assert!(unknown.is_empty(), "{PAGE} names {unknown:?}, which the library does not have");

    let listed: String = page.lines().map(|line| filled_in(line, &groups) + "\n").collect();
    let (before, rest) = listed.split_once(coverage::HEADER).expect("the page has a table of shares");
    let after = rest.split_once("\n\n").map_or("", |(_, after)| after);
    assert_current(PAGE, &format!("{before}{}\n{after}", coverage::table(&groups)));
}

/// The words of a line's comment, if it is a row or the list of what is left out.
fn groups_named_in(line: &str) -> impl Iterator<Item = &str> {
    let row = || line.strip_prefix('|')?.split_once("<!--").map(|(_, rest)| rest);
    let comment = line.strip_prefix("<!-- Left out:").or_else(row).and_then(|rest| rest.split_once("-->"));
    comment.into_iter().flat_map(|(words, _)| words.split_whitespace())
}

fn filled_in(line: &str, groups: &Groups) -> String {
    let Some((label, _)) = line.split_once("--> |") else { return line.to_owned() };
    let functions: BTreeSet<_> = groups_named_in(line).flat_map(|group| &groups[group]).collect();
    let list: String = functions.iter().map(|function| format!("`{function}` ")).collect();
    format!("{label}--> | {list}|")
}
