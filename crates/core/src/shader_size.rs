//! Refuses a shader that is too large for a GPU's driver, which cannot be stopped once it compiles.

use naga::{AddressSpace, Block, Function, Handle, Module, Statement, Type, TypeInner};

/// The most that a shader may have once every call is inlined, as drivers do.
pub struct SizeLimit {
    /// In naga's expressions.
    pub operations: u64,
    /// Of the arrays and structs of one pixel.
    pub array_kib: u64,
}

impl SizeLimit {
    /// For an effect's own code. The largest of 1,844 public ISF files have 534,000 operations, and 22 KiB.
    pub const EFFECT: Self = Self { operations: 2_000_000, array_kib: 256 };

    /// The `module` must be valid. The error is the cause.
    pub fn check(&self, module: &Module) -> Result<(), String> {
        let private = module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::Private);
        let global_bytes: u64 = private.map(|(_, global)| array_bytes(module, global.ty)).sum();
        let local_bytes =
            |function: &Function| function.local_variables.iter().map(|(_, local)| array_bytes(module, local.ty)).sum();
        // A constant or a `let` is no variable, but indexing it makes one.
        let arrays = module.types.iter().filter(|(_, ty)| matches!(ty.inner, TypeInner::Array { .. }));
        let largest = arrays.map(|(ty, _)| array_bytes(module, ty)).max().unwrap_or(0);
        if inlined(module, |function| function.expressions.len() as u64) > self.operations {
            Err(format!("with its functions written out, it has over {} operations", self.operations))
        } else if inlined(module, local_bytes).saturating_add(global_bytes).max(largest) > self.array_kib << 10 {
            Err(format!("its arrays take over {} KiB", self.array_kib))
        } else {
            Ok(())
        }
    }
}

/// 0 for a number, a vector or a matrix.
fn array_bytes(module: &Module, ty: Handle<Type>) -> u64 {
    let inner = &module.types[ty].inner;
    let is_compound = matches!(inner, TypeInner::Array { .. } | TypeInner::Struct { .. });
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
