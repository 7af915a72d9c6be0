//! The conversions of SPIRV-Tools, word for word and letter for letter.

use super::origin::Origin;
use super::{Error, ErrorKind, Module, Numbering, SpirvDisStyle, TargetEnv};
use crate::source::{ReadOptions, Source};
use crate::text::spirv_dis::{self, HeaderWords};

/// The words that `text` spells, whether or not they make sense, as the `as` command writes them. `env` overrides the
/// version in the text's header. Messages refer to the text by `name`.
///
/// ```
/// use spvasm_opt::{Numbering, assemble};
///
/// let id = |numbering| assemble("void.spvasm", "%7 = OpTypeVoid", None, numbering).map(|words| words[6]);
/// assert_eq!([id(Numbering::Kept)?, id(Numbering::ByFirstMention)?], [7, 1]);
/// # Ok::<(), spvasm_opt::Error>(())
/// ```
pub fn assemble(
    name: &str,
    text: impl Into<Vec<u8>>,
    env: Option<TargetEnv>,
    numbering: Numbering,
) -> Result<Vec<u32>, Error> {
    let source = Source::new(name, text);
    let words = source.assemble_with(ReadOptions { env, ..ReadOptions::ANY }, numbering);
    words.map_err(|errors| Origin::File(source).error(ErrorKind::Read, errors))
}

impl Module {
    /// The text that `spirv-dis` prints for its binary. It is bytes, since a module's strings need not be UTF-8.
    ///
    /// ```
    /// let mut style = spvasm_opt::SpirvDisStyle::default();
    /// (style.no_header, style.no_indent) = (true, true);
    /// let module = spvasm_opt::Module::from_text("%1 = OpTypeFloat 32  %2 = OpConstant %1 0.1")?;
    /// assert!(module.to_spirv_dis_text(style).ends_with(b"%float_0_100000001 = OpConstant %float 0.100000001\n"));
    /// # Ok::<(), spvasm_opt::Error>(())
    /// ```
    pub fn to_spirv_dis_text(&self, style: SpirvDisStyle) -> Vec<u8> {
        let header = match &*self.origin {
            Origin::File(source) if self.is_as_read => source.header_words(&self.listing),
            _ => HeaderWords::of(&self.listing),
        };
        spirv_dis::print_styled(&self.listing, header, style)
    }
}
