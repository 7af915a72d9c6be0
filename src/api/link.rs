//! Joining modules.

use std::sync::Arc;

use super::origin::Origin;
use super::{CheckOptions, Error, ErrorKind, LinkOptions, Module};
use crate::link::{Files, link};
use crate::{check, ir};

impl Module {
    /// Joins `modules` into one, in which each import is replaced by the export of its name.
    ///
    /// ```
    /// use spvasm_opt::{LinkOptions, Module};
    ///
    /// let with_scale = |linkage: &str| {
    ///     Module::from_text(&format!(
    ///         r#"OpCapability Shader
    ///            OpCapability Linkage
    ///            OpMemoryModel Logical GLSL450
    ///            OpDecorate %scale LinkageAttributes "scale" {linkage}
    ///            %float = OpTypeFloat 32
    ///            %pointer = OpTypePointer Private %float
    ///            %scale = OpVariable %pointer Private"#
    ///     ))
    /// };
    /// let (user, library) = (with_scale("Import")?, with_scale("Export")?);
    /// let mut options = LinkOptions::default();
    /// options.create_library = true;
    ///
    /// let linked = Module::link([&user, &library], options)?;
    /// assert_eq!(linked.to_text().matches("OpVariable").count(), 1);
    /// assert!(Module::link([&user], options).unwrap_err().to_string().contains("scale"));
    /// # Ok::<(), spvasm_opt::Error>(())
    /// ```
    pub fn link<'a>(modules: impl IntoIterator<Item = &'a Self>, options: LinkOptions) -> Result<Self, Error> {
        let (mut files, mut listings, mut parts) = (Files::default(), Vec::new(), Vec::new());
        for module in modules {
            let added = files.add(module.origin.name(), &module.listing);
            added.map_err(|error| Origin::Nowhere.error(ErrorKind::Link, [error]))?;
            listings.push(module.listing.clone());
            parts.push(module.origin.clone());
        }
        let linked = link(&listings, &files, options, CheckOptions::default()).and_then(|listing| {
            let module = ir::Module::lower(listing)?;
            let rules = CheckOptions { before_hlsl_legalization: true, ..CheckOptions::default() };
            check::safety_net(&module, &rules).map(|()| module.raise())
        });
        let origin = Origin::Linked(files, parts);
        match linked {
            Ok(listing) => Ok(Self::new(listing, Arc::new(origin))),
            Err(errors) => Err(origin.error(ErrorKind::Link, errors)),
        }
    }
}
