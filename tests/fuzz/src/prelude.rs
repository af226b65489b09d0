//! The types and helpers that programs share. A crate gets only those that its programs name.

use crate::names;

/// Each paragraph starts with a comment that lists the names which need it.
const ITEMS: &str = include_str!("../grammar/prelude.txt");

pub fn items_for(program: &str) -> Vec<&'static str> {
    let mut unused: Vec<_> = ITEMS.split("\n\n").filter_map(|item| item.split_once('\n')).collect();
    let (mut used, mut pending) = (Vec::new(), vec![program]);
    while let Some(text) = pending.pop() {
        let words: Vec<_> = names::words(text).collect();
        for (_, item) in unused.extract_if(.., |(names, _)| names.split(' ').any(|name| words.contains(&name))) {
            used.push(item.trim_end());
            pending.push(item);
        }
    }
    used
}
