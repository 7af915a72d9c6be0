//! This tool beside `spirv-opt` and `spirv-val`: `cargo bench --bench compare -- [--no-large] [FOLDER]`.
//!
//! Prints time, peak memory and size as Markdown tables, for the `.spv` files below FOLDER and for generated modules
//! at two sizes. Both tools validate their input, as they do by default. It needs Linux, and SPIRV-Tools, GNU `time`,
//! `timeout` and `prlimit` on the `PATH`.

mod measure;
mod shapes;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use measure::{CAP_GIB, CAP_SECONDS, Cost, Size, capped, time};

const OURS: &[&str] = &[env!("CARGO_BIN_EXE_spvasm-opt")];
/// Real shaders use scalar layouts, which `spirv-opt` refuses unless told.
const THEIRS: &[&str] = &["spirv-opt", "--scalar-block-layout"];
const VALIDATORS: [&[&str]; 2] =
    [&["spirv-val", "--scalar-block-layout"], &[env!("CARGO_BIN_EXE_spvasm-opt"), "check", "--scalar-block-layout"]];
const TOOLS: [(&str, &[&str]); 2] = [("spirv-opt", THEIRS), ("spvasm-opt", OURS)];
/// A time is the best of this many runs, unless one takes longer than `LONG`.
const RUNS: usize = 3;
const LONG: Duration = Duration::from_secs(5);

fn main() -> ExitCode {
    let args: Vec<OsString> = std::env::args_os().skip(1).collect();
    // `cargo test --all-targets` runs a benchmark too, but without this flag.
    if !args.iter().any(|arg| arg == "--bench") {
        return ExitCode::SUCCESS;
    }
    if let Err(error) = capped(&command(THEIRS, ["--version"])) {
        eprintln!("error: the benchmark needs spirv-opt, GNU time, timeout and prlimit; a trial run {error}");
        return ExitCode::FAILURE;
    }
    let scratch = tempfile::tempdir().expect("a temporary folder can be made");
    if let Some(folder) = args.iter().find(|arg| !arg.as_encoded_bytes().starts_with(b"--")) {
        let shaders = copy_shaders(folder.as_ref(), scratch.path());
        if shaders.is_empty() {
            eprintln!("error: {} has no .spv file that spirv-opt accepts", folder.display());
            return ExitCode::FAILURE;
        }
        ["-O", "-Os"].into_iter().for_each(|recipe| compare_shaders(&shaders, recipe, scratch.path()));
        prove_shaders(&shaders);
        validate_shaders(&shaders);
    }
    if !args.iter().any(|arg| arg == "--no-large") {
        compare_large_modules(scratch.path());
        validate_large_modules(scratch.path());
    }
    ExitCode::SUCCESS
}

fn command(tool: &[&str], args: impl IntoIterator<Item: Into<OsString>>) -> Vec<OsString> {
    tool.iter().map(OsString::from).chain(args.into_iter().map(Into::into)).collect()
}

fn optimize(tool: &[&str], recipe: &str, input: &Path, output: &Path) -> Vec<OsString> {
    command(tool, [recipe.as_ref(), input, "-o".as_ref(), output])
}

/// Copies the shaders that `spirv-opt` can optimize into one folder, under names that do not clash.
fn copy_shaders(folder: &Path, scratch: &Path) -> Vec<PathBuf> {
    let found = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_map(Result::ok);
    let binaries = found.filter(|entry| entry.path().extension().is_some_and(|suffix| suffix == "spv"));
    let output = scratch.join("trial.spv");
    let accepts = |path: &Path, recipe| capped(&optimize(THEIRS, recipe, path, &output)).is_ok();
    let usable = binaries.filter(|entry| accepts(entry.path(), "-O") && accepts(entry.path(), "-Os"));
    let copies = usable.enumerate().map(|(number, entry)| {
        let copy = scratch.join(format!("{number}.spv"));
        fs::copy(entry.path(), &copy).expect("the shader can be copied");
        copy
    });
    copies.collect()
}

fn compare_shaders(shaders: &[PathBuf], recipe: &str, scratch: &Path) {
    let input: Size = shaders.iter().map(|shader| Size::of(shader)).sum();
    println!("\n{} shaders, `{recipe}`\n", shaders.len());
    println!("| | Time | Speed | Peak memory | Instructions | Bytes |\n|---|--:|--:|--:|--:|--:|");
    println!("| input | | | | {} | {} |", input.instructions, input.bytes);
    let [theirs, ours] = TOOLS.map(|(_, tool)| one_by_one(tool, recipe, shaders, scratch));
    let rows = [
        ("spirv-opt, a process for each", theirs),
        ("spvasm-opt, a process for each", ours),
        ("spvasm-opt, one batch on one core", batch(&[recipe, "-j1"], shaders, scratch)),
        ("spvasm-opt, one batch on all cores", batch(&[recipe], shaders, scratch)),
    ];
    for (name, (cost, Size { instructions, bytes })) in rows {
        let speed = theirs.0.time.div_duration_f64(cost.time);
        println!("| {name} | {} | {speed:.1}x | {} | {instructions} | {bytes} |", seconds(cost), mebibytes(cost));
    }
}

/// The total time and size, and the largest peak. Each output is a new file: replacing one times the file system.
fn one_by_one(tool: &[&str], recipe: &str, shaders: &[PathBuf], scratch: &Path) -> (Cost, Size) {
    let folder = tempfile::tempdir_in(scratch).expect("a temporary folder can be made");
    let mut total = Cost { time: Duration::ZERO, peak_kib: 0 };
    let sizes = shaders.iter().enumerate().map(|(number, shader)| {
        let [measured, timed] = ["measured", "timed"].map(|run| folder.path().join(format!("{number}-{run}.spv")));
        let cost = capped(&optimize(tool, recipe, shader, &measured)).unwrap_or_else(|error| panic!("{error}"));
        total.peak_kib = total.peak_kib.max(cost.peak_kib);
        total.time += time(&optimize(tool, recipe, shader, &timed));
        Size::of(&timed)
    });
    let size = sizes.sum();
    (total, size)
}

fn batch(flags: &[&str], shaders: &[PathBuf], scratch: &Path) -> (Cost, Size) {
    let folder = tempfile::tempdir_in(scratch).expect("a temporary folder can be made");
    let out_dir = |run: usize| folder.path().join(run.to_string());
    let flags = [OURS, flags, &["--out-dir"]].concat();
    let cost = best_of(|run| command(&flags, [out_dir(run)].iter().chain(shaders)));
    let names = shaders.iter().filter_map(|shader| shader.file_name());
    (cost.unwrap_or_else(|error| panic!("{error}")), names.map(|name| Size::of(&out_dir(0).join(name))).sum())
}

/// Run 0 is capped and gives the peak; the others are bare.
fn best_of(words: impl Fn(usize) -> Vec<OsString>) -> Result<Cost, String> {
    let first = capped(&words(0))?;
    let reruns = (1..=RUNS).filter(|_| first.time < LONG).map(|run| time(&words(run)));
    Ok(Cost { time: reruns.fold(first.time, Duration::min), ..first })
}

/// Each shape at two sizes, with its name. A module replaces the one before it.
fn large_modules(scratch: &Path) -> impl Iterator<Item = (&'static str, PathBuf)> {
    let [text, binary] = ["large.spvasm", "large.spv"].map(|name| scratch.join(name));
    let sized = shapes::SHAPES.iter().flat_map(|shape| [(shape, shape.pieces), (shape, 10 * shape.pieces)]);
    sized.map(move |(shape, pieces)| {
        fs::write(&text, shape.assembly(pieces)).expect("the module can be written");
        time(&optimize(OURS, "as", &text, &binary));
        (shape.name, binary.clone())
    })
}

fn prove_shaders(shaders: &[PathBuf]) {
    let (mut proved, mut totals) = (0, [Duration::ZERO; 3]);
    for shader in shaders {
        let run = |tool, flags: &[&str]| {
            let words = [optimize(tool, "-O", shader, "/dev/null".as_ref()), command(flags, [""; 0])].concat();
            let start = Instant::now();
            let status = Command::new(&words[0]).args(&words[1..]).stderr(Stdio::null()).status();
            (start.elapsed(), status.is_ok_and(|status| status.success()))
        };
        let runs = [run(THEIRS, &[]), run(OURS, &[]), run(OURS, &["--prove"])];
        totals.iter_mut().zip(runs).for_each(|(total, (time, _))| *total += time);
        proved += usize::from(runs[2].1);
    }
    println!("\n{proved} of {} shaders proved, a process for each\n\n| | Time |\n|---|--:|", shaders.len());
    for (name, time) in ["spirv-opt -O", "spvasm-opt -O", "spvasm-opt -O --prove"].into_iter().zip(totals) {
        println!("| {name} | {:.3} s |", time.as_secs_f64());
    }
}

fn validate_shaders(shaders: &[PathBuf]) {
    println!("\n{} shaders, validated\n\n| | Time | Speed |\n|---|--:|--:|", shaders.len());
    let [theirs, ours] =
        VALIDATORS.map(|tool| shaders.iter().map(|shader| time(&command(tool, [shader]))).sum::<Duration>());
    let batch = time(&command(&[VALIDATORS[1], &["-j1"]].concat(), shaders));
    let rows = [
        ("spirv-val, a process for each", theirs),
        ("check, a process for each", ours),
        ("check, one batch on one core", batch),
    ];
    for (name, time) in rows {
        println!("| {name} | {:.3} s | {:.1}x |", time.as_secs_f64(), theirs.div_duration_f64(time));
    }
}

fn validate_large_modules(scratch: &Path) {
    println!(
        "\nGenerated modules, validated\n\n| Shape | Instructions | spirv-val | check | Speed |\n|---|--:|--:|--:|--:|"
    );
    for (name, input) in large_modules(scratch) {
        let results = VALIDATORS.map(|tool| best_of(|_| command(tool, [&input])));
        let speed = speed(results.each_ref().map(|result| result.as_ref().ok().copied()));
        let cells = results.map(|result| result.map_or_else(|reason| reason, seconds));
        println!("| {name} | {} | {} | {speed} |", Size::of(&input).instructions, cells.join(" | "));
    }
}

/// How many times faster the second run was, if both ended.
fn speed([theirs, ours]: [Option<Cost>; 2]) -> String {
    theirs
        .zip(ours)
        .map(|(theirs, ours)| format!("{:.0}x", theirs.time.div_duration_f64(ours.time)))
        .unwrap_or_default()
}

fn compare_large_modules(scratch: &Path) {
    println!("\nGenerated modules, `-O`, each run capped at {CAP_SECONDS} s and {CAP_GIB} GiB\n");
    let headings = TOOLS.map(|(name, _)| format!("{name}: time | Peak memory | Instructions left")).join(" | ");
    println!("| Shape | Instructions | {headings} | Speed |\n|---|{}", "--:|".repeat(8));
    for (name, input) in large_modules(scratch) {
        let results = TOOLS.map(|(_, tool)| {
            let folder = tempfile::tempdir_in(scratch).expect("a temporary folder can be made");
            let output = |run: usize| folder.path().join(format!("{run}.spv"));
            best_of(|run| optimize(tool, "-O", &input, &output(run))).map(|cost| (cost, Size::of(&output(0))))
        });
        let speed = speed(results.each_ref().map(|result| result.as_ref().ok().map(|found| found.0)));
        let cells = results.map(|result| match result {
            Ok((cost, size)) => format!("{} | {} | {}", seconds(cost), mebibytes(cost), size.instructions),
            Err(reason) => format!("{reason} | |"),
        });
        println!("| {name} | {} | {} | {speed} |", Size::of(&input).instructions, cells.join(" | "));
    }
}

fn seconds(cost: Cost) -> String {
    format!("{:.3} s", cost.time.as_secs_f64())
}

fn mebibytes(cost: Cost) -> String {
    format!("{:.1} MiB", cost.peak_kib as f64 / 1024.0)
}
