//! What the entry points that reach a function ask of its floating-point arithmetic, at each width.

use rustc_hash::FxHashMap;

use crate::base::Id;
use crate::eval::{Operation, Precision, Scalar, Value};
use crate::ir::Module;
use crate::ir::views::{Call, Mode};
use crate::listing::Operands;
use crate::spec::{Decoration, FloatControl, Glsl, Op, Presence, Section};

bitflags::bitflags! {
    /// What some entry point demands. With none, a device rounds as it likes and may flush denormals.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FloatRules: u8 {
        /// Results are rounded otherwise than to nearest even.
        const DIRECTED_ROUNDING = 1;
        const FLUSHES_DENORMALS = 1 << 1;
        /// The module says how exact its results must be, which overrules `--fast-math`.
        const STRICT = 1 << 2;
    }
}

const WIDTHS: [u32; 3] = [16, 32, 64];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatEnv([FloatRules; WIDTHS.len()]);

impl FloatEnv {
    const OPAQUE: Self = Self([FloatRules::all(); WIDTHS.len()]);

    /// No mode names a narrower float, which may be computed at any width.
    pub fn at(self, width: u32) -> FloatRules {
        match WIDTHS.iter().position(|&known| known == width) {
            Some(at) => self.0[at],
            None => self.0.into_iter().collect(),
        }
    }

    /// Whether every device may give `result`, which `eval` has computed for `operation` of `args`.
    pub fn gives(self, operation: Operation, args: &[Value], result: &Value) -> bool {
        // These go through 16-bit floats that no type shows.
        let hides_halves = matches!(
            operation,
            Operation::Core(Op::QuantizeToF16) | Operation::Glsl(Glsl::PackHalf2x16 | Glsl::UnpackHalf2x16)
        );
        if hides_halves && self.at(16).intersects(FloatRules::DIRECTED_ROUNDING | FloatRules::FLUSHES_DENORMALS) {
            return false;
        }
        let may_round = operation.precision() != Precision::Exact;
        let mut floats = args.iter().chain([result]).filter(|value| matches!(value.shape.scalar, Scalar::Float(_)));
        floats.all(|value| {
            // A device may flush a denormal, and assume that there is no NaN or infinity.
            let is_portable = !(value.has_nan() || value.has_denormal() || value.has_infinity());
            is_portable && !(may_round && self.at(value.shape.scalar.width()).contains(FloatRules::DIRECTED_ROUNDING))
        })
    }

    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }

    fn of_mode(control: FloatControl, width: Option<u32>) -> Self {
        let at_width = |rules| Self(WIDTHS.map(|each| if width == Some(each) { rules } else { FloatRules::empty() }));
        match control {
            FloatControl::PreservesDenormals | FloatControl::RoundsToNearestEven => Self::default(),
            FloatControl::FlushesDenormals => at_width(FloatRules::FLUSHES_DENORMALS),
            FloatControl::RoundsToZero | FloatControl::RoundsOneWay => at_width(FloatRules::DIRECTED_ROUNDING),
            FloatControl::PreservesSpecialValues => at_width(FloatRules::STRICT),
            FloatControl::ListsLiberties => Self([FloatRules::STRICT; WIDTHS.len()]),
            FloatControl::Opaque => Self::OPAQUE,
        }
    }
}

#[derive(Debug, Default)]
pub struct FloatEnvs {
    /// What any entry point demands.
    of_module: FloatEnv,
    /// Where entry points differ: the functions that they reach. Any other may be reached from all of them.
    of_functions: FxHashMap<Id, FloatEnv>,
}

impl FloatEnvs {
    pub fn new(module: &Module) -> Self {
        // Whatever feeds an invariant output must be computed alike in every shader.
        let is_invariant = |&id: &Id| module.decorations(id).any(|found| found.kind == Decoration::Invariant);
        let mut everywhere = FloatEnv::default();
        if module.globals().iter().any(is_invariant) {
            everywhere = FloatEnv::of_mode(FloatControl::ListsLiberties, None);
        }
        // A function may have modes of its own, which hold in its callees too.
        let is_opaque = |id| module.decorations(id).any(|found| found.kind.row().presence == Presence::Active);
        if module.functions.iter().any(|function| is_opaque(function.id)) {
            everywhere = FloatEnv::OPAQUE;
        }
        let mut entries: FxHashMap<Id, FloatEnv> = module.entry_functions().map(|id| (id, everywhere)).collect();
        for &id in module.section(Section::ExecutionModes) {
            if let Some(Mode { function, mode }) = module.view(id)
                && let Some(control) = mode.float_control()
            {
                let env = entries.entry(function).or_insert(everywhere);
                *env = env.union(FloatEnv::of_mode(control, module.rest::<Mode>(id).words().next()));
            }
        }
        let of_module = entries.values().copied().fold(everywhere, FloatEnv::union);
        let are_alike = entries.values().all(|&env| env == of_module);
        Self {
            of_module,
            of_functions: if are_alike { FxHashMap::default() } else { spread(module, entries, of_module) },
        }
    }

    /// For constants, which any function may use.
    pub fn of_module(&self) -> FloatEnv {
        self.of_module
    }

    pub fn of_function(&self, function: Id) -> FloatEnv {
        self.of_functions.get(&function).copied().unwrap_or(self.of_module)
    }
}

/// Passes the environments of `entries` down the calls. A function with linkage may be called under `any` of them.
fn spread(module: &Module, entries: FxHashMap<Id, FloatEnv>, any: FloatEnv) -> FxHashMap<Id, FloatEnv> {
    let functions: FxHashMap<Id, _> = module.functions.iter().map(|function| (function.id, function)).collect();
    let linked = functions.keys().filter(|&&id| module.has_decoration(id, Decoration::LinkageAttributes));
    let mut pending: Vec<(Id, FloatEnv)> = entries.into_iter().chain(linked.map(|&id| (id, any))).collect();
    let mut envs = FxHashMap::default();
    while let Some((id, reached_with)) = pending.pop() {
        let env = reached_with.union(envs.get(&id).copied().unwrap_or_default());
        if envs.insert(id, env) != Some(env) {
            let calls = functions.get(&id).into_iter().flat_map(|function| function.body());
            pending.extend(calls.filter_map(|id| module.view(id)).map(|Call { callee }| (callee, env)));
        }
    }
    envs
}
