//! Respells a program, so that its names look like those that mean something to the library, to std or to WGSL.

use crate::harness::random::Random;

const CLASSES: &str = include_str!("../grammar/names.txt");

/// One word's new spelling.
#[derive(Clone)]
pub struct Rename {
    pub from: String,
    to: &'static str,
    pub may_be_refused: bool,
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_word(c))
}

/// Whether it is spelt as the generator's fresh names are, and is no type.
fn is_fresh(word: &str) -> bool {
    let digits = word.strip_prefix(|c: char| c.is_ascii_lowercase()).unwrap_or_default();
    let is_type = word.starts_with(['u', 'i', 'f']) && ["8", "16", "32", "64"].contains(&digits);
    digits.parse::<usize>().is_ok() && !is_type
}

/// New spellings for most of the text's names. No two are alike.
pub fn draw(text: &str, random: &mut Random) -> Vec<Rename> {
    let mut present: Vec<_> = words(text).collect();
    present.sort_unstable();
    present.dedup();
    let mut renames: Vec<Rename> = Vec::new();
    for (ours, hostile) in CLASSES.split("\n\n").skip(1).filter_map(|class| class.split_once(":=")) {
        let (ours, hostile): (Vec<_>, Vec<_>) =
            (ours.split_whitespace().collect(), hostile.split_whitespace().collect());
        for from in present.iter().filter(|word| ours.contains(word) || ours.contains(&"@") && is_fresh(word)) {
            let drawn = random.one_of(&hostile);
            let to = drawn.trim_end_matches('?');
            if random.percent(80) && renames.iter().all(|rename| rename.to != to) {
                renames.push(Rename { from: from.to_string(), to, may_be_refused: drawn != to });
            }
        }
    }
    renames
}

pub fn apply(renames: &[Rename], text: &str) -> String {
    let respell = |piece: &str| {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        let rename = renames.iter().find(|rename| rename.from == word);
        rename.map_or(piece.into(), |rename| piece.replacen(word, rename.to, 1))
    };
    // A label or a lifetime keeps its name.
    let pieces = text.split_inclusive(|c| !is_in_word(c) && c != '\'');
    pieces.map(respell).collect()
}
