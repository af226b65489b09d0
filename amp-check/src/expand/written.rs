//! A function as it was written, for rustc to expand if a marked module leaves it on the host.
//!
//! Only rustc can keep hygiene and fragments through a macro that is not marked. Whether a function is host code shows
//! after its expansion, so it carries its own source until then, in an attribute.

use proc_macro2::TokenStream;
use syn::{Attribute, Block, ItemFn, Signature};

pub(super) fn attribute(function: TokenStream) -> Attribute {
    syn::parse_quote!(#[restrict_amp_written { #function }])
}

pub(super) fn is_source(attribute: &Attribute) -> bool {
    attribute.path().is_ident("restrict_amp_written")
}

/// Removes the attribute, and goes back to its source if the function is host code.
pub(crate) fn settle(
    attributes: &mut Vec<Attribute>,
    signature: &mut Signature,
    body: Option<&mut Block>,
    is_host: bool,
) {
    let written = attributes.extract_if(.., |it| is_source(it)).last();
    if let (Some(written), Some(body), true) = (written, body, is_host)
        && let Ok(ItemFn { sig, block, .. }) = written.parse_args()
    {
        (*signature, *body) = (sig, *block);
    }
}
