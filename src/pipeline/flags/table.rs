//! One row for each flag.

use super::engines::ENGINES;
use super::porting::PORTING;
use super::rows::{number, refused, row, setting, switch};
use super::transforms::TRANSFORMS;
use super::{CONFIG_FLAG, Flag, Group, Kind};
use crate::passes::Recipe;
use crate::pipeline::options::Options;
use crate::pipeline::renumber::Numbering;
use crate::pipeline::stats::StatsFormat;

pub static FLAGS: &[Group] = &[
    Group { title: "Recipes", flags: RECIPES },
    Group { title: "What passes may do", flags: SETTINGS },
    Group { title: "Safety", flags: SAFETY },
    Group { title: "Reports", flags: REPORTS },
    Group { title: "Optimizing passes", flags: ENGINES },
    Group { title: "Other passes", flags: TRANSFORMS },
    Group { title: "Passes that port a module", flags: PORTING },
    Group { title: "Ids", flags: IDS },
    Group { title: "Options of spirv-val", flags: VALIDATOR },
    Group { title: "Refused", flags: REFUSED },
];

const RECIPES: &[Flag] = &[
    row("-O", "Optimize for speed", Kind::Recipe(Recipe::Speed)).differs("the default; its passes are its own"),
    row("-Os", "Optimize for size", Kind::Recipe(Recipe::Size)).differs("never grows a module"),
    switch("-O0", "Run no pass", |options| _ = options.steps.get_or_insert_default()).ours(),
    setting(CONFIG_FLAG, "FILE", "Stand for the flags in FILE", |_, _| {
        Err("it works only on the command line itself".into())
    }),
    row("--legalize-hlsl", "Turn an HLSL compiler's output into legal Vulkan SPIR-V", Kind::Recipe(Recipe::Legalize))
        .obligation()
        .differs("makes a switch for a choice between resources; fails, and says why, if no legal form exists"),
];

const SETTINGS: &[Flag] = &[
    setting("--target-env", "ENV", "Where the module is to run, such as vulkan1.3 or spv1.5", |options, name| {
        name.parse().map(|env| options.target_env = Some(env))
    })
    .differs("without it, every version is accepted"),
    setting("--max-id-bound", "N", "Refuse a module whose id bound is larger", |options, bound| {
        number(bound).map(|bound| options.settings.max_id_bound = bound)
    }),
    switch("--fast-math", "Allow float rewrites that can change a value", |options| options.settings.fast_math = true)
        .ours(),
    switch("--preserve-bindings", "Keep unused variables that have a binding", |options| {
        options.settings.preserve_bindings = true;
    }),
    switch("--preserve-interface", "Keep unused input and output variables", |options| {
        options.settings.preserve_interface = true;
    }),
    switch("--preserve-spec-constants", "Keep unused specialization constants", |options| {
        options.settings.preserve_spec_constants = true;
    }),
];

const SAFETY: &[Flag] = &[
    switch("--skip-validation", "Check neither the input nor the result", |options| options.skip_validation = true),
    switch("--validate-after-all", "Check the module after every pass", |options| options.validate_after_all = true),
    switch("--prove", "Write the result only with a proof that it computes what the input does", |options| {
        options.prove = true;
    })
    .ours(),
    switch("--verify", "Prove that, or else test it by running both", |options| {
        options.verify = true;
    })
    .ours(),
    setting("--skip-pass", "NAME", "Leave a pass out, in the recipes too", skip_pass).ours(),
    switch("--fallback", "If a pass goes wrong, warn and write the input unoptimized", |options| {
        options.fallback = true;
    })
    .ours(),
    switch("--deny-warnings", "Make every warning an error", |options| options.deny_warnings = true).ours(),
];

const REPORTS: &[Flag] = &[
    switch("--explain", "Print the diff of each pass to standard error", |options| options.reports.explain = true)
        .ours(),
    switch("--print-all", "Print the module around each pass to standard error", |options| {
        options.reports.print_all = true;
    })
    .differs("a pass that changes nothing gets one line"),
    setting("--stats", "FORMAT", "Print instructions, bytes and time by pass, as a table or as json", set_stats)
        .optionally()
        .ours(),
    switch("--time-report", "The same as --stats", |options| options.reports.stats = Some(StatsFormat::Table))
        .differs("wall time and sizes, not CPU time and memory"),
];

const IDS: &[Flag] = &[
    row("--compact-ids", "Number the ids from 1, without gaps", Kind::Renumber(Numbering::Compact)),
    row("--canonicalize-ids", "Number each id by what it is, for compression", Kind::Renumber(Numbering::Canonical))
        .differs("other numbers, hashed from the stable names"),
];

const VALIDATOR: &[Flag] = &[
    switch("--relax-block-layout", "Validate with the relaxed alignment of vectors", |options| {
        options.validator.relax_block_layout = true
    }),
    switch("--scalar-block-layout", "Validate blocks by the scalar layout", |options| {
        options.validator.scalar_block_layout = true
    }),
    switch("--skip-block-layout", "Do not validate offsets and strides", |options| {
        options.validator.skip_block_layout = true
    }),
    switch("--uniform-buffer-standard-layout", "Validate uniform buffers as storage buffers", |options| {
        options.validator.uniform_buffer_standard_layout = true;
    })
    .ours(),
    switch("--workgroup-scalar-block-layout", "Validate Workgroup blocks by the scalar layout", |options| {
        options.validator.workgroup_scalar_block_layout = true;
    }),
    switch(
        "--before-hlsl-legalization",
        "Let the result be HLSL that needs legalizing, as the input always may",
        |options| {
            options.validator.before_hlsl_legalization = true;
        },
    ),
    switch("--relax-logical-pointer", "Let the result store, return and choose logical pointers", |options| {
        options.validator.relax_logical_pointer = true;
    }),
    switch("--relax-struct-store", "Allow storing a struct as another with the same members", |options| {
        options.validator.relax_struct_store = true;
    }),
];

const LOOPS: &str = "it goes by the pressure on registers, which only the driver knows";

const REFUSED: &[Flag] = &[
    refused("--loop-fission", LOOPS),
    refused("--loop-fusion", LOOPS),
    refused("--workaround-1209", "no pass works around a driver's fault"),
];

/// The names of the passes that are not named after a flag.
const ENGINE_NAMES: &[&str] = &[
    "inline", "by-value", "calls", "localize", "split", "promote", "share", "sccp", "simplify", "cfg", "unroll", "dce",
    "prune", "describe", "legalize",
];

/// A flag stands for its pass, since the recipes run passes and not flags.
fn skip_pass(options: &mut Options, name: &str) -> Result<(), String> {
    let engine = ENGINE_NAMES.iter().copied().find(|&engine| engine == name);
    let pass = engine.or_else(|| Flag::named(&format!("--{}", name.trim_start_matches('-')))?.pass_name());
    options.skipped.push(pass.ok_or_else(|| format!("name a pass's flag, or one of {}", ENGINE_NAMES.join(", ")))?);
    Ok(())
}

fn set_stats(options: &mut Options, format: &str) -> Result<(), String> {
    options.reports.stats = Some(match format {
        "" | "table" => StatsFormat::Table,
        "json" => StatsFormat::Json,
        _ => return Err("the formats are table and json".into()),
    });
    Ok(())
}
