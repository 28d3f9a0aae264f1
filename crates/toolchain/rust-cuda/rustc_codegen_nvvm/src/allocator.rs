//! The functions by which `alloc` reaches the allocator, where no crate defines them.

use crate::LlvmMod;
use crate::llvm::{self, False, Type};
use rustc_ast::expand::allocator::{
    AllocatorMethod, AllocatorTy, NO_ALLOC_SHIM_IS_UNSTABLE, default_fn_name, global_fn_name,
};
use rustc_middle::ty::TyCtxt;
use rustc_symbol_mangling::mangle_internal_symbol;
use std::ffi::c_uint;

pub(crate) fn codegen(tcx: TyCtxt<'_>, module: &LlvmMod, methods: &[AllocatorMethod]) {
    unsafe {
        let (llcx, llmod) = (module.llcx(), module.llmod());
        let usize = llvm::LLVMInt64TypeInContext(llcx);
        let pointer = llvm::LLVMPointerType(llvm::LLVMInt8TypeInContext(llcx), 0);
        let void = llvm::LLVMVoidTypeInContext(llcx);

        let define = |name: &str, callee: Option<&str>, inputs: &[&Type], output: Option<&Type>| {
            let ty = llvm::LLVMFunctionType(
                output.unwrap_or(void),
                inputs.as_ptr(),
                inputs.len() as c_uint,
                False,
            );
            let declare = |name: &str| {
                let symbol = mangle_internal_symbol(tcx, name);
                llvm::LLVMRustGetOrInsertFunction(llmod, symbol.as_ptr().cast(), symbol.len(), ty)
            };
            let function = declare(name);
            let builder = llvm::LLVMCreateBuilderInContext(llcx);
            llvm::LLVMPositionBuilderAtEnd(
                builder,
                llvm::LLVMAppendBasicBlockInContext(llcx, function, c"entry".as_ptr()),
            );
            let args = llvm::get_params(function);
            let result = callee.map(|callee| {
                llvm::LLVMBuildCall(
                    builder,
                    declare(callee),
                    args.as_ptr(),
                    args.len() as c_uint,
                    c"".as_ptr(),
                )
            });
            match output.and(result) {
                Some(result) => llvm::LLVMBuildRet(builder, result),
                None => llvm::LLVMBuildRetVoid(builder),
            };
            llvm::LLVMDisposeBuilder(builder);
        };

        for method in methods {
            let inputs = method.inputs.iter().flat_map(|input| match input.ty {
                AllocatorTy::Layout => vec![usize, usize],
                AllocatorTy::Usize => vec![usize],
                _ => vec![pointer],
            });
            let output = matches!(method.output, AllocatorTy::ResultPtr).then_some(pointer);
            define(
                &global_fn_name(method.name),
                Some(&default_fn_name(method.name)),
                &inputs.collect::<Vec<_>>(),
                output,
            );
        }
        define(NO_ALLOC_SHIM_IS_UNSTABLE, None, &[], None);
    }
}
