//! Reads what RADV prints of one shader: its instructions, and then its statistics.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::Result;

pub struct Listing {
    instructions: Vec<Instruction>,
    statistics: HashMap<String, usize>,
}

struct Instruction {
    name: String,
    operands: String,
    /// The index of the instruction that it may jump to.
    target: Option<usize>,
}

/// What one trip of a loop runs.
#[derive(Debug, Default, PartialEq)]
pub struct Trip {
    pub instructions: usize,
    /// Those of the vector unit.
    pub vector: usize,
    pub multiply_adds: usize,
}

impl Listing {
    /// `None` if the text has no code, as for a shader that was skipped.
    pub fn parse(text: &str) -> Option<Self> {
        let (code, statistics) = text.split_once("disasm:")?.1.split_once("*** SHADER STATS ***")?;
        let mut labels = HashMap::new();
        let mut instructions = Vec::new();
        for line in code.lines() {
            if let Some(label) = line.strip_suffix(':') {
                labels.insert(label, instructions.len());
            } else if let Some((instruction, _encoding)) = line.split_once(';') {
                let (name, operands) = instruction.trim().split_once(' ').unwrap_or((instruction.trim(), ""));
                instructions.push(Instruction { name: name.into(), operands: operands.into(), target: None });
            }
        }
        instructions.iter_mut().for_each(|it| it.target = labels.get(it.operands.as_str()).copied());
        let statistic = |line: &str| line.split_once(": ").and_then(|(name, it)| Some((name.into(), it.parse().ok()?)));
        Some(Self { instructions, statistics: statistics.lines().filter_map(statistic).collect() })
    }

    pub fn statistic(&self, name: &str) -> Result<usize> {
        Ok(*self.statistics.get(name).ok_or_else(|| format!("the driver did not print `{name}`"))?)
    }

    /// The vector registers that it spills, and the bytes of its local arrays that did not fit in registers.
    pub fn spills(&self) -> Result<usize> {
        Ok(self.statistic("Spilled VGPRs")? + self.statistic("Scratch size")?)
    }

    /// How many loads and how many stores of arrays have 128 bits.
    pub fn vectors(&self) -> [usize; 2] {
        ["buffer_load_", "buffer_store_"].map(|access| {
            let is_wide = |it: &&Instruction| matches!(it.name.strip_prefix(access), Some("b128" | "dwordx4"));
            self.instructions.iter().filter(is_wide).count()
        })
    }

    /// The longest run of loads that each wait for memory alone. Loads that overlap end a run, and so do a barrier and
    /// the end of a loop.
    pub fn lone_loads(&self) -> usize {
        let (mut in_flight, mut run, mut longest) = (0, 0, 0);
        for (at, Instruction { name, operands, target }) in self.instructions.iter().enumerate() {
            if name.starts_with("buffer_load") || name.starts_with("global_load") {
                in_flight += 1;
            } else if name == "s_barrier" || target.is_some_and(|start| start <= at) {
                run = 0;
            } else if name == "s_waitcnt" && operands.contains("vmcnt(0)") && in_flight > 0 {
                run = if in_flight == 1 { run + 1 } else { 0 };
                longest = longest.max(run);
                in_flight = 0;
            }
        }
        longest
    }

    /// How many instructions run if each `else` is skipped, and each branch that stores nothing, such as a rare path.
    pub fn common_path(&self) -> usize {
        let stores = |range: Range<usize>| self.instructions[range].iter().any(|it| it.name.contains("_store"));
        let (mut at, mut count) = (0, 0);
        while let Some(instruction) = self.instructions.get(at) {
            count += usize::from(instruction.is_issued());
            at = instruction
                .target
                .filter(|target| *target > at && (self.skips_else(at) || !stores(at..*target)))
                .unwrap_or(at + 1);
        }
        count
    }

    /// A trip of each innermost loop, in order.
    pub fn loops(&self) -> Vec<Trip> {
        // The end of each loop, by its start. A `continue` jumps back too.
        let back = |(at, it): (usize, &Instruction)| it.target.filter(|start| *start <= at).map(|start| (start, at));
        let ends: BTreeMap<_, _> = self.instructions.iter().enumerate().filter_map(back).collect();
        let innermost = ends.iter().filter(|(start, end)| !ends.keys().any(|other| *start < other && other <= *end));
        innermost.map(|(start, end)| self.trip(*start..end + 1)).collect()
    }

    /// Of an `if` with an `else`, only the first way counts. That is the one for the interior.
    fn trip(&self, Range { start: mut at, end }: Range<usize>) -> Trip {
        let mut trip = Trip::default();
        while at < end {
            let instruction = &self.instructions[at];
            trip.instructions += usize::from(instruction.is_issued());
            trip.vector += usize::from(instruction.name.starts_with("v_"));
            trip.multiply_adds += usize::from(instruction.name.starts_with("v_fma"));
            at = instruction.target.filter(|_| self.skips_else(at)).unwrap_or(at + 1);
        }
        trip
    }

    /// Whether this instruction jumps if no lane is left, just after the lanes have been exchanged for the others.
    fn skips_else(&self, at: usize) -> bool {
        let exchanges = |it: &Instruction| {
            ["s_and_not1_b", "s_andn2_b"].iter().any(|name| it.name.starts_with(name))
                && it.operands.starts_with("exec")
        };
        self.instructions[at].name == "s_cbranch_execz" && self.instructions[..at].last().is_some_and(exchanges)
    }
}

impl Instruction {
    /// The others only advise the scheduler.
    fn is_issued(&self) -> bool {
        !["s_delay_alu", "s_nop", "s_clause", "s_set_inst_prefetch_distance"].contains(&self.name.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(code: &[&str]) -> Listing {
        let line = |line: &&str| if line.ends_with(':') { format!("{line}\n") } else { format!("\t{line} ; 0\n") };
        let code: String = code.iter().map(line).collect();
        Listing::parse(&format!("disasm:\n{code}*** SHADER STATS ***\nSpilled VGPRs: 2\nScratch size: 64\n")).unwrap()
    }

    #[test]
    fn only_loads_that_wait_alone_make_a_run() {
        let (load, wait) = ("buffer_load_b32 v1, v0", "s_waitcnt vmcnt(0) lgkmcnt(0)");
        assert_eq!(listing(&[load, wait, load, wait, wait, load, wait]).lone_loads(), 3);
        assert_eq!(listing(&[load, wait, "s_barrier", load, wait]).lone_loads(), 1);
        assert_eq!(listing(&[load, load, "s_waitcnt vmcnt(1)", load, wait]).lone_loads(), 0);
    }

    #[test]
    fn a_loop_and_a_skipped_branch_are_found_by_their_jumps() {
        let code = [
            "s_cbranch_execz BB2",
            "BB1:",
            "v_fmac_f32_e32 v1, v2, v3",
            "s_delay_alu instid0(VALU_DEP_1)",
            "v_add_nc_u32_e32 v0, 1, v0",
            "s_branch BB1",
            "BB2:",
            "s_endpgm",
        ];
        let listing = listing(&code);
        assert_eq!(listing.loops(), [Trip { instructions: 3, vector: 2, multiply_adds: 1 }]);
        assert_eq!((listing.common_path(), listing.spills().unwrap()), (2, 66));
    }
}
