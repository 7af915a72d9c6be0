//! `--out-dir`.

use super::{PRODUCT, assert_fails, folder, is_binary};
use crate::support::modules_in;

#[test]
fn files_keep_their_form_name_and_path() {
    let folder = folder();
    folder.write("src/deep/a.spvasm", PRODUCT).write("src/b.spv", folder.read("in.spv")).write("src/notes.txt", "");
    let outcome = folder.run(["src", "in.spv", "--out-dir", "out"]);
    assert_eq!((outcome.status, outcome.stdout + &outcome.stderr), (0, String::new()));
    let written = ["out/b.spv", "out/deep/a.spvasm", "out/in.spv"];
    assert_eq!(modules_in(&folder.path("out")), written.map(|name| folder.path(name)));
    assert_eq!(written.map(|name| is_binary(&folder.read(name))), [true, false, true]);
}

#[test]
fn emit_changes_the_suffix_with_the_form() {
    let folder = folder();
    folder.run(["in.spvasm", "--emit", "binary", "--out-dir", "out"]).success();
    assert!(is_binary(&folder.read("out/in.spv")));
}

#[test]
fn a_bad_file_does_not_stop_the_others() {
    let folder = folder();
    let outcome = folder.write("bad.spvasm", "OpNope").run(["bad.spvasm", "absent.spv", "in.spv", "--out-dir", "out"]);
    assert_fails(&outcome, 1, "bad.spvasm:1:");
    assert_fails(&outcome, 1, "absent.spv");
    assert_eq!(modules_in(&folder.path("out")), [folder.path("out/in.spv")]);
}

#[test]
fn two_inputs_with_one_output_are_refused_before_any_work() {
    let folder = folder();
    let outcome = folder.write("other/in.spvasm", PRODUCT).run(["in.spvasm", "other", "--out-dir", "out"]);
    assert_fails(&outcome, 2, "would both be written");
    assert!(!folder.path("out").exists());
}

#[test]
fn earlier_results_inside_the_input_are_no_input() {
    let folder = folder();
    for _ in 0..2 {
        folder.run([".", "--out-dir", "out"]).success();
    }
    assert_eq!(modules_in(&folder.path("out")).len(), 2);
}

#[test]
fn results_and_messages_do_not_depend_on_the_jobs() {
    let folder = folder();
    for number in 0..40 {
        let value = if number % 5 == 0 { "seven".into() } else { number.to_string() };
        folder.write(&format!("src/{number}.spvasm"), PRODUCT.replace("%uint 7", &format!("%uint {value}")));
    }
    let [one, many] = ["1", "8"].map(|jobs| {
        let messages = folder.run(["src", "-j", jobs, "--out-dir", jobs]).stderr;
        (messages, modules_in(&folder.path(jobs)).iter().map(|path| std::fs::read(path).unwrap()).collect::<Vec<_>>())
    });
    assert_eq!(one.1.len(), 32);
    assert_eq!(one, many);
}

#[test]
fn no_spelling_of_the_folder_overwrites_an_input() {
    let folder = folder();
    folder.write("src/a.spvasm", PRODUCT).write("src/deep/b.spvasm", PRODUCT).write("b.spvasm", PRODUCT);
    let absolute = folder.path("src");
    for out_dir in ["src", "./src/", "src/deep/..", "new/../src", absolute.to_str().unwrap()] {
        for input in ["src", "src/a.spvasm"] {
            assert_fails(&folder.run(["b.spvasm", input, "--out-dir", out_dir]), 2, "would overwrite the input");
        }
    }
    // The result of one input would replace another.
    folder.write("other/deep/b.spvasm", PRODUCT);
    assert_fails(&folder.run(["other", "src/deep", "--out-dir", "src"]), 2, "the input src/deep/b.spvasm");
    assert_eq!(folder.read("src/a.spvasm"), PRODUCT.as_bytes());
    assert!(!folder.path("src/b.spvasm").exists() && !folder.path("new").exists());
}

#[test]
fn in_place_replaces_each_good_input_in_its_own_form() {
    let folder = folder();
    folder.write("src/a.spvasm", PRODUCT).write("src/bad.spvasm", "OpNope");
    folder.run(["src/a.spvasm", "in.spv", "--out-dir", "out"]).success();
    assert_fails(&folder.run(["--in-place", "src", "in.spv"]), 1, "bad.spvasm:1:");
    assert_eq!(folder.read("src/a.spvasm"), folder.read("out/a.spvasm"));
    assert_eq!(folder.read("in.spv"), folder.read("out/in.spv"));
    assert_eq!(folder.read("src/bad.spvasm"), b"OpNope");
}

#[test]
fn in_place_takes_no_other_destination_or_form() {
    for other in ["--output=out.spv", "--out-dir=out", "--emit=text"] {
        assert_fails(&folder().run(["--in-place", "in.spv", other]), 2, "cannot be used with");
    }
}
