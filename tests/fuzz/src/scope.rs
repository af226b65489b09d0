//! Which places a program may read, write or move at the point being generated.
//!
//! This only approximates the borrow checker. Plain rustc has the last word, and what it refuses is generated anew.

use crate::types::{arguments, is_copy, may_borrow};

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    /// A move, or a copy.
    Take,
}

#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: String,
    variable: String,
    /// What a move takes: `text`, up to the first step that nothing can be moved out of.
    owner: String,
    writable: bool,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: String,
    mutable: bool,
    borrows: Vec<(Place, Access)>,
}

#[derive(Clone, Default)]
pub enum Boundary {
    #[default]
    Block,
    Label(String),
    Loop(String),
    /// `kind` is `Fn`, `FnMut`, `FnOnce`, or `Other` for an `FnMut` that doesn't return a `u32`.
    Closure {
        kind: String,
        moves: bool,
    },
}

#[derive(Clone, Default)]
struct Frame {
    boundary: Boundary,
    variables: Vec<Variable>,
    first_use: usize,
}

#[derive(Clone, Default)]
pub struct Scope {
    frames: Vec<Frame>,
    uses: Vec<(Place, Access)>,
    /// The places that have been moved, and the variables whose borrows have ended.
    gone: Vec<String>,
}

impl Scope {
    pub fn open(&mut self) {
        self.frames.push(Frame { first_use: self.uses.len(), ..Frame::default() });
    }

    pub fn close(&mut self) {
        let frame = self.frames.pop().expect("braces are balanced");
        if let Boundary::Closure { moves: true, .. } = frame.boundary {
            for (place, _) in self.uses.split_off(frame.first_use) {
                if !is_copy(&place.ty) {
                    self.record(&place, Access::Take);
                }
            }
        }
    }

    pub fn set_boundary(&mut self, boundary: Boundary) {
        self.innermost().boundary = boundary;
    }

    fn innermost(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the function's body is open")
    }

    /// A point in time, for [`Self::declare`].
    pub fn now(&self) -> usize {
        self.uses.len()
    }

    /// A reference or a closure is taken to borrow everything used `since`.
    pub fn declare(&mut self, name: &str, ty: &str, mutable: bool, since: usize) {
        let borrows = self.uses.get(since..).filter(|_| may_borrow(ty)).unwrap_or_default().to_vec();
        self.innermost().variables.push(Variable { name: name.into(), ty: ty.into(), mutable, borrows });
    }

    pub fn record(&mut self, place: &Place, access: Access) {
        let access = if access == Access::Take && is_copy(&place.ty) { Access::Read } else { access };
        if access == Access::Take {
            self.gone.push(place.owner.clone());
        }
        let conflicts = |(held, how): &(Place, Access)| {
            overlap(&held.owner, &place.owner) && (access != Access::Read || *how == Access::Write)
        };
        let variables = self.frames.iter().flat_map(|frame| &frame.variables);
        self.gone.extend(variables.filter(|v| v.borrows.iter().any(conflicts)).map(|v| v.name.clone()));
        self.uses.push((place.clone(), access));
    }

    /// The places that allow `access`, innermost first. Array elements are reached by `index`.
    pub fn places(&self, access: Access, index: &str) -> Vec<Place> {
        let mut places = self.declared(access, index);
        places.retain(|place| !self.gone.iter().any(|gone| overlap(gone, &place.owner)));
        places
    }

    /// The places that have been moved, and could be assigned again.
    pub fn vacant(&self) -> Vec<Place> {
        let mut places = self.declared(Access::Write, "0");
        places.retain(|place| self.gone.contains(&place.text));
        places
    }

    fn declared(&self, access: Access, index: &str) -> Vec<Place> {
        let (mut found, mut may_move, mut may_write) = (Vec::new(), true, true);
        for frame in self.frames.iter().rev() {
            let mut places = Vec::new();
            for Variable { name, ty, mutable, .. } in frame.variables.iter().rev() {
                let [text, variable, owner] = [name; 3].map(String::clone);
                add_parts(Place { text, ty: ty.clone(), variable, owner, writable: *mutable }, index, &mut places);
            }
            found.extend(places.into_iter().filter(|place| match access {
                Access::Read => true,
                Access::Write => may_write && place.writable,
                Access::Take => is_copy(&place.ty) || may_move && place.text == place.owner,
            }));
            match &frame.boundary {
                Boundary::Loop(_) => may_move = false,
                Boundary::Closure { kind, .. } => {
                    may_move &= kind == "FnOnce";
                    may_write &= kind != "Fn";
                }
                Boundary::Block | Boundary::Label(_) => {}
            }
        }
        found
    }

    /// The jumps that are allowed here.
    pub fn jumps(&self) -> Vec<String> {
        let mut jumps = Vec::new();
        for frame in self.frames.iter().rev() {
            match &frame.boundary {
                Boundary::Block => {}
                Boundary::Label(label) => jumps.push(format!("break '{label}")),
                Boundary::Loop(label) => jumps.extend([format!("break '{label}"), format!("continue '{label}")]),
                Boundary::Closure { kind, .. } => {
                    jumps.extend((kind != "Other").then(|| "return 9u32".into()));
                    return jumps;
                }
            }
        }
        jumps.push("return".into());
        jumps
    }
}

impl Place {
    pub fn is_variable(&self) -> bool {
        self.text == self.variable
    }
}

fn overlap(a: &str, b: &str) -> bool {
    let within = |part: &str, whole| part.strip_prefix(whole).is_some_and(|s| s.is_empty() || s.starts_with('.'));
    within(a, b) || within(b, a)
}

fn add_parts(place: Place, index: &str, places: &mut Vec<Place>) {
    let mut add = |suffix: &str, ty: String, separable: bool| {
        let text = format!("{}{suffix}", place.text);
        let owner = if separable && place.text == place.owner { text.clone() } else { place.owner.clone() };
        add_parts(Place { text, ty, owner, ..place.clone() }, index, places);
    };
    if let Some((t, u)) = arguments("($T, $U)", &place.ty) {
        add(".0", t, true);
        add(".1", u, true);
    } else if let Some((t, _)) = arguments("Pair<$T>", &place.ty) {
        add(".first", t.clone(), true);
        add(".second", t, true);
    } else if let Some((t, _)) = arguments("[$T; 3]", &place.ty) {
        add(&format!("[{index}]"), t, false);
    } else if let Some((t, _)) = arguments("Guard<_, $T>", &place.ty) {
        add(".1", t, false);
    } else if place.ty == "D<_>" {
        add(".id", "u32".into(), false);
    } else if let Some(target) = place.ty.strip_prefix('&') {
        let (ty, writable) = (target.trim_start_matches("mut ").into(), target.starts_with("mut "));
        add_parts(Place { text: format!("(*{})", place.text), ty, writable, ..place.clone() }, index, places);
    }
    places.push(place);
}
