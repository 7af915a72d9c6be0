//! From a listing to a module. Refuses only what the IR cannot hold.

use super::location::{InForce, LocationData};
use super::{Block, Function, Location, Module, Node, Origin};
use crate::base::{Diagnostic, Id, Place, Scratch, Table, limits};
use crate::listing::{Inst, Listing, OperandRange, Operands};
use crate::spec::{Op, Section};

impl Module {
    /// Every id of the listing is the same [`Id`] in the module.
    pub fn lower(listing: Listing) -> Result<Self, Vec<Diagnostic>> {
        debug_assert!(has_own_operands(&listing));
        check_definitions(&listing)?;
        let Listing { header, insts, pool, labels, comments } = listing;
        let unused = Node { op: Op::Nop, is_decorated: false, ty: None, operands: OperandRange::default() };
        let mut module = Self { pool, labels, comments, ..Self::new(header) };
        // Room for the instructions without a result, and for the first that passes make.
        let capacity = module.labels.len() + insts.len() / 2 + 64;
        (module.nodes, module.origins) = (Table::with_capacity(capacity), Table::with_capacity(capacity));
        module.labels.reserve(capacity - module.labels.len());
        module.nodes.resize(module.labels.len(), unused);
        module.origins.resize(module.labels.len(), Origin::default());

        let ids: Vec<Id> = insts.iter().map(|inst| module.define(inst)).collect();
        drop(insts);
        let has_markers = module.may_have(Op::Line) || module.may_have(Op::NoLine);
        let mut lowering = Lowering { module, has_markers, ..Lowering::new(header) };
        ids.into_iter()
            .try_for_each(|id| lowering.take(id))
            .and_then(|()| lowering.finish())
            .map_err(|error| vec![error])
    }

    fn define(&mut self, inst: &Inst) -> Id {
        let node = Node { op: inst.op, is_decorated: false, ty: inst.ty, operands: inst.operands };
        let origin = Origin { place: inst.place, location: None };
        let Some(id) = inst.result else { return self.add_node(node, origin) };
        (self.nodes[id], self.origins[id]) = (node, origin);
        self.has_had[inst.op as usize] = true;
        id
    }
}

fn has_own_operands(listing: &Listing) -> bool {
    let mut is_taken = vec![false; listing.pool.len()];
    listing.insts.iter().flat_map(|inst| inst.operands.indices()).all(|at| !std::mem::replace(&mut is_taken[at], true))
}

fn check_definitions(listing: &Listing) -> Result<(), Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let mut is_defined = Table::filled(listing.labels.len(), false);
    for inst in &listing.insts {
        if inst.op == Op::Unknown {
            return Err(vec![Diagnostic::error("the grammar does not describe this instruction").at(inst.place)]);
        }
        let Some(id) = inst.result else { continue };
        if std::mem::replace(&mut is_defined[id], true) && errors.len() < limits::ERRORS {
            errors.push(Diagnostic::error(format!("{} is defined twice", listing.labels.describe(id))).at(inst.place));
        }
    }
    let mut undefined: Vec<(Id, Option<Place>)> = Vec::new();
    for inst in &listing.insts {
        let is_known = |id| is_defined[id];
        if inst.ty.is_none_or(is_known) && listing.operands(inst).ids().all(is_known) {
            continue;
        }
        for id in inst.ty.into_iter().chain(listing.operands(inst).ids()).filter(|&id| !is_known(id)) {
            if undefined.len() < limits::ERRORS && undefined.iter().all(|seen| seen.0 != id) {
                undefined.push((id, inst.place));
            }
        }
    }
    for (id, place) in undefined {
        let name = listing.labels.describe(id);
        let error = Diagnostic::error(format!("{name} is not defined")).at(place);
        errors.push(match near_miss(listing, &name, &is_defined) {
            Some(likely) => error.with_help(format!("did you mean {likely}?")),
            None => error,
        });
    }
    errors.sort_by_key(|error| error.place);
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// The defined name that `name` is most likely a slip for.
fn near_miss(listing: &Listing, name: &str, is_defined: &Table<Id, bool>) -> Option<String> {
    const LONGEST: usize = 64;
    const CANDIDATES: usize = 20_000;
    if name.len() > LONGEST || !name.contains(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let defined =
        listing.labels.ids().filter(|&id| is_defined[id]).take(CANDIDATES).map(|id| listing.labels.describe(id));
    let similar = defined.filter(|other| other.len().abs_diff(name.len()) <= 2);
    let (distance, best) = similar.map(|other| (strsim::osa_distance(name, &other), other)).min()?;
    (distance <= name.len() / 3).then_some(best)
}

/// A block whose terminator is still to come.
struct OpenBlock {
    label: Id,
    phis: Vec<Id>,
    merge: Option<Id>,
}

struct Lowering {
    module: Module,
    function: Option<Function>,
    block: Option<OpenBlock>,
    /// The open block's body, gathered here so that the block gets a vector of the right size.
    body: Vec<Id>,
    /// The labels of the open function.
    labels: Scratch<()>,
    /// Whether a graph or its entry point has come since the last function.
    is_among_graphs: bool,
    has_markers: bool,
    in_force: InForce,
    /// The markers since the last instruction.
    lead: Vec<Id>,
    /// The location that stands for `in_force`, once there is one.
    location: Option<Location>,
}

impl Lowering {
    fn new(header: crate::listing::Header) -> Self {
        Self {
            module: Module::new(header),
            function: None,
            block: None,
            body: Vec::new(),
            labels: Scratch::default(),
            is_among_graphs: false,
            has_markers: false,
            in_force: InForce::default(),
            lead: Vec::new(),
            location: None,
        }
    }

    fn take(&mut self, id: Id) -> Result<(), Diagnostic> {
        if self.has_markers {
            if let Some((track, marker)) = self.module.as_marker(id) {
                self.in_force[track as usize] = marker;
                self.lead.push(id);
                return Ok(());
            }
            self.locate(id);
        }
        if self.block.is_some() {
            self.take_in_block(id)
        } else if self.function.is_some() {
            self.take_in_function(id)
        } else {
            self.take_outside(id)
        }
    }

    fn locate(&mut self, id: Id) {
        let locations = &mut self.module.locations;
        if self.location.is_none() || !self.lead.is_empty() {
            let start = locations.markers.len();
            locations.markers.append(&mut self.lead);
            let lead = Some((id, start..locations.markers.len()));
            self.location = Some(locations.table.push(LocationData { in_force: self.in_force, lead }));
        }
        self.module.origins[id].location = self.location;
    }

    fn take_outside(&mut self, id: Id) -> Result<(), Diagnostic> {
        match (self.module.op(id), self.module.functions.last_mut()) {
            (Op::Function, _) => {
                self.labels.clear();
                self.is_among_graphs = false;
                let blocks = Table::default();
                self.function = Some(Function { id, params: Vec::new(), blocks, end: id, trailing: Vec::new() });
            }
            (op, _) if op.is_terminator() || op.is_merge() || is_function_part(op) => {
                return Err(self.error(id, format!("{} is outside a function", op.name())));
            }
            (op, _) if op.is_graph_part() || self.is_among_graphs && op.section() == Section::Globals => {
                self.is_among_graphs = true;
                self.module.graphs.push(id);
            }
            (op, Some(last)) if op.section() == Section::Globals => last.trailing.push(id),
            (op, _) if op.section() == Section::Annotations => self.module.sections[op.section() as usize].push(id),
            (op, _) => {
                self.module.append(id);
                self.has_markers |= op == Op::ExtInstImport && self.module.has_debug_info();
            }
        }
        Ok(())
    }

    fn take_in_function(&mut self, id: Id) -> Result<(), Diagnostic> {
        let Some(mut function) = self.function.take() else { return Ok(()) };
        match self.module.op(id) {
            Op::FunctionParameter if !function.has_body() => function.params.push(id),
            Op::Label => {
                self.labels.mark(id);
                self.block = Some(OpenBlock { label: id, phis: Vec::new(), merge: None });
            }
            Op::FunctionEnd => {
                self.body.clear();
                self.check_labels(&function)?;
                self.module.functions.push(Function { end: id, ..function });
                return Ok(());
            }
            Op::Function => return Err(self.unclosed(&function)),
            // Older HLSL compilers describe parameters before the first label. That moves into the entry block.
            Op::ExtInst if !function.has_body() && self.module.is_debug(id) => self.body.push(id),
            op => {
                let error = self.error(id, format!("{} is outside a block", op.name()));
                return Err(error.with_help("a block starts with OpLabel and ends with its one branch or return"));
            }
        }
        self.function = Some(function);
        Ok(())
    }

    fn take_in_block(&mut self, id: Id) -> Result<(), Diagnostic> {
        let (Some(block), Some(function)) = (&mut self.block, &mut self.function) else { return Ok(()) };
        match self.module.op(id) {
            op if block.merge.is_some() && !op.is_branch() => {
                return Err(self.error(id, "only a branch can follow a merge instruction".to_owned()));
            }
            op if op.is_terminator() => {
                let (phis, body) = (std::mem::take(&mut block.phis), self.body.drain(..).collect());
                function.blocks.push(Block { label: block.label, phis, body, merge: block.merge, terminator: id });
                (self.block, self.in_force, self.location) = (None, InForce::default(), None);
            }
            op if op.is_merge() => block.merge = Some(id),
            Op::Phi if self.body.iter().all(|&earlier| self.module.is_debug(earlier)) => block.phis.push(id),
            Op::Phi => {
                return Err(self.error(id, "OpPhi must come before the other instructions of its block".to_owned()));
            }
            Op::Label | Op::FunctionEnd | Op::Function => {
                let message = format!("block {} has no terminator", self.module.describe(block.label));
                return Err(self.error(id, message).with_help("end it with a branch, a return or OpUnreachable"));
            }
            op if op == Op::FunctionParameter
                || op.section() != Section::Globals
                || op.is_graph_part()
                || op.is_type()
                || op.is_constant() =>
            {
                return Err(self.error(id, format!("{} cannot stand inside a block", op.name())));
            }
            _ => self.body.push(id),
        }
        Ok(())
    }

    fn check_labels(&self, function: &Function) -> Result<(), Diagnostic> {
        let module = &self.module;
        let check = |user: Id, label: Id| {
            if self.labels.contains(label) {
                return Ok(());
            }
            Err(self.error(user, format!("{} is not a block of this function", module.describe(label))))
        };
        for block in function.blocks.values() {
            for &phi in &block.phis {
                if !module.operands(phi).len().is_multiple_of(2) {
                    return Err(self.error(phi, "OpPhi takes pairs of a value and a block".to_owned()));
                }
                module.incoming(phi).try_for_each(|(_, parent)| check(phi, parent))?;
            }
            if let Some(merge) = block.merge {
                module.operands(merge).ids().try_for_each(|label| check(merge, label))?;
            }
            block.targets(module).try_for_each(|label| check(block.terminator, label))?;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Module, Diagnostic> {
        if let Some(function) = &self.function {
            return Err(self.unclosed(function));
        }
        // Markers at the very end apply to nothing, and stay as plain instructions.
        for marker in std::mem::take(&mut self.lead) {
            self.take_outside(marker)?;
        }
        self.module.reindex_annotations();
        Ok(self.module)
    }

    fn unclosed(&self, function: &Function) -> Diagnostic {
        self.error(function.id, format!("function {} has no OpFunctionEnd", self.module.describe(function.id)))
    }

    fn error(&self, id: Id, message: String) -> Diagnostic {
        Diagnostic::error(message).at(self.module.place(id))
    }
}

fn is_function_part(op: Op) -> bool {
    matches!(op, Op::FunctionParameter | Op::FunctionEnd | Op::Label | Op::Phi)
}
