//! A small compiler: it turns a formula in `x` into a compute shader, optimizes that, and runs it on the CPU.
//!
//! ```sh
//! cargo run --example compiler -- 'x 2 3 + * 1 +' 1 2 3
//! ```
//!
//! The formula is in postfix notation, with `+`, `-`, `*`, `/`, `min`, `max` and `sqrt`.

use std::error::Error;

use spvasm_opt::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Glsl, Op, StorageClass};
use spvasm_opt::{Builder, CheckOptions, Dispatch, Id, Module, Options, Version};

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args().skip(1);
    let formula = args.next().unwrap_or_else(|| "x 2 3 + * 1 +".to_owned());
    let mut inputs: Vec<f32> = args.map(|arg| arg.parse()).collect::<Result<_, _>>()?;
    if inputs.is_empty() {
        inputs = vec![1.0, 2.0, 3.0];
    }

    let module = compile(&formula)?;
    let optimized = module.optimize(&Options::default())?.module;
    println!("{}", optimized.to_text());
    println!("; {} words, from {}", optimized.to_words()?.len(), module.to_words()?.len());
    println!("; {inputs:?} -> {:?}", evaluate(&optimized, &inputs)?);
    Ok(())
}

/// A shader whose invocation `i` replaces element `i` of a buffer of floats by the formula's value for it.
fn compile(formula: &str) -> Result<Module, Box<dyn Error>> {
    let mut b = Builder::new(Version::V1_3);
    b.capability(Capability::Shader);
    let (void, uint, float) = (b.void_type(), b.int_type(32, false), b.float_type(32));

    let uvec3 = b.vector_type(uint, 3);
    let invocation = b.variable(StorageClass::Input, uvec3);
    b.emit(Op::Decorate, (invocation, Decoration::BuiltIn, BuiltIn::GlobalInvocationId));

    let floats = b.runtime_array_type(float, 4);
    let block = b.block_type(&[(floats, 0)]);
    let values = b.variable(StorageClass::StorageBuffer, block);
    b.name(values, "values");
    b.emit(Op::Decorate, (values, Decoration::DescriptorSet, 0));
    b.emit(Op::Decorate, (values, Decoration::Binding, 0));

    let function = b.reserve();
    let x = b.begin_function(function, float, &[float])[0];
    let result = expression(&mut b, formula, x)?;
    b.emit(Op::ReturnValue, result);
    b.end();

    let main = b.reserve();
    b.begin_function(main, void, &[]);
    let (member, to_float) = (b.uint_constant(0), b.pointer_type(StorageClass::StorageBuffer, float));
    let position = b.value(Op::Load, uvec3, invocation);
    let index = b.value(Op::CompositeExtract, uint, (position, 0));
    let element = b.value(Op::AccessChain, to_float, [values, member, index]);
    let old = b.value(Op::Load, float, element);
    let new = b.value(Op::FunctionCall, float, [function, old]);
    b.emit(Op::Store, [element, new]);
    b.end();

    b.entry_point(ExecutionModel::GLCompute, main, "main");
    b.emit(Op::ExecutionMode, (main, ExecutionMode::LocalSize, [1, 1, 1]));
    let module = b.finish()?;

    let mut rules = CheckOptions::default();
    rules.target_env = Some("vulkan1.1".parse()?);
    module.check(&rules)?;
    Ok(module)
}

/// Emits the formula as it stands, and leaves all folding to the optimizer.
fn expression(b: &mut Builder, formula: &str, x: Id) -> Result<Id, String> {
    let float = b.float_type(32);
    let mut stack = Vec::new();
    for token in formula.split_whitespace() {
        let mut take = |count: usize| match stack.len().checked_sub(count) {
            Some(start) => Ok(stack.split_off(start)),
            None => Err(format!("`{token}` lacks an operand")),
        };
        let value = match token {
            "x" => x,
            "+" => b.value(Op::FAdd, float, take(2)?.as_slice()),
            "-" => b.value(Op::FSub, float, take(2)?.as_slice()),
            "*" => b.value(Op::FMul, float, take(2)?.as_slice()),
            "/" => b.value(Op::FDiv, float, take(2)?.as_slice()),
            "min" => b.glsl(Glsl::FMin, float, take(2)?.as_slice()),
            "max" => b.glsl(Glsl::FMax, float, take(2)?.as_slice()),
            "sqrt" => b.glsl(Glsl::Sqrt, float, take(1)?.as_slice()),
            _ => b.float_constant(float, token.parse().map_err(|_| format!("`{token}` is no number or operator"))?),
        };
        stack.push(value);
    }
    match stack[..] {
        [result] => Ok(result),
        _ => Err(format!("the formula has {} values, not one", stack.len())),
    }
}

fn evaluate(module: &Module, inputs: &[f32]) -> Result<Vec<f32>, Box<dyn Error>> {
    let mut words: Vec<u32> = inputs.iter().map(|input| input.to_bits()).collect();
    let groups = [words.len().try_into()?, 1, 1];
    for warning in module.run(Dispatch::default().groups(groups).buffer(0, 0, &mut words))? {
        eprintln!("{warning}");
    }
    Ok(words.into_iter().map(f32::from_bits).collect())
}

#[test]
fn optimized_shader_computes_the_formula() {
    let module = compile("x x * 16 + sqrt 1 2 + -").unwrap().optimize(&Options::default()).unwrap().module;
    assert_eq!(evaluate(&module, &[0.0, 3.0]).unwrap(), [1.0, 2.0]);
    assert!(compile("x +").is_err());
}
