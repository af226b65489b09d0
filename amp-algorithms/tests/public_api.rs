//! The algorithms use only what another crate could: the documented API of `amp-core`.

use std::fs;
use std::path::{Path, PathBuf};

fn folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The path and the text of each source file under `folder`.
fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let read = |path: PathBuf| match path.extension() {
        None => sources(&path),
        Some(extension) if extension == "rs" => vec![(path.clone(), fs::read_to_string(path).unwrap())],
        Some(_) => Vec::new(),
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

fn code(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(|line| line.split("//").next().unwrap().trim()).filter(|line| !line.is_empty())
}

/// How code would spell each use of an item that `text` hides from rustdoc.
fn hidden_in(text: &str) -> Vec<String> {
    let lines = Vec::from_iter(code(text));
    let spellings = |from: usize| {
        let item = lines[from..].iter().find(|line| !line.starts_with("#["))?;
        let mut words = item.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        let keyword = words.find(|word| ["mod", "fn", "const", "type"].contains(word))?;
        let name = words.next()?;
        Some(if keyword == "fn" { vec![format!(".{name}("), format!("::{name}(")] } else { vec![format!("::{name}")] })
    };
    (0..lines.len()).filter(|&line| lines[line] == "#[doc(hidden)]").filter_map(spellings).flatten().collect()
}

#[test]
fn the_core_is_the_only_dependency() {
    let manifest = fs::read_to_string(folder().join("Cargo.toml")).unwrap();
    let (_, dependencies) = manifest.split_once("\n[dependencies]\n").unwrap();
    let dependencies = dependencies.lines().take_while(|line| !line.starts_with('['));
    assert_eq!(Vec::from_iter(dependencies.filter(|line| line.starts_with("amp"))), ["amp-core.workspace = true"]);
}

#[test]
fn no_hidden_item_is_used() {
    let core = ["amp-core", "amp-runtime"].iter().flat_map(|name| sources(&folder().join("..").join(name).join("src")));
    let mut hidden = Vec::from_iter(core.flat_map(|(_, text)| hidden_in(&text)));
    assert!(["::support", "::TYPE", ".lengths("].iter().all(|name| hidden.contains(&name.to_string())), "{hidden:?}");
    // Public methods have these names too.
    hidden.retain(|name| ![".count(", ".run(", ".start("].contains(&name.as_str()));
    // What the macros generate, and the attribute for the core's own amp code.
    hidden.extend(["__amp", "restrict_amp", "Mirror", "#[library"].map(String::from));

    for (path, text) in sources(&folder().join("src")) {
        for line in code(&text) {
            let used = hidden.iter().find(|name| line.contains(*name));
            assert!(used.is_none(), "{} uses the hidden {used:?} in `{line}`", path.display());
        }
    }
}
