//! Values and places.

use amp_check::spelling::{is_capitalised, is_text};
use amp_check::syntax::{bare, lone_name, member_name, parent_name, ungrouped};
use amp_check::{Author, LocalPath, Variable};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, Lit, UnOp};

use super::constructor::Fields;
use super::literal::{holds_untyped, is_arithmetic};
use super::{Lowered, Lowering, Tree, tree, unzip};
use crate::tokens::{Spans, private};

impl Lowering<'_> {
    pub fn expr(&mut self, expr: &Expr) -> Lowered {
        if let Some(name) = self.analysis.name(expr) {
            return self.variable(name.variable, expr);
        }
        match expr {
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(literal), .. }) => {
                Lowered { tree: tree!(Bool, literal.value), twin: quote!(#expr) }
            }
            _ if is_arithmetic(expr) => self.literals(expr),
            Expr::Lit(_) | Expr::Macro(_) if is_text(expr) => {
                Lowered { tree: tree!(Text, self.tables.string(quote!(::core::concat!(#expr)))), twin: quote!(#expr) }
            }
            Expr::Lit(syn::ExprLit { lit: Lit::ByteStr(_), .. }) => self.constant(expr),
            Expr::Group(group) => self.parenthesised(&group.expr, Spans::of(expr).first),
            Expr::Paren(paren) => self.parenthesised(&paren.expr, paren.paren_token.span.join()),
            Expr::Path(path) if self.analysis.is_function(expr) => self.function_by_name(expr, path),
            Expr::Path(_) | Expr::Const(_) => self.constant(expr),
            // A cast to a reference is a coercion, which the compiler makes where the reference is used.
            Expr::Cast(syn::ExprCast { expr, as_token, ty, .. }) if let syn::Type::Reference(_) = ungrouped(ty) => {
                let Lowered { tree, twin } = self.expr(expr);
                Lowered { tree, twin: quote!(#twin #as_token #ty) }
            }
            Expr::Cast(cast) if self.is_constant(&cast.expr) => self.constant(expr),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Tuple(tuple) => self.tuple(tuple),
            Expr::Array(array) => self.array(array),
            Expr::Repeat(repeat) => self.repeat(repeat),
            Expr::Struct(literal) => self.structure(literal),
            Expr::Range(range) => self.range(range),
            Expr::Field(field) => self.field(field),
            Expr::Index(index) => self.index(index),
            Expr::Reference(borrow) => self.borrow(borrow),
            Expr::Unary(unary) => self.unary(unary),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assignment) => self.assignment(assignment),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Closure(closure) => self.closure(expr, closure),
            _ => self.control(expr),
        }
    }

    pub(super) fn list<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> (Vec<Tree>, Vec<TokenStream>) {
        unzip(exprs.into_iter().map(|expr| self.expr(expr)))
    }

    /// A node with one fact, about its own type.
    pub(super) fn tied(
        &mut self,
        node: impl ToTokens,
        reader: &str,
        tree: impl FnOnce(u32) -> Tree,
        twin: TokenStream,
    ) -> Lowered {
        let at = Spans::of(node);
        let (fact, slot) = self.checked_fact(at, reader);
        Lowered { tree: tree(fact), twin: at.call("tie", quote!(#slot, #twin)) }
    }

    fn parenthesised(&mut self, inner: &Expr, span: proc_macro2::Span) -> Lowered {
        let Lowered { tree, twin } = self.expr(inner);
        Lowered { tree, twin: quote_spanned!(span=> (#twin)) }
    }

    fn variable(&mut self, variable: Variable, expr: &Expr) -> Lowered {
        let number = self.number(variable);
        let at = Spans::of(expr);
        let Variable::Capture(index) = variable else {
            // A twin may stand where there is no `self`.
            let receiver = private("parameter", 0);
            let is_receiver = lone_name(expr).is_some_and(|name| name == "self");
            let twin = if is_receiver { quote_spanned!(at.first=> (#receiver)) } else { quote!(#expr) };
            return Lowered { tree: tree!(Local, number), twin };
        };
        let capture = &self.analysis.captures[index];
        let stand_in = private("capture", index);
        let twin = quote_spanned!(at.first=> (#stand_in));
        if !is_capitalised(&capture.root) {
            return Lowered { tree: tree!(Local, number), twin };
        }
        // A closure that reads the name has no size exactly when the name is not a variable.
        let (fact, slot) = self.fact(|slot| quote!((&&&&&&#slot).constant().fact_if_item()));
        let reader = reader(capture);
        let probe = at.call("constant_or_variable", quote!(#slot, #reader, &#stand_in));
        Lowered { tree: tree!(ConstantOrCapture, fact, number), twin: quote_spanned!(at.first=> (*#probe)) }
    }

    /// Whether a cast's operand is a constant. The cast types a literal, so no tie may come between.
    fn is_constant(&self, operand: &Expr) -> bool {
        match bare(operand) {
            Expr::Lit(_) => true,
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_) | UnOp::Not(_), expr, .. }) => {
                !matches!(bare(expr), Expr::Path(_)) && self.is_constant(expr)
            }
            Expr::Block(block) => {
                matches!(&block.block.stmts[..], [syn::Stmt::Expr(value, None)] if self.is_constant(value))
            }
            path @ Expr::Path(_) => self.analysis.name(path).is_none(),
            _ => false,
        }
    }

    pub(super) fn constant(&mut self, expr: &Expr) -> Lowered {
        let (fact, twin) = self.constant_fact(expr);
        Lowered { tree: tree!(Constant, fact), twin }
    }

    pub(super) fn constant_fact(&mut self, expr: &Expr) -> (u32, TokenStream) {
        let at = Spans::of(expr);
        self.has_untyped_literals |= holds_untyped(expr);
        // Generic code may not know that the type of `T::ZERO` is a device type. The first launch will.
        let is_open =
            matches!(expr, Expr::Path(it) if it.qself.is_some() || parent_name(&it.path).is_some_and(is_capitalised));
        let read = if is_open { "open_fact" } else { "fact" };
        let (fact, slot) = self.fact(|slot| at.late_method(quote!((&&&&&&#slot).constant()), read));
        let reader = reader(expr);
        (fact, at.shielded(at.call("constant", quote!(#slot, #reader))))
    }

    fn cast(&mut self, cast: &syn::ExprCast) -> Lowered {
        let syn::ExprCast { expr, as_token, ty, .. } = cast;
        let Lowered { tree, twin } = self.expr(expr);
        let line = self.line(Spans::of(expr).first);
        self.tied(cast, "number", |fact| tree!(Cast, tree, fact, line), quote!(#twin #as_token #ty))
    }

    fn tuple(&mut self, syn::ExprTuple { paren_token, elems, .. }: &syn::ExprTuple) -> Lowered {
        let (trees, twins) = self.list(elems);
        let twin = quote_spanned!(paren_token.span.join()=> (#(#twins,)*));
        Lowered { tree: tree!(Tuple, trees), twin }
    }

    fn array(&mut self, syn::ExprArray { bracket_token, elems, .. }: &syn::ExprArray) -> Lowered {
        let (trees, twins) = self.list(elems);
        let twin = quote_spanned!(bracket_token.span.join()=> [#(#twins),*]);
        Lowered { tree: tree!(Array, trees), twin }
    }

    fn repeat(&mut self, repeat: &syn::ExprRepeat) -> Lowered {
        let syn::ExprRepeat { bracket_token, expr, len, .. } = repeat;
        let Lowered { tree, twin } = self.expr(expr);
        let twin = quote_spanned!(bracket_token.span.join()=> [#twin; #len]);
        self.tied(repeat, "length", |fact| tree!(Repeat, tree, fact), twin)
    }

    fn structure(&mut self, literal: &syn::ExprStruct) -> Lowered {
        let (trees, twins) = self.list(literal.fields.iter().map(|field| &field.expr));
        let members: Vec<_> = literal.fields.iter().map(|field| &field.member).collect();
        let names = members.iter().map(|member| member_name(member));
        let (rest, rest_twin) = self.optional_value(literal.rest.as_deref());
        let rest_twin = rest_twin.iter();
        let path = syn::ExprPath { attrs: Vec::new(), qself: literal.qself.clone(), path: literal.path.clone() };
        let twin = quote_spanned!(literal.brace_token.span.join()=> #path { #(#members: #twins,)* #(..#rest_twin)* });
        let constructor = self.constructor_path(&path, Fields::Record);
        let twin = constructor.around(Spans::of(literal), twin);
        self.tied(literal, "shape", |fact| constructor.literal(fact, names, &trees, rest), twin)
    }

    fn range(&mut self, range: &syn::ExprRange) -> Lowered {
        let syn::ExprRange { start, limits, end, .. } = range;
        let (start, start_twin) = self.optional_value(start.as_deref());
        let (end, end_twin) = self.optional_value(end.as_deref());
        let inclusive = matches!(limits, syn::RangeLimits::Closed(_));
        Lowered { tree: tree!(Range, start, end, inclusive), twin: quote!(#start_twin #limits #end_twin) }
    }

    /// A base that was coerced may have a field of this name both before and after, so its type is a fact.
    fn field(&mut self, field: &syn::ExprField) -> Lowered {
        let syn::ExprField { base, dot_token, member, .. } = field;
        let Lowered { tree, mut twin } = self.expr(base);
        let name = member_name(member);
        let ty = match self.analysis.local_path(base) {
            _ if self.author != Author::User || self.is_captured(base) => None,
            // Borrowing the path here would change what a closure captures.
            Some(path) => Some(self.path_type(path)),
            None => {
                let at = Spans::of(base);
                let (fact, slot) = self.simple_fact("type_of");
                let base = at.call("at", quote!(#slot, &(#twin)));
                twin = quote_spanned!(at.first=> (*#base));
                Some(fact)
            }
        };
        Lowered { tree: tree!(Field, tree, name, ty), twin: quote!(#twin #dot_token #member) }
    }

    fn path_type(&mut self, path: LocalPath) -> u32 {
        let ty = self.type_of(&path);
        let key = (path.local, path.fields);
        let fact = self.path_types.get(&key).copied().unwrap_or_else(|| self.add_fact(quote!(__amp::type_of(#ty))));
        self.path_types.insert(key, fact);
        fact
    }

    fn index(&mut self, index: &syn::ExprIndex) -> Lowered {
        let Lowered { tree: base, twin: base_twin } = self.expr(&index.expr);
        let slot = self.slots.add();
        let Lowered { tree: position, twin: position_twin } = self.operand(&index.index, "right", &slot);
        let fact = self.add_fact(Spans::of(index).late_method(quote!((&&&&#slot).indexing()), "fact"));
        let at = Spans::of(&index.expr);
        let base_twin = at.call("left_at", quote!(#slot, &(#base_twin)));
        let mut position_twin = Spans::of(&index.index).call("right", quote!(#slot, #position_twin));
        // A kernel's parameter may have no type yet, and the probes that follow need the element's.
        if let [Some(Variable::Capture(_)), Some(Variable::Local(local))] =
            [&index.expr, &index.index].map(|it| self.analysis.name(bare(it)).map(|name| name.variable))
            && local < self.analysis.parameters
        {
            let position = private("position", 0);
            let number = quote!({ let #position = #position_twin; (&&#slot).as_number(#position) });
            position_twin = quote_spanned!(Spans::of(&index.index).first=> (#number));
        }
        let mut twin = quote_spanned!(at.first=> (*#base_twin));
        twin.extend(quote_spanned!(index.bracket_token.span.join()=> [#position_twin]));
        let line = self.line(at.first);
        Lowered { tree: tree!(Index, base, position, fact, line), twin }
    }

    fn borrow(&mut self, borrow: &syn::ExprReference) -> Lowered {
        let syn::ExprReference { and_token, mutability, expr, .. } = borrow;
        let Lowered { tree, twin } = self.expr(expr);
        let tree = if mutability.is_some() { tree!(BorrowMut, tree) } else { tree!(Borrow, tree) };
        // In `f(&g())`, rustc expects of `g()` the type that `f` wants after a deref coercion. That must not reach the slot.
        let is_call = matches!(bare(expr), Expr::Call(_) | Expr::MethodCall(_));
        let twin = if is_call { quote_spanned!(Spans::of(expr).last=> (#twin,).0) } else { twin };
        Lowered { tree, twin: quote!(#and_token #mutability #twin) }
    }

    fn assignment(&mut self, assignment: &syn::ExprAssign) -> Lowered {
        let syn::ExprAssign { left, eq_token, right, .. } = assignment;
        let Lowered { tree: place, twin: mut place_twin } = self.expr(left);
        let Lowered { tree, twin } = self.expr(right);
        if self.is_captured(left) {
            let reference = self.replaced(left, true, quote!(&mut (#place_twin)));
            place_twin = quote_spanned!(Spans::of(left).first=> *#reference);
        }
        let line = self.line(eq_token.span);
        Lowered { tree: tree!(Assign, place, tree, line), twin: quote!(#place_twin #eq_token #twin) }
    }

    /// Whether a place is a capture of the kernel, or a part of one.
    pub(super) fn is_captured(&self, place: &Expr) -> bool {
        match bare(place) {
            place if let Some(name) = self.analysis.name(place) => matches!(name.variable, Variable::Capture(_)),
            Expr::Field(syn::ExprField { base, .. })
            | Expr::Index(syn::ExprIndex { expr: base, .. })
            | Expr::Reference(syn::ExprReference { expr: base, .. })
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: base, .. }) => self.is_captured(base),
            _ => false,
        }
    }

    /// The twin of a `&mut` to a place that is overwritten whole. It compiles only if no array would be replaced.
    pub(super) fn replaced(&mut self, place: &Expr, is_captured: bool, reference: TokenStream) -> TokenStream {
        let at = Spans::of(place);
        let probe = if is_captured { quote!(replaced_capture) } else { quote!(replaced) };
        let (_, slot) = self.fact(|slot| {
            let check = at.check(quote!((&&&#slot).#probe()));
            quote_spanned!(at.last=> { #check __amp::Fact::Plain })
        });
        at.call("at_mut", quote!(#slot, #reference))
    }
}

/// A closure that reads a constant. The `&` is the user's, so that the lint on a `static mut` applies.
fn reader(constant: impl ToTokens) -> TokenStream {
    let reference = quote_spanned!(Spans::of(&constant).first=> &(#constant));
    quote!(|| __amp::bits(#reference))
}
