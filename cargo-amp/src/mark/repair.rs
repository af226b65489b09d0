//! Puts `#[restrict(cpu)]` on each item in which rustc finds an error, until there is none.

use std::collections::BTreeMap;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use amp_check::syntax::mentions;
use anyhow::{Context, Result, anyhow, bail};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Message, Metadata};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::{HostItem, files};
use crate::{cargo, source};

/// A file, and one of its bytes.
type Position = (PathBuf, usize);

pub struct Checker {
    workspace: PathBuf,
    package: String,
    /// The library's path in the package.
    library: String,
}

impl Checker {
    pub fn new(metadata: &Metadata, package: String, library: String) -> Self {
        Self { workspace: metadata.workspace_root.clone().into(), package, library }
    }

    pub fn relative(&self, file: &Path) -> PathBuf {
        file.strip_prefix(&self.workspace).unwrap_or(file).into()
    }

    /// The errors that involve these files, each with its positions in them, innermost first.
    fn errors(&self, files: &[PathBuf]) -> Result<Vec<(Diagnostic, Vec<Position>)>> {
        let arguments = ["check", "--message-format=json", "--package", &self.package];
        let output = cargo().args(arguments).output().context("can't run cargo")?;
        let messages = Message::parse_stream(Cursor::new(output.stdout)).collect::<Result<Vec<_>, _>>()?;
        let errors = messages.into_iter().filter_map(|message| match message {
            Message::CompilerMessage(it) if it.message.level == DiagnosticLevel::Error => Some(it.message),
            _ => None,
        });
        let errors: Vec<_> = errors.collect();
        if errors.is_empty() && !output.status.success() {
            bail!("`cargo check` failed:\n{}", String::from_utf8_lossy(&output.stderr));
        }
        let position = |span: &DiagnosticSpan| {
            let file = self.workspace.join(&span.file_name).canonicalize().ok().filter(|it| files.contains(it))?;
            Some((file, span.byte_start as usize))
        };
        let each = errors.into_iter().map(|error| {
            let primary = error.spans.iter().filter(|span| span.is_primary);
            let chains =
                primary.flat_map(|span| std::iter::successors(Some(span), |it| Some(&it.expansion.as_ref()?.span)));
            let positions: Vec<_> = chains.filter_map(position).collect();
            (error, positions)
        });
        Ok(each.filter(|(_, positions)| !positions.is_empty()).collect())
    }

    /// An error that is there before marking would pass for a sign of host code.
    pub fn expect_no_errors(&self, files: &[PathBuf]) -> Result<()> {
        match self.errors(files)?.first() {
            Some((error, _)) => bail!("the module must compile before it is marked:\n{}", rendered(error)),
            None => Ok(()),
        }
    }

    /// Each round marks one more item at least, so this ends.
    pub fn repair(&self, files: &[PathBuf], mut report: impl FnMut(HostItem) -> Result<()>) -> Result<()> {
        loop {
            let errors = self.errors(files)?;
            let Some((first, _)) = errors.first() else { return Ok(()) };
            let mut sources = BTreeMap::new();
            for (error, positions) in &errors {
                for (file, position) in positions {
                    if !sources.contains_key(file) {
                        let text = fs::read_to_string(file)?;
                        let tokens: TokenStream = source::without_shebang(&text)
                            .parse()
                            .map_err(|_| anyhow!("can't parse {}", file.display()))?;
                        sources.insert(file, (text, tokens, BTreeMap::new()));
                    }
                    let (_, tokens, starts) = sources.get_mut(file).context("it was read above")?;
                    if let Some(start) = culprit(tokens.clone(), *position) {
                        starts.entry(start).or_insert(error);
                        break;
                    }
                }
            }
            if sources.values().all(|(_, _, starts)| starts.is_empty()) {
                bail!(
                    "`#[restrict(cpu)]` does not cure this error; `cargo check` shows any others:\n{}",
                    rendered(first)
                );
            }
            for (file, (text, _, starts)) in sources {
                for (start, error) in &starts {
                    let (line, error) = (text[..*start].matches('\n').count() + 1, error.message.lines().next());
                    report(HostItem { file: self.relative(file), line, error: error.unwrap_or_default().into() })?;
                }
                let edits = starts.keys().map(|start| (*start..*start, format!("#[{}::restrict(cpu)] ", self.library)));
                files::apply(file, text, edits.collect())?;
            }
        }
    }
}

fn rendered(error: &Diagnostic) -> &str {
    error.rendered.as_deref().unwrap_or(&error.message).trim_end()
}

/// Where to put the specifier for an error: on the method or item that it is in, or else on the impl round that.
///
/// This reads tokens and not syntax, since the item may be in a macro's definition.
fn culprit(tokens: TokenStream, position: usize) -> Option<usize> {
    let trees = Vec::from_iter(tokens);
    let is_inner_attribute = |at: usize| at >= 2 && is(&trees[at - 2], "#") && is(&trees[at - 1], "!");
    let ends_item = |at: &usize| match &trees[*at] {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace || is_inner_attribute(*at),
        other => is(other, ";"),
    };
    let at = trees.iter().position(|tree| position < tree.span().byte_range().end)?;
    let start = (0..at).rfind(ends_item).map_or(0, |end| end + 1);
    let item = &trees[start..=(at..trees.len()).find(ends_item).unwrap_or(trees.len() - 1)];
    let inside = || if let TokenTree::Group(group) = &trees[at] { culprit(group.stream(), position) } else { None };
    let has_specifier =
        item.windows(2).any(|pair| is(&pair[0], "#") && mentions(pair[1].clone().into(), &["restrict"]));
    // After the other attributes, so that the line is the item's own.
    let past_attributes = item.chunks(2).take_while(|pair| is(&pair[0], "#")).count() * 2;
    let place = |at: usize| item.get(at).filter(|_| !has_specifier).map(|it| it.span().byte_range().start);
    let words = ["fn", "struct", "enum", "impl", "trait", "const", "static", "type", "use", "mod", "macro_rules"];
    let is_const_fn = |at: usize| is(&item[at], "const") && item[at..].iter().take(3).any(|it| is(it, "fn"));
    let keyword = (0..item.len())
        .filter(|at| !is_const_fn(*at))
        .find_map(|at| words.into_iter().find(|word| is(&item[at], word)));
    match keyword {
        Some("fn" | "struct" | "enum") => place(past_attributes),
        Some("impl" | "trait") => inside().or_else(|| place(past_attributes)),
        Some(_) => inside(),
        None if item.iter().any(|it| is(it, "restricted")) => inside(),
        None => inside().or_else(|| item.iter().any(|it| is(it, "!")).then(|| place(past_attributes))?),
    }
}

fn is(tree: &TokenTree, text: &str) -> bool {
    !matches!(tree, TokenTree::Group(_)) && tree.to_string() == text
}
