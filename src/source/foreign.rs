//! Says what a file is that is no module, in place of the many errors that its tokens would give.

use crate::base::Diagnostic;
use crate::syntax;

const COMPILE: &str = "compile it to SPIR-V first, for example with glslang, DXC, Slang or naga";

/// What a line that starts so gives away, and the advice for it.
const SIGNS: &[(&[&str], &str, &str)] = &[
    (&["// Module Version"], "glslang's -H listing", "give the binary that glslang writes"),
    (&["#version"], "GLSL source", "compile it first: glslang -V FILE -o FILE.spv"),
    (&["cbuffer ", "[numthreads", "[shader(", "[[vk::", "float4 "], "HLSL or Slang source", COMPILE),
    (&["@vertex", "@fragment", "@compute", "@group"], "WGSL source", COMPILE),
    (&["void main", "layout(", "layout ("], "shader source", COMPILE),
    (&["0x07230203", "{0x07230203"], "a binary spelt as a C array", "give the binary itself, or only its hex words"),
    (&["version https://git-lfs"], "a Git LFS pointer", "fetch the file with `git lfs pull`"),
    (&["target triple", "target datalayout"], "LLVM IR", "translate it to SPIR-V first"),
];

/// For a file that could not be read as assembly. One with an opcode in it is assembly with mistakes.
pub fn identify(bytes: &[u8]) -> Option<Diagnostic> {
    const EXAMINED: usize = 1 << 16;
    let start = &bytes[..bytes.len().min(EXAMINED)];
    if is_wide_text(start) {
        let error = Diagnostic::error("this is UTF-32, or UTF-16 without a byte order mark, and not UTF-8");
        return Some(error.spanning(0..1).with_help("save it as UTF-8"));
    }
    if syntax::has_opcode(start) {
        return None;
    }
    let mut offset = 0;
    for line in start.split(|&byte| byte == b'\n') {
        let (indent, words) = (line.len() - line.trim_ascii_start().len(), line.trim_ascii());
        if let Some((_, what, advice)) =
            SIGNS.iter().find(|sign| sign.0.iter().any(|text| words.starts_with(text.as_bytes())))
        {
            let error = Diagnostic::error(format!("this is {what}, not SPIR-V assembly")).with_help(*advice);
            return Some(error.spanning(offset + indent..offset + indent + words.len()));
        }
        offset += line.len() + 1;
    }
    let what = match start {
        [b'D', b'X', b'B', b'C', ..] => "a DirectX shader",
        [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => "a compressed file",
        [0x03, 0x02] | [0x03, 0x02, 0x23] => "a binary that is cut off",
        _ if start.iter().take(256).any(|&byte| byte < b'\t') => "binary data without SPIR-V's magic number",
        _ => return None,
    };
    Some(Diagnostic::error(format!("this is {what}, not a SPIR-V module")))
}

/// Whether the text has an opcode's `Op` with NULs between its letters.
fn is_wide_text(start: &[u8]) -> bool {
    let has = |wide: &[u8]| start.windows(wide.len()).any(|window| window == wide);
    start.iter().take(4).any(|&byte| byte == 0) && (has(b"O\0p\0") || has(b"O\0\0\0p\0\0\0"))
}
