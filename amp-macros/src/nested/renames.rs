//! std's functions under other names, as after `use std::cmp::min as least`.

use amp_check::spelling::StdFunction;
use amp_check::syntax::is_among;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::UseTree;

use crate::tokens::{HIDDEN, SUPPORT};

/// Imports a companion for each of std's functions that a `use` renames, since the new name gives no hint of it.
pub fn companions(import: &syn::ItemUse) -> TokenStream {
    fn visit(tree: &UseTree, path: &[&Ident], found: &mut dyn FnMut(StdFunction, &Ident)) {
        match (tree, path) {
            (UseTree::Path(step), _) => visit(&step.tree, &[path, &[&step.ident]].concat(), found),
            (UseTree::Group(group), _) => group.items.iter().for_each(|tree| visit(tree, path, found)),
            (UseTree::Rename(it), [root, module]) if is_among(root, &["std", "core"]) && it.rename != "_" => {
                let functions = StdFunction::named(&it.ident).filter(|function| *module == function.module);
                functions.for_each(|function| found(function, &it.rename));
            }
            _ => {}
        }
    }
    let (vis, mut imports) = (&import.vis, TokenStream::new());
    visit(&import.tree, &[], &mut |StdFunction { module, name, .. }, alias| {
        let [module, name] = [module, name].map(|it| format_ident!("{it}"));
        imports.extend(quote!(#HIDDEN #vis use #SUPPORT::std_functions::#module::#name::{self as #alias};));
    });
    imports
}
