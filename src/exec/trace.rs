//! What the world outside sees of a test, apart from its buffers: effects and outputs, in order.

use std::hash::Hasher;
use std::ops::Range;

use super::cell::{Cell, Space};
use super::interface::Port;
use super::machine::Machine;
use super::program::Variable;
use super::seed::{Seed, Style};
use super::stop::{Flow, Stop};
use super::types::{Leaf, View};
use super::values::{Home, Inst};
use crate::base::{Id, Place};
use crate::eval::{Lane, Scalar};
use crate::listing::Operand;
use crate::spec::{ExecutionModel, ImageOperands, Op, OpClass, StorageClass};

/// The most values in a trace.
const VALUE_BUDGET: usize = 1 << 22;
/// The most inputs that are kept to be shown with a difference.
const INPUTS_KEPT: usize = 256;

/// What a value in an event is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// Counts the scalars in the operands.
    Operand(u32),
    Port(Port),
}

#[derive(Clone, Copy, Debug)]
pub struct Observed {
    pub subject: Subject,
    pub scalar: Scalar,
    /// `None` if it is undefined.
    pub bits: Option<u64>,
    /// The instruction that put it there.
    pub place: Option<Place>,
}

#[derive(Clone, Debug)]
pub struct Event {
    /// The invocation's index in the dispatch.
    pub invocation: u64,
    /// `OpReturn` stands for the outputs at the end.
    pub op: Op,
    pub place: Option<Place>,
    /// In the order of their subjects. A port that the shader has left as it found it is not among them.
    pub values: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub events: Vec<Event>,
    pub values: Vec<Observed>,
    /// The first inputs that were drawn, each with its invocation.
    pub inputs: Vec<(u64, Port, Lane)>,
}

/// `bits`, with all NaNs made one: nothing promises which NaN an operation gives.
#[inline]
pub fn canonical(leaf: Leaf, bits: u64) -> u64 {
    match leaf {
        Leaf::Number(Scalar::Float(format)) if format.decode(bits).is_nan() => format.nan(),
        _ => bits,
    }
}

impl Machine<'_> {
    pub fn note_input(&mut self, port: Port, leaf: Leaf, bits: u64) {
        if self.seed.is_some() && self.trace.inputs.len() < INPUTS_KEPT {
            self.trace.inputs.push((self.current.number, port, Lane { scalar: leaf.scalar(), bits }));
        }
    }

    /// Adds `inst` with its operands to a test's trace.
    pub fn record(&mut self, inst: Inst) -> Flow {
        self.record_with(inst, &[])
    }

    /// Adds `inst` with its operands, and the contents of the variables that it hands over.
    pub fn record_with(&mut self, inst: Inst, variables: &[&Variable]) -> Flow {
        if self.seed.is_none() {
            return Ok(());
        }
        let mut values = std::mem::take(&mut self.trace.values);
        let (start, place) = (values.len(), self.module.place(inst.id));
        self.for_each_operand(inst, |leaf, bits| {
            values.push(Observed {
                subject: Subject::Operand((values.len() - start) as u32),
                scalar: leaf.scalar(),
                bits,
                place,
            });
        })?;
        variables.iter().try_for_each(|variable| self.observe(variable, &mut values))?;
        values[start..].sort_by_key(|value| value.subject);
        self.trace.events.push(Event {
            invocation: self.current.number,
            op: inst.op,
            place,
            values: start..values.len(),
        });
        self.steps += (values.len() - start) as u64;
        self.trace.values = values;
        if self.trace.values.len() + self.trace.events.len() > VALUE_BUDGET {
            Err(Stop::out_of_memory())
        } else {
            Ok(())
        }
    }

    /// Records what an invocation, or a workgroup, leaves for the next stage.
    pub fn record_outputs(&mut self, home: Home) -> Flow {
        use StorageClass::*;
        if self.seed.is_none() || self.current.is_discarded {
            return Ok(());
        }
        let is_result = |variable: &&Variable| match variable.class {
            // A geometry shader hands its outputs over when it emits a vertex, and only then.
            Output => self.program.entry.model != ExecutionModel::Geometry,
            class => matches!(class, IncomingRayPayloadKHR | IncomingCallableDataKHR),
        };
        let results: Vec<_> = self.variables_in(home).filter(is_result).collect();
        let before = self.trace.values.len();
        self.record_with(Inst { id: self.program.entry.inst, op: Op::Return, operands: &[] }, &results)?;
        if self.trace.values.len() == before {
            self.trace.events.pop();
        }
        Ok(())
    }

    fn observe(&self, variable: &Variable, out: &mut Vec<Observed>) -> Flow {
        // An initializer gives a value to the outputs of other entry points too.
        if variable.initializer.is_some() && !self.module.interface(self.program.entry.inst).any(|id| id == variable.id)
        {
            return Ok(());
        }
        let cells = &self.cells[self.cell_range(self.values().pointer(variable.id)?)?];
        for (&cell, &(port, leaf)) in cells.iter().zip(variable.interface.iter().flat_map(|interface| &interface.0)) {
            let bits = cell.bits().map(|bits| canonical(leaf, bits));
            let (Cell::Bits { store: source, .. } | Cell::Undefined(source)) = cell else { continue };
            if bits != self.incoming(port, leaf) {
                let place = source.and_then(|inst| self.module.place(inst));
                out.push(Observed { subject: Subject::Port(port), scalar: leaf.scalar(), bits, place });
            }
        }
        Ok(())
    }

    /// Visits the scalars that make up the operands of `inst`, in a form that depends on no id and no slot.
    pub fn for_each_operand(&self, inst: Inst, mut visit: impl FnMut(Leaf, Option<u64>)) -> Flow {
        let word = Leaf::Number(Scalar::INT);
        for &operand in inst.operands {
            match operand {
                Operand::Word(mask) if inst.op.class() == OpClass::Image => {
                    visit(word, Some(plain_offset(mask).into()))
                }
                Operand::Word(literal) => visit(word, Some(literal.into())),
                Operand::Id(id) if self.program.slots[id].home == Home::Absent => {
                    visit(Leaf::Opaque, Some(self.fingerprint(id)))
                }
                Operand::Id(id) if self.module.storage_class(id).is_some() => {
                    let pointer = self.values().pointer(id)?;
                    match pointer.space {
                        Space::CELLS => {
                            self.for_each_cell(pointer.view, &self.cells[self.cell_range(pointer)?], &mut visit)?
                        }
                        Space::NOWHERE => visit(Leaf::Pointer, None),
                        _ => visit(
                            Leaf::Pointer,
                            Some(Seed::new(pointer.offset, Style::Tame).of(self.resource(pointer)).finish()),
                        ),
                    }
                }
                Operand::Id(id) => self.for_each_cell(self.values().view(id), self.values().get(id)?, &mut visit)?,
            }
        }
        Ok(())
    }

    fn for_each_cell(&self, view: View, cells: &[Cell], visit: &mut impl FnMut(Leaf, Option<u64>)) -> Flow {
        let mut cells = cells.iter();
        self.program.types.for_each_leaf(view, |leaf, _| {
            let bits = cells.next().and_then(|cell| cell.bits()).map(|bits| canonical(leaf, bits));
            // An object such as a ray query is made by being passed to an instruction.
            visit(leaf, if leaf == Leaf::Opaque { bits.or(Some(0)) } else { bits });
            Ok(())
        })
    }

    /// Stands for an operand without a value, such as a string or an imported set.
    fn fingerprint(&self, id: Id) -> u64 {
        let literals = self.module.operands(id).iter().filter_map(|operand| operand.word()).take(64);
        literals.fold(Seed::new(self.module.op(id).word().into(), Style::Tame), Seed::of).finish()
    }
}

/// `ConstOffset` means what `Offset` does.
fn plain_offset(mask: u32) -> u32 {
    let constant = ImageOperands::CONST_OFFSET.0;
    if mask & constant == 0 { mask } else { mask & !constant | ImageOperands::OFFSET.0 }
}
