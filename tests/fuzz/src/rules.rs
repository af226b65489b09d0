//! Reads the grammar. `grammar/README.md` describes its notation.

use std::sync::LazyLock;

const FILES: [&str; 4] = [
    include_str!("../grammar/numbers.txt"),
    include_str!("../grammar/structure.txt"),
    include_str!("../grammar/ownership.txt"),
    include_str!("../grammar/data.txt"),
];

pub struct Rule {
    pub families: &'static str,
    pub needs_2024: bool,
    pub weight: usize,
    /// A pattern of types, or `do` for a statement.
    pub result: &'static str,
    pub template: &'static str,
}

pub static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let (mut rules, mut heading) = (Vec::new(), "");
    for line in FILES.iter().flat_map(|file| file.lines()).filter(|line| !line.is_empty() && !line.starts_with('#')) {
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
