//! No two top-level modules of a published crate depend on each other, directly or round a longer cycle.
//!
//! A module depends on whatever its `crate::` and `super::` paths name. The search reads tokens, so it sees macro
//! bodies and not comments. It skips `#[cfg(test)]` code.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;

#[test]
fn no_crate_has_a_cycle_of_modules() {
    let current = env::current_dir().unwrap();
    let repository = current.ancestors().find(|folder| folder.join("amp-check").is_dir()).unwrap();
    let folders = fs::read_dir(repository).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut crates: BTreeSet<_> = folders.filter(|name| name.starts_with("amp-") || name == "cargo-amp").collect();
    crates.insert(".".into());

    let mut report = String::new();
    for name in crates {
        let cycles = cycles_in(&repository.join(&name).join("src"));
        if !cycles.is_empty() {
            write!(report, "\n=== {name}/src\n{cycles}").unwrap();
        }
    }
    assert!(report.is_empty(), "{report}");
}

#[test]
fn a_cycle_is_found_however_it_is_written() {
    for way_back in [
        "use crate::a::A;",
        "use crate::{c, a::{self, A}};",
        "fn f() { super::a::f() }",
        "mod inner { use super::super::a; }",
        "macro_rules! m { () => { $crate::a::f() } }",
        "use crate::Exported;",
        "use crate::*;",
        "use own::a;",
        "fn f() { crate::helper() }",
        "use crate::c::C;",
        "#[cfg(test)] mod tests {} use crate::a;",
    ] {
        let report = cycles_with(way_back);
        assert!(report.contains("a -> b") && report.contains("a/inner.rs: crate::b::B"), "{way_back}\n{report}");
    }
}

#[test]
fn comments_tests_and_inner_paths_make_no_cycle() {
    for source in [
        "/// See [`crate::a`].\npub(crate) struct B;",
        "#[cfg(test)] mod tests { use crate::a; }",
        "impl B { #[cfg(test)] fn f(x: u32, y: u32) { crate::a::f() } }",
        "#![cfg(test)] use crate::a;",
        "mod a {} mod inner { use super::a; }",
        "use crate::leaf;",
    ] {
        assert_eq!(cycles_with(source), "", "{source}");
    }
}

/// The cycles of a crate in which `c` uses `a`, `a` uses `b`, and `b` has this source.
fn cycles_with(source: &str) -> String {
    let root = "extern crate self as own; mod a; mod b; mod c { use crate::a::A; }
        pub use a::A as Exported; fn helper() { a::f() } fn leaf() {}";
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("a")).unwrap();
    for (file, text) in [("lib.rs", root), ("a.rs", "mod inner;"), ("a/inner.rs", "use crate::b::B;"), ("b.rs", source)]
    {
        fs::write(folder.path().join(file), text).unwrap();
    }
    cycles_in(folder.path())
}

/// Describes cycles, shortest first, until every dependency that is part of one has been shown.
fn cycles_in(src: &Path) -> String {
    let graph = Crate::read(src).graph();
    let edges = graph.iter().flat_map(|(from, targets)| targets.keys().map(move |to| (from, to)));
    let mut cycles: Vec<_> = edges.filter_map(|(from, to)| shortest_cycle(&graph, from, to)).collect();
    cycles.sort_by_key(Vec::len);

    let mut report = String::new();
    let mut shown = BTreeSet::new();
    for cycle in &cycles {
        let new_edges: Vec<_> = cycle.windows(2).filter(|&edge| shown.insert(edge)).collect();
        if !new_edges.is_empty() {
            writeln!(report, "{}", cycle.join(" -> ")).unwrap();
        }
        for edge in new_edges {
            let paths = &graph[edge[0]][edge[1]];
            writeln!(report, "    paths from {} to {}: {}", edge[0], edge[1], paths.len()).unwrap();
            paths.iter().take(6).for_each(|path| writeln!(report, "        {path}").unwrap());
        }
    }
    report
}

/// For each module or item of the root, those that it uses, and the paths by which it does.
type Graph = BTreeMap<String, BTreeMap<String, BTreeSet<String>>>;

fn shortest_cycle<'a>(graph: &'a Graph, first: &'a str, second: &'a str) -> Option<Vec<&'a str>> {
    let mut routes = VecDeque::from([vec![first, second]]);
    let mut seen = BTreeSet::new();
    while let Some(route) = routes.pop_front() {
        let last = *route.last().unwrap();
        if last == first {
            return Some(route);
        }
        let onward = graph.get(last).into_iter().flat_map(BTreeMap::keys).filter(|&next| seen.insert(next));
        routes.extend(onward.map(|next| [&route[..], &[next]].concat()));
    }
    None
}

#[derive(Default)]
struct Crate {
    src: PathBuf,
    /// The modules and other items that the root defines.
    items: BTreeSet<String>,
    /// Each name that the root imports, and the first segment of its path. A glob's name is `*`.
    imports: Vec<(String, String)>,
    /// The name in `extern crate self as name`.
    alias: Option<String>,
    mentions: Vec<Mention>,
}

/// A path that starts at the root.
struct Mention {
    /// The item of the root that it is written in.
    user: String,
    /// The name that it looks up in the root.
    name: String,
    text: String,
}

/// Where some tokens are.
#[derive(Clone)]
struct Scope {
    /// The path of their module.
    module: Vec<String>,
    file: PathBuf,
    /// The folder with the files of that module's children.
    folder: PathBuf,
}

impl Crate {
    fn read(src: &Path) -> Crate {
        let file = ["lib.rs", "main.rs"].map(|name| src.join(name)).into_iter().find(|file| file.exists()).unwrap();
        let root = syn::parse_file(&fs::read_to_string(&file).unwrap()).unwrap();
        let mut this = Crate { src: src.into(), ..Crate::default() };
        let mut modules = TokenStream::new();
        for item in root.items {
            match item {
                syn::Item::Mod(module) => module.to_tokens(&mut modules),
                syn::Item::ExternCrate(item) if item.ident == "self" => {
                    this.alias = item.rename.map(|(_, name)| name.to_string());
                }
                syn::Item::Use(item) => this.read_import(&Vec::from_iter(item.tree.to_token_stream())),
                syn::Item::Fn(item) => this.read_item(&item.sig.ident, &item),
                syn::Item::Struct(item) => this.read_item(&item.ident, &item),
                syn::Item::Enum(item) => this.read_item(&item.ident, &item),
                syn::Item::Trait(item) => this.read_item(&item.ident, &item),
                syn::Item::Type(item) => this.read_item(&item.ident, &item),
                syn::Item::Const(item) => this.read_item(&item.ident, &item),
                syn::Item::Static(item) => this.read_item(&item.ident, &item),
                syn::Item::Impl(item) => this.read_item(&item.self_ty, &item),
                _ => {}
            }
        }
        this.scan(modules, &Scope { module: Vec::new(), file, folder: src.into() });
        this
    }

    fn read_import(&mut self, tree: &[TokenTree]) {
        for (path, name) in paths(tree) {
            let first = path.into_iter().find(|segment| segment != "crate" && segment != "self");
            self.imports.extend(first.map(|first| (name, first)));
        }
    }

    /// An item of the root needs no `crate::`, so each path in it may name another.
    fn read_item(&mut self, name: &dyn ToTokens, item: &dyn ToTokens) {
        let user = name.to_token_stream().into_iter().next().unwrap().to_string();
        let tokens = Vec::from_iter(item.to_token_stream());
        for (index, token) in tokens.iter().enumerate() {
            let is_member = index > 0 && is(&tokens[index - 1], ".") || index > 1 && is_separator(&tokens[index - 2..]);
            match token {
                TokenTree::Group(group) => self.read_item(name, &group.stream()),
                TokenTree::Ident(_) if !is_member => {
                    for (mut path, _) in paths(&tokens[index..]) {
                        path.retain(|segment| segment != "crate");
                        let is_call = matches!(tokens.get(index + 1), Some(TokenTree::Group(arguments))
                            if arguments.delimiter() == Delimiter::Parenthesis);
                        let is_variable = path.len() == 1 && !is_call && !path[0].starts_with(char::is_uppercase);
                        if !path.is_empty() && !is_variable {
                            let text = format!("the root: {}", path.join("::"));
                            self.mentions.push(Mention { user: user.clone(), name: path.remove(0), text });
                        }
                    }
                }
                _ => {}
            }
        }
        self.items.insert(user);
    }

    fn scan(&mut self, tokens: TokenStream, scope: &Scope) {
        let tokens = Vec::from_iter(tokens);
        let mut rest = &tokens[..];
        let mut path_attribute = None;
        while !rest.is_empty() {
            let length = match rest {
                [hash, bang, attribute, ..] if is(hash, "#") && is(bang, "!") && is_cfg_test(attribute) => return,
                [hash, attribute, ..] if is(hash, "#") && is_cfg_test(attribute) => {
                    rest.iter().position(ends_item).map_or(rest.len(), |end| end + 1)
                }
                [hash, TokenTree::Group(attribute), ..] if is(hash, "#") && attribute.to_string().contains("[path") => {
                    path_attribute = attribute.to_string().split('"').nth(1).map(str::to_owned);
                    2
                }
                [keyword, TokenTree::Ident(name), body, ..] if is(keyword, "mod") => {
                    self.scan_module(name.to_string(), body, path_attribute.take(), scope);
                    3
                }
                [TokenTree::Group(group), ..] => {
                    self.scan(group.stream(), scope);
                    1
                }
                [TokenTree::Ident(_), after @ ..] if is_separator(after) => {
                    paths(rest).iter().for_each(|(path, _)| self.note(path, scope));
                    let mut length = 1;
                    while rest.len() > length && is_separator(&rest[length..]) {
                        length += 3;
                    }
                    length.min(rest.len())
                }
                _ => 1,
            };
            rest = &rest[length..];
        }
    }

    fn scan_module(&mut self, name: String, body: &TokenTree, path_attribute: Option<String>, parent: &Scope) {
        let mut scope = parent.clone();
        scope.folder.push(name.trim_start_matches("r#"));
        scope.module.push(name);
        self.items.insert(scope.module[0].clone());
        if let TokenTree::Group(body) = body {
            return self.scan(body.stream(), &scope);
        }
        if let Some(path) = path_attribute {
            scope.file.set_file_name(path);
            scope.folder = scope.file.parent().unwrap().into();
        } else {
            let beside = scope.folder.with_extension("rs");
            scope.file = if beside.exists() { beside } else { scope.folder.join("mod.rs") };
        }
        let source = fs::read_to_string(&scope.file).unwrap_or_else(|error| panic!("{:?}: {error}", scope.file));
        self.scan(source.parse().unwrap(), &scope);
    }

    /// Records a path if it passes through the root.
    fn note(&mut self, path: &[String], scope: &Scope) {
        let supers = path.iter().take_while(|segment| *segment == "super").count();
        let name = if path[0] == "crate" || self.alias.as_ref() == Some(&path[0]) {
            path.get(1)
        } else {
            path.get(supers).filter(|_| supers == scope.module.len())
        };
        if let (Some(user), Some(name)) = (scope.module.first(), name) {
            let text = format!("{}: {}", scope.file.strip_prefix(&self.src).unwrap().display(), path.join("::"));
            self.mentions.push(Mention { user: user.clone(), name: name.clone(), text });
        }
    }

    fn graph(&self) -> Graph {
        let mut graph = Graph::new();
        for Mention { user, name, text } in &self.mentions {
            for used in self.resolve(name, !text.starts_with("the root")).into_iter().filter(|&used| used != user) {
                graph.entry(user.clone()).or_default().entry(used.clone()).or_default().insert(text.clone());
            }
        }
        graph
    }

    /// The items of the root that a name there may stand for. With `must_exist`, an unknown one comes from a glob.
    fn resolve(&self, name: &str, must_exist: bool) -> Vec<&String> {
        let sources = |name| self.imports.iter().filter(move |import| import.0 == name).map(|import| &import.1);
        let found: Vec<_> = match self.items.get(name) {
            _ if name == "*" => self.items.iter().collect(),
            Some(item) => vec![item],
            None if must_exist && sources(name).next().is_none() => sources("*").collect(),
            None => sources(name).collect(),
        };
        // An import may start with another, as in `use a::b; use b::C;`.
        let origin = |first| self.items.get(first).or_else(|| self.items.get(sources(first).next()?));
        found.into_iter().map(String::as_str).filter_map(origin).collect()
    }
}

/// The path at the start of some tokens, or each path of a `use` tree, with the name that importing it would bind.
fn paths(tokens: &[TokenTree]) -> Vec<(Vec<String>, String)> {
    match tokens {
        [TokenTree::Group(list), ..] if list.delimiter() == Delimiter::Brace => {
            Vec::from_iter(list.stream()).split(|token| is(token, ",")).flat_map(paths).collect()
        }
        [TokenTree::Ident(first), after @ ..] if is_separator(after) => {
            let mut found = paths(&after[2..]);
            if found.is_empty() {
                found.push((Vec::new(), "self".into()));
            }
            for (path, name) in &mut found {
                path.insert(0, first.to_string());
                if name == "self" {
                    *name = first.to_string();
                }
            }
            found
        }
        [TokenTree::Ident(last), keyword, name, ..] if is(keyword, "as") => {
            vec![(vec![last.to_string()], name.to_string())]
        }
        [last, ..] if matches!(last, TokenTree::Ident(_)) || is(last, "*") => {
            vec![(vec![last.to_string()], last.to_string())]
        }
        _ => Vec::new(),
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

fn is_separator(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Punct(first), second, ..]
        if first.as_char() == ':' && first.spacing() == proc_macro2::Spacing::Joint && is(second, ":"))
}

fn is_cfg_test(attribute: &TokenTree) -> bool {
    let text = attribute.to_string().replace(' ', "");
    text == "[cfg(test)]" || text == "[cfg(doctest)]" || text.starts_with("[cfg(all(test,")
}

fn ends_item(token: &TokenTree) -> bool {
    is(token, ";") || matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}
