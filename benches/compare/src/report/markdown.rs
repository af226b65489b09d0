//! The tables, as one machine's section of `docs/results.md`.

use super::{Against, Report, Section, TABLES, Table, label};
use crate::comparison::Measured;

impl Report {
    /// Every table that has a row.
    pub fn markdown(&self) -> String {
        let mut parts = vec![format!("## {}", self.machine.title()), self.preamble().join("\n")];
        parts.extend(TABLES.iter().filter_map(|table| self.ratios(table)));
        parts.extend(self.throughput());
        parts.extend(self.rows(Section::FirstLaunch).iter().map(|row| {
            let [cold, warm] = [row.ours().trial.first_run, row.ours().times.median].map(time);
            format!(
                "Turning saxpy's closure into WGSL takes {cold} the first time in a process, and {warm} after that."
            )
        }));
        if !self.failures.is_empty() {
            let items = self.failures.iter().map(|failure| format!("\n- {}", failure.replace('\n', " ")));
            parts.push(format!("### Failures\n{}", items.collect::<String>()));
        }
        parts.join("\n\n") + "\n"
    }

    fn ratios(&self, table: &Table) -> Option<String> {
        let rows = Some(self.rows(table.section)).filter(|rows| !rows.is_empty())?;
        let headings = match table.against {
            Against::UsualAndExpert => {
                ["amp", "Usual", "Expert", "amp / usual", "amp / expert", "`fast_math` / expert"]
            }
            Against::One([ours, other]) => [ours, "", other, "", "Ratio", "With `fast_math`"],
        };
        let mut lines: Vec<Vec<String>> =
            vec![["Workload", "Size"].into_iter().chain(headings).map(String::from).collect()];
        lines.extend(rows.iter().map(|row| cells(row)));
        // A column stays only if a row fills it.
        let filled: Vec<_> = (0..lines[0].len()).filter(|&i| lines[1..].iter().any(|it| !it[i].is_empty())).collect();
        if let Some(means) = self.means(table.section) {
            let mut line = vec![format!("**Geometric mean of {}**", rows.len())];
            line.resize(5, String::new());
            line.extend([means.usual, means.expert, means.fast_math].map(|mean| format!("**{}**", ratio(mean))));
            lines.push(line);
        }
        let lines: Vec<_> = lines.iter().map(|line| filled.iter().map(|&i| line[i].clone()).collect()).collect();
        Some(layout(table.title, &lines))
    }

    fn throughput(&self) -> Option<String> {
        let mut lines = vec![["Workload", "Speed", "Share of copy"].map(String::from).to_vec()];
        for rate in self.rates() {
            let share = rate.share.map(|share| format!("{:.0}%", 100.0 * share)).unwrap_or_default();
            lines.push(vec![rate.workload.into(), format!("{} {}", three_digits(rate.value), rate.unit), share]);
        }
        let title = if self.machine.has_hardware_gpu() { "Throughput" } else { "Throughput of the software adapter" };
        (lines.len() > 1).then(|| layout(title, &lines))
    }
}

fn cells(row: &Measured) -> Vec<String> {
    let times = [Some(row.ours()), row.usual(), row.baseline()].map(|side| side.map(|it| time(it.times.median)));
    let ratios = [row.usual_ratio(), row.ratio(), row.fast_math_ratio()].map(|value| value.map(ratio));
    let figures = times.into_iter().chain(ratios).map(Option::unwrap_or_default);
    [label(row), count(row.heading.size)].into_iter().chain(figures).collect()
}

fn ratio(value: f64) -> String {
    format!("{value:.0$}", if value < 10.0 { 2 } else { 0 })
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
