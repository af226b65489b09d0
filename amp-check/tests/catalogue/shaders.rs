//! The procedural macro that the page on ambiguous names imagines.

use proc_macro::TokenStream;

#[proc_macro]
pub fn shader(body: TokenStream) -> TokenStream {
    let mut function: TokenStream = "#[restrict(cpu, amp)] fn shade(x: f32) -> f32".parse().unwrap();
    function.extend([proc_macro::TokenTree::from(proc_macro::Group::new(proc_macro::Delimiter::Brace, body))]);
    function
}
