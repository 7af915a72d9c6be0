//! Control flow in Graphviz's language: a box for each function, and nested in it one for each construct.
//!
//! The only text from the module is the names of ids, whose letters, digits and `_` mean nothing in a quoted string.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Constructs;
use crate::base::limits::CONSTRUCT_DEPTH;
use crate::base::{Diagnostic, Handle, Id};
use crate::ir::views::Switch;
use crate::ir::{Block, BlockRef, Function, Module, Type};
use crate::spec::Op;
use crate::text::Names;

const PREAMBLE: &str = r#"digraph {
  graph [fontname="Helvetica", labeljust=l, style=rounded]
  node [fontname="Helvetica", shape=box, style=filled, fillcolor=white]
  edge [fontname="Helvetica", fontsize=11]
"#;
const LOOP: &str = r##"label="loop", style="rounded,filled", fillcolor="#e3eefa""##;
const SELECTION: &str = r##"label="if", style="rounded,filled", fillcolor="#fdf3dc""##;
const SWITCH: &str = r##"label="switch", style="rounded,filled", fillcolor="#e6f4e1""##;
const MERGE_EDGE: &str = r##"label="merge", style=dashed, color="#777777", fontcolor="#777777""##;
const CONTINUE_EDGE: &str = r##"label="continue", style=dotted, color="#1f5fa8", fontcolor="#1f5fa8""##;

/// Longer text is cut, so that the picture stays readable.
const LONGEST_LABEL: usize = 60;
/// Deeper lines are indented no further, so that the output stays linear.
const DEEPEST_INDENT: usize = 16;

pub fn draw(module: &Module, names: &Names) -> Result<String, Diagnostic> {
    let mut drawing = Drawing { module, names, text: PREAMBLE.into(), depth: 1 };
    for function in module.functions.iter().filter(|function| function.has_body()) {
        drawing.function(function)?;
    }
    Ok(drawing.text + "}\n")
}

struct Drawing<'a> {
    module: &'a Module,
    names: &'a Names,
    text: String,
    depth: usize,
}

impl Drawing<'_> {
    fn function(&mut self, function: &Function) -> Result<(), Diagnostic> {
        self.open_box(function.id, &format!(r#"label="{}""#, self.name(function.id)));
        let constructs = Constructs::new(self.module, function);
        self.reachable_blocks(function, &constructs)?;
        let reachable: FxHashSet<_> = constructs.dominators.preorder().iter().collect();
        for (_, block) in function.blocks.iter().filter(|(at, _)| !reachable.contains(at)) {
            self.block(block, ", style=dashed");
        }
        function.blocks.values().for_each(|block| self.edges(block));
        self.close_box();
        Ok(())
    }

    fn reachable_blocks(&mut self, function: &Function, constructs: &Constructs) -> Result<(), Diagnostic> {
        let mut open: Vec<BlockRef> = Vec::new();
        for &at in constructs.dominators.preorder() {
            while open.pop_if(|header| Some(*header) != constructs.around(at).header).is_some() {
                self.close_box();
            }
            let block = &function.blocks[at];
            if block.merge.is_some() {
                if constructs.around(at).depth >= CONSTRUCT_DEPTH {
                    let message = format!("constructs nest deeper than the limit of {CONSTRUCT_DEPTH}");
                    return Err(Diagnostic::error(message).at(self.module.place(block.label)));
                }
                let branching = if self.module.op(block.terminator) == Op::Switch { SWITCH } else { SELECTION };
                self.open_box(block.label, if block.is_loop_header(self.module) { LOOP } else { branching });
                open.push(at);
            }
            self.block(block, "");
        }
        open.iter().for_each(|_| self.close_box());
        Ok(())
    }

    fn block(&mut self, block: &Block, style: &str) {
        let mut label = self.name(block.label);
        if block.targets(self.module).next().is_none() {
            label += &format!(r"\n{}", self.module.op(block.terminator).name());
        }
        self.line(&format!(r#"b{} [label="{label}"{style}]"#, block.label.index()));
    }

    fn edges(&mut self, block: &Block) {
        for (target, conditions) in self.conditions(block) {
            self.edge(block, target, &format!(r#"label="{}""#, cut(conditions.join(", "))));
        }
        if let Some(merge) = block.merge_targets(self.module) {
            self.edge(block, merge.block, MERGE_EDGE);
            merge.continue_target.inspect(|&target| self.edge(block, target, CONTINUE_EDGE));
        }
    }

    /// Each target of the terminator once, with the values that lead there.
    fn conditions(&self, block: &Block) -> Vec<(Id, Vec<String>)> {
        let values: Vec<String> = match self.module.op(block.terminator) {
            Op::BranchConditional => vec!["true".into(), "false".into()],
            Op::Switch => ["default".into()].into_iter().chain(self.case_values(block.terminator)).collect(),
            _ => vec![String::new()],
        };
        let mut positions = FxHashMap::default();
        let mut targets: Vec<(Id, Vec<String>)> = Vec::new();
        for (target, value) in block.targets(self.module).zip(values) {
            let position = *positions.entry(target).or_insert(targets.len());
            match targets.get_mut(position) {
                Some((_, values)) => values.push(value),
                None => targets.push((target, vec![value])),
            }
        }
        targets
    }

    fn case_values(&self, switch: Id) -> impl Iterator<Item = String> {
        let selector = self.module.view::<Switch>(switch).map(|switch| self.module.value_type(switch.selector));
        self.module.cases(switch).map(move |(bits, _)| match selector {
            Some(Type::Int { signed: true, width: ..=32 }) => (bits as i32).to_string(),
            Some(Type::Int { signed: true, .. }) => bits.cast_signed().to_string(),
            _ => bits.to_string(),
        })
    }

    fn name(&self, id: Id) -> String {
        cut(format!("%{}", self.names.get(id)))
    }

    fn edge(&mut self, from: &Block, to: Id, attributes: &str) {
        self.line(&format!("b{} -> b{} [{attributes}]", from.label.index(), to.index()));
    }

    fn open_box(&mut self, id: Id, attributes: &str) {
        self.line(&format!("subgraph cluster_{} {{", id.index()));
        self.depth += 1;
        self.line(&format!("graph [{attributes}]"));
    }

    fn close_box(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    fn line(&mut self, line: &str) {
        self.text.extend(std::iter::repeat_n("  ", self.depth.min(DEEPEST_INDENT)).chain([line, "\n"]));
    }
}

fn cut(mut label: String) -> String {
    if label.len() > LONGEST_LABEL {
        label.replace_range(label.floor_char_boundary(LONGEST_LABEL).., "...");
    }
    label
}
