//! The words of a race's fault.

use amp_syntax::{Kind, Location, MAX_RANK};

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
    /// For tile memory: whether it has several elements, and the sizes of the arrays' items within one.
    in_tile: Option<(bool, Vec<usize>)>,
    is_tiled: bool,
    line: Location,
    writes: bool,
    /// Where else a thread may have read, and where it may have written.
    other_lines: [Vec<Location>; 2],
}

impl Report {
    pub fn new<'a>(module: &Module, sites: &Sites, site: &Site, others: impl Iterator<Item = &'a Site>) -> Self {
        let (name, in_tile) = match site.memory {
            Memory::Array(_) => (module[site.memory].name.clone(), None),
            Memory::Tile(index) => {
                let element = module[site.memory].element;
                let is_host = module.target.has_host_layout(element);
                let items = std::iter::successors(Some(element), |ty| {
                    if let Kind::Array(item, _) = ty.kind { Some(item) } else { None }
                });
                let sizes = items.skip(1).map(|item| if is_host { item.size } else { item.device_size }).collect();
                (name(module, sites, site.memory), Some((module.tile_memory[index].len > 1, sizes)))
            }
        };
        let mut other_lines = [Vec::new(), Vec::new()];
        for other in others {
            let lines = &mut other_lines[usize::from(other.writes)];
            lines.extend((!lines.contains(&other.line)).then_some(other.line));
        }
        Self { name, in_tile, is_tiled: module.tile.is_some(), line: site.line, writes: site.writes, other_lines }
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
        let name = &self.name;
        let place = match &self.in_tile {
            None => format!("`{name}[{}]`", show_index(&digits(position, steps.iter().rev()))),
            Some((has_elements, sizes)) => {
                let mut index = digits(offset, sizes.iter());
                index.extend(has_elements.then_some(position));
                if index.is_empty() { name.clone() } else { format!("{name}, at index {}", show_index(&index)) }
            }
        };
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
        let advice = match (in_one_tile, self.is_tiled) {
            (true, _) => {
                ", with no barrier between; add `t.barrier()`, give each thread its own element, or use an `Atomic`"
            }
            (false, true) => ", and no barrier orders two tiles; write to a second array, or use `.atomic()`",
            (false, false) => {
                "; give each thread its own element, write to a second array, use `.atomic()`, or take a total with `sum()`"
            }
        };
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
