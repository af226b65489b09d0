//! Finds the files of a module, and puts `restricted!` round the items of each.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use amp_check::is_for_tests;
use amp_check::syntax::{attributes_named, is_among};
use anyhow::{Context, Result};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Item, Lit};

use crate::source;

pub enum Ownership {
    Own,
    /// A copy of a dependency, whose lints and lack of std must not get in the way.
    Foreign {
        is_root: bool,
        is_2015: bool,
    },
}

pub fn read(file: &Path) -> Result<(String, syn::File)> {
    let text = fs::read_to_string(file).with_context(|| format!("can't read {}", file.display()))?;
    // syn would count its positions from after this.
    let text = text.trim_start_matches('\u{feff}').to_owned();
    let syntax = source::parse(&text).with_context(|| format!("can't parse {}", file.display()))?;
    Ok((text, syntax))
}

/// The file, and those of its modules at any depth, except the tests' and any that `#[path]` or a link finds in another package.
pub fn of_module(root: &Path, is_crate: bool) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    add_file(root, is_crate, &mut files).map(|()| files)
}

/// `owns_folder` says that its modules are beside it, as those of a `mod.rs` are.
fn add_file(file: &Path, owns_folder: bool, files: &mut Vec<PathBuf>) -> Result<()> {
    // A module for another platform may have been left out of a package.
    let Some(file) = file.canonicalize().ok().filter(|file| !files.contains(file)) else { return Ok(()) };
    if files.first().is_some_and(|root| package_of(root) != package_of(&file)) {
        eprintln!("note: {} is outside the package, so it is left as it is", file.display());
        return Ok(());
    }
    files.push(file.clone());
    let beside = file.parent().context("a file is in a folder")?;
    let folder = if owns_folder || file.ends_with("mod.rs") { beside.to_owned() } else { file.with_extension("") };
    add_modules(&read(&file)?.1.items, &folder, beside, files)
}

fn package_of(file: &Path) -> Option<&Path> {
    file.ancestors().find(|folder| folder.join("Cargo.toml").is_file())
}

fn add_modules(items: &[Item], folder: &Path, beside: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    for item in items {
        let Item::Mod(module) = item else { continue };
        let name = syn::ext::IdentExt::unraw(&module.ident).to_string();
        match (&module.content, path_attribute(&module.attrs)) {
            _ if is_for_tests(&module.attrs) => {}
            (Some((_, items)), path) => {
                let folder = folder.join(path.unwrap_or(name));
                add_modules(items, &folder, &folder, files)?;
            }
            (None, Some(path)) => add_file(&beside.join(path), true, files)?,
            (None, None) => {
                add_file(&folder.join(format!("{name}.rs")), false, files)?;
                add_file(&folder.join(name).join("mod.rs"), true, files)?;
            }
        }
    }
    Ok(())
}

fn path_attribute(attributes: &[Attribute]) -> Option<String> {
    match &attributes_named(attributes, "path").next()?.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(path), .. }) => Some(path.value()),
        _ => None,
    }
}

/// Adds no line, except at the end.
pub fn wrap(file: &Path, library: &str, ownership: Ownership) -> Result<()> {
    let (mut text, syntax) = read(file)?;
    let mut edits = Vec::new();
    let mut opening = String::new();
    if let Ownership::Foreign { is_root, is_2015 } = ownership {
        syntax.attrs.iter().for_each(|attribute| disarm(attribute.to_token_stream(), &mut edits));
        if is_root {
            opening += "#![allow(macro_expanded_macro_exports_accessed_by_absolute_paths)] ";
            let has_core = syntax.items.iter().any(|it| matches!(it, Item::ExternCrate(it) if it.ident == "core"));
            opening += if is_2015 { "extern crate amp; " } else { "" };
            opening += if is_2015 && !has_core { "extern crate core; " } else { "" };
        }
    }
    let start = |item: &Item| item.span().byte_range().start;
    edits.extend(syntax.items.first().map(|first| (start(first)..start(first), opening)));
    let is_plain = |item: &Item| matches!(item, Item::ExternCrate(_) | Item::Mod(syn::ItemMod { content: None, .. }));
    let is_marked = |item: &Item| matches!(item, Item::Macro(it) if source::last_name(&it.mac.path) == "restricted");
    let has_code = syntax.items.iter().any(|item| !is_plain(item) && !matches!(item, Item::Use(_) | Item::Const(_)));
    if let Some(first) = syntax.items.iter().find(|item| !is_plain(item))
        && has_code
        && !syntax.items.iter().any(is_marked)
    {
        edits.push((start(first)..start(first), format!("{library}::restricted! {{ #![restrict(cpu, amp)] ")));
        text += if text.ends_with('\n') { "}\n" } else { "\n}\n" };
    }
    apply(file, text, edits)
}

/// Makes edits that don't overlap. Those at one position keep their order.
pub fn apply(file: &Path, mut text: String, mut edits: Vec<(Range<usize>, String)>) -> Result<()> {
    edits.sort_by_key(|(range, _)| range.start);
    edits.into_iter().rev().for_each(|(range, new)| text.replace_range(range, &new));
    replace(file, &text)
}

/// Writes beside a file and renames, so that a full disk or an interruption leaves the old text whole.
pub fn replace(file: &Path, text: &str) -> Result<()> {
    let write = || {
        let file = file.canonicalize()?;
        let permissions = fs::metadata(&file)?.permissions();
        if permissions.readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let new = file.with_added_extension(format!("{}.new", std::process::id()));
        let written = fs::write(&new, text).and_then(|()| fs::set_permissions(&new, permissions));
        written.and_then(|()| fs::rename(&new, file)).inspect_err(|_| _ = fs::remove_file(&new))
    };
    write().with_context(|| format!("can't write {}", file.display()))
}

fn disarm(attribute: TokenStream, edits: &mut Vec<(Range<usize>, String)>) {
    for token in attribute {
        match token {
            TokenTree::Ident(word) if word == "no_std" => {
                edits.push((word.span().byte_range(), "allow(unused_extern_crates)".into()))
            }
            TokenTree::Ident(word) if is_among(&word, &["deny", "forbid", "warn"]) => {
                edits.push((word.span().byte_range(), "allow".into()))
            }
            TokenTree::Group(group) => disarm(group.stream(), edits),
            _ => {}
        }
    }
}
