//! `cfg`.

use crate::support::{Folder, project_path};

const SWITCH: &str = r#"OpCapability Shader
OpCapability Linkage
OpMemoryModel Logical GLSL450
OpName %f "a\"]; b -> c <\\N>"
%void = OpTypeVoid
%int = OpTypeInt 32 1
%fn = OpTypeFunction %void %int
%f = OpFunction %void None %fn
%x = OpFunctionParameter %int
%entry = OpLabel
OpSelectionMerge %done None
OpSwitch %x %done -1 %small 1 %small 9 %done
%small = OpLabel
OpBranch %done
%never = OpLabel
OpUnreachable
%done = OpLabel
OpReturn
OpFunctionEnd
"#;

#[test]
fn constructs_nest_and_their_edges_are_marked() {
    let example = project_path("spvasm-examples/collatz.spvasm");
    insta::assert_snapshot!(Folder::new().run(["cfg".into(), example]).success());
}

#[test]
fn cases_share_an_edge_and_unreachable_blocks_are_drawn() {
    insta::assert_snapshot!(Folder::new().write("in.spvasm", SWITCH).run(["cfg", "in.spvasm"]).success());
}

#[test]
fn a_name_from_the_module_stays_text() {
    let folder = Folder::new();
    folder.write("in.spvasm", SWITCH).run(["as", "in.spvasm", "-o", "in.spv"]).success();
    let dot = folder.run(["cfg", "in.spv"]).success();
    let title = dot.lines().find_map(|line| line.trim().strip_prefix("graph [label=\"%")?.strip_suffix("\"]")).unwrap();
    assert!(
        title.starts_with('a') && title.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'),
        "{title}"
    );
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let status_at = |depth| {
        let open = |n| format!("OpSelectionMerge %m{n} None\nOpSwitch %x %in{n}\n%in{n} = OpLabel\n");
        let close = |n| format!("OpBranch %m{n}\n%m{n} = OpLabel\n");
        let nest: String = (0..depth).map(open).chain((0..depth).rev().map(close)).collect();
        Folder::new()
            .write("in.spvasm", SWITCH.replace("OpReturn", &(nest + "OpReturn")))
            .run(["cfg", "in.spvasm"])
            .status
    };
    assert_eq!([status_at(1023), status_at(1024)], [0, 1]);
}
