//! Whole shaders give the same words in the interpreter and on the driver, before and after optimization.

use std::fs;

use super::Dispatch;
use crate::corpus::{run_on_each, skip_unless};
use crate::support::{Folder, modules_in, project_path};

/// Small numbers without a pattern, so that they serve as indexes too.
fn numbers(count: u32) -> Vec<u32> {
    (1..=count).map(|n| n.wrapping_mul(0x9e37_79b9) >> 27).collect()
}

/// Runs `in.spv`. `options` gives those of `run`, from the driver's result.
fn agree(name: &str, dispatch: Dispatch, options: impl Fn(&[Vec<u32>]) -> Vec<String>) {
    let expected = dispatch.on_driver("in.spv");
    assert_ne!(expected, dispatch.buffers, "{name} does nothing");
    assert_eq!(dispatch.interpreted("in.spv", &options(&expected)), expected, "{name}, interpreted");
    for recipe in ["-O", "-Os"] {
        dispatch.folder.run([recipe, "in.spv", "-o", "out.spv"]).success();
        assert_eq!(dispatch.on_driver("out.spv"), expected, "{name} after {recipe}");
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn the_compute_examples() {
    run_on_each(modules_in(&project_path("spvasm-examples")), |path| {
        let (text, folder) = (fs::read_to_string(path).unwrap(), Folder::new());
        skip_unless(text.contains("OpEntryPoint GLCompute"), "of other stages")?;
        skip_unless(!path.to_string_lossy().ends_with(".expected.spvasm"), "expected files")?;
        folder.write("in.spvasm", &text).run(["as", "in.spvasm", "-o", "in.spv"]).success();
        let buffers = vec![numbers(1024).iter().map(|n| n * n).collect(); text.matches(" Binding ").count()];
        agree(&path.to_string_lossy(), Dispatch { folder: &folder, groups: 2, buffers: &buffers }, |_| Vec::new());
        Ok(())
    });
}

fn compiled(source: &str) -> Folder {
    let folder = Folder::new();
    folder
        .write("in.comp", source)
        .run_tool("glslang", ["--target-env", "vulkan1.2", "in.comp", "-o", "in.spv"])
        .success();
    folder
}

#[test]
#[ignore = "needs glslang and a Vulkan driver"]
fn buffer_layouts() {
    let floats = numbers(256).into_iter().map(|n| (n as f32).to_bits()).collect::<Vec<_>>();
    let buffers = [floats.clone(), floats, numbers(64)];
    agree(
        "layouts",
        Dispatch { folder: &compiled(include_str!("layouts.comp")), groups: 1, buffers: &buffers },
        |_| Vec::new(),
    );
}

#[test]
#[ignore = "needs glslang and a Vulkan driver"]
fn subgroups_barriers_and_atomics() {
    let dispatch = Dispatch { folder: &compiled(include_str!("together.comp")), groups: 2, buffers: &[numbers(4096)] };
    agree("together", dispatch, |buffers| vec![format!("--subgroup-size={}", buffers[0][0])]);
}
