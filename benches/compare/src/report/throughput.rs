//! Absolute speeds.

use super::Report;

/// Bytes that each element must move.
const STREAMS: [(&str, f64); 3] = [("saxpy", 12.0), ("reduce", 4.0), ("scan", 8.0)];

pub(super) struct Rate {
    pub workload: &'static str,
    /// Billions of something a second.
    pub value: f64,
    pub unit: &'static str,
    /// The share of copy bandwidth.
    pub share: Option<f64>,
}

impl Report {
    pub(super) fn rates(&self) -> Vec<Rate> {
        let rate = |workload: &'static str, unit, work: &dyn Fn(f64) -> f64| {
            let measured = self.find(&format!("{workload}/wgpu"))?;
            // A copy sets the ceiling, whichever side made it.
            let sides = if workload == "copy" { &measured.sides[..] } else { &measured.sides[..1] };
            let seconds = sides.iter().map(|side| side.times.median).fold(f64::INFINITY, f64::min);
            Some(Rate { workload, value: work(measured.heading.size as f64) / seconds / 1e9, unit, share: None })
        };
        let copy = rate("copy", "GB/s", &|len| 8.0 * len);
        let ceiling = copy.as_ref().map(|copy| copy.value);
        let streams = STREAMS.map(|(workload, bytes)| {
            let stream = rate(workload, "GB/s", &|len| bytes * len)?;
            Some(Rate { share: ceiling.map(|ceiling| stream.value / ceiling), ..stream })
        });
        let others = [rate("matmul", "GFLOP/s", &|side| 2.0 * side.powi(3)), rate("sort", "Gkeys/s", &|len| len)];
        [copy].into_iter().chain(streams).chain(others).flatten().collect()
    }
}
