use super::*;
use crate::spec::Version;
use crate::text;

const TYPES: &str = "
    OpDecorate %floats ArrayStride 16
    OpDecorate %open ArrayStride 4
    OpMemberDecorate %Inner 0 Offset 0
    OpMemberDecorate %Inner 1 Offset 8
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %double = OpTypeFloat 64
    %vec2 = OpTypeVector %float 2
    %vec3 = OpTypeVector %float 3
    %dvec3 = OpTypeVector %double 3
    %mat2x3 = OpTypeMatrix %vec3 2
    %three = OpConstant %uint 3
    %n = OpSpecConstant %uint 3
    %floats = OpTypeArray %float %three
    %strideless = OpTypeArray %float %three
    %open = OpTypeArray %float %n
    %Inner = OpTypeStruct %vec2 %float";

/// Hands `look` the members of a struct of the types `parts`.
fn with_struct<T>(parts: &str, decorations: &str, look: impl FnOnce(&Module, &[Member]) -> T) -> T {
    let source = format!("{decorations}\n{TYPES}\n%S = OpTypeStruct {parts}");
    let module = Module::lower(text::read(source.as_bytes(), Version::V1_5, u32::MAX).unwrap()).unwrap();
    look(&module, &members(&module, *module.globals().last().unwrap()))
}

/// The lowest offsets at which the members may follow each other.
fn placed(rules: Rules, parts: &str) -> Option<Vec<u64>> {
    with_struct(parts, "", |module, members| {
        let (mut layouts, mut free) = (Layouts::new(module, rules), Some(0));
        let place = |&member: &Member| {
            let extent = layouts.extent(member)?;
            let offset = (free?..).find(|&offset| extent.check_offset(offset, rules).is_ok())?;
            free = extent.free_after(offset, rules);
            Some(offset)
        };
        members.iter().map(place).collect()
    })
}

#[test]
fn each_set_of_rules_places_members_its_own_way() {
    let parts = "%float %vec3 %float %Inner %float";
    assert_eq!(placed(Rules::STD140, parts).unwrap(), [0, 16, 28, 32, 48]);
    assert_eq!(placed(Rules::STD430.relaxed(), parts).unwrap(), [0, 4, 16, 24, 40]);
    assert_eq!(placed(Rules::SCALAR, parts).unwrap(), [0, 4, 16, 20, 32]);
    assert_eq!(placed(Rules::STD140, "%float %Inner").unwrap(), [0, 16]);
    assert_eq!(placed(Rules::STD430, "%float %Inner").unwrap(), [0, 8]);
    assert_eq!(placed(Rules::STD430, "%floats %float").unwrap(), [0, 36]);
    assert_eq!(placed(Rules::STD140, "%floats %float").unwrap(), [0, 48]);
}

#[test]
fn a_relaxed_vector_does_not_straddle() {
    assert_eq!(placed(Rules::STD430.relaxed(), "%vec2 %vec3").unwrap(), [0, 16]);
    assert_eq!(placed(Rules::STD430.relaxed(), "%float %dvec3").unwrap(), [0, 16]);
    assert_eq!(placed(Rules::STD430, "%float %dvec3").unwrap(), [0, 32]);
    assert_eq!(placed(Rules::SCALAR.relaxed(), "%vec2 %vec3").unwrap(), [0, 8]);
    let vec3 = Extent { category: Category::Vector { component: 4 }, alignment: 16, size: Some(12) };
    assert_eq!(vec3.check_offset(4, Rules::STD430), Err(Misplaced::Unaligned { alignment: 16 }));
    assert_eq!(vec3.check_offset(4, Rules::STD430.relaxed()), Ok(()));
    assert_eq!(vec3.check_offset(8, Rules::STD430.relaxed()), Err(Misplaced::Straddles));
}

#[test]
fn a_matrix_is_an_array_of_its_columns_or_rows() {
    let measure = |major: &str| {
        let decorations = format!("OpMemberDecorate %S 0 MatrixStride 16\nOpMemberDecorate %S 0 {major}");
        with_struct("%mat2x3", &decorations, |module, members| {
            let extent = Layouts::new(module, Rules::STD430).extent(members[0]).unwrap();
            (extent.alignment, extent.size.unwrap(), members[0].matrix_steps(4).unwrap().to_next_row)
        })
    };
    assert_eq!(measure("ColMajor"), (16, 28, 4));
    assert_eq!(measure("RowMajor"), (8, 40, 16));
}

#[test]
fn what_is_not_known_has_nothing_after_it() {
    for unknown in ["%bool", "%strideless", "%open", "%mat2x3"] {
        assert_eq!(placed(Rules::STD430, &format!("{unknown} %float")), None, "{unknown}");
    }
    assert_eq!(placed(Rules::STD430, "%float %open").unwrap(), [0, 4]);
}
