//! `spvasm._native`: the library's calls, on plain values. The package around it has the defaults, the types and the
//! documentation, and `_native.pyi` has these signatures.
//!
//! Every function does its work detached from the interpreter, so that Python's threads run in parallel.

#![cfg(feature = "extension")]

mod errors;
mod options;

#[pyo3::pymodule]
mod _native {
    use std::collections::BTreeMap;
    use std::ffi::OsString;

    use pyo3::prelude::*;
    use pyo3::pybacked::PyBackedBytes;
    use pyo3::types::PyDict;
    use spvasm_opt::{
        DiffOptions, EquivOptions, Error, LinkOptions, Module, Numbering, Options, ReadOptions, SpirvDisStyle, Verdict,
    };

    use crate::errors::{Fields, detached, fields};
    use crate::options::{check_options, reading};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The name and the contents of a module.
    #[derive(FromPyObject)]
    struct Input(String, PyBackedBytes);

    impl Input {
        fn read(&self, options: ReadOptions) -> Result<Module, Error> {
            Module::read_with(options, &self.0, &*self.1)
        }
    }

    /// A binary, or text in UTF-8.
    fn written(module: &Module, as_text: bool) -> Result<Vec<u8>, Error> {
        if as_text { Ok(module.to_text().into_bytes()) } else { module.to_bytes() }
    }

    #[pyfunction]
    fn optimize(py: Python, input: Input, flags: Vec<String>, as_text: bool) -> PyResult<(Vec<u8>, Vec<Fields>)> {
        detached(py, || {
            let options = Options::from_flags(flags)?;
            let optimized = input.read(options.read_options())?.optimize(&options)?;
            Ok((written(&optimized.module, as_text)?, fields(&optimized.warnings)))
        })
    }

    #[pyfunction]
    fn assemble(py: Python, input: Input, target_env: Option<&str>) -> PyResult<Vec<u8>> {
        let env = reading(target_env)?.target_env;
        let words = detached(py, || spvasm_opt::assemble(&input.0, &*input.1, env, Numbering::Kept))?;
        Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
    }

    #[pyfunction]
    fn disassemble(py: Python, input: Input, as_spirv_dis: bool) -> PyResult<Vec<u8>> {
        detached(py, || {
            let module = input.read(ReadOptions::default())?;
            if as_spirv_dis { Ok(module.to_spirv_dis_text(SpirvDisStyle::default())) } else { written(&module, true) }
        })
    }

    #[pyfunction]
    fn check(py: Python, input: Input, target_env: Option<&str>, options: &Bound<PyDict>) -> PyResult<()> {
        let (mut reading, mut rules) = (reading(target_env)?, check_options(options)?);
        (rules.target_env, reading.max_id_bound) = (reading.target_env, rules.limits.max_id_bound);
        detached(py, || input.read(reading)?.check(&rules))
    }

    #[pyfunction]
    fn link(
        py: Python,
        inputs: Vec<Input>,
        target_env: Option<&str>,
        create_library: bool,
        allow_partial_linkage: bool,
        allow_pointer_mismatch: bool,
        use_highest_version: bool,
    ) -> PyResult<Vec<u8>> {
        let (reading, mut options) = (reading(target_env)?, LinkOptions::default());
        options.create_library = create_library;
        options.allow_partial_linkage = allow_partial_linkage;
        options.allow_pointer_mismatch = allow_pointer_mismatch;
        options.use_highest_version = use_highest_version;
        detached(py, || {
            let modules: Vec<_> = inputs.iter().map(|input| input.read(reading)).collect::<Result<_, _>>()?;
            Module::link(&modules, options)?.to_bytes()
        })
    }

    #[pyfunction]
    fn diff(py: Python, old: Input, new: Input, ignore_debug: bool, context: usize) -> PyResult<String> {
        let (reading, mut options) = (ReadOptions::default(), DiffOptions::default());
        (options.ignore_debug, options.context) = (ignore_debug, context);
        detached(py, || Ok(old.read(reading)?.diff(&new.read(reading)?, options).to_string()))
    }

    #[pyfunction]
    fn show(py: Python, input: Input) -> PyResult<String> {
        detached(py, || input.read(ReadOptions::default())?.show())
    }

    #[pyfunction]
    fn info(py: Python, input: Input) -> PyResult<String> {
        detached(py, || input.read(ReadOptions::default())?.info_json())
    }

    /// The fields of an `Equivalence`.
    type Comparison = (&'static str, String, Vec<Fields>, Vec<String>);

    #[pyfunction]
    fn equiv(
        py: Python,
        old: Input,
        new: Input,
        prove: bool,
        buffers: BTreeMap<(u32, u32), Vec<u32>>,
        push_constants: Option<Vec<u32>>,
        spec_constants: BTreeMap<u32, u64>,
    ) -> PyResult<Comparison> {
        let mut options = if prove { EquivOptions::default().prove() } else { EquivOptions::default() };
        for ((set, binding), words) in buffers {
            options = options.buffer(set, binding, &words);
        }
        if let Some(words) = push_constants {
            options = options.push_constants(&words);
        }
        for (id, bits) in spec_constants {
            options = options.specialize(id, bits);
        }
        let reading = ReadOptions::default();
        let found = detached(py, || old.read(reading)?.equiv(&new.read(reading)?, &options))?;
        let verdict = match found.verdict {
            Verdict::Proved => "proved",
            Verdict::Tested => "tested",
            Verdict::Different => "different",
            Verdict::Undecided => "undecided",
        };
        Ok((verdict, found.summary, fields(&found.remarks.concat()), found.inputs))
    }

    /// Runs the command line, whose first word is the program's name, and gives its exit status.
    #[pyfunction]
    fn main(py: Python, args: Vec<OsString>) -> u8 {
        py.detach(|| spvasm_opt::cli::main_of_script(args))
    }
}
