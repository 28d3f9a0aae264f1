use crate::llvm::{self, Bool, False, True, Type, Value};
use crate::{consts::const_alloc_to_llvm, context::CodegenCx};
use rustc_abi::{self as abi, Align, Primitive, Size};
use rustc_codegen_ssa::traits::*;
use rustc_middle::mir::interpret::{GlobalAlloc, Scalar};
use std::ffi::c_uint;

unsafe extern "C" {
    fn LLVMConstVector<'ll>(elements: *const &'ll Value, count: c_uint) -> &'ll Value;
}

impl<'ll, 'tcx> ConstCodegenMethods for CodegenCx<'ll, 'tcx> {
    fn const_null(&self, t: &'ll Type) -> &'ll Value {
        unsafe { llvm::LLVMConstNull(t) }
    }

    fn const_undef(&self, t: &'ll Type) -> &'ll Value {
        unsafe { llvm::LLVMGetUndef(t) }
    }

    /// LLVM 7 has no poison constant.
    fn const_poison(&self, t: &'ll Type) -> &'ll Value {
        self.const_undef(t)
    }

    fn const_int(&self, t: &'ll Type, i: i64) -> &'ll Value {
        unsafe { llvm::LLVMConstInt(t, i as u64, True) }
    }

    fn const_uint(&self, t: &'ll Type, i: u64) -> &'ll Value {
        unsafe { llvm::LLVMConstInt(t, i, False) }
    }

    fn const_uint_big(&self, t: &'ll Type, u: u128) -> &'ll Value {
        unsafe {
            let words = [u as u64, (u >> 64) as u64];
            llvm::LLVMConstIntOfArbitraryPrecision(t, 2, words.as_ptr())
        }
    }

    fn const_bool(&self, val: bool) -> &'ll Value {
        self.const_uint(self.type_i1(), val as u64)
    }

    fn const_i8(&self, i: i8) -> &'ll Value {
        self.const_int(self.type_i8(), i as i64)
    }

    fn const_i16(&self, i: i16) -> &'ll Value {
        self.const_int(self.type_i16(), i as i64)
    }

    fn const_i32(&self, i: i32) -> &'ll Value {
        self.const_int(self.type_i32(), i as i64)
    }

    fn const_i64(&self, i: i64) -> &'ll Value {
        self.const_int(self.type_i64(), i)
    }

    fn const_u32(&self, i: u32) -> &'ll Value {
        self.const_uint(self.type_i32(), i as u64)
    }

    fn const_u64(&self, i: u64) -> &'ll Value {
        self.const_uint(self.type_i64(), i)
    }

    fn const_u128(&self, i: u128) -> &'ll Value {
        self.const_uint_big(self.type_i128(), i)
    }

    fn const_usize(&self, i: u64) -> &'ll Value {
        self.const_uint(self.type_isize(), i)
    }

    fn const_u8(&self, i: u8) -> &'ll Value {
        self.const_uint(self.type_i8(), i as u64)
    }

    fn const_real(&self, t: &'ll Type, val: f64) -> &'ll Value {
        unsafe { llvm::LLVMConstReal(t, val) }
    }

    fn const_str(&self, s: &str) -> (&'ll Value, &'ll Value) {
        let start = self.constant_at(self.const_bytes(s.as_bytes()), Align::ONE);
        (start, self.const_usize(s.len() as u64))
    }

    fn const_vector(&self, elts: &[&'ll Value]) -> &'ll Value {
        unsafe { LLVMConstVector(elts.as_ptr(), elts.len() as c_uint) }
    }

    fn const_struct(&self, elts: &[&'ll Value], packed: bool) -> &'ll Value {
        unsafe {
            llvm::LLVMConstStructInContext(
                self.llcx,
                elts.as_ptr(),
                elts.len() as c_uint,
                packed as Bool,
            )
        }
    }

    fn const_to_opt_uint(&self, v: &'ll Value) -> Option<u64> {
        self.const_to_opt_u128(v, false)?.try_into().ok()
    }

    fn const_to_opt_u128(&self, v: &'ll Value, sign_ext: bool) -> Option<u128> {
        unsafe {
            llvm::LLVMIsAConstantInt(v).and_then(|v| {
                let (mut lo, mut hi) = (0u64, 0u64);
                let success = llvm::LLVMRustConstInt128Get(v, sign_ext, &mut hi, &mut lo);
                success.then(|| hi_lo_to_u128(lo, hi))
            })
        }
    }

    fn scalar_to_backend(&self, cv: Scalar, layout: abi::Scalar, llty: &'ll Type) -> &'ll Value {
        let is_pointer = matches!(layout.primitive(), Primitive::Pointer(_));
        let integer = |data: u128| {
            let bitsize = if layout.is_bool() {
                1
            } else {
                layout.size(self).bits()
            };
            let llval = self.const_uint_big(self.type_ix(bitsize), data);
            if is_pointer {
                unsafe { llvm::LLVMConstIntToPtr(llval, llty) }
            } else {
                self.const_bitcast(llval, llty)
            }
        };
        let (provenance, offset) = match cv {
            Scalar::Int(int) => return integer(int.to_bits(layout.size(self))),
            Scalar::Ptr(ptr, _size) => ptr.prov_and_relative_offset(),
        };
        let base = match self.tcx.global_alloc(provenance.alloc_id()) {
            // PTX has no variable of no bytes, and any aligned address serves for one.
            GlobalAlloc::Memory(alloc) if alloc.inner().len() == 0 => {
                return integer(
                    alloc
                        .inner()
                        .align
                        .bytes()
                        .wrapping_add(offset.bytes())
                        .into(),
                );
            }
            GlobalAlloc::Memory(alloc) if alloc.inner().mutability.is_mut() => self.private_global(
                const_alloc_to_llvm(self, alloc.inner()),
                alloc.inner().align,
            ),
            GlobalAlloc::Memory(alloc) => self.static_addr_of(alloc, None),
            GlobalAlloc::VTable(ty, traits) => {
                let principal = traits
                    .principal()
                    .map(|bound| self.tcx.instantiate_bound_regions_with_erased(bound));
                let vtable = self
                    .tcx
                    .global_alloc(self.tcx.vtable_allocation((ty, principal)));
                self.static_addr_of(vtable.unwrap_memory(), None)
            }
            GlobalAlloc::Function { instance } => self.get_fn_addr(instance),
            GlobalAlloc::Static(def_id) => self.get_static(def_id),
            // The offset is a part of the type's hash.
            GlobalAlloc::TypeId { .. } => return integer(offset.bytes().into()),
        };
        let llval = self.const_ptr_byte_offset(base, offset);
        if is_pointer {
            self.const_bitcast(llval, llty)
        } else {
            unsafe { llvm::LLVMConstPtrToInt(llval, llty) }
        }
    }

    fn const_ptr_byte_offset(&self, base: &'ll Value, offset: Size) -> &'ll Value {
        // Every Rust pointer is generic, whatever memory it points into.
        let base = self.const_ptrcast(base, self.type_ptr());
        unsafe { llvm::LLVMConstInBoundsGEP(base, &self.const_usize(offset.bytes()), 1) }
    }
}

#[inline]
fn hi_lo_to_u128(lo: u64, hi: u64) -> u128 {
    ((hi as u128) << 64) | (lo as u128)
}
