//! Glob imports in a body. `amp_check` guesses what they leave alone, and rustc confirms that.

use amp_check::catalogue::HYGIENE;
use amp_check::{Analysis, Glob};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use crate::tokens::QUIET;

/// The imports that an `amp!` closure needs round its captures.
pub fn for_captures(analysis: &Analysis) -> TokenStream {
    let paths = analysis.globs.iter().filter(|glob| glob.is_for_captures).map(|glob| &glob.path);
    paths.map(|path| quote!(#QUIET use #path::*;)).collect()
}

/// An item that compiles only if the globs of this import have none of the names that they were taken not to have.
pub fn confirm(analysis: &Analysis, import: &syn::ItemUse) -> TokenStream {
    let each = analysis.globs.iter().filter(|glob| glob.is_in(import) && !glob.excluded.is_empty()).map(|glob| {
        let Glob { path, excluded, .. } = glob;
        let message = format!("{HYGIENE}: a glob import in this body has an item with this variable's name");
        let calls = excluded.iter().map(|name| quote_spanned!(name.span()=> Variable::check(&#name);));
        quote!(#QUIET const _: fn() = || {
            #[diagnostic::on_unimplemented(message = #message, label = "which does this mean?", note = "rename the variable, or name the imports")]
            trait Variable { fn check(&self) {} }
            struct NotImported;
            #[diagnostic::do_not_recommend]
            impl Variable for NotImported {}
            { #(const #excluded: NotImported = NotImported;)* { use #path::*; #(#calls)* } }
        };)
    });
    each.collect()
}
