//! `spirv-diff`: the whole of both modules in the first one's numbers, each line after a sign.

use std::ffi::OsString;
use std::path::PathBuf;

use super::common::{ColorFlags, Outcome, parse};
use crate::base::Id;
use crate::cli::input::read_listing;
use crate::cli::output;
use crate::diff;
use crate::listing::{Inst, Label, Listing, Operand};
use crate::source::{Color, ReadOptions};
use crate::spec::{Decoration, Op};
use crate::text::spirv_dis::{self, HeaderWords};

/// Compare two SPIR-V modules. The status is 0 whether or not they differ
#[derive(clap::Args)]
struct Args {
    /// The old module, as a binary or text
    src: PathBuf,

    /// The new module
    dst: PathBuf,

    #[command(flatten)]
    color: ColorFlags,

    /// Start each instruction in the first column
    #[arg(long)]
    no_indent: bool,

    /// Leave out the comments that state the binaries' headers
    #[arg(long)]
    no_header: bool,

    /// End with the id that each id of SRC has in DST
    #[arg(long)]
    with_id_map: bool,

    /// Do not pair variables by their descriptor sets and bindings
    #[arg(long)]
    ignore_set_binding: bool,

    /// Do not pair variables by their locations
    #[arg(long)]
    ignore_location: bool,
}

pub fn run(name: &'static str, args: Vec<OsString>) -> Outcome {
    let args: Args = parse(name, args)?;
    let (old_source, mut old) = read_listing(&args.src, ReadOptions::ANY)?;
    let (new_source, mut new) = read_listing(&args.dst, ReadOptions::ANY)?;
    let (old_words, new_words) = (old_source.header_words(&old), new_source.header_words(&new));
    let partner = diff::partners(&args.evidence(&old), &args.evidence(&new));
    old.show_numbers();
    new.show_numbers();
    let id_map = if args.with_id_map { id_map(&old, &new, &partner) } else { String::new() };
    // Any word of an unknown instruction may be an id, so then the numbers have to stay.
    let has_unknown = old.first_unknown().or(new.first_unknown()).is_some();
    let bound = if has_unknown { new_words.bound } else { renumber(&mut new, &old, old_words.bound, partner) };

    let [old_text, new_text] = diff::texts_by_number(&old, &new);
    let old_text = args.restyle(&old_text, &old, old_words);
    let new_text = args.restyle(&new_text, &new, HeaderWords { bound, ..new_words });
    let color = if args.color.is_on() { Color::Ansi } else { Color::Plain };
    Ok(output::print(diff::render_whole(&old_text, &new_text, color) + &id_map)?)
}

impl Args {
    /// The canonical `text` of `listing`, with the header and the indentation that were asked for.
    fn restyle(&self, text: &[u8], listing: &Listing, words: HeaderWords) -> Vec<u8> {
        let mut styled = if self.no_header { Vec::new() } else { spirv_dis::header(listing, words).into_bytes() };
        for line in text.split_inclusive(|&byte| byte == b'\n').skip_while(|line| line.starts_with(b";")) {
            styled.extend(line.iter().skip_while(|&&byte| self.no_indent && byte == b' '));
        }
        styled
    }

    /// The listing without the decorations that may not guide the pairing.
    fn evidence(&self, listing: &Listing) -> Listing {
        let is_ignored = |word| match Decoration::from_word(word) {
            Some(Decoration::DescriptorSet | Decoration::Binding) => self.ignore_set_binding,
            Some(Decoration::Location) => self.ignore_location,
            _ => false,
        };
        let mut evidence = listing.clone();
        evidence.insts.retain(|inst| {
            !matches!((inst.op, listing.operands(inst)), (Op::Decorate, &[_, Operand::Word(kind), ..]) if is_ignored(kind))
        });
        evidence
    }
}

/// Gives each id of `new` its partner's number, or else one from `bound` up. Returns the new bound.
fn renumber(new: &mut Listing, old: &Listing, mut bound: u32, partner: impl Fn(Id) -> Option<Id>) -> u32 {
    for id in new.mentioned_ids() {
        let number = partner(id).and_then(|partner| old.labels.number(partner)).unwrap_or_else(|| {
            bound = bound.saturating_add(1);
            bound - 1
        });
        new.labels.set(id, Label::Numbered(number));
    }
    bound
}

fn id_map(old: &Listing, new: &Listing, partner: impl Fn(Id) -> Option<Id>) -> String {
    let row = |inst: &Inst| {
        let id = inst.result?;
        Some((old.labels.number(partner(id)?)?, new.labels.number(id)?, inst.op.name().strip_prefix("Op")?))
    };
    let mut rows: Vec<_> = new.insts.iter().filter_map(row).collect();
    rows.sort_unstable();
    let lines = rows.into_iter().map(|(src, dst, op)| format!("{src:4} -> {dst:4} [{op}]\n"));
    std::iter::once(" Src ->  Dst\n".to_owned()).chain(lines).collect()
}
