//! Prints statistics of the code that AMD's compiler makes of each shader.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::listing::{Listing, Trip};

/// The most loads in a row that an algorithm may wait for one at a time.
const MAX_LONE_LOADS: usize = 3;

const HEAD: &str = "\
| Shader | Instructions | Common path | Registers | Waves | Spills | Lone loads | Wide loads/stores | Loops: all/vector/multiply-adds |
|---|--:|--:|--:|--:|--:|--:|--:|---|";

/// If it `is_strict`, a spill or a chain of lone loads is an error.
pub fn print_statistics(paths: &[PathBuf], is_strict: bool) -> Result<()> {
    let (adapter, listings) = listings(paths)?;
    if listings.is_empty() {
        return Err("the driver printed no code; are there `.wgsl` files?".into());
    }
    println!("{adapter}\n\n{HEAD}");
    let mut faults = Vec::new();
    let mut printed = HashSet::new();
    for (name, listing) in &listings {
        let (spills, lone_loads) = (listing.spills()?, listing.lone_loads());
        let trip = |trip: &Trip| format!("{}/{}/{}", trip.instructions, trip.vector, trip.multiply_adds);
        let loops = Vec::from_iter(listing.loops().iter().map(trip)).join(" ");
        let [loads, stores] = listing.vectors();
        let row = format!(
            "{} | {} | {} | {} | {spills} | {lone_loads} | {loads}/{stores} | {loops}",
            listing.statistic("Instructions")?,
            listing.common_path(),
            listing.statistic("VGPRs")?,
            listing.statistic("Subgroups per SIMD")?,
        );
        // A baseline's workgroups of several shapes often have the same code.
        if printed.insert((Path::new(name).parent(), row.clone())) {
            println!("| {name} | {row} |");
        }
        faults.extend((spills > 0).then(|| format!("{name} spills")));
        faults.extend((lone_loads > MAX_LONE_LOADS).then(|| format!("{name} has {lone_loads} lone loads in a row")));
    }
    if is_strict && !faults.is_empty() { Err(faults.join("; ").into()) } else { Ok(()) }
}

/// The adapter, and the name and the code of each entry point.
///
/// The driver prints to the standard error, so another process compiles.
fn listings(paths: &[PathBuf]) -> Result<(String, Vec<(String, Listing)>)> {
    let mut command = Command::new(std::env::current_exe()?);
    let output = command.arg("radv").args(paths).env("RADV_DEBUG", "nocache,cs,asm,shaderstats").output()?;
    let code = String::from_utf8_lossy(&output.stderr);
    let verdict = String::from_utf8_lossy(&output.stdout);
    if !output.status.success() {
        let last = code.lines().next_back().unwrap_or_default();
        return Err(format!("{verdict}{}", last.trim_start_matches("check-shaders: ")).into());
    }
    let named = |part: &str| {
        let (name, text) = part.split_once('\n')?;
        let name = paths.iter().find_map(|path| name.strip_prefix(path.to_str()?))?;
        Some((name.trim_start_matches('/').replace(".wgsl main", "").replace(".wgsl", ":"), Listing::parse(text)?))
    };
    let adapter = verdict.lines().next().unwrap_or_default().into();
    Ok((adapter, format!("\n{code}").split("\n// ").filter_map(named).collect()))
}
