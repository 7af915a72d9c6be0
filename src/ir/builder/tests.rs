use super::*;
use crate::check::{CheckOptions, check};
use crate::listing::{Choice, Slot};
use crate::spec::{CORE, Capability, Decoration, ExecutionMode, ExecutionModel, Glsl, LoopControl};
use crate::{binary, text};

/// A builder inside the `main` of a compute shader.
fn in_main(version: Version) -> Builder {
    let mut b = Builder::new(version);
    b.capability(Capability::Shader);
    let (void, main) = (b.void_type(), b.reserve());
    b.entry_point(ExecutionModel::GLCompute, main, "main");
    b.emit(Op::ExecutionMode, (main, ExecutionMode::LocalSize, [1, 1, 1]));
    b.begin_function(main, void, &[]);
    b
}

#[track_caller]
fn valid_text(mut b: Builder) -> String {
    b.end();
    let listing = b.into_listing().unwrap();
    let text = String::from_utf8(text::print(&listing)).unwrap();
    check(listing, &CheckOptions::default()).unwrap_or_else(|errors| panic!("{errors:?}\n{text}"));
    text
}

fn mistake(build: impl FnOnce(&mut Builder, Id)) -> String {
    let mut b = in_main(Version::V1_3);
    let one = b.uint_constant(1);
    build(&mut b, one);
    b.end();
    b.into_listing().unwrap_err().message
}

#[test]
fn asking_twice_gives_one() {
    let mut b = in_main(Version::V1_3);
    for _ in 0..2 {
        b.capability(Capability::Int16);
        b.extension("SPV_KHR_16bit_storage");
        let short = b.int_type(16, true);
        let words = b.runtime_array_type(short, 2);
        b.block_type(&[(words, 0)]);
        let (minus_one, wrapped) = (b.int_constant(short, -1), b.int_constant(short, 0xffff));
        b.glsl(Glsl::SMax, short, [minus_one, wrapped]);
    }
    let text = valid_text(b);
    for once in ["Int16", "OpExtension", "OpExtInstImport", "OpTypeInt", "OpTypeStruct", "ArrayStride", "OpConstant"] {
        assert_eq!(text.matches(once).count(), 1, "{once} in {text}");
    }
}

#[test]
fn what_may_differ_stays_apart() {
    let mut b = in_main(Version::V1_3);
    let (uint, float) = (b.int_type(32, false), b.float_type(32));
    assert_ne!(b.value(Op::SpecConstant, uint, 1), b.value(Op::SpecConstant, uint, 1));
    assert_ne!(b.float_constant(float, 0.0), b.float_constant(float, -0.0));
    assert_ne!(b.runtime_array_type(uint, 4), b.runtime_array_type(uint, 16));
    assert_ne!(b.block_type(&[(uint, 0)]), b.block_type(&[(uint, 4)]));
    assert_ne!(b.block_type(&[(uint, 0)]), b.struct_type(&[uint]));
}

#[test]
fn the_interface_follows_the_version() {
    for (version, listed) in [(Version::V1_3, "\"main\"\n"), (Version::V1_4, "\"main\" %used\n")] {
        let mut b = in_main(version);
        let (void, uint, helper, one) = (b.void_type(), b.int_type(32, false), b.reserve(), b.uint_constant(1));
        let [used, _] = [(); 2].map(|()| b.variable(StorageClass::Private, uint));
        b.name(used, "used");
        b.value(Op::FunctionCall, void, helper);
        b.end();
        b.begin_function(helper, void, &[]);
        b.emit(Op::Store, [used, one]);
        assert!(valid_text(b).contains(listed));
    }
}

#[test]
fn constructs_nest_and_code_may_follow_a_jump() {
    let mut b = in_main(Version::V1_3);
    let (yes, one, uint) = (b.bool_constant(true), b.uint_constant(1), b.int_type(32, false));
    b.begin_loop(LoopControl::NONE);
    b.begin_switch(one);
    b.begin_case(&[1, -1]);
    b.break_unless(yes);
    b.fall_through();
    b.begin_case(&[]);
    b.continue_loop();
    b.begin_if(yes);
    b.break_out();
    b.end();
    b.end();
    let late = b.variable(StorageClass::Function, uint);
    b.emit(Op::Store, [late, one]);
    b.begin_continuing();
    b.break_unless(yes);
    b.end();
    insta::assert_snapshot!(valid_text(b));
}

#[test]
fn mistakes_are_named() {
    assert_eq!(mistake(|b, one| b.emit(Op::Store, one)), "OpStore needs an id as operand 2");
    assert_eq!(mistake(|b, one| b.emit(Op::IAdd, [one, one])), "OpIAdd has a type and a result: use `value`");
    assert_eq!(mistake(|b, one| b.emit(Op::Return, one)), "OpReturn has more than its 0 operands");
    assert_eq!(mistake(|b, one| b.name(one, "a\0b")), "OpName needs a string as operand 2");
    assert!(mistake(|b, one| b.emit(Op::Decorate, (one, Decoration::Binding))).ends_with("as operand 3"));
    assert!(mistake(|b, one| b.emit(Op::Decorate, (one, 999))).contains("of the kind Decoration"));
    assert!(mistake(|b, one| _ = b.float_constant(one, 1.0)).contains("needs a float type"));
    assert!(mistake(|b, one| b.define(one, Op::TypeBool, None, ())).contains("second time"));
    assert!(mistake(|b, _| b.name(Id::new(999), "far")).contains("another builder"));
    assert!(mistake(|b, _| b.begin_else()).contains("`begin_else`"));
    assert!(mistake(|b, _| b.continue_loop()).contains("`continue_loop`"));
    assert!(mistake(|b, _| b.end()).contains("`end`"));
    assert_eq!(mistake(|b, one| b.begin_if(one)), "a function is not ended");
    let dangling = |b: &mut Builder, _| {
        let label = b.reserve();
        b.emit(Op::Branch, label);
    };
    assert_eq!(mistake(dangling), "OpBranch uses a reserved id that is never defined");
}

/// The fewest operands that the grammar allows.
fn least_operands(b: &mut Builder, op: Op, ty: Option<Id>, id: Id) -> Vec<Operand> {
    let mut operands = Vec::new();
    b.shape.begin(op, ty);
    while let Some(expected) = b.shape.next(&operands).filter(|expected| expected.is_required) {
        operands.push(match expected.slot {
            Slot::Id => id.into(),
            Slot::Choice(choice) => {
                let word = match choice {
                    Choice::Enumerant(kind) => kind.enumerants.rows[0].number,
                    Choice::ExtInst(_) => Glsl::Sin.word(),
                    Choice::Opcode => Op::IAdd.word(),
                };
                b.shape.choose(choice, word);
                Operand::Word(word)
            }
            _ => Operand::Word(0),
        });
    }
    operands
}

#[test]
fn every_instruction_can_be_emitted() {
    let frame = [Op::Function, Op::FunctionEnd, Op::Label];
    for op in CORE.rows.iter().filter_map(|row| Op::from_word(row.number)).filter(|op| !frame.contains(op)) {
        let mut b = in_main(Version::V1_6);
        let (uint, set, one) = (b.int_type(32, false), b.import("GLSL.std.450"), b.uint_constant(1));
        let (ty, result) = (op.has_type().then_some(uint), op.has_result().then(|| b.reserve()));
        let operands = least_operands(&mut b, op, ty, if op.is_ext_inst() { set } else { one });
        b.add(op, ty, result, &operands);
        b.end();
        let words = binary::encode(&b.into_listing().unwrap(), u32::MAX).unwrap();
        let decoded = binary::decode(&words, u32::MAX).unwrap();
        assert!(op == Op::ExtInstImport || decoded.first_unknown().is_none(), "{op:?}");
        assert!(decoded.insts.iter().any(|inst| inst.op == op), "{op:?}");
    }
}
