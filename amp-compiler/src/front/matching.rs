//! Testing a place against a pattern, and finding what the pattern's names stand for.
//!
//! A test has no effects. A pattern with `|` in it is tried as several patterns, one for each way
//! of picking its alternatives, unless it makes no difference which one matches.

use amp_syntax::Scalar;
use amp_syntax::tree::{BinaryOp, Binding, Bound, Constructor, Local, Pattern};

use super::place::{Form, Place};
use super::{Flow, Specialiser};
use crate::ir::Value;

/// The most ways in which one pattern may be tried.
const MAX_WAYS: usize = 256;

/// For each `|` that is tried one alternative at a time, which one.
pub(super) type Picks = Vec<(*const Pattern, &'static Pattern)>;

/// A name of a pattern, and the place that it takes its value from.
#[derive(Clone)]
pub(super) struct Name {
    pub local: Local,
    pub is_mutable: bool,
    pub source: Place,
}

fn picked(picks: &Picks, pattern: &'static Pattern) -> Option<&'static Pattern> {
    picks.iter().find(|(or, _)| std::ptr::eq(*or, pattern)).map(|(_, alternative)| *alternative)
}

impl Specialiser {
    /// Whether no value matches two of these.
    fn are_disjoint(&self, alternatives: &[Pattern]) -> bool {
        let key = |pattern: &Pattern| match *pattern {
            Pattern::Equal(Bound::Number(text)) => Some(text),
            Pattern::Named(path, Pattern::Fields([])) => self.own_name(path),
            _ => None,
        };
        let keys: Vec<_> = alternatives.iter().map(key).collect();
        keys.iter().enumerate().all(|(k, key)| key.is_some() && !keys[..k].contains(key))
    }

    /// The ways to try a pattern, in order. A guard runs once for each way that matches.
    pub(super) fn ways(&self, pattern: &'static Pattern, has_guard: bool) -> Flow<Vec<Picks>> {
        let mut ways = vec![Picks::new()];
        match pattern {
            Pattern::Or(each)
                if has_guard && !self.are_disjoint(each) || pattern.any(&|it| matches!(it, Pattern::Bind(..))) =>
            {
                ways.clear();
                for alternative in *each {
                    let inner = self.ways(alternative, has_guard)?.into_iter();
                    ways.extend(inner.map(|picks| [picks, vec![(std::ptr::from_ref(pattern), alternative)]].concat()));
                }
            }
            Pattern::Or(_) => {}
            _ => {
                for part in pattern.parts() {
                    let inner = self.ways(part, has_guard)?;
                    ways =
                        ways.iter().flat_map(|way| inner.iter().map(move |more| [&way[..], more].concat())).collect();
                    ways.truncate(MAX_WAYS + 1);
                }
            }
        }
        if ways.len() > MAX_WAYS {
            return self.error(format!("this pattern has more than {MAX_WAYS} alternatives; split it"));
        }
        Ok(ways)
    }

    pub(super) fn test(&mut self, pattern: &'static Pattern, place: Place, picks: &Picks) -> Flow<Value> {
        if place == Place::Absent {
            return Ok(self.integer(0, Scalar::Bool));
        }
        match *pattern {
            Pattern::Or(_) if let Some(alternative) = picked(picks, pattern) => self.test(alternative, place, picks),
            Pattern::Or(alternatives) => {
                let none = self.integer(0, Scalar::Bool);
                alternatives.iter().try_fold(none, |any, alternative| {
                    self.lazily(BinaryOp::BitOr, any, |this| this.test(alternative, place.clone(), picks))
                })
            }
            Pattern::Equal(Bound::Constant(fact)) if !self.is_scalar_constant(fact) => {
                self.constant_place(fact).and_then(|it| self.equals(place, it))
            }
            Pattern::Equal(bound) => self.compares(place, BinaryOp::Eq, Some(bound)),
            Pattern::Range(low, high, inclusive) => {
                let above = self.compares(place.clone(), BinaryOp::Ge, low)?;
                let below = self.compares(place, if inclusive { BinaryOp::Le } else { BinaryOp::Lt }, high)?;
                Ok(self.raw(BinaryOp::BitAnd, above, below))
            }
            _ => {
                let place = self.as_matched(place, pattern)?;
                let has_form = self.has_form(pattern, &place)?;
                self.lazily(BinaryOp::BitAnd, has_form, |this| {
                    let all = this.integer(1, Scalar::Bool);
                    this.parts_matched(pattern, place)?.into_iter().try_fold(all, |all, (pattern, part)| {
                        this.lazily(BinaryOp::BitAnd, all, |this| this.test(pattern, part, picks))
                    })
                })
            }
        }
    }

    /// Whether the place has the pattern's variant or length.
    fn has_form(&mut self, pattern: &'static Pattern, place: &Place) -> Flow<Value> {
        match *pattern {
            Pattern::Named(path, fields) if let Some(variant) = self.variant_matched(place, path, fields)? => {
                self.is_variant(place, variant)
            }
            Pattern::Slice(before, rest, after) => {
                let len = self.len(place.clone())?;
                let wanted = self.integer((before.len() + after.len()) as i128, Scalar::Usize);
                Ok(self.raw(if rest.is_some() { BinaryOp::Ge } else { BinaryOp::Eq }, len, wanted))
            }
            _ => Ok(self.integer(1, Scalar::Bool)),
        }
    }

    /// The variant that a pattern names; none if it names a struct.
    fn variant_matched(&self, place: &Place, path: Constructor, fields: &Pattern) -> Flow<Option<usize>> {
        let form = self.form_behind(place).filter(|form| !form.variants.is_empty());
        form.map(|form| self.variant_of(&form, path, &fields.field_names())).transpose()
    }

    /// Each pattern directly inside one, with the place that it is matched against.
    fn parts_matched(&mut self, pattern: &'static Pattern, place: Place) -> Flow<Vec<(&'static Pattern, Place)>> {
        match *pattern {
            Pattern::Named(path, fields) => match self.variant_matched(&place, path, fields)? {
                Some(variant) => self.payload(place, variant).and_then(|payload| self.parts_matched(fields, payload)),
                None => self.parts_matched(fields, place),
            },
            Pattern::Tuple(before, after) => {
                let place = self.peel(place, 0);
                let len = self.sequence_len(&place)?.0;
                let each = before.iter().enumerate().chain((len - after.len()..).zip(after));
                each.map(|(k, part)| Ok((part, self.field(place.clone(), &k.to_string())?))).collect()
            }
            Pattern::Fields(fields) => {
                fields.iter().map(|(name, field)| Ok((field, self.field(place.clone(), name)?))).collect()
            }
            Pattern::Slice(before, rest, after) => self.slice_parts(place, before, rest, after),
            Pattern::Deref(inner) => Ok(vec![(inner, self.peel(place.clone(), self.depth(&place).saturating_sub(1)))]),
            Pattern::Typed(inner, Some(fact)) => Ok(vec![(inner, self.coerce(place, fact, false)?)]),
            Pattern::Typed(inner, None) => Ok(vec![(inner, self.doubt(place))]),
            _ => Ok(pattern.parts().into_iter().map(|part| (part, place.clone())).collect()),
        }
    }

    fn compares(&mut self, place: Place, op: BinaryOp, bound: Option<Bound>) -> Flow<Value> {
        let Some(bound) = bound else { return Ok(self.integer(1, Scalar::Bool)) };
        let value = self.scalar(place)?;
        let scalar = self.scalar_of(value);
        let bits = match bound {
            Bound::Number(text) => self.parse(text, scalar)?,
            Bound::Constant(fact) => self.constant_bits(fact)?,
        };
        // `usize::MAX` as a bound is no fault.
        if !scalar.fits_device(bits) {
            return Ok(self.compare_wide(op, value, bits));
        }
        let bound = self.literal(bits, scalar);
        Ok(self.raw(op, value, bound))
    }

    /// Whether a place is structurally equal to a constant.
    fn equals(&mut self, place: Place, constant: Place) -> Flow<Value> {
        let identity = |form: &Form| form.user.as_ref().map(|user| user.identity);
        let wanted = self.form_behind(&constant).and_then(|form| identity(&form));
        let place = self.through_deref(place, false, &|form| identity(form) == wanted)?;
        let (mut all, mut pairs) = (self.integer(1, Scalar::Bool), Vec::new());
        if constant.form().is_some_and(|form| !form.variants.is_empty()) {
            let variant = self.scalar(constant.parts()[0].clone())?;
            let variant = self.module.constant(variant).unwrap_or(0) as usize;
            all = self.is_variant(&place, variant)?;
            pairs.push((self.payload(place, variant)?, self.payload(constant, variant)?));
        } else if let Ok((len, _)) = self.sequence_len(&constant) {
            for k in 0..len {
                pairs.push((self.nth(place.clone(), k)?, self.nth(constant.clone(), k)?));
            }
        } else {
            let (value, constant) = (self.scalar(place)?, self.scalar(constant)?);
            all = self.raw(BinaryOp::Eq, value, constant);
        }
        pairs.into_iter().try_fold(all, |all, (a, b)| self.lazily(BinaryOp::BitAnd, all, |this| this.equals(a, b)))
    }

    /// Adds the names of a pattern that has matched. `borrowed` is set once it has stepped through a reference.
    pub(super) fn collect_names(
        &mut self,
        (pattern, place): (&'static Pattern, Place),
        borrowed: bool,
        picks: &Picks,
        names: &mut Vec<Name>,
    ) -> Flow<()> {
        let borrowed = match *pattern {
            _ if !pattern.any(&|part| matches!(part, Pattern::Bind(..))) => return Ok(()),
            Pattern::Bind(local, binding, ty) => {
                let place = self.present(place)?;
                let source = match binding {
                    Binding::Value if borrowed => place.reference(),
                    // In edition 2021, `mut` makes a binding copy again.
                    Binding::Value | Binding::Mutable => place,
                    Binding::Reference => self.borrow(&place)?,
                    Binding::MutableReference => self.writable(place)?.reference(),
                };
                let source = ty.map_or(Ok(source.clone()), |fact| self.coerce(source, fact, false))?;
                names.push(Name { local, is_mutable: binding == Binding::Mutable, source });
                return Ok(());
            }
            Pattern::Or(_) if let Some(alternative) = picked(picks, pattern) => {
                return self.collect_names((alternative, place), borrowed, picks, names);
            }
            Pattern::At(..) | Pattern::Typed(..) => borrowed,
            Pattern::Deref(_) => false,
            _ => borrowed || self.depth(&place) > 0,
        };
        let place = self.present(place).and_then(|place| self.as_matched(place, pattern))?;
        let mut parts = self.parts_matched(pattern, place)?;
        // The inner names are copied before the outer one moves the whole.
        if matches!(pattern, Pattern::At(..)) {
            parts.reverse();
        }
        parts.into_iter().try_for_each(|part| self.collect_names(part, borrowed, picks, names))
    }
}
