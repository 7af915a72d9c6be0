//! The rules that every candidate keeps.

use crate::base::Diagnostic;
use crate::check::{self, CheckOptions, KeptRules};
use crate::ir::Module;
use crate::listing::Listing;
use crate::spec::{Api, TargetEnv};

pub struct Rules {
    pub(super) options: CheckOptions,
    /// The rules that an invalid input keeps.
    kept: Option<KeptRules<'static>>,
}

impl Rules {
    /// `options`, which `input` must meet, and the stricter ones that it happens to meet: a shader that breaks a driver
    /// proves nothing once it is no longer valid for Vulkan.
    pub fn of_valid(input: &Listing, options: CheckOptions) -> Result<Self, Vec<Diagnostic>> {
        check::check(input.clone(), &options)?;
        let holds = |options: &CheckOptions| check::check(input.clone(), options).is_ok();
        let is_vulkan = |env: &&TargetEnv| matches!(env.api, Api::Vulkan(..)) && env.version >= input.header.version;
        let mut for_vulkan = [options.scalar_block_layout, true].into_iter().flat_map(|scalar_block_layout| {
            let envs = TargetEnv::ALL.iter().filter(is_vulkan);
            envs.map(move |&env| CheckOptions { target_env: Some(env), scalar_block_layout, ..options })
        });
        let options = if options.target_env.is_none() { for_vulkan.find(holds).unwrap_or(options) } else { options };
        let pedantic = CheckOptions { pedantic: true, ..options };
        Ok(Self { options: if holds(&pedantic) { pedantic } else { options }, kept: None })
    }

    /// Those of `options` that `input` keeps. It must be well formed, and all its instructions known.
    pub fn of_any(input: &Listing, options: CheckOptions) -> Result<Self, Vec<Diagnostic>> {
        if let Some(unknown) = input.first_unknown() {
            let message = "cannot reduce: any word of an instruction that the grammar lacks may be an id";
            return Err(vec![Diagnostic::error(message).at(unknown.place)]);
        }
        Self::of_valid(input, options).or_else(|_| {
            Module::lower(input.clone())?;
            let input = input.clone();
            Ok(Self { options, kept: Some(KeptRules::new(options, move || vec![input.clone()])) })
        })
    }

    pub(super) fn allow(&self, candidate: &Listing) -> bool {
        match &self.kept {
            None => check::check(candidate.clone(), &self.options).is_ok(),
            Some(kept) => Module::lower(candidate.clone()).and_then(|module| kept.enforce(module)).is_ok(),
        }
    }
}
