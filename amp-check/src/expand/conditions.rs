//! `#[cfg]` and `#[cfg_attr]`.

use proc_macro2::TokenStream;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, Meta, Token};

use super::{Answers, Questions};
use crate::restriction::{is_for_tests, is_specifier};

/// Removes what is configured out, and the attributes that say so. A condition that rustc has yet to be asked fails.
pub(super) struct Configure<'a> {
    pub answers: &'a Answers,
    pub questions: &'a mut Questions,
}

impl Configure<'_> {
    fn holds(&mut self, condition: TokenStream) -> bool {
        let text = condition.to_string();
        let known = self.answers.conditions.iter().find(|(asked, _)| asked.to_string() == text);
        if known.is_none() && !self.questions.conditions.iter().any(|asked| asked.to_string() == text) {
            self.questions.conditions.push(condition);
        }
        known.is_some_and(|(_, holds)| *holds)
    }

    /// Applies a node's attributes, and says whether it stays.
    fn apply(&mut self, attributes: &mut Vec<Attribute>) -> bool {
        let mut pending: Vec<_> = attributes.drain(..).rev().collect();
        while let Some(attribute) = pending.pop() {
            match &attribute.meta {
                Meta::List(list) if list.path.is_ident("cfg") => {
                    if !self.holds(list.tokens.clone()) {
                        return false;
                    }
                }
                Meta::List(list)
                    if list.path.is_ident("cfg_attr")
                        && let Ok((test, metas)) = list.parse_args_with(conditional) =>
                {
                    if self.holds(test) {
                        pending.extend(metas.into_iter().rev().map(|meta| Attribute { meta, ..attribute.clone() }));
                    }
                }
                _ => attributes.push(attribute),
            }
        }
        true
    }

    /// `visit` visits one node.
    pub fn keeps(&mut self, visit: impl FnOnce(&mut OwnAttributes<'_>)) -> bool {
        let mut keeps = true;
        visit(&mut OwnAttributes(Some(&mut |attributes| keeps = self.apply(attributes))));
        keeps
    }

    pub fn items(&mut self, items: &mut Vec<syn::Item>) {
        items.retain_mut(|item| {
            // What is for tests alone is host code, and this is the last sign of that.
            if let syn::Item::Mod(module) = item
                && module.content.is_some()
                && is_for_tests(&module.attrs)
                && !module.attrs.iter().any(is_specifier)
            {
                module.attrs.push(syn::parse_quote!(#[restrict(cpu)]));
            }
            self.keeps(|own| own.visit_item_mut(item))
        });
    }

    fn list<T, P: Default>(&mut self, list: &mut Punctuated<T, P>, visit: fn(&mut OwnAttributes<'_>, &mut T)) {
        let pairs = std::mem::take(list).into_pairs();
        *list = pairs.filter_map(|mut pair| self.keeps(|own| visit(own, pair.value_mut())).then_some(pair)).collect();
    }
}

fn conditional(input: ParseStream) -> syn::Result<(TokenStream, Vec<Meta>)> {
    let condition =
        std::iter::from_fn(|| (!input.peek(Token![,])).then(|| input.parse::<proc_macro2::TokenTree>().ok())?);
    let condition = condition.collect();
    input.parse::<Token![,]>()?;
    Ok((condition, Punctuated::<Meta, Token![,]>::parse_terminated(input)?.into_iter().collect()))
}

/// Hands over the attributes of the node that it visits, which syn visits first.
pub(super) struct OwnAttributes<'a>(pub Option<Change<'a>>);

type Change<'a> = &'a mut dyn FnMut(&mut Vec<Attribute>);

impl VisitMut for OwnAttributes<'_> {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        self.0.take().into_iter().for_each(|take| take(attributes));
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            _ if self.0.is_none() => {}
            // syn gives a statement's attributes to its first operand.
            Expr::Assign(syn::ExprAssign { attrs, left, .. })
            | Expr::Binary(syn::ExprBinary { attrs, left, .. })
            | Expr::Cast(syn::ExprCast { attrs, expr: left, .. })
                if attrs.is_empty() =>
            {
                self.visit_expr_mut(left);
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_block_mut(&mut self, _: &mut syn::Block) {}
}

/// A method for each node with a list whose members may have a `#[cfg]`.
macro_rules! lists {
    ($($method:ident($node:ident): $field:ident $kind:tt $visit:ident;)*) => {$(
        fn $method(&mut self, node: &mut syn::$node) {
            lists!(@$kind self, node.$field, $visit);
            visit_mut::$method(self, node);
        }
    )*};
    (@, $this:ident, $list:expr, $visit:ident) => { $this.list(&mut $list, |own, it| own.$visit(it)) };
    (@* $this:ident, $list:expr, $visit:ident) => { $list.retain_mut(|it| $this.keeps(|own| own.$visit(it))) };
}

impl VisitMut for Configure<'_> {
    lists! {
        visit_block_mut(Block): stmts * visit_stmt_mut;
        visit_expr_array_mut(ExprArray): elems, visit_expr_mut;
        visit_expr_call_mut(ExprCall): args, visit_expr_mut;
        visit_expr_closure_mut(ExprClosure): inputs, visit_pat_mut;
        visit_expr_match_mut(ExprMatch): arms * visit_arm_mut;
        visit_expr_method_call_mut(ExprMethodCall): args, visit_expr_mut;
        visit_expr_struct_mut(ExprStruct): fields, visit_field_value_mut;
        visit_expr_tuple_mut(ExprTuple): elems, visit_expr_mut;
        visit_fields_named_mut(FieldsNamed): named, visit_field_mut;
        visit_fields_unnamed_mut(FieldsUnnamed): unnamed, visit_field_mut;
        visit_generics_mut(Generics): params, visit_generic_param_mut;
        visit_item_enum_mut(ItemEnum): variants, visit_variant_mut;
        visit_item_impl_mut(ItemImpl): items * visit_impl_item_mut;
        visit_item_trait_mut(ItemTrait): items * visit_trait_item_mut;
        visit_pat_struct_mut(PatStruct): fields, visit_field_pat_mut;
        visit_signature_mut(Signature): inputs, visit_fn_arg_mut;
    }

    fn visit_item_mod_mut(&mut self, module: &mut syn::ItemMod) {
        module.content.iter_mut().for_each(|(_, items)| self.items(items));
        visit_mut::visit_item_mod_mut(self, module);
    }

    fn visit_file_mut(&mut self, file: &mut syn::File) {
        self.items(&mut file.items);
        visit_mut::visit_file_mut(self, file);
    }
}
