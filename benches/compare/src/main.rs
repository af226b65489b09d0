//! Prints the comparison tables. The binary needs no other file, so it can be copied to a machine with a GPU.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use amp_compare::{Clock, Plan, Report, Result, Side, Suite, page_with};
use clap::Parser;

/// Times amp beside hand-written WGSL, raw wgpu, rayon and CubeCL, and prints the tables as Markdown.
///
/// Every result is checked against plain Rust first. AMP_ACCELERATOR chooses the adapter; `cpu` leaves wgpu out.
/// AMP_DUMP names a folder for the WGSL of amp and of the baselines.
#[derive(Parser)]
#[command(name = "amp-compare")]
struct Options {
    /// Run only these: a workload (`saxpy`), a place (`wgpu`, `cpu`, `scaling`, `cubecl`) or both
    /// (`saxpy/cpu`)
    names: Vec<String>,
    /// Print the names, and run nothing
    #[arg(long)]
    list: bool,
    /// Check the results at small sizes, whose times mean nothing
    #[arg(long)]
    quick: bool,
    /// Run nothing, but build the shaders of this side (`amp`, `fast_math`, `usual` or `tuned`) for AMP_DUMP to save
    #[arg(long, value_name = "SIDE")]
    compile: Option<String>,
    /// How long to time each comparison
    #[arg(long, default_value = "2", value_parser = seconds, conflicts_with = "quick")]
    seconds: Duration,
    /// Measure this process's CPU time: steadier for a software adapter on a busy machine
    #[arg(long, conflicts_with = "cubecl")]
    cpu_time: bool,
    /// Print each side's best time, and the hand-written variants that were tried
    #[arg(long, short)]
    verbose: bool,
    /// Also compare with this build of benches/cubecl
    #[arg(long, value_name = "PROGRAM")]
    cubecl: Option<PathBuf>,
    /// Write results.md, results.json and chart.svg there, after each comparison
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Run nothing, but put the results.md of a run into PAGE, in place of the same machine's section
    #[arg(long, num_args = 2, value_names = ["RESULTS", "PAGE"], exclusive = true, action = clap::ArgAction::Set)]
    publish: Vec<PathBuf>,
}

fn seconds(text: &str) -> std::result::Result<Duration, String> {
    let seconds = text.parse().map_err(|_| "expected a number of seconds")?;
    Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string())
}

fn selects(wanted: &str, name: &str) -> bool {
    name == wanted || name.split('/').any(|part| part == wanted)
}

fn run(options: &Options) -> Result<()> {
    if let [results, page] = &options.publish[..] {
        return publish(results, page);
    }
    let suite = Suite::open(options.quick, options.cubecl.as_deref())?;
    let mut comparisons = suite.comparisons();
    if let Some(name) = options.names.iter().find(|name| !comparisons.iter().any(|it| selects(name, &it.name()))) {
        return Err(format!("no comparison here is named `{name}`; --list shows those that can run").into());
    }
    comparisons.retain(|it| options.names.is_empty() || options.names.iter().any(|name| selects(name, &it.name())));
    if options.list {
        comparisons.iter().for_each(|comparison| println!("{}", comparison.name()));
        return Ok(());
    }
    if let Some(name) = &options.compile {
        let sides = comparisons.iter().flat_map(|comparison| &comparison.sides);
        return sides.filter(|side| side.name == name).try_for_each(Side::compile);
    }
    if let Some(folder) = &options.out {
        std::fs::create_dir_all(folder).map_err(|error| format!("can't make {}: {error}", folder.display()))?;
    }

    let plan = Plan {
        budget: if options.quick { Duration::ZERO } else { options.seconds },
        clock: if options.cpu_time { Clock::Cpu } else { Clock::Wall },
    };
    let mut report = Report::new(suite.machine(), plan);
    let count = comparisons.len();
    for (number, comparison) in (1..).zip(comparisons) {
        let name = comparison.name();
        eprintln!("[{number}/{count}] {name}");
        let measured = comparison.measure(plan);
        if let Some(measured) = measured.as_ref().ok().filter(|_| options.verbose) {
            eprint!("{}", measured.details());
        }
        if let Err(error) = &measured {
            eprintln!("    failed: {error}");
        }
        report.add(name, measured);
        // Each time, so that a crash in a driver or a time limit loses nothing that was measured.
        if let Some(folder) = &options.out {
            write(&folder.join("results.md"), &report.markdown())?;
            write(&folder.join("results.json"), &report.json())?;
            write(&folder.join("chart.svg"), &report.svg())?;
        }
    }

    print!("{}", report.markdown());
    match report.failures() {
        [] => Ok(()),
        failures => Err(format!("not everything worked:\n{}", failures.join("\n")).into()),
    }
}

fn publish(results: &Path, page: &Path) -> Result<()> {
    let unreadable = |path: &Path, error| format!("can't read {}: {error}", path.display());
    let section = std::fs::read_to_string(results).map_err(|error| unreadable(results, error))?;
    let old = match std::fs::read_to_string(page) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read.map_err(|error| unreadable(page, error))?,
    };
    write(page, &page_with(&old, &section)?)
}

fn write(path: &Path, text: &str) -> Result<()> {
    Ok(std::fs::write(path, text).map_err(|error| format!("can't write {}: {error}", path.display()))?)
}

fn main() -> ExitCode {
    if let Err(error) = run(&Options::parse()) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
