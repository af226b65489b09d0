//! The tables, in the form that `docs/performance.md` holds them.

use super::{MEAN_TARGET, Report, Section, TABLES, Table, label};
use crate::comparison::Measured;

impl Report {
    /// Every table that has a row.
    pub fn markdown(&self) -> String {
        let mut parts = vec![self.preamble().join("\n")];
        parts.extend(TABLES.iter().filter_map(|table| self.ratios(table)));
        parts.extend(self.throughput());
        parts.extend(self.rows(Section::FirstLaunch).iter().map(|row| {
            let [cold, warm] = [row.ours().trial.first_run, row.ours().times.median].map(time);
            format!(
                "Turning saxpy's closure into WGSL takes {cold} the first time in a process, and {warm} after that."
            )
        }));
        parts.join("\n\n") + "\n"
    }

    fn ratios(&self, table: &Table) -> Option<String> {
        let rows = self.rows(table.section);
        let mut lines = vec![
            ["Workload", "Size", table.columns[0], table.columns[1], "Ratio", "With `fast_math`", "Target"]
                .map(String::from)
                .to_vec(),
        ];
        lines.extend(rows.iter().map(|row| cells(row)));
        if let Some([mean, fast]) = self.means().filter(|_| table.section == Section::Wgsl) {
            let name = format!("**Geometric mean of {}**", rows.len());
            let mut line = vec![name, String::new(), String::new(), String::new()];
            line.extend([format!("**{mean:.2}**"), format!("**{fast:.2}**"), target(mean, MEAN_TARGET)]);
            lines.push(line);
        }
        if rows.iter().all(|row| row.heading.target.is_none()) {
            lines.iter_mut().for_each(|line| drop(line.remove(6)));
        }
        if rows.iter().all(|row| row.fast_math_ratio().is_none()) {
            lines.iter_mut().for_each(|line| drop(line.remove(5)));
        }
        (!rows.is_empty()).then(|| layout(table.title, &lines))
    }

    fn throughput(&self) -> Option<String> {
        let mut lines = vec![["Workload", "Speed", "Share of copy", "Target on a GPU"].map(String::from).to_vec()];
        for rate in self.rates() {
            let [share, goal] = rate.share.map_or_else(Default::default, |[share, least]| {
                let judged = self.machine.has_hardware_gpu();
                let verdict = if judged { verdict(share >= least) } else { "" };
                [format!("{:.0}%", 100.0 * share), format!("{:.0}%{verdict}", 100.0 * least)]
            });
            lines.push(vec![rate.workload.into(), format!("{} {}", three_digits(rate.value), rate.unit), share, goal]);
        }
        let title = if self.machine.has_hardware_gpu() { "Throughput" } else { "Throughput of the software adapter" };
        (lines.len() > 1).then(|| layout(title, &lines))
    }
}

fn cells(row: &Measured) -> Vec<String> {
    vec![
        label(row),
        count(row.heading.size),
        time(row.ours().times.median),
        time(row.baseline().times.median),
        format!("{:.2}", row.ratio()),
        row.fast_math_ratio().map(|ratio| format!("{ratio:.2}")).unwrap_or_default(),
        row.heading.target.map(|most| target(row.ratio(), most)).unwrap_or_default(),
    ]
}

fn target(ratio: f64, most: f64) -> String {
    format!("{most:.2}{}", verdict(ratio <= most))
}

fn verdict(met: bool) -> &'static str {
    if met { ", met" } else { ", missed" }
}

fn layout(title: &str, lines: &[Vec<String>]) -> String {
    let mut text: Vec<_> = lines.iter().map(|cells| format!("| {} |", cells.join(" | "))).collect();
    text.insert(1, format!("|---|{}", "--:|".repeat(lines[0].len() - 1)));
    format!("### {title}\n\n{}", text.join("\n"))
}

fn count(size: usize) -> String {
    if size > 4096 && size.is_power_of_two() { format!("2^{}", size.ilog2()) } else { size.to_string() }
}

fn time(seconds: f64) -> String {
    let (scale, unit) = if seconds < 1e-3 { (1e6, "µs") } else { (1e3, "ms") };
    format!("{} {unit}", three_digits(seconds * scale))
}

fn three_digits(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}
