//! A compute shader from a run of choices. Whatever they are, it is valid. Most inputs bring it to a defined end, but it
//! may break a promise not to wrap, or wait for ever.

use spvasm_opt::spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};
use spvasm_opt::{Builder, Id, Module, Version};

use super::decorations::Palette;
use super::resources::Resources;

/// How many words of the buffer are read and written at random. The results follow them.
pub const WORDS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    Uint,
    Bool,
    Float,
    Short,
    Long,
    Pair,
    Quad,
    Array,
    Record,
    Table,
}

impl Ty {
    pub const ALL: [Self; 10] = [
        Self::Uint,
        Self::Bool,
        Self::Float,
        Self::Short,
        Self::Long,
        Self::Pair,
        Self::Quad,
        Self::Array,
        Self::Record,
        Self::Table,
    ];

    pub fn parts(self) -> &'static [Self] {
        match self {
            Self::Pair => &[Self::Uint; 2],
            Self::Quad => &[Self::Uint; 4],
            Self::Array => &[Self::Uint; 3],
            Self::Record => &[Self::Uint, Self::Pair, Self::Array, Self::Bool],
            Self::Table => &[Self::Record; 2],
            _ => &[],
        }
    }

    pub fn holds(self, inner: Self) -> bool {
        self == inner || self.parts().iter().any(|part| part.holds(inner))
    }
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub id: Id,
    pub ty: Ty,
    pub class: StorageClass,
}

#[derive(Clone)]
pub struct Function {
    pub id: Id,
    pub result: Option<Ty>,
    /// Each with whether it is passed by pointer.
    pub params: Vec<(Ty, bool)>,
}

pub struct Generator<'a> {
    choices: std::slice::Iter<'a, u8>,
    pub b: Builder,
    pub version: Version,
    pub palette: Palette,
    pub resources: Resources,
    /// What the code at hand may use.
    pub values: Vec<(Id, Ty)>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub result: Option<Ty>,
    /// The next word of the buffer that no result has gone to.
    pub next_output: u32,
}

pub fn program(choices: &[u8]) -> Module {
    let version = if choices.first().is_some_and(|first| first % 4 > 0) { Version::V1_5 } else { Version::V1_3 };
    let mut b = Builder::new(version);
    for capability in [Capability::Shader, Capability::Int16, Capability::Int64] {
        b.capability(capability);
    }
    let uint = b.int_type(32, false);
    let setting = b.value(Op::SpecConstant, uint, 3);
    b.emit(Op::Decorate, (setting, Decoration::SpecId, 0));

    let mut generator = Generator {
        choices: choices.iter(),
        resources: Resources::declare(&mut b),
        b,
        version,
        palette: Palette::default(),
        values: vec![(setting, Ty::Uint)],
        variables: Vec::new(),
        functions: Vec::new(),
        result: None,
        next_output: WORDS,
    };
    generator.module();
    generator.b.finish().unwrap()
}

impl Generator<'_> {
    /// A number below `bound`. It is 0, the simplest choice, once the choices have run out.
    pub fn below(&mut self, bound: usize) -> usize {
        self.choices.next().map_or(0, |&choice| usize::from(choice) % bound)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    pub fn any_type(&mut self) -> Ty {
        if self.one_in(2) { self.pick(&Ty::ALL) } else { Ty::Uint }
    }

    pub fn type_id(&mut self, ty: Ty) -> Id {
        let parts: Vec<Id> = ty.parts().iter().map(|&part| self.type_id(part)).collect();
        match ty {
            Ty::Uint => self.b.int_type(32, false),
            Ty::Bool => self.b.bool_type(),
            Ty::Float => self.b.float_type(32),
            Ty::Short => self.b.int_type(16, true),
            Ty::Long => self.b.int_type(64, false),
            Ty::Pair | Ty::Quad => self.b.vector_type(parts[0], parts.len() as u32),
            Ty::Array | Ty::Table => self.b.array_type(parts[0], parts.len() as u32),
            Ty::Record => self.b.struct_type(&parts),
        }
    }

    pub fn pointer_type(&mut self, class: StorageClass, ty: Ty) -> Id {
        let pointee = self.type_id(ty);
        self.b.pointer_type(class, pointee)
    }

    pub fn initialized_variable(&mut self, class: StorageClass, ty: Ty) -> Variable {
        let (pointer, initializer) = (self.pointer_type(class, ty), self.constant(ty));
        Variable { id: self.b.value(Op::Variable, pointer, (class, initializer)), ty, class }
    }

    fn module(&mut self) {
        let main = Function { id: self.b.reserve(), result: None, params: Vec::new() };
        self.choose_palette();
        self.choose_float_modes(main.id);
        for _ in 0..self.below(3) {
            let ty = self.any_type();
            let variable = self.initialized_variable(StorageClass::Private, ty);
            self.variables.push(variable);
        }
        for _ in 0..self.below(4) {
            let result = (!self.one_in(3)).then(|| self.any_type());
            let params = (0..self.below(4)).map(|_| (self.any_type(), self.one_in(3))).collect();
            let function = Function { id: self.b.reserve(), result, params };
            self.function(&function, 4);
            self.functions.push(function);
        }
        self.function(&main, 10);
        self.b.entry_point(ExecutionModel::GLCompute, main.id, "main");
        self.b.emit(Op::ExecutionMode, (main.id, ExecutionMode::LocalSize, [1, 1, 1]));
    }

    pub fn result_type(&mut self, result: Option<Ty>) -> Id {
        match result {
            Some(ty) => self.type_id(ty),
            None => self.b.void_type(),
        }
    }

    fn function(&mut self, function: &Function, length: usize) {
        let class = StorageClass::Function;
        let param_type = |&(ty, is_pointer)| if is_pointer { self.pointer_type(class, ty) } else { self.type_id(ty) };
        let params: Vec<Id> = function.params.iter().map(param_type).collect();
        let result = self.result_type(function.result);
        self.result = function.result;
        self.scope(|this| {
            for (id, &(ty, is_pointer)) in
                this.b.begin_function(function.id, result, &params).into_iter().zip(&function.params)
            {
                this.perhaps_relax(id, ty);
                if is_pointer { this.variables.push(Variable { id, ty, class }) } else { this.values.push((id, ty)) }
            }
            this.body(length);
        });
        self.b.end();
    }

    /// What `work` defines cannot be used after it.
    pub fn scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (values, variables) = (self.values.len(), self.variables.len());
        let result = work(self);
        self.values.truncate(values);
        self.variables.truncate(variables);
        result
    }
}
