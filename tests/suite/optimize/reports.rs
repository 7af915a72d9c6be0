//! `--explain`, `--print-all` and `--stats`.

use super::folder;

/// What folding `PRODUCT` with `flag` reports. The result must be the same as without it.
fn report(flag: &str) -> String {
    let folder = folder();
    let args = ["--simplify-instructions", "--ssa-rewrite", "--eliminate-dead-const", "in.spvasm"];
    let outcome = folder.run(args.into_iter().chain([flag]));
    assert_eq!(outcome.stdout, folder.run(args).success());
    outcome.stderr
}

#[test]
fn explain_shows_the_diff_of_each_pass_that_changes_something() {
    insta::assert_snapshot!(report("--explain"));
}

#[test]
fn print_all_shows_the_module_at_each_step() {
    let report = report("--print-all");
    let titles: Vec<_> = report.lines().filter_map(|line| line.strip_prefix("; in.spvasm: ")).collect();
    assert_eq!(titles, ["before any pass", "after simplify", "promote changed nothing", "after prune"]);
    assert_eq!([report.matches("OpFunctionEnd").count(), report.matches("OpIMul").count()], [3, 1]);
}

#[test]
fn stats_count_the_bytes_of_the_binaries() {
    let folder = folder();
    let report = folder.run(["--stats=json", "in.spv", "-o", "out.spv"]).stderr;
    let numbers = report.split(r#""bytes":"#).skip(1).map(|rest| rest.split([',', '}']).next().unwrap());
    let bytes: Vec<i64> = numbers.map(|number| number.parse().unwrap()).collect();
    assert!(report.starts_with(r#"{"file":"in.spv","input":{"#) && report.ends_with("}]}\n"), "{report}");
    assert_eq!(bytes[..2], ["in.spv", "out.spv"].map(|name| folder.read(name).len() as i64));
    assert_eq!(bytes[2..].iter().sum::<i64>(), bytes[1] - bytes[0]);
}

#[test]
fn time_report_is_the_table() {
    assert!(report("--time-report").starts_with("in.spvasm\n  pass "));
}
