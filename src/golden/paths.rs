//! Keeping the spelling of a case's path out of its result.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::base::Id;
use crate::listing::{Listing, OperandRange, Operands, Shape, string_operands};
use crate::spec::Op;

/// Makes the paths in the debug information relative to the folder of `shader`. How that was spelt is taken from the
/// module, since an expected file may have been written with another spelling.
pub fn forget_folder(listing: &mut Listing, shader: &Path) {
    forget_working_folder(listing);
    let name = shader.file_name().unwrap_or_default().to_string_lossy();
    let strings = debug_strings(listing);
    let folders = strings.iter().filter_map(|(_, text)| text.strip_suffix(&*name));
    let folder =
        folders.filter(|folder| folder.is_empty() || folder.ends_with(['/', '\\'])).min_by_key(|folder| folder.len());
    let Some(folder) = folder.map(String::from) else { return };
    rewrite(listing, strings, |text| {
        // A command line has the path in its middle, and an included file shares only the folder.
        let text = text.strip_prefix(&folder).unwrap_or(text).replace(&format!("{folder}{name}"), &name);
        text.trim_start_matches("./").into()
    });
}

/// A recorded command line holds the temporary `output`, of which only the name stays.
pub fn forget_output(listing: &mut Listing, output: &Path) {
    let (path, name) = (output.to_string_lossy(), output.file_name().unwrap_or_default().to_string_lossy());
    rewrite(listing, debug_strings(listing), |text| text.replace(&*path, &name));
}

/// The working folder becomes `.`.
fn forget_working_folder(listing: &mut Listing) {
    let Ok(here) = std::env::current_dir() else { return };
    rewrite(listing, debug_strings(listing), |text| if here == Path::new(text) { "." } else { text }.into());
}

/// Each with the position of its instruction. The format of a `printf` is none of them.
fn debug_strings(listing: &Listing) -> Vec<(usize, String)> {
    let shape = Shape::of(listing);
    let mut described = FxHashSet::<Id>::default();
    for inst in &listing.insts {
        let ids = listing.operands(inst).ids();
        let is_debug_set =
            inst.op.is_ext_inst() && shape.import(ids.clone().next()).is_some_and(|set| set.is_debug_info());
        if is_debug_set || matches!(inst.op, Op::Source | Op::Line) {
            described.extend(ids);
        }
    }
    let strings = listing.insts.iter().enumerate().filter(|(_, inst)| match inst.op {
        Op::String => inst.result.is_some_and(|id| described.contains(&id)),
        op => op == Op::ModuleProcessed,
    });
    strings
        .filter_map(|(at, inst)| Some((at, String::from_utf8(listing.operands(inst).split_string().0).ok()?)))
        .collect()
}

fn rewrite(listing: &mut Listing, strings: Vec<(usize, String)>, change: impl Fn(&str) -> String) {
    for (at, text) in strings {
        listing.insts[at].operands = OperandRange::append(&mut listing.pool, string_operands(change(&text).as_bytes()));
    }
}
