//! The inputs that the user fixes. All others stay free.

use crate::base::Id;
use crate::eval::Scalar;
use crate::exec::{Buffer, Literal, Resource, resource_of};
use crate::ir::Module;
use crate::spec::Decoration;

#[derive(Clone, Debug, Default)]
pub struct Given {
    /// Values by `SpecId`. Of two for one id, the later counts.
    pub specialization: Vec<(u32, Literal)>,
    /// The first words of buffers and of the push constants.
    pub buffers: Vec<Buffer>,
}

impl Given {
    pub fn specialization(&self, spec_id: u32, scalar: Scalar) -> Option<u64> {
        self.specialization.iter().rfind(|(id, _)| *id == spec_id)?.1.encode(scalar)
    }

    /// The words of a variable that is no array of buffers.
    pub(super) fn words_of(&self, module: &Module, variable: Id) -> Option<&[u32]> {
        let mut buffers = self.buffers.iter().filter(|buffer| buffer.element == 0);
        buffers.find(|buffer| resource_of(module, variable) == Some(buffer.resource)).map(|buffer| &buffer.words[..])
    }

    /// Says what is given that neither module can take.
    pub fn check(&self, modules: [&Module; 2]) -> Result<(), String> {
        let globals = || modules.into_iter().flat_map(|module| module.globals().iter().map(move |&id| (module, id)));
        for &(spec_id, value) in &self.specialization {
            let constants =
                globals().filter(|(module, id)| module.decoration_word(*id, Decoration::SpecId) == Some(spec_id));
            let mut shapes = constants.filter_map(|(module, id)| module.shape(module.result_type(id)?)).peekable();
            if shapes.peek().is_none() {
                return Err(format!("no constant has the SpecId {spec_id}"));
            }
            if shapes.any(|shape| value.encode(shape.scalar).is_none()) {
                return Err(format!("{value} is not a value of the constant with the SpecId {spec_id}"));
            }
        }
        let is_declared = |resource: Resource| globals().any(|(module, id)| resource_of(module, id) == Some(resource));
        match self.buffers.iter().find(|buffer| !is_declared(buffer.resource)) {
            Some(buffer) => Err(format!("neither module has {}", buffer.resource)),
            None => Ok(()),
        }
    }
}
