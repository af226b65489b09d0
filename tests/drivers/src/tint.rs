//! Asks Tint, the WGSL compiler in Chromium, whether shaders are valid WebGPU. It checks uniformity, which naga doesn't.

use std::fmt::Write;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::shader::Shader;
use crate::{Compiler, Outcome, Result};

pub const TINT: Compiler = Compiler {
    judge,
    known_bad: "@compute @workgroup_size(2)
        fn main(@builtin(local_invocation_index) local: u32) { if local == 0u { workgroupBarrier(); } }",
};

/// For one shader, or for Chromium to start.
const PATIENCE: Duration = Duration::from_secs(180);

const FLAGS: [&str; 11] = [
    "--headless",
    "--enable-logging=stderr",
    // WebGPU with no GPU.
    "--enable-unsafe-webgpu",
    "--enable-unsafe-swiftshader",
    "--use-webgpu-adapter=swiftshader",
    // It would take a slow compile on a busy machine for a hang.
    "--disable-gpu-watchdog",
    // It needs no network.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
];

fn judge(shaders: &[Shader]) -> Result<Vec<Outcome>> {
    let folder = tempfile::tempdir()?;
    let texts = shaders.iter().filter(|shader| !shader.is_native_only()).map(|shader| quoted(&shader.text));
    fs::write(folder.path().join("shaders.js"), format!("const shaders = [{}];", Vec::from_iter(texts).join(",\n")))?;
    fs::write(folder.path().join("tint.html"), page())?;
    let browser = Browser::open(folder.path())?;
    shaders
        .iter()
        .map(|shader| if shader.is_native_only() { Ok(Outcome::Skipped("native types")) } else { browser.outcome() })
        .collect()
}

/// A page from a file can't import a module, so it holds the text of ours.
fn page() -> String {
    let head = r#"<!doctype html><meta charset="utf-8"><script src="shaders.js"></script>"#;
    format!(r#"{head}<script type="module">{}await compile(shaders);</script>"#, include_str!("tint.js"))
}

/// As a JavaScript string.
fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | ..' ' => _ = write!(quoted, "\\x{:02x}", u32::from(c)),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

struct Browser {
    process: Child,
    /// The lines of its log, which has the page's console.
    log: Receiver<String>,
}

impl Browser {
    fn open(folder: &Path) -> Result<Self> {
        let program = env::var_os("CHROMIUM").unwrap_or("chromium".into());
        let mut command = Command::new(&program);
        command.args(FLAGS).arg(format!("--user-data-dir={}", folder.join("profile").display()));
        // As root it does not start with a sandbox. The folder is ours, so its owner is this user.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::uid(&folder.metadata()?) == 0 {
            command.arg("--no-sandbox");
        }
        command.arg(folder.join("tint.html")).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut process = command.spawn().map_err(|cause| format!("cannot run {}: {cause}", program.display()))?;

        let (stderr, (sender, log)) = (BufReader::new(process.stderr.take().expect("it is piped")), mpsc::channel());
        let mut lines = stderr.split(b'\n').map_while(|line| Some(String::from_utf8_lossy(&line.ok()?).into_owned()));
        thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
        Ok(Self { process, log })
    }

    /// Reads what the page says of its next shader.
    fn outcome(&self) -> Result<Outcome> {
        let (mut messages, mut is_refused) = (Vec::new(), false);
        while let [kind, line, message] = Vec::from_iter(self.next_report()?.splitn(3, '\t'))[..] {
            is_refused |= kind == "error";
            messages.push((line.parse().ok(), format!("{kind}: {message}")));
        }
        Ok(if is_refused { Outcome::Refused(messages) } else { Outcome::Accepted })
    }

    fn next_report(&self) -> Result<String> {
        let (deadline, mut others) = (Instant::now() + PATIENCE, String::new());
        while let Ok(line) = self.log.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            if let Some((report, _)) = line.split_once("<tint>").and_then(|(_, rest)| rest.rsplit_once("</tint>")) {
                return Ok(report.into());
            }
            let _ = writeln!(others, "{line}");
            if line.contains("\"Uncaught ") {
                break;
            }
        }
        Err(format!("Chromium gave no outcome. It said:\n{others}").into())
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        // Its helpers write to the profile until they notice, and the log ends with the last of them.
        while self.log.recv_timeout(Duration::from_secs(5)).is_ok() {}
    }
}
