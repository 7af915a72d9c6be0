//! A module as pseudo-code, and its interface as data.

use super::interface::Interface;
use super::{Costs, Error, ErrorKind, Module};
use crate::view::View;

impl Module {
    /// Its pseudo-code, as `spvasm-opt show` prints it. It is an error if the module is too broken to mean anything.
    ///
    /// ```
    /// let module = spvasm_opt::Module::read("tint.spvasm", std::fs::read("spvasm-examples/tint.spvasm")?)?;
    /// assert!(module.show()?.contains("result = colour * gain;"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn show(&self) -> Result<String, Error> {
        Ok(self.view()?.code().to_string())
    }

    /// Its entry points, resources and layouts, as `spvasm-opt info` lists them. It fails as [`show`](Self::show) does.
    ///
    /// ```
    /// use spvasm_opt::interface::DescriptorKind;
    ///
    /// let module = spvasm_opt::Module::read("collatz.spvasm", std::fs::read("spvasm-examples/collatz.spvasm")?)?;
    /// let interface = module.interface()?;
    /// let buffer = &interface.bindings[0];
    /// assert_eq!((buffer.set, buffer.binding, buffer.kind), (0, 0, DescriptorKind::StorageBuffer));
    /// let block = &interface.structs[buffer.declaration.structure.unwrap()];
    /// assert_eq!(block.members[0].array_stride, Some(4));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn interface(&self) -> Result<Interface, Error> {
        Ok(self.view()?.interface())
    }

    /// How many instructions it has of each kind. It fails as [`show`](Self::show) does.
    ///
    /// ```
    /// use spvasm_opt::{InstructionKind, Module};
    ///
    /// let module = Module::read("collatz.spvasm", std::fs::read("spvasm-examples/collatz.spvasm")?)?;
    /// assert_eq!(module.costs()?.count(InstructionKind::Image), 0);
    /// assert_eq!(module.costs()?.loops, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn costs(&self) -> Result<Costs, Error> {
        Ok(self.view()?.costs().clone())
    }

    /// Its interface and its costs, as the object that `spvasm-opt info --json` prints for it.
    pub fn info_json(&self) -> Result<String, Error> {
        Ok(self.view()?.json(self.origin.name()))
    }

    fn view(&self) -> Result<View, Error> {
        View::new(self.listing.clone()).map_err(|errors| self.origin.error(ErrorKind::Check, errors))
    }
}
