use std::ops::Range;

use crate::llvm::{self, True, Type, Value};
use crate::statics;
use crate::{context::CodegenCx, ty::LayoutLlvmExt};
use rustc_abi::{AddressSpace, Align, HasDataLayout, Primitive, Scalar, Size, WrappingRange};
use rustc_codegen_ssa::traits::*;
use rustc_hir::attrs::Linkage;
use rustc_hir::def_id::DefId;
use rustc_middle::bug;
use rustc_middle::mir::interpret::{
    Allocation, ConstAllocation, InitChunk, Pointer, Scalar as InterpScalar, read_target_uint,
};
use rustc_middle::ty::{Instance, Ty, TypingEnv, layout::LayoutOf};
use std::ffi::{c_char, c_uint};

const NO_THREAD_LOCALS: &str = "a kernel cannot have thread-local statics: use a local variable";

pub(crate) fn bytes_in_context<'ll>(llcx: &'ll llvm::Context, bytes: &[u8]) -> &'ll Value {
    unsafe {
        let ptr = bytes.as_ptr() as *const c_char;
        llvm::LLVMConstStringInContext(llcx, ptr, bytes.len() as c_uint, True)
    }
}

impl<'ll, 'tcx> CodegenCx<'ll, 'tcx> {
    pub fn const_bytes(&self, bytes: &[u8]) -> &'ll Value {
        bytes_in_context(self.llcx, bytes)
    }
}

pub(crate) fn const_alloc_to_llvm<'ll>(cx: &CodegenCx<'ll, '_>, alloc: &Allocation) -> &'ll Value {
    let mut llvals = Vec::with_capacity(alloc.provenance().ptrs().len() + 1);
    let dl = cx.data_layout();
    let pointer_size = dl.pointer_size().bytes() as usize;

    // Note: this function may call `inspect_with_uninit_and_ptr_outside_interpreter`,
    // so `range` must be within the bounds of `alloc` and not contain or overlap a relocation.
    fn append_chunks_of_init_and_uninit_bytes<'ll>(
        llvals: &mut Vec<&'ll Value>,
        cx: &CodegenCx<'ll, '_>,
        alloc: &Allocation,
        range: Range<usize>,
    ) {
        // Partly uninitialised constants inhibit optimisations, so their gaps get arbitrary bytes.
        let mut chunks = alloc.init_mask().range_as_init_chunks(range.clone().into());
        llvals.push(match (chunks.next(), chunks.next()) {
            (Some(InitChunk::Uninit(_)), None) => {
                cx.const_undef(cx.type_array(cx.type_i8(), range.len() as u64))
            }
            _ => cx.const_bytes(alloc.inspect_with_uninit_and_ptr_outside_interpreter(range)),
        });
    }

    let mut next_offset = 0;
    for &(offset, provenance) in alloc.provenance().ptrs().iter() {
        let offset = offset.bytes();
        assert_eq!(offset as usize as u64, offset);
        let offset = offset as usize;
        if offset > next_offset {
            // This `inspect` is okay since we have checked that it is not within a relocation, it
            // is within the bounds of the allocation, and it doesn't affect interpreter execution
            // (we inspect the result after interpreter execution).
            append_chunks_of_init_and_uninit_bytes(&mut llvals, cx, alloc, next_offset..offset);
        }
        let ptr_offset = read_target_uint(
            dl.endian,
            // This `inspect` is okay since it is within the bounds of the allocation, it doesn't
            // affect interpreter execution (we inspect the result after interpreter execution),
            // and we properly interpret the relocation as a relocation pointer offset.
            alloc.inspect_with_uninit_and_ptr_outside_interpreter(offset..(offset + pointer_size)),
        )
        .expect("const_alloc_to_llvm: could not read relocation pointer")
            as u64;

        llvals.push(cx.scalar_to_backend(
            InterpScalar::from_pointer(
                Pointer::new(provenance, Size::from_bytes(ptr_offset)),
                &cx.tcx,
            ),
            Scalar::Initialized {
                value: Primitive::Pointer(AddressSpace::ZERO),
                valid_range: WrappingRange::full(dl.pointer_size()),
            },
            cx.type_ptr(),
        ));
        next_offset = offset + pointer_size;
    }
    if alloc.len() >= next_offset {
        let range = next_offset..alloc.len();
        // This `inspect` is okay since we have check that it is after all relocations, it is
        // within the bounds of the allocation, and it doesn't affect interpreter execution (we
        // inspect the result after interpreter execution).
        append_chunks_of_init_and_uninit_bytes(&mut llvals, cx, alloc, range);
    }

    cx.const_struct(&llvals, true)
}

pub(crate) fn linkage_to_llvm(linkage: Linkage) -> llvm::Linkage {
    match linkage {
        Linkage::External => llvm::Linkage::ExternalLinkage,
        Linkage::AvailableExternally => llvm::Linkage::AvailableExternallyLinkage,
        Linkage::LinkOnceAny => llvm::Linkage::LinkOnceAnyLinkage,
        Linkage::LinkOnceODR => llvm::Linkage::LinkOnceODRLinkage,
        Linkage::WeakAny => llvm::Linkage::WeakAnyLinkage,
        Linkage::WeakODR => llvm::Linkage::WeakODRLinkage,
        Linkage::Internal => llvm::Linkage::InternalLinkage,
        Linkage::ExternalWeak => llvm::Linkage::ExternalWeakLinkage,
        Linkage::Common => llvm::Linkage::CommonLinkage,
    }
}

impl<'ll, 'tcx> CodegenCx<'ll, 'tcx> {
    pub(crate) fn const_bitcast(&self, val: &'ll Value, ty: &'ll Type) -> &'ll Value {
        unsafe { llvm::LLVMConstBitCast(val, ty) }
    }

    pub(crate) fn const_ptrcast(&self, val: &'ll Value, ty: &'ll Type) -> &'ll Value {
        unsafe { llvm::LLVMConstPointerCast(val, ty) }
    }

    pub(crate) fn private_global(&self, cv: &'ll Value, align: Align) -> &'ll Value {
        let name = self.generate_local_symbol_name("private");
        let gv = self
            .define_global(&name, self.val_ty(cv), AddressSpace::ZERO)
            .unwrap_or_else(|| bug!("symbol `{}` is already defined", name));
        unsafe {
            llvm::LLVMSetLinkage(gv, llvm::Linkage::PrivateLinkage);
            llvm::LLVMSetInitializer(gv, cv);
            llvm::LLVMSetAlignment(gv, align.bytes() as c_uint);
        }
        llvm::SetUnnamedAddress(gv, llvm::UnnamedAddr::Global);
        gv
    }

    /// The address of a constant, which all that use the same value share.
    pub(crate) fn constant_at(&self, cv: &'ll Value, align: Align) -> &'ll Value {
        let gv = *self
            .const_globals
            .borrow_mut()
            .entry(cv)
            .or_insert_with(|| self.private_global(cv, align));
        unsafe {
            llvm::LLVMSetAlignment(gv, llvm::LLVMGetAlignment(gv).max(align.bytes() as c_uint));
            llvm::LLVMSetGlobalConstant(gv, True);
        }
        self.const_ptrcast(gv, self.type_ptr())
    }

    fn rust_type_of_static(&self, def_id: DefId) -> Option<Ty<'tcx>> {
        let instance = Instance::mono(self.tcx, def_id);
        (!statics::is_nested(self.tcx, def_id))
            .then(|| instance.ty(self.tcx, TypingEnv::fully_monomorphized()))
    }

    /// The type that a static is declared with. Its definition has the type of its value.
    pub(crate) fn static_type(&self, def_id: DefId) -> &'ll Type {
        self.rust_type_of_static(def_id)
            .map_or(self.type_i8(), |ty| self.layout_of(ty).llvm_type(self))
    }

    /// The variable itself, in its own address space.
    pub(crate) fn get_static(&self, def_id: DefId) -> &'ll Value {
        if self.tcx.is_thread_local_static(def_id) {
            self.tcx
                .dcx()
                .span_fatal(self.tcx.def_span(def_id), NO_THREAD_LOCALS);
        }
        let instance = Instance::mono(self.tcx, def_id);
        if let Some(&g) = self.instances.borrow().get(&instance) {
            return g;
        }

        let symbol = self.tcx.symbol_name(instance).name;
        let g = self.get_declared_value(symbol).unwrap_or_else(|| {
            let g = self.declare_global(
                symbol,
                self.static_type(def_id),
                self.static_addrspace(instance),
            );
            if let Some(ty) = self.rust_type_of_static(def_id) {
                unsafe {
                    llvm::LLVMSetAlignment(g, self.layout_of(ty).align.abi.bytes() as c_uint)
                };
            }
            g
        });
        self.instances.borrow_mut().insert(instance, g);
        g
    }
}

impl<'ll, 'tcx> StaticCodegenMethods for CodegenCx<'ll, 'tcx> {
    fn static_addr_of(&self, alloc: ConstAllocation<'_>, _kind: Option<&str>) -> &'ll Value {
        self.constant_at(
            const_alloc_to_llvm(self, alloc.inner()),
            alloc.inner().align,
        )
    }

    fn codegen_static(&mut self, def_id: DefId) {
        // An error has already been reported.
        let Ok(alloc) = self.tcx.eval_static_initializer(def_id) else {
            return;
        };
        let (alloc, attrs) = (alloc.inner(), self.tcx.codegen_fn_attrs(def_id));
        let (mut value, mut align) = (const_alloc_to_llvm(self, alloc), alloc.align);
        let declared = self.get_static(def_id);

        let space = self.static_addrspace(Instance::mono(self.tcx, def_id));
        // The host may write a static that it can find by name.
        let is_plain = space == AddressSpace::ZERO && !attrs.contains_extern_indicator();
        let refusal = statics::refusal(self, def_id, alloc);
        if space == statics::SHARED && refusal.is_none() {
            value = self.const_undef(self.val_ty(value));
        } else if is_plain && alloc.mutability.is_mut() && align.bytes() < 4 {
            // An atomic of 8 or 16 bits is updated through the word around it.
            value = self.const_struct(
                &[
                    value,
                    self.const_bytes(&[0; 3][..alloc.len().wrapping_neg() % 4]),
                ],
                true,
            );
            align = Align::from_bytes(4).unwrap();
        }

        // The definition takes the declaration's name now, and its uses when the module is complete.
        let name = String::from_utf8_lossy(llvm::get_value_name(declared)).into_owned();
        llvm::set_value_name(declared, b"");
        let g = self.declare_global(&name, self.val_ty(value), space);
        self.statics_to_rauw.borrow_mut().push((declared, g));
        unsafe {
            llvm::LLVMSetLinkage(g, llvm::LLVMGetLinkage(declared));
            llvm::LLVMSetAlignment(g, align.bytes() as c_uint);
            llvm::LLVMSetInitializer(g, value);
            if is_plain && alloc.mutability.is_not() {
                llvm::LLVMSetGlobalConstant(g, True);
            }
        }
        if let Some(note) = refusal {
            crate::library::set_note(g, "warplab-notes", &note);
        } else if let Some(ty) = self.rust_type_of_static(def_id) {
            let note = crate::notes::variable(self, g, def_id, ty)
                + &statics::mutable(self, def_id, alloc);
            crate::library::set_note(g, "warplab-notes", &note);
        } else {
            crate::library::set_note(g, "warplab-notes", &statics::mutable(self, def_id, alloc));
        }
    }
}
