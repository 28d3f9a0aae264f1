//! The functions of LLVM and libdevice that the backend itself calls.

use crate::builder::Builder;
use crate::context::CodegenCx;
use crate::llvm::{Type, Value};
use rustc_codegen_ssa::traits::*;
use rustc_middle::bug;

impl<'ll> CodegenCx<'ll, '_> {
    /// The result of the function `name`, given its arguments.
    fn intrinsic_result(&self, name: &str, args: &[&'ll Type]) -> &'ll Type {
        match name {
            "llvm.trap" | "llvm.assume" | "llvm.sideeffect" => self.type_void(),
            "llvm.lifetime.start.p0i8" | "llvm.lifetime.end.p0i8" => self.type_void(),
            "llvm.nvvm.isspacep.local" => self.type_i1(),
            "memcmp" => self.type_i32(),
            _ if name.contains(".with.overflow.") => {
                self.type_struct(&[args[0], self.type_i1()], false)
            }
            // Arithmetic, on bits or on floats.
            _ => args
                .first()
                .unwrap_or_else(|| bug!("unknown intrinsic `{name}`")),
        }
    }
}

impl<'ll> Builder<'_, 'll, '_> {
    pub(crate) fn call_intrinsic(&mut self, name: &str, args: &[&'ll Value]) -> &'ll Value {
        let types: Vec<_> = args.iter().map(|arg| self.val_ty(arg)).collect();
        self.call_by_name(name, args, self.intrinsic_result(name, &types))
    }

    /// Calls a function that is no Rust item, and declares it if need be.
    pub(crate) fn call_by_name(
        &mut self,
        name: &str,
        args: &[&'ll Value],
        result: &'ll Type,
    ) -> &'ll Value {
        let types: Vec<_> = args.iter().map(|arg| self.val_ty(arg)).collect();
        let ty = self.type_func(&types, result);
        let function = unsafe {
            crate::llvm::LLVMRustGetOrInsertFunction(
                self.llmod,
                name.as_ptr().cast(),
                name.len(),
                ty,
            )
        };
        self.call(ty, None, None, function, args, None, None)
    }
}
