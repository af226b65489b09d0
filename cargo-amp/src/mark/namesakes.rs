//! Renames the modules of a copied crate that have the name of a function beside them.
//!
//! Marking a function defines a type of its name, so `mod sin; pub use sin::sin;` would define `sin` twice. It becomes
//! `#[path = "sin.rs"] mod sin_module; pub use sin_module::sin;`.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Item, ItemMod, Visibility};

use super::files;

const SUFFIX: &str = "_module";

pub fn rename(all: &[PathBuf], root: &Path) -> Result<()> {
    // A path does not show which of two modules of one name it means, so both are renamed or neither.
    let mut can_rename = HashMap::<String, bool>::new();
    let mut declarations = Vec::new();
    for file in all {
        for item in files::read(file)?.1.items {
            let Item::Mod(module) = item else { continue };
            let path = file_with_namesake(&module, file, file == root);
            *can_rename.entry(module.ident.to_string()).or_insert(true) &= path.is_some();
            declarations.extend(path.map(|path| (file, module, path)));
        }
    }
    can_rename.retain(|_, can| *can);
    for file in all {
        let (text, syntax) = files::read(file)?;
        let mut edits = Vec::new();
        for (_, module, path) in
            declarations.iter().filter(|it| it.0 == file && can_rename.contains_key(&it.1.ident.to_string()))
        {
            let (start, end) = (module.span().byte_range().start, module.ident.span().byte_range().end);
            edits.extend([(start..start, format!("#[path = {path:?}] ")), (end..end, SUFFIX.into())]);
        }
        rename_in_paths(syntax.into_token_stream(), &can_rename, &mut edits);
        files::apply(file, text, edits)?;
    }
    Ok(())
}

/// A module's file, from its parent's folder, if it has a function of its own name and no one else can name it.
fn file_with_namesake(module: &ItemMod, parent: &Path, is_root: bool) -> Option<String> {
    let folder = if is_root || parent.ends_with("mod.rs") {
        String::new()
    } else {
        format!("{}/", parent.file_stem()?.display())
    };
    let path = format!("{folder}{}.rs", module.ident);
    let items = files::read(&parent.with_file_name(&path)).ok()?.1.items;
    let has_namesake = items.iter().any(|item| matches!(item, Item::Fn(it) if it.sig.ident == module.ident));
    // `#[path]` would move the files of its own modules.
    let has_files = items.iter().any(|item| matches!(item, Item::Mod(it) if it.content.is_none()));
    let is_plain = module.content.is_none() && !amp_check::syntax::has_attribute(&module.attrs, "path");
    (has_namesake && is_plain && !has_files && !matches!(module.vis, Visibility::Public(_))).then_some(path)
}

fn rename_in_paths(tokens: TokenStream, names: &HashMap<String, bool>, edits: &mut Vec<(Range<usize>, String)>) {
    let trees = Vec::from_iter(tokens);
    let is = |at: usize, text: &str| {
        trees.get(at).is_some_and(|it| !matches!(it, TokenTree::Group(_)) && it.to_string() == text)
    };
    for (at, tree) in trees.iter().enumerate() {
        match tree {
            TokenTree::Group(group) => rename_in_paths(group.stream(), names, edits),
            TokenTree::Ident(name) if is(at + 1, ":") && is(at + 2, ":") && !is(at + 3, "<") => {
                let is_of_std = ["std", "core"].iter().any(|root| is(at.wrapping_sub(3), root));
                let end = name.span().byte_range().end;
                edits.extend((names.contains_key(&name.to_string()) && !is_of_std).then(|| (end..end, SUFFIX.into())));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn only_a_private_module_with_a_namesake_is_renamed() {
        let folder = tempfile::tempdir().unwrap();
        let sources = [
            ("lib.rs", "mod sin; pub mod cos; mod tan; pub use self::sin::sin; use {cos::cos, tan::other};"),
            ("sin.rs", "pub fn sin<T>() {}"),
            ("cos.rs", "pub fn cos() { crate::sin::sin::<u8>() }"),
            ("tan.rs", "pub fn other() {}"),
        ];
        let files = sources.map(|(name, _)| folder.path().join(name));
        files.iter().zip(sources).for_each(|(file, (_, text))| fs::write(file, text).unwrap());
        super::rename(&files, &files[0]).unwrap();
        let [root, _, cos, _] = files.map(|file| fs::read_to_string(file).unwrap());
        let expected = r#"#[path = "sin.rs"] mod sin_module; pub mod cos; mod tan; pub use self::sin_module::sin;"#;
        assert!(root.starts_with(expected) && root.ends_with("use {cos::cos, tan::other};"), "{root}");
        assert_eq!(cos, "pub fn cos() { crate::sin_module::sin::<u8>() }");
    }
}
