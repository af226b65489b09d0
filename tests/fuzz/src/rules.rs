//! Reads the grammar. `grammar/README.md` describes its notation.

use std::sync::LazyLock;

use crate::names;

const FILES: [&str; 12] = [
    include_str!("../grammar/numbers.txt"),
    include_str!("../grammar/structure.txt"),
    include_str!("../grammar/ownership.txt"),
    include_str!("../grammar/data.txt"),
    include_str!("../grammar/core.txt"),
    include_str!("../grammar/hostile.txt"),
    include_str!("../grammar/lambdas.txt"),
    include_str!("../grammar/launches.txt"),
    include_str!("../grammar/tiles.txt"),
    include_str!("../grammar/races.txt"),
    include_str!("../grammar/slices.txt"),
    include_str!("../grammar/extensions.txt"),
];

pub struct Rule {
    pub families: &'static str,
    pub needs_2024: bool,
    pub weight: usize,
    /// A pattern of types, a sort, or `do` for a statement.
    pub result: &'static str,
    pub template: &'static str,
}

impl Rule {
    /// Whether it is a sort's, and has a hole for the same sort.
    pub fn recurses(&self) -> bool {
        self.template.split('`').skip(1).step_by(2).any(|hole| hole == self.result)
    }

    pub fn logs(&self) -> bool {
        names::words(self.template).any(|word| word == "log")
    }
}

pub static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let (mut rules, mut heading) = (Vec::new(), "");
    for line in FILES.iter().flat_map(|file| entries(file)).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line.starts_with('[') {
            heading = line.trim_matches(['[', ']']);
            continue;
        }
        let (weight, rest) = line.split_once(' ').expect("a rule starts with its weight");
        let (result, template) = rest.split_once(" := ").expect("a rule has a `:=`");
        let (families, needs_2024) = (heading.trim_end_matches("2024"), heading.ends_with("2024"));
        rules.push(Rule { families, needs_2024, weight: weight.parse().expect("a weight"), result, template });
    }
    rules
});

/// Each line, with the indented ones that follow it.
fn entries(file: &str) -> impl Iterator<Item = &str> {
    let ends = file.match_indices('\n').map(|(end, _)| end).filter(|end| !file[end + 1..].starts_with(' '));
    ends.scan(0, |start, end| Some(file[std::mem::replace(start, end + 1)..end].trim_end()))
}
