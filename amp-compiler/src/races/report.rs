//! The words of a race's fault.

use amp_syntax::{Kind, Location, MAX_RANK, Scalar, Type};

use super::sites::{Site, Sites};
use super::trace::{Meeting, Touch};
use crate::ir::{Memory, Module, ShadowWord};

/// A race that is known before its launch runs.
#[derive(Debug)]
pub struct Race {
    /// The line of one access.
    pub location: Location,
    /// The thread that makes it, with `x` first.
    pub thread: [usize; MAX_RANK],
    /// What to tell the user.
    pub message: String,
}

/// An index as the user writes it, such as `7` or `[2, 7]`. `axes` has the last axis first.
pub fn show_index(axes: &[usize]) -> String {
    if let [index] = axes { index.to_string() } else { format!("{:?}", Vec::from_iter(axes.iter().rev())) }
}

pub(super) fn name(module: &Module, sites: &Sites, memory: Memory) -> String {
    match sites.declarations.get(&memory) {
        Some(line) => format!("the tile memory from {line}"),
        None => format!("`{}`", module[memory].name),
    }
}

/// One side of a race.
pub(super) struct Access {
    pub who: String,
    pub writes: bool,
}

impl Access {
    pub fn by(thread: &[usize], writes: bool) -> Self {
        Self { who: format!("thread {}", show_index(thread)), writes }
    }
}

/// What is known of a race at one site before any launch.
#[derive(Clone, Debug)]
pub(super) struct Report {
    name: String,
    /// For tile memory, whether it has several elements.
    in_tile: Option<bool>,
    element: &'static Type,
    has_host_layout: bool,
    /// Whether the user has tiled the launch.
    is_tiled: bool,
    /// Whether there is an `Atomic` for the scalar, and whether any thread updates it in place.
    has_atomic: bool,
    is_updated: bool,
    line: Location,
    writes: bool,
    /// Where else a thread may have read, and where it may have written.
    other_lines: [Vec<Location>; 2],
}

impl Report {
    pub fn new<'a>(module: &Module, sites: &Sites, site: &Site, others: impl Iterator<Item = &'a Site>) -> Self {
        let (name, in_tile) = match site.memory {
            Memory::Array(_) => (module[site.memory].name.clone(), None),
            Memory::Tile(index) => (name(module, sites, site.memory), Some(module.tile_memory[index].len > 1)),
        };
        let mut other_lines = [Vec::new(), Vec::new()];
        for other in others {
            let lines = &mut other_lines[usize::from(other.writes)];
            lines.extend((!lines.contains(&other.line)).then_some(other.line));
        }
        let element = module[site.memory].element;
        Self {
            name,
            in_tile,
            element,
            has_host_layout: module.target.has_host_layout(element),
            is_tiled: module.tile.is_some() && !module.location.in_library,
            has_atomic: matches!(module.scalar(site.value), Scalar::U32 | Scalar::I32 | Scalar::F32),
            is_updated: sites.of(site.memory).any(|(_, site)| site.is_update),
            line: site.line,
            writes: site.writes,
            other_lines,
        }
    }

    /// The memory, the element, and the part of that at `offset` if it has one.
    fn place(&self, position: usize, mut offset: usize, steps: &[usize]) -> String {
        let size = |ty: &Type| if self.has_host_layout { ty.size } else { ty.device_size };
        let (mut ty, mut part) = (self.element, String::new());
        // What the user sees as the elements of tile memory are often the items of one array.
        let mut index = Vec::from_iter((self.in_tile == Some(true)).then_some(position));
        while offset < size(ty) {
            match ty.kind {
                Kind::Array(item, _) if self.in_tile.is_some() && part.is_empty() => {
                    index.insert(0, offset / size(item))
                }
                Kind::Array(item, _) => part += &format!("[{}]", offset / size(item)),
                _ => {}
            }
            let starts =
                ty.fields().map(|(field, start)| (field, if self.has_host_layout { field.offset } else { start }));
            (ty, offset) =
                match (ty.kind, { starts }.find(|(field, start)| (*start..start + size(field.ty)).contains(&offset))) {
                    (Kind::Array(item, _), _) => (item, offset % size(item)),
                    (Kind::Record(_), Some((field, start))) => {
                        part += &format!(".{}", field.name);
                        (field.ty, offset - start)
                    }
                    _ => break,
                };
        }
        let name = &self.name;
        let element = match self.in_tile {
            None => format!("`{name}[{}]`", show_index(&digits(position, steps.iter().rev()))),
            Some(_) if index.is_empty() => name.clone(),
            Some(_) => format!("{name}, at index {}", show_index(&index)),
        };
        if part.is_empty() { element } else { format!("{element}, in its `{part}`") }
    }

    fn advice(&self, in_one_tile: bool) -> String {
        let (reason, first) = match (self.is_tiled, in_one_tile) {
            (true, true) => (", with no barrier between", "add `t.barrier()`"),
            (true, false) => (", and no barrier orders two tiles", "write to a second array"),
            (false, _) => ("", "write to a second array"),
        };
        let mut repairs = vec![first, "give each thread its own element"];
        repairs.extend(self.has_atomic.then_some(if self.in_tile.is_some() {
            "use an `Atomic`"
        } else {
            "use `.atomic()`"
        }));
        repairs.extend((self.is_updated && !self.is_tiled).then_some("take totals with `sum()` or `histogram`"));
        format!("{reason}; {}, or waive this check with `allow_races()`", repairs.join(", "))
    }

    /// `position` counts from the first element, and an array's `steps` have the last axis first.
    pub fn text(
        &self,
        position: usize,
        offset: usize,
        steps: &[usize],
        [other, own]: [Access; 2],
        in_one_tile: bool,
    ) -> String {
        let show = |Access { who, writes }, lines: &[Location]| {
            let at = match lines {
                // The library's own lines would tell the user nothing.
                [first, rest @ ..] if lines.iter().all(|line| !line.in_library) => {
                    let more = rest
                        .iter()
                        .map(|it| if it.file == first.file { format!(" or {}", it.line) } else { format!(" or {it}") });
                    format!(" at {first}{}", String::from_iter(more))
                }
                _ => String::new(),
            };
            format!("{who} {}{at}", if writes { "writes" } else { "reads" })
        };
        let (place, advice) = (self.place(position, offset, steps), self.advice(in_one_tile));
        let [theirs, ours] = [&other, &own].map(|access| &self.other_lines[usize::from(access.writes)][..]);
        let ours = if own.writes == self.writes { &[self.line] } else { ours };
        format!("data race on {place}: {} and {}{advice}", show(other, theirs), show(own, ours))
    }
}

/// The digits of a number, the last first, given their weights from the greatest down.
fn digits<'a>(mut number: usize, weights: impl Iterator<Item = &'a usize>) -> Vec<usize> {
    let mut digits = Vec::new();
    for weight in weights {
        digits.insert(0, number.checked_div(*weight).unwrap_or(0));
        number -= digits[0] * weight;
    }
    digits
}

/// `None` if the element does not exist, so that the launch has another fault.
pub(super) fn of_meeting(
    module: &Module,
    sites: &Sites,
    Meeting { touches, mut position, offset }: Meeting,
    ranks: &[usize],
    layout: &dyn Fn(ShadowWord) -> usize,
) -> Option<Race> {
    let [other, own] = touches.map(|touch| &sites.all[touch.site]);
    let mut steps = Vec::new();
    if let Memory::Array(buffer) = own.memory {
        position = position
            .checked_sub(layout(ShadowWord::First(buffer)))
            .filter(|it| *it < layout(ShadowWord::Len(buffer)))?;
        steps.extend((0..ranks[buffer]).map(|axis| layout(ShadowWord::Step(buffer, axis))));
    }
    let accesses = touches.map(|Touch { site, thread, .. }| Access::by(&thread[..module.rank], sites.all[site].writes));
    let report = Report::new(module, sites, own, [other].into_iter());
    let message = report.text(position, offset, &steps, accesses, touches[0].tile == touches[1].tile);
    Some(Race { location: own.line, thread: touches[1].thread, message })
}
