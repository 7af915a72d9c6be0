//! Instructions that the invocations of a subgroup execute together.

use std::ops::Range;

use super::cell::Cell;
use super::cooperative::{multiply_add, product_work};
use super::invocation::Invocation;
use super::machine::Machine;
use super::stop::{Result, Stop};
use super::values::{Inst, Values};
use crate::base::Id;
use crate::eval::{Lane, Modifiers, Operation, Scalar};
use crate::listing::Operands;
use crate::spec::{Glsl, GroupOperation, Op, OpClass};

impl<'m> Machine<'m> {
    pub fn meet(&mut self, inst: Inst<'m>, together: &mut [&mut Invocation<'m>]) -> Result {
        if inst.op == Op::ControlBarrier {
            return Ok(());
        }
        let size = self.program.subgroup_size;
        let members: Vec<_> = together.iter().filter_map(|it| Some((it.local % size, it.frame?))).collect();
        let len = self.program.values(&self.cells, 0).range(inst.id)?.len();
        let work = product_work(&self.values(), inst).unwrap_or(members.len() * len);
        for invocation in together {
            self.charge(work)?;
            self.as_invocation(invocation, |machine| {
                let meeting = Meeting {
                    inst: modernized(inst),
                    values: machine.values(),
                    members: &members,
                    lane: machine.current.local % size,
                    size,
                    is_alone: machine.dispatch.is_alone,
                };
                let mut out = Vec::with_capacity(len);
                if !meeting.result(&mut out)? {
                    return machine.unmodelled(inst);
                }
                out.resize(len, Cell::undefined(inst.id));
                machine.set(inst.id, &out)
            })?;
        }
        Ok(())
    }
}

/// The core instruction that `inst` is the same as, without its scope.
fn modernized(inst: Inst) -> Inst {
    let op = match inst.op {
        Op::SubgroupBallotKHR => Op::GroupNonUniformBallot,
        Op::SubgroupFirstInvocationKHR => Op::GroupNonUniformBroadcastFirst,
        Op::SubgroupReadInvocationKHR => Op::GroupNonUniformBroadcast,
        Op::SubgroupAllKHR => Op::GroupNonUniformAll,
        Op::SubgroupAnyKHR => Op::GroupNonUniformAny,
        Op::SubgroupAllEqualKHR => Op::GroupNonUniformAllEqual,
        op => op,
    };
    let is_unscoped = matches!(op, Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR);
    let has_scope = inst.op.class() == OpClass::NonUniform && !is_unscoped || op == Op::GroupNonUniformRotateKHR;
    Inst { id: inst.id, op, operands: inst.operands.get(has_scope.into()..).unwrap_or_default() }
}

/// One invocation's view of an instruction that it executes with others.
struct Meeting<'a> {
    inst: Inst<'a>,
    values: Values<'a>,
    /// The lane and the frame of each invocation that takes part, in order.
    members: &'a [(u32, usize)],
    lane: u32,
    size: u32,
    is_alone: bool,
}

impl Meeting<'_> {
    /// The value that is exchanged. Only a literal may stand before it, which says how it is reduced.
    fn value(&self) -> Result<Id> {
        self.inst.operands.ids().next().ok_or_else(Stop::malformed)
    }

    /// The number after the value: a lane, a distance or the size of a cluster.
    fn argument(&self) -> Result<Option<u64>> {
        Ok(self.values.cell(self.inst.operands.ids().nth(1).ok_or_else(Stop::malformed)?)?.bits())
    }

    /// An invocation that runs alone stands for all the others.
    fn frame_of(&self, lane: u64) -> Option<usize> {
        self.members.iter().find(|&&(its, _)| self.is_alone || u64::from(its) == lane).map(|&(_, frame)| frame)
    }

    /// Appends the result, or nothing if it is undefined. It says whether there is a model of the instruction.
    fn result(&self, out: &mut Vec<Cell>) -> Result<bool> {
        let (inst, lane) = (self.inst, u64::from(self.lane));
        let source = match inst.op {
            Op::GroupNonUniformBroadcastFirst => self.members.first().map(|&(first, _)| first.into()),
            Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle => self.argument()?,
            Op::GroupNonUniformShuffleXor => self.argument()?.map(|mask| lane ^ mask),
            Op::GroupNonUniformShuffleUp => self.argument()?.and_then(|delta| lane.checked_sub(delta)),
            Op::GroupNonUniformShuffleDown => self.argument()?.and_then(|delta| lane.checked_add(delta)),
            Op::GroupNonUniformQuadBroadcast => {
                self.argument()?.filter(|&index| index < 4).map(|index| lane & !3 | index)
            }
            Op::GroupNonUniformQuadSwap => {
                self.argument()?.filter(|&direction| direction < 3).map(|direction| lane ^ (direction + 1))
            }
            Op::GroupNonUniformRotateKHR => {
                let cluster = match inst.args() {
                    Ok([_, _, cluster]) => self.values.cell(cluster)?.bits(),
                    Err(_) => Some(self.size.into()),
                };
                let mask = cluster.and_then(|size| size.checked_sub(1));
                self.argument()?.zip(mask).map(|(delta, mask)| lane & !mask | lane.wrapping_add(delta) & mask)
            }
            Op::CooperativeMatrixMulAddKHR => {
                return multiply_add(&self.values, inst, self.lane, |lane| self.frame_of(lane), out);
            }
            op if reduction(op).is_some() => return self.reduce(out),
            _ => return self.vote(out),
        };
        if let Some(frame) = source.and_then(|lane| self.frame_of(lane)) {
            out.extend_from_slice(Values { frame, ..self.values }.get(self.value()?)?);
        }
        Ok(true)
    }

    /// The lanes in which `holds` is true of the value `id`, or `None` if that is undefined in one.
    fn lanes_where(&self, id: Id, holds: impl Fn(&[Cell]) -> Result<Option<bool>>) -> Result<Option<u128>> {
        let mut lanes = Some(0);
        for &(lane, frame) in self.members {
            lanes = lanes
                .zip(holds(Values { frame, ..self.values }.get(id)?)?)
                .map(|(lanes, bit)| lanes | u128::from(bit) << lane);
        }
        Ok(lanes)
    }

    fn vote(&self, out: &mut Vec<Cell>) -> Result<bool> {
        let inst = self.inst;
        let active = self.members.iter().fold(0u128, |lanes, (lane, _)| lanes | 1 << lane);
        let quad = active & 0xf << (self.lane & !3);
        let ballot = || {
            self.lanes_where(self.value()?, |cells| {
                Ok(cells.first().and_then(|cell| cell.bits()).map(|bits| bits != 0))
            })
        };
        let bits = match inst.op {
            Op::GroupNonUniformElect => Some((active.trailing_zeros() == self.lane).into()),
            Op::GroupNonUniformAll => ballot()?.map(|lanes| (lanes == active).into()),
            Op::GroupNonUniformAny => ballot()?.map(|lanes| (lanes != 0).into()),
            Op::GroupNonUniformQuadAllKHR => ballot()?.map(|lanes| (lanes & quad == quad).into()),
            Op::GroupNonUniformQuadAnyKHR => ballot()?.map(|lanes| (lanes & quad != 0).into()),
            Op::GroupNonUniformAllEqual => {
                self.lanes_where(self.value()?, |cells| self.is_own(cells))?.map(|lanes| (lanes == active).into())
            }
            Op::GroupNonUniformBallot => {
                out.extend(
                    ballot()?
                        .iter()
                        .flat_map(|lanes| [0, 32, 64, 96].map(|at| Cell::of(((lanes >> at) as u32).into()))),
                );
                return Ok(true);
            }
            _ => return self.read_ballot(out),
        };
        out.extend(bits.map(Cell::of));
        Ok(true)
    }

    /// Whether `cells` equal this invocation's operand.
    fn is_own(&self, cells: &[Cell]) -> Result<Option<bool>> {
        let (own, scalar) = (self.values.get(self.value()?)?, self.values.scalar(self.value()?)?);
        let equal = Operation::Core(if matches!(scalar, Scalar::Float(_)) { Op::FOrdEqual } else { Op::IEqual });
        let lane = |bits| Lane { scalar, bits };
        let same = |(a, b): (&Cell, &Cell)| {
            Modifiers::default().evaluate_lane(equal, Scalar::Bool, &[lane(a.bits()?), lane(b.bits()?)]).ok()
        };
        Ok(own.iter().zip(cells).map(same).try_fold(true, |all, same| Some(all & (same? != 0))))
    }

    fn read_ballot(&self, out: &mut Vec<Cell>) -> Result<bool> {
        let inst = self.inst;
        let below = |count: u32| 1u128.checked_shl(count).map_or(u128::MAX, |bit| bit - 1);
        let ballot = || -> Result<Option<u128>> {
            let mut words = self.values.get(self.value()?)?.iter().rev();
            Ok(words
                .try_fold(0, |high, word| Some(high << 32 | u128::from(word.bits()?)))
                .map(|lanes| lanes & below(self.size)))
        };
        let number = match inst.op {
            Op::GroupNonUniformInverseBallot => ballot()?.map(|lanes| (lanes >> self.lane) as u32 & 1),
            Op::GroupNonUniformBallotBitExtract => {
                let index = self.argument()?.filter(|&index| index < self.size.into());
                ballot()?.zip(index).map(|(lanes, index)| (lanes >> index) as u32 & 1)
            }
            Op::GroupNonUniformBallotFindLSB => ballot()?.filter(|&lanes| lanes != 0).map(u128::trailing_zeros),
            Op::GroupNonUniformBallotFindMSB => ballot()?.and_then(u128::checked_ilog2),
            Op::GroupNonUniformBallotBitCount => {
                ballot()?.zip(self.span()?).map(|(lanes, span)| (lanes & below(span.end)).count_ones())
            }
            _ => return Ok(false),
        };
        out.extend(number.map(|number| Cell::of(number.into())));
        Ok(true)
    }

    /// The lanes that a reduction or a scan takes in.
    fn span(&self) -> Result<Option<Range<u32>>> {
        Ok(match self.inst.operands.first().and_then(|kind| GroupOperation::from_word(kind.word()?)) {
            Some(GroupOperation::Reduce) => Some(0..self.size),
            Some(GroupOperation::InclusiveScan) => Some(0..self.lane + 1),
            Some(GroupOperation::ExclusiveScan) => Some(0..self.lane),
            Some(GroupOperation::ClusteredReduce) => {
                let size = self.argument()?.filter(|size| (1..=self.size.into()).contains(size));
                size.map(|size| size as u32).map(|size| self.lane / size * size..(self.lane / size + 1) * size)
            }
            _ => None,
        })
    }

    fn reduce(&self, out: &mut Vec<Cell>) -> Result<bool> {
        let (Some(operation), Some(span)) = (reduction(self.inst.op), self.span()?) else { return Ok(false) };
        let (value, scalar) = (self.value()?, self.values.scalar(self.inst.id)?);
        let mut frames = self
            .members
            .iter()
            .filter(|(lane, _)| span.contains(lane))
            .map(|&(_, frame)| Values { frame, ..self.values });
        match frames.next() {
            Some(first) => out.extend_from_slice(first.get(value)?),
            None => out.resize(self.values.get(value)?.len(), Cell::of(identity(operation, scalar)?)),
        }
        for values in frames {
            for (total, &cell) in out.iter_mut().zip(values.get(value)?) {
                *total = values.combine(self.inst, operation, scalar, *total, cell)?;
            }
        }
        Ok(true)
    }
}

fn reduction(op: Op) -> Option<Operation> {
    use Operation::{Core, Glsl as Ext};
    Some(match op {
        Op::GroupNonUniformIAdd => Core(Op::IAdd),
        Op::GroupNonUniformFAdd => Core(Op::FAdd),
        Op::GroupNonUniformIMul => Core(Op::IMul),
        Op::GroupNonUniformFMul => Core(Op::FMul),
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => Core(Op::BitwiseAnd),
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => Core(Op::BitwiseOr),
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => Core(Op::BitwiseXor),
        Op::GroupNonUniformSMin => Ext(Glsl::SMin),
        Op::GroupNonUniformUMin => Ext(Glsl::UMin),
        Op::GroupNonUniformFMin => Ext(Glsl::NMin),
        Op::GroupNonUniformSMax => Ext(Glsl::SMax),
        Op::GroupNonUniformUMax => Ext(Glsl::UMax),
        Op::GroupNonUniformFMax => Ext(Glsl::NMax),
        _ => return None,
    })
}

/// The result of reducing no values.
fn identity(operation: Operation, scalar: Scalar) -> Result<u64> {
    use Operation::{Core, Glsl as Ext};
    let float = |x| if let Scalar::Float(format) = scalar { Ok(format.encode(x)) } else { Err(Stop::malformed()) };
    match operation {
        Core(Op::IMul) => Ok(1),
        Core(Op::FMul) => float(1.0),
        Core(Op::BitwiseAnd) | Ext(Glsl::UMin) => Ok(scalar.mask()),
        Ext(Glsl::SMin) => Ok(scalar.mask() >> 1),
        Ext(Glsl::SMax) => Ok((scalar.mask() >> 1) + 1),
        Ext(Glsl::NMin) => float(f64::INFINITY),
        Ext(Glsl::NMax) => float(f64::NEG_INFINITY),
        _ => Ok(0),
    }
}
