//! Writes a tree as the text that `amp_syntax::BodyText` reads.

use std::collections::HashMap;
use std::fmt::Write;

use proc_macro2::{Span, TokenStream};
use quote::quote;

use crate::tokens;

/// The words for a part of a tree, each with a space after it.
#[derive(Clone, Default)]
pub struct Tree(String);

/// `tree!(Local, 3)` is that variant. A struct, which has no name in the text, is `tree!(_, first, second)`.
macro_rules! tree {
    (_ $(, $part:expr)*) => {{
        let mut tree = $crate::lower::Tree::default();
        $($crate::lower::tree::Part::write(&$part, &mut tree);)*
        tree
    }};
    ($variant:ident $(, $part:expr)*) => { tree!(_, stringify!($variant) $(, $part)*) };
}
pub(super) use tree;

/// An `Option` or a list with nothing in it.
pub const NONE: Option<Tree> = None;

pub trait Part {
    fn write(&self, tree: &mut Tree);
}

macro_rules! words {
    ($($ty:ty),*) => {$(
        impl Part for $ty {
            fn write(&self, tree: &mut Tree) {
                write!(tree.0, "{self} ").expect("a string takes any text");
            }
        }
    )*};
}

words!(bool, u32, usize, str, String);

impl Part for Tree {
    fn write(&self, tree: &mut Tree) {
        tree.0 += &self.0;
    }
}

impl<T: Part + ?Sized> Part for &T {
    fn write(&self, tree: &mut Tree) {
        (**self).write(tree);
    }
}

impl<T: Part> Part for [T] {
    fn write(&self, tree: &mut Tree) {
        self.len().write(tree);
        self.iter().for_each(|item| item.write(tree));
    }
}

impl<T: Part> Part for Vec<T> {
    fn write(&self, tree: &mut Tree) {
        self.as_slice().write(tree);
    }
}

impl<T: Part> Part for Option<T> {
    fn write(&self, tree: &mut Tree) {
        self.as_slice().write(tree);
    }
}

/// What a tree refers to by number, since rustc has to work it out.
#[derive(Default)]
pub struct Tables {
    lines: Vec<TokenStream>,
    /// The number for a line of the source, in one expansion of a macro.
    numbers: HashMap<(usize, String), usize>,
    strings: Vec<TokenStream>,
}

impl Tables {
    /// The line that a panic at this token would report.
    pub fn line(&mut self, at: Span) -> Tree {
        let written = if proc_macro::is_available() { at.unwrap().line() } else { 0 };
        let expansion = format!("{:?}", Span::call_site().resolved_at(at));
        let number = *self.numbers.entry((written, expansion)).or_insert_with(|| {
            self.lines.push(tokens::line(at));
            self.lines.len() - 1
        });
        Tree(format!("@{number} "))
    }

    /// A constant string, which may have spaces.
    pub fn string(&mut self, expression: TokenStream) -> Tree {
        self.strings.push(expression);
        Tree(format!("${} ", self.strings.len() - 1))
    }

    /// The `BodyText` of a body's tree.
    pub fn body_text(&self, Tree(words): &Tree) -> TokenStream {
        let Self { lines, strings, .. } = self;
        quote!(__amp::BodyText::new(#words, &[#(#lines),*], &[#(#strings),*]))
    }
}
