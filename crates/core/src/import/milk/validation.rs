//! Checks that a translated shader is valid, and small enough for a GPU's driver, which cannot be stopped once it compiles.

use naga::{AddressSpace, Block, Function, Handle, Module, Statement, Type};

/// In expressions, with every call inlined.
const MAX_EXPRESSIONS: u64 = 50_000;
/// Of the arrays of one pixel, likewise. Twice as many take lavapipe a quarter of a minute.
const MAX_BYTES: u64 = 2 << 10;

pub fn validate(wgsl: &str) -> Result<(), String> {
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| error.message().to_owned())?;
    let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
    validator.validate(&module).map_err(|error| anyhow::Error::new(error.into_inner()).root_cause().to_string())?;

    let private = module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::Private);
    let global_bytes: u64 = private.map(|(_, global)| array_bytes(&module, global.ty)).sum();
    let local_bytes =
        |function: &Function| function.local_variables.iter().map(|(_, local)| array_bytes(&module, local.ty)).sum();
    if inlined(&module, |function| function.expressions.len() as u64) > MAX_EXPRESSIONS {
        Err(format!("with its functions written out, it has over {MAX_EXPRESSIONS} operations"))
    } else if inlined(&module, local_bytes).saturating_add(global_bytes) > MAX_BYTES {
        Err(format!("its arrays take over {} KiB", MAX_BYTES >> 10))
    } else {
        Ok(())
    }
}

/// 0 for a number, a vector or a matrix.
fn array_bytes(module: &Module, ty: Handle<Type>) -> u64 {
    let inner = &module.types[ty].inner;
    let is_compound = matches!(inner, naga::TypeInner::Array { .. } | naga::TypeInner::Struct { .. });
    if is_compound { inner.size(module.to_ctx()).into() } else { 0 }
}

/// The largest size that a function has once its calls are inlined. `own` gives a function's size without them.
fn inlined(module: &Module, own: impl Fn(&Function) -> u64) -> u64 {
    // A valid module lists each function after those that it calls.
    let mut sizes = Vec::new();
    for (_, function) in module.functions.iter() {
        sizes.push(own(function).saturating_add(called(&function.body, &sizes)));
    }
    sizes.into_iter().max().unwrap_or(0)
}

/// The sum of the `sizes` of the functions that a block calls.
fn called(block: &Block, sizes: &[u64]) -> u64 {
    let size = |statement: &Statement| match statement {
        Statement::Call { function, .. } => sizes[function.index()],
        Statement::Block(inner) => called(inner, sizes),
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => {
            called(first, sizes).saturating_add(called(second, sizes))
        }
        Statement::Switch { cases, .. } => {
            cases.iter().map(|case| called(&case.body, sizes)).fold(0, u64::saturating_add)
        }
        _ => 0,
    };
    block.iter().map(size).fold(0, u64::saturating_add)
}
