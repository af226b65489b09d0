//! The fuzzer's command line.

mod probe;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use amp_fuzz::{Campaign, FAMILIES, FORMS, Forms};

const USAGE: &str = "\
Usage: cargo run -p amp-fuzz -- [options]

  --seed S         the first program's seed; each later one has the next (0)
  --programs N     how many programs (100)
  --size N         about how many rules of the grammar make up a program (12)
  --forms A,B      make only these forms of program
  --with A,B       put families back, as in `--without all --with drops`
  --without A,B    leave families out, or `all`
  --favour A,B     use these families three times as often
  --jobs N         how many crates to build and run at once (one for each core)
  --per-kernel N   how many functions share a kernel (5)
  --shrink N       how many findings to shrink (5)
  --dry-run        print the programs, checked only as plain Rust

To repeat a finding, give its seed, `--programs 1` and the same size, forms and families.

For a machine with no Rust:

  --compile-into FOLDER   only compile the programs, each function in a kernel of its own
  --run FOLDER            run and judge those, with no shrinking
  --seconds N             stop `--run` after this long, and report what it has done
  --adapters              list the wgpu adapters, best first
  --exit WAY              open the device, launch, and end: `read`, `queued`, `call` or `threads`

The status is 1 after a finding, 2 if it could not start, and 3 if it only ran out of time.
";

/// What to do with the campaign, or in its place.
enum Task {
    Fuzz,
    CompileInto(PathBuf),
    RunFolder(PathBuf),
    Adapters,
    Exit(String),
}

struct Options {
    task: Task,
    campaign: Campaign,
    limit: Option<Duration>,
}

fn main() -> ExitCode {
    let options = parse(std::env::args().skip(1)).map_err(|problem| format!("{problem}\n{}", usage()));
    options.map_err(Into::into).and_then(run).unwrap_or_else(|problem| {
        eprintln!("{problem}");
        ExitCode::from(2)
    })
}

fn run(Options { task, campaign, limit }: Options) -> Result<ExitCode, Box<dyn Error>> {
    let needs_adapter = matches!(task, Task::RunFolder(_)) || matches!(task, Task::Fuzz) && !campaign.dry_run;
    if needs_adapter && amp_fuzz::devices().is_none() {
        return Err("there is no usable wgpu adapter; `scripts/with-vulkan` provides one".into());
    }
    let start = Instant::now();
    let about = |folder: &Path, error| format!("{}: {error}", folder.display());
    let (programs, summary) = match task {
        Task::Fuzz => (campaign.programs, campaign.run()),
        Task::CompileInto(folder) => {
            (campaign.programs, campaign.compile_into(&folder).map_err(|error| about(&folder, error))?)
        }
        Task::RunFolder(folder) => {
            let summary = amp_fuzz::run_folder(&folder, campaign.jobs, limit).map_err(|error| about(&folder, error))?;
            (summary.judged() as u64, summary)
        }
        Task::Adapters => return probe::list_adapters().map(|()| ExitCode::SUCCESS),
        Task::Exit(way) => return probe::start_and_exit(&way).map(|()| ExitCode::SUCCESS),
    };
    print!("// {programs} programs in {:.0?}\n{summary}", start.elapsed());
    Ok(match (summary.findings.len(), summary.unjudged) {
        (0, 0) => ExitCode::SUCCESS,
        (0, _) => ExitCode::from(3),
        _ => ExitCode::FAILURE,
    })
}

fn usage() -> String {
    let line = |(name, about): (&str, &str)| format!("\n  {name:12} {about}");
    let forms: String = FORMS.iter().map(|form| line((form.name, form.about))).collect();
    let families: String = FAMILIES.iter().copied().map(line).collect();
    format!("{USAGE}\nThe forms:{forms}\n\nThe families:{families}")
}

fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Options, String> {
    let (mut task, mut campaign, mut limit) = (Task::Fuzz, Campaign::default(), None);
    while let Some(option) = arguments.next() {
        let mut value = || arguments.next().ok_or(format!("{option} needs a value"));
        let number = |text: String| text.parse::<u64>().map_err(|_| format!("{option} needs a number"));
        match &*option {
            "--seed" => campaign.seed = number(value()?)?,
            "--programs" => campaign.programs = number(value()?)?,
            "--size" => campaign.size = number(value()?)? as usize,
            "--forms" => campaign.forms = Forms::named(&value()?)?,
            "--with" => campaign.families.set(&value()?, 1)?,
            "--without" => campaign.families.set(&value()?, 0)?,
            "--favour" => campaign.families.set(&value()?, 3)?,
            "--jobs" => campaign.jobs = number(value()?)?.max(1) as usize,
            "--per-kernel" => campaign.per_kernel = number(value()?)?.max(1) as usize,
            "--shrink" => campaign.shrink = number(value()?)? as usize,
            "--dry-run" => campaign.dry_run = true,
            "--compile-into" => task = Task::CompileInto(value()?.into()),
            "--run" => task = Task::RunFolder(value()?.into()),
            "--seconds" => limit = Some(Duration::from_secs(number(value()?)?)),
            "--adapters" => task = Task::Adapters,
            "--exit" => task = Task::Exit(value()?),
            "--help" => return Err("Compares rustc with the accelerators on generated programs.".into()),
            _ => return Err(format!("there is no option `{option}`")),
        }
    }
    if limit.is_some() && !matches!(task, Task::RunFolder(_)) {
        return Err("--seconds needs --run".into());
    }
    Ok(Options { task, campaign, limit })
}
