//! Glob imports in a body.
//!
//! A glob hides the variables outside its block that have the names of its items. It is taken to hide none that is used.
//! In an `amp!` closure, a name from a glob passes for a capture, so the captures are looked up with all the globs in force.

use syn::{Ident, ItemUse};

use super::Resolver;
use crate::analysis::Glob;
use crate::spelling::is_capitalised;
use crate::syntax::{glob_paths, last_name};

/// A glob whose block is being visited.
pub(super) struct OpenGlob {
    number: usize,
    /// Locals from this one on are declared inside the block.
    first_local: usize,
}

fn exclude(glob: &mut Glob, name: &Ident) {
    if name != "self" && !glob.excluded.contains(name) {
        glob.excluded.push(name.clone());
    }
}

impl Resolver {
    pub(super) fn open_globs(&mut self, item: &ItemUse) {
        for mut path in glob_paths(&item.tree) {
            // An enum's variants can hide no variable.
            if is_capitalised(last_name(&path)) {
                self.scopes.declare_variants();
                continue;
            }
            path.leading_colon = item.leading_colon;
            let mut glob = Glob { path, is_for_captures: self.has_captures, excluded: Vec::new(), item };
            self.outer_uses.iter().for_each(|earlier| exclude(&mut glob, &earlier.root));
            self.globs.push(OpenGlob { number: self.analysis.globs.len(), first_local: self.analysis.locals.len() });
            self.analysis.globs.push(glob);
        }
    }

    pub(super) fn note_local(&mut self, local: usize, name: &Ident) {
        for open in self.globs.iter().filter(|open| local < open.first_local) {
            exclude(&mut self.analysis.globs[open.number], name);
        }
    }

    /// A capture must not come from a glob whose block has ended, unless one like it is in force.
    pub(super) fn note_capture(&mut self, name: &Ident) {
        let all = &mut self.analysis.globs;
        let spelling = |glob: &Glob| quote::ToTokens::to_token_stream(&glob.path).to_string();
        let open: Vec<_> = self.globs.iter().map(|open| spelling(&all[open.number])).collect();
        all.iter_mut().filter(|glob| !open.contains(&spelling(glob))).for_each(|glob| exclude(glob, name));
    }
}
