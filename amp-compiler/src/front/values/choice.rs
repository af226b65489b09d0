//! Branching on what is known only at run time: which place a reference names, and which variant an enum has.

use amp_syntax::tree::BinaryOp;

use super::{Flow, Place, Values};
use crate::front::builder::{Builder, Emitter, Stop};
use crate::ir::{Block, Statement};

/// Runs `act` on the place, or on each alternative of a choice, under the test that picks it.
pub fn for_each_alternative<E: Emitter>(
    cx: &mut E,
    place: &Place,
    act: &mut dyn FnMut(&mut E, &Place) -> Flow<()>,
) -> Flow<()> {
    let Place::Choice(selector, alternatives) = place else { return act(cx, place) };
    // An `else` shows the barrier check that one of two buffers is always picked. Otherwise the
    // reference from a loop's previous iteration would seem to survive.
    let is_pair = cx.ir().is_tiled() && alternatives.len() == 2 && !alternatives.contains(&Place::Absent);
    let mut continues = false;
    let mut first_arm = None;
    for (number, alternative) in (0..).zip(alternatives).filter(|(_, place)| **place != Place::Absent) {
        let chosen = cx.ir().with_constant(BinaryOp::Eq, *selector, number);
        let (block, end) = cx.nested(|cx| for_each_alternative(cx, alternative, act))?;
        continues |= end.is_some();
        match first_arm.take() {
            Some((first, then)) => cx.ir().push(Statement::If(first, then, block)),
            None if is_pair => first_arm = Some((chosen, block)),
            None => cx.ir().push(Statement::If(chosen, block, Block::new())),
        }
    }
    if continues { Ok(()) } else { Err(Stop::Diverged) }
}

/// [`Values`], or something that owns it. These methods take closures, which may need the whole owner.
pub trait HasValues: Emitter {
    fn values(&mut self) -> &mut Values;

    /// What `compute` gives for the place, or for the alternative that a choice picks.
    fn choose(&mut self, place: &Place, compute: &mut dyn FnMut(&mut Self, &Place) -> Flow) -> Flow {
        if !matches!(place, Place::Choice(..)) {
            return compute(self, place);
        }
        let mut result = None;
        for_each_alternative(self, place, &mut |cx, alternative| {
            let value = compute(cx, alternative)?;
            cx.values().merge(&mut result, value, "result")
        })?;
        self.values().load(&result.ok_or(Stop::Diverged)?)
    }

    /// Runs `act` on the fields of each variant that `is_wanted`, under the test for that variant.
    fn for_each_variant(
        &mut self,
        place: &Place,
        is_wanted: impl Fn(&Place) -> bool,
        mut act: impl FnMut(&mut Self, usize, Place) -> Flow<()>,
    ) -> Flow<()> {
        for variant in 0..place.variants().len() {
            let payload = self.values().payload(place.clone(), variant)?;
            if is_wanted(&payload) {
                let holds = self.values().is_variant(place, variant)?;
                self.only_if(holds, |cx| act(cx, variant, payload))?;
            }
        }
        Ok(())
    }
}

impl<T: HasValues> Emitter for T {
    fn ir(&mut self) -> &mut Builder {
        &mut self.values().ir
    }
}

impl HasValues for Values {
    fn values(&mut self) -> &mut Values {
        self
    }
}
