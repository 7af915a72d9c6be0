//! Counters that start, end or wrap at the edges of their type, where random programs seldom go.

use spvasm_opt::Module;

use super::Judge;
use crate::interpret::Shader;

const EDGES: [u32; 3] = [0, 1 << 31, u32::MAX];
const TRIPS: u32 = 2;

/// Compares each count with the edges, and shows each outcome in an atomic addition.
fn counting(start: u32, step: u32) -> Module {
    let end = start.wrapping_add(step.wrapping_mul(TRIPS));
    let constants = EDGES.map(|edge| format!("%edge{edge} = OpConstant %uint {edge}\n")).concat();
    let tests = EDGES.map(|edge| {
        format!(
            "%is{edge} = OpIEqual %bool %count %edge{edge}
            %pick{edge} = OpSelect %uint %is{edge} %step %count
            %old{edge} = OpAtomicIAdd %uint %w0 %u1 %u0 %pick{edge}\n"
        )
    });
    let globals = &format!(
        "%start = OpConstant %uint {start}
        %step = OpConstant %uint {step}
        %end = OpConstant %uint {end}
        {constants}"
    );
    let body = &format!(
        "OpBranch %head
        %head = OpLabel
        %count = OpPhi %uint %start %entry %next %head
        {}
        %next = OpIAdd %uint %count %step
        %again = OpINotEqual %bool %count %end
        OpLoopMerge %exit %head DontUnroll
        OpBranchConditional %again %head %exit
        %exit = OpLabel",
        tests.concat()
    );
    Module::read("counter", Shader { globals, ..Shader::compute(body) }.text()).unwrap()
}

#[test]
fn a_counter_may_pass_each_edge_by_any_step() {
    let judge = Judge::default();
    for edge in EDGES {
        for step in [1, 2, 4, 6, -1, -2, -4].map(i32::cast_unsigned) {
            for trips_before in 0..=TRIPS {
                let module = counting(edge.wrapping_sub(step.wrapping_mul(trips_before)), step);
                judge.survives(&module, &["-O"]).unwrap();
            }
        }
    }
    assert!(judge.decided.get() > 0 && judge.decided == judge.compared);
}
