//! A bar for each ratio, on a logarithmic axis.

use super::{Report, Section, TABLES, label};
use crate::comparison::Measured;

const WIDTH: f64 = 760.0;
const LINE: f64 = 18.0;
/// Where a ratio of 1 is.
const MIDDLE: f64 = 440.0;
const PER_DOUBLING: f64 = 80.0;
/// Bars stop at this ratio, and at its inverse.
const WIDEST: f64 = 8.0;

impl Report {
    /// The chart, as an SVG document.
    pub fn svg(&self) -> String {
        let mut lines: Vec<_> = self.preamble().iter().map(|line| text(10.0, "", line)).collect();
        lines.push(text(10.0, "", "Bars show amp's time over the fastest baseline's: left is faster."));
        lines.push(text(10.0, "", "Ticks show it over the time of code as people usually write it."));
        for table in TABLES.iter().filter(|table| table.section != Section::Scaling) {
            let rows = self.rows(table.section);
            if !rows.is_empty() {
                lines.extend([String::new(), text(10.0, r#" font-weight="bold""#, table.title)]);
                lines.extend(rows.into_iter().filter_map(bar));
            }
        }
        let height = LINE * (lines.len() + 1) as f64;
        let place = |(row, line): (u32, String)| {
            format!("<g transform=\"translate(0 {})\">{line}</g>\n", LINE * f64::from(row))
        };
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
             font-family=\"sans-serif\" font-size=\"12\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}</svg>\n",
            (1..).zip(lines).map(place).collect::<String>(),
        )
    }
}

fn bar(row: &Measured) -> Option<String> {
    let x = |ratio: f64| MIDDLE + PER_DOUBLING * ratio.clamp(1.0 / WIDEST, WIDEST).log2();
    let rect = |left: f64, width: f64, height: f64, fill: &str| {
        let top = -4.0 - height / 2.0;
        format!(r#"<rect x="{left:.1}" y="{top}" width="{width:.1}" height="{height}" fill="{fill}"/>"#)
    };
    let ratio = row.ratio()?;
    let name = if row.heading.section == Section::Small { row.heading.name() } else { label(row) };
    let parts = [
        text(20.0, "", &name),
        text(180.0, r#" text-anchor="end""#, &format!("{ratio:.2}")),
        rect(MIDDLE - 0.5, 1.0, LINE, "#999"),
        rect(x(ratio).min(MIDDLE), (x(ratio) - MIDDLE).abs(), 12.0, "#0072b2"),
        row.usual_ratio().map(|usual| rect(x(usual) - 1.0, 2.0, 14.0, "black")).unwrap_or_default(),
    ];
    Some(parts.concat())
}

fn text(x: f64, attributes: &str, content: &str) -> String {
    format!(r#"<text x="{x}"{attributes}>{}</text>"#, content.replace('&', "&amp;").replace('<', "&lt;"))
}
