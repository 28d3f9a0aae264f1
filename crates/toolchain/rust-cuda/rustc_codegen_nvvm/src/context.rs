//! What the backend keeps while it builds one codegen unit.

use crate::abi::FnAbiLlvmExt;
use crate::attributes::{self, NvvmAttributes};
use crate::back::LlvmMod;
use crate::debug_info::LineTables;
use crate::llvm::{self, BasicBlock, Type, Value};
use nvvm::NvvmOption;
use rustc_abi::{AddressSpace, HasDataLayout, TargetDataLayout, VariantIdx};
use rustc_codegen_ssa::traits::{BackendTypes, BaseTypeCodegenMethods, MiscCodegenMethods};
use rustc_data_structures::base_n::{ALPHANUMERIC_ONLY, ToBaseN};
use rustc_data_structures::fx::FxHashMap;
use rustc_middle::ty::layout::{
    FnAbiError, FnAbiOf, FnAbiOfHelpers, FnAbiRequest, HasTypingEnv, LayoutError, LayoutOfHelpers,
};
use rustc_middle::ty::{self, ExistentialTraitRef, Instance, Ty, TyCtxt};
use rustc_session::Session;
use rustc_span::Span;
use rustc_target::callconv::FnAbi;
use rustc_target::spec::{HasTargetSpec, Target};
use std::cell::{Cell, RefCell};
use std::str::FromStr;

type Vtables<'ll, 'tcx> = FxHashMap<(Ty<'tcx>, Option<ExistentialTraitRef<'tcx>>), &'ll Value>;

pub(crate) struct CodegenCx<'ll, 'tcx> {
    pub tcx: TyCtxt<'tcx>,

    pub llmod: &'ll llvm::Module,
    pub llcx: &'ll llvm::Context,

    /// Map of MIR functions to LLVM function values
    pub instances: RefCell<FxHashMap<Instance<'tcx>, &'ll Value>>,
    /// A cache of the generated vtables for trait objects
    pub vtables: RefCell<Vtables<'ll, 'tcx>>,

    /// Cache of emitted const globals (value -> global)
    pub const_globals: RefCell<FxHashMap<&'ll Value, &'ll Value>>,

    /// Each static's declaration, with the definition that takes its uses once the unit is complete.
    pub statics_to_rauw: RefCell<Vec<(&'ll Value, &'ll Value)>>,

    pub lltypes: RefCell<FxHashMap<(Ty<'tcx>, Option<VariantIdx>), &'ll Type>>,

    pub dbg_cx: Option<LineTables<'ll>>,

    local_gen_sym_counter: Cell<usize>,

    pub codegen_args: CodegenArgs,
    /// Whether the function being defined needs each product rounded, and not fused into a sum.
    pub rounds_products: Cell<bool>,
}

impl<'ll, 'tcx> CodegenCx<'ll, 'tcx> {
    pub(crate) fn new(tcx: TyCtxt<'tcx>, module: &'ll LlvmMod) -> Self {
        CodegenCx {
            tcx,
            llmod: module.llmod(),
            llcx: module.llcx(),
            instances: Default::default(),
            vtables: Default::default(),
            const_globals: Default::default(),
            statics_to_rauw: Default::default(),
            lltypes: Default::default(),
            dbg_cx: LineTables::new(tcx, module.llmod()),
            local_gen_sym_counter: Cell::new(0),
            codegen_args: CodegenArgs::from_session(tcx.sess),
            rounds_products: Cell::new(false),
        }
    }

    pub(crate) fn unsupported(&self, thing: &str) -> ! {
        self.tcx
            .dcx()
            .fatal(format!("{thing} is unsupported on a GPU"))
    }
}

fn sanitize_global_ident(name: &str) -> String {
    name.replace(".", "$")
}

impl<'ll, 'tcx> MiscCodegenMethods<'tcx> for CodegenCx<'ll, 'tcx> {
    fn vtables(&self) -> &RefCell<Vtables<'ll, 'tcx>> {
        &self.vtables
    }

    fn get_fn(&self, instance: Instance<'tcx>) -> &'ll Value {
        self.get_fn(instance)
    }

    fn get_fn_addr(&self, instance: Instance<'tcx>) -> &'ll Value {
        self.const_ptrcast(self.get_fn(instance), self.type_ptr())
    }

    /// Nothing unwinds on a GPU, and the builder ignores this function.
    fn eh_personality(&self) -> &'ll Value {
        self.declare_fn(
            "__rust_eh_personality",
            self.type_func(&[], self.type_void()),
            None,
        )
    }

    fn sess(&self) -> &Session {
        self.tcx.sess
    }

    fn declare_c_main(&self, _fn_type: &'ll Type) -> Option<&'ll Value> {
        None
    }

    fn apply_target_cpu_attr(&self, _llfn: &'ll Value) {}

    fn set_frame_pointer_type(&self, _llfn: &'ll Value) {}
}

impl<'ll, 'tcx> CodegenCx<'ll, 'tcx> {
    /// Computes the address space for a static.
    pub fn static_addrspace(&self, instance: Instance<'tcx>) -> AddressSpace {
        let attrs = NvvmAttributes::parse(self.tcx, instance.def_id());
        attrs
            .addrspace
            .map_or(AddressSpace::ZERO, |space| AddressSpace(space.into()))
    }

    /// Declare a global value, returns the existing value if it was already declared.
    pub fn declare_global(
        &self,
        name: &str,
        ty: &'ll Type,
        address_space: AddressSpace,
    ) -> &'ll Value {
        // NVVM doesnt allow `.` inside of globals, this should be sound, at worst it should result in an nvvm error if something goes wrong.
        let name = sanitize_global_ident(name);
        unsafe {
            llvm::LLVMRustGetOrInsertGlobal(
                self.llmod,
                name.as_ptr().cast(),
                name.len(),
                ty,
                address_space.0,
            )
        }
    }

    /// Declare a function. All functions use the default ABI, NVVM ignores any calling convention markers.
    /// All functions calls are generated according to the PTX calling convention.
    /// <https://docs.nvidia.com/cuda/nvvm-ir-spec/index.html#calling-conventions>
    pub fn declare_fn(
        &self,
        name: &str,
        ty: &'ll Type,
        fn_abi: Option<&FnAbi<'tcx, Ty<'tcx>>>,
    ) -> &'ll Value {
        let llfn = unsafe {
            llvm::LLVMRustGetOrInsertFunction(self.llmod, name.as_ptr().cast(), name.len(), ty)
        };

        llvm::SetUnnamedAddress(llfn, llvm::UnnamedAddr::Global);
        if let Some(abi) = fn_abi {
            abi.apply_attrs_llfn(self, llfn);
            // It may hold a barrier, which must not be copied into two branches.
            unsafe { llvm::LLVMAddAttributeAtIndex(llfn, !0, llvm::convergent(self.llcx)) };
        }
        llfn
    }

    /// Declare a global with an intention to define it.
    ///
    /// Use this function when you intend to define a global. This function will
    /// return `None` if the name already has a definition associated with it. In that
    /// case an error should be reported to the user, because it usually happens due
    /// to user’s fault (e.g., misuse of `#[no_mangle]` or `#[export_name]` attributes).
    pub fn define_global(
        &self,
        name: &str,
        ty: &'ll Type,
        address_space: AddressSpace,
    ) -> Option<&'ll Value> {
        if self.get_defined_value(name).is_some() {
            None
        } else {
            Some(self.declare_global(name, ty, address_space))
        }
    }

    /// Gets declared value by name.
    pub fn get_declared_value(&self, name: &str) -> Option<&'ll Value> {
        // NVVM doesnt allow `.` inside of globals, this should be sound, at worst it should result in an llvm/nvvm error if something goes wrong.
        let name = sanitize_global_ident(name);
        unsafe { llvm::LLVMRustGetNamedValue(self.llmod, name.as_ptr().cast(), name.len()) }
    }

    /// Gets defined or externally defined (AvailableExternally linkage) value by
    /// name.
    pub fn get_defined_value(&self, name: &str) -> Option<&'ll Value> {
        self.get_declared_value(name).and_then(|val| {
            let declaration = unsafe { llvm::LLVMIsDeclaration(val) != 0 };
            if !declaration { Some(val) } else { None }
        })
    }

    pub fn generate_local_symbol_name(&self, prefix: &str) -> String {
        let idx = self.local_gen_sym_counter.get();
        self.local_gen_sym_counter.set(idx + 1);
        // Include a '.' character, so there can be no accidental conflicts with
        // user defined names
        format!("{prefix}.{}", (idx as u64).to_base(ALPHANUMERIC_ONLY))
    }

    /// The function of an instance, which is declared here if another unit defines it.
    pub fn get_fn(&self, instance: Instance<'tcx>) -> &'ll Value {
        if let Some(&llfn) = self.instances.borrow().get(&instance) {
            return llfn;
        }
        let symbol = self.tcx.symbol_name(instance).name;
        // An earlier declaration may have another type. Each call casts it.
        let llfn = self.get_declared_value(symbol).unwrap_or_else(|| {
            let abi = self.fn_abi_of_instance(instance, ty::List::empty());
            let llfn = self.declare_fn(symbol, abi.llvm_type(self), Some(abi));
            attributes::from_fn_attrs(self, llfn, instance);
            llfn
        });
        self.instances.borrow_mut().insert(instance, llfn);
        llfn
    }
}

#[derive(Default, Clone)]
pub struct CodegenArgs {
    pub nvvm_options: Vec<NvvmOption>,
    pub override_libm: bool,
}

impl CodegenArgs {
    pub fn from_session(sess: &Session) -> Self {
        Self::parse(&sess.opts.cg.llvm_args)
    }

    // we may want to use rustc's own option parsing facilities to have better errors in the future.
    pub fn parse(args: &[String]) -> Self {
        // TODO: replace this with a "proper" arg parser.
        let mut cg_args = Self::default();

        for arg in args {
            if let Ok(flag) = NvvmOption::from_str(arg) {
                cg_args.nvvm_options.push(flag);
            } else if arg == "--override-libm" {
                cg_args.override_libm = true;
            }
        }

        cg_args
    }
}

impl<'ll, 'tcx> BackendTypes for CodegenCx<'ll, 'tcx> {
    type Value = &'ll Value;
    type Function = &'ll Value;

    type BasicBlock = &'ll BasicBlock;
    type Type = &'ll Type;
    type FunctionSignature = &'ll Type;
    // not applicable to nvvm, unwinding/exception handling on the gpu
    // doesnt exist.
    type Funclet = ();

    type DIScope = &'ll llvm::Metadata;
    type DILocation = &'ll llvm::Metadata;
    type DIVariable = ();
}

impl<'ll, 'tcx> HasDataLayout for CodegenCx<'ll, 'tcx> {
    fn data_layout(&self) -> &TargetDataLayout {
        &self.tcx.data_layout
    }
}

impl<'ll, 'tcx> HasTargetSpec for CodegenCx<'ll, 'tcx> {
    fn target_spec(&self) -> &Target {
        &self.tcx.sess.target
    }
}

impl<'ll, 'tcx> ty::layout::HasTyCtxt<'tcx> for CodegenCx<'ll, 'tcx> {
    fn tcx(&self) -> TyCtxt<'tcx> {
        self.tcx
    }
}

impl<'tcx> HasTypingEnv<'tcx> for CodegenCx<'_, 'tcx> {
    fn typing_env(&self) -> ty::TypingEnv<'tcx> {
        ty::TypingEnv::fully_monomorphized()
    }
}

impl<'tcx> LayoutOfHelpers<'tcx> for CodegenCx<'_, 'tcx> {
    fn handle_layout_err(&self, err: LayoutError<'tcx>, span: Span, _ty: Ty<'tcx>) -> ! {
        self.tcx.dcx().span_fatal(span, err.to_string())
    }
}

impl<'tcx> FnAbiOfHelpers<'tcx> for CodegenCx<'_, 'tcx> {
    fn handle_fn_abi_err(&self, err: FnAbiError<'tcx>, span: Span, _: FnAbiRequest<'tcx>) -> ! {
        let FnAbiError::Layout(err) = err;
        self.tcx.dcx().span_fatal(span, err.to_string())
    }
}
