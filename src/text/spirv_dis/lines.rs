//! The lines of `spirv-dis`: indentation, headings, and the comments beside instructions.

use rustc_hash::FxHashMap;

use super::nesting::{self, Run};
use super::{SpirvDisStyle, numbers, paint, promoted};
use crate::base::{Id, Table};
use crate::binary::HEADER_WORDS;
use crate::listing::{Inst, Listing, Operands};
use crate::spec::{Op, OpClass, Section};
use crate::text::names::Names;
use crate::text::print::{INDENT, Printer};

/// Comments start no further left, and in a column that is a multiple of [`TAB`].
const COMMENT_COLUMN: usize = 50;
const TAB: usize = 4;
/// A long line pushes the comments of the next ones no further right.
const LAST_COMMENT_COLUMN: usize = 256;

/// Appends the instructions to `out`.
pub fn print(listing: &Listing, names: &Names, style: SpirvDisStyle, out: Vec<u8>) -> Vec<u8> {
    let mut page = Page {
        listing,
        names,
        style,
        printer: Printer::new(listing, names).spelling_numbers_with(numbers::print),
        numbers: if style.comment { listing.id_numbers() } else { Table::default() },
        decorations: FxHashMap::default(),
        headings: Vec::new(),
        comment_column: 0,
        out,
    };
    let offsets = listing.insts.iter().scan(4 * HEADER_WORDS, |next, inst| {
        let offset = *next;
        *next += 4 * inst.word_count();
        Some(offset)
    });
    let offsets: Vec<usize> = if style.offsets { offsets.collect() } else { Vec::new() };
    let runs = if style.nested_indent || style.reorder_blocks {
        nesting::runs(listing, style.reorder_blocks)
    } else {
        vec![Run { insts: 0..listing.insts.len(), level: None }]
    };
    for Run { insts, level } in runs {
        insts.for_each(|at| page.line(&listing.insts[at], level, offsets.get(at).copied()));
    }
    page.out
}

struct Page<'a> {
    listing: &'a Listing,
    names: &'a Names,
    style: SpirvDisStyle,
    printer: Printer<'a>,
    numbers: Table<Id, Option<u32>>,
    /// What each `OpDecorate` so far has said, by its target.
    decorations: FxHashMap<Id, Vec<Vec<u8>>>,
    /// Those that have been printed.
    headings: Vec<&'static str>,
    /// Where the comment of the line before starts, or 0. A run of comments never moves left.
    comment_column: usize,
    out: Vec<u8>,
}

impl Page<'_> {
    fn line(&mut self, inst: &Inst, level: Option<usize>, offset: Option<usize>) {
        if self.style.comment {
            self.heading(inst);
        }
        let level = level.filter(|_| self.style.nested_indent);
        if level.is_some() && inst.op == Op::Label {
            self.out.push(b'\n');
        }
        let start = self.out.len();
        self.result(inst.result);
        self.pad(level.map_or(0, |level| 2 * (level + usize::from(inst.op != Op::Label))));
        let (opcode, mut second_operand, mut count) = (self.out.len(), None, 0);
        self.printer.operation(inst, &mut self.out, |slot, start, out| {
            count += 1;
            second_operand = second_operand.or((count == 2).then_some(start));
            if inst.op == Op::Capability {
                promoted::respell(start..out.len(), out);
            }
            if self.style.color {
                paint::operand(slot, start, out);
            }
        });
        promoted::respell(opcode..opcode + inst.op.name().len(), &mut self.out);
        if inst.op == Op::Unknown {
            self.out.extend_from_slice(b"  ; note: ID bound may be incorrect after reassembly\n");
            return;
        }
        let mut comments: Vec<_> = offset.map(|offset| self.offset(offset)).into_iter().collect();
        if self.style.comment {
            match (inst.op, self.listing.operands(inst).ids().next(), second_operand) {
                (Op::Name, Some(id), _) => comments.push(format!("id %{}", self.numbers[id].unwrap_or(0)).into()),
                (Op::Decorate, Some(id), Some(at)) => {
                    self.decorations.entry(id).or_default().push(self.out[at..].into())
                }
                _ => {
                    comments.extend(inst.result.and_then(|id| self.decorations.get(&id)).into_iter().flatten().cloned())
                }
            }
        }
        self.comments(&comments, start);
        self.out.push(b'\n');
    }

    fn pad(&mut self, spaces: usize) {
        self.out.resize(self.out.len() + spaces, b' ');
    }

    fn indent(&self) -> usize {
        if self.style.no_indent { 0 } else { INDENT.len() }
    }

    fn paint(&mut self, code: &[u8]) {
        if self.style.color {
            self.out.extend_from_slice(code);
        }
    }

    fn result(&mut self, result: Option<Id>) {
        let Some(name) = result.map(|id| self.names.bytes(id)) else { return self.pad(self.indent()) };
        self.paint(paint::RESULT);
        self.pad(self.indent().saturating_sub(name.len() + "% = ".len()));
        self.out.push(b'%');
        self.out.extend_from_slice(name);
        self.paint(paint::RESET);
        self.out.extend_from_slice(b" = ");
    }

    fn offset(&self, offset: usize) -> Vec<u8> {
        let digits = format!("{offset:#010x}").into_bytes();
        if self.style.color { [paint::OFFSET, &digits, paint::RESET].concat() } else { digits }
    }

    /// Appends `comments` to the line that begins at `start`.
    fn comments(&mut self, comments: &[Vec<u8>], start: usize) {
        if comments.is_empty() {
            self.comment_column = 0;
            return;
        }
        let width = visible_width(&self.out[start..]);
        let column = self.comment_column.max(width + 2).max(COMMENT_COLUMN).next_multiple_of(TAB);
        self.comment_column = column.min(LAST_COMMENT_COLUMN);
        self.pad(column - width);
        self.out.extend_from_slice(b"; ");
        self.out.extend(comments.join(&b", "[..]));
    }

    fn heading(&mut self, inst: &Inst) {
        let title = match (inst.op, inst.result) {
            (Op::Function, Some(id)) => {
                self.out.extend(self.style.nested_indent.then_some(b'\n'));
                format!("Function {}", self.names.get(id))
            }
            (op, _) => {
                let Some(title) = section_title(op).filter(|title| !self.headings.contains(title)) else { return };
                self.headings.push(title);
                title.into()
            }
        };
        self.out.push(b'\n');
        self.pad(self.indent());
        self.out.extend_from_slice(format!("; {title}\n").as_bytes());
    }
}

/// The heading that the first instruction of a kind gets.
fn section_title(op: Op) -> Option<&'static str> {
    match op.section() {
        Section::Annotations if op != Op::DecorationGroup => Some("Annotations"),
        _ if op.class() == OpClass::Debug => Some("Debug Information"),
        _ if op.is_type() => Some("Types, variables and constants"),
        _ => None,
    }
}

/// In bytes, without colour codes.
fn visible_width(line: &[u8]) -> usize {
    let mut pieces = line.split(|&byte| byte == 0x1b);
    let after_code = |piece: &[u8]| piece.iter().position(|&byte| byte == b'm').map_or(0, |end| piece.len() - end - 1);
    pieces.next().map_or(0, <[u8]>::len) + pieces.map(after_code).sum::<usize>()
}
