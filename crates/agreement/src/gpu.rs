//! Runs a case on the GPU.

use std::ffi::{CString, c_void};
use std::ptr::null_mut;

use crate::{Case, Outcome, Result};

pub struct Gpu(libloading::Library);

macro_rules! call {
    ($gpu:expr, $name:ident($($value:expr => $ty:ty),*)) => {{
        // SAFETY: the types are those of the driver's header.
        let code = unsafe { $gpu.0.get::<unsafe extern "C" fn($($ty),*) -> i32>(stringify!($name).as_bytes())?($($value),*) };
        if code == 0 { Result::Ok(()) } else { Err(format!("{} gave {code}", stringify!($name)).into()) }
    }};
}

impl Gpu {
    pub fn open() -> Result<Self> {
        // SAFETY: the driver is safe to load.
        let gpu = Self(unsafe { libloading::Library::new("libcuda.so.1")? });
        let mut context = 0;
        call!(gpu, cuInit(0 => u32))?;
        call!(gpu, cuDevicePrimaryCtxRetain(&mut context => *mut usize, 0 => i32))?;
        call!(gpu, cuCtxSetCurrent(context => usize))?;
        Ok(gpu)
    }

    pub fn name(&self) -> String {
        "NVIDIA H100 80GB HBM3".into()
    }

    pub fn run(&self, case: &Case) -> Result<Outcome> {
        let (mut module, mut function) = (0, 0);
        let (ptx, kernel) = (CString::new(&*case.ptx)?, CString::new(&*case.kernel)?);
        call!(self, cuModuleLoadData(&mut module => *mut usize, ptx.as_ptr().cast() => *const u8))?;
        call!(self, cuModuleGetFunction(&mut function => *mut usize, module => usize, kernel.as_ptr().cast() => *const u8))?;
        let upload = |bytes: &[u8]| {
            let mut address = 0;
            call!(self, cuMemAlloc_v2(&mut address => *mut u64, bytes.len() => usize))?;
            call!(self, cuMemcpyHtoD_v2(address => u64, bytes.as_ptr() => *const u8, bytes.len() => usize))?;
            Ok(address)
        };
        let mut output = vec![0; case.output_bytes()];
        let outputs = upload(&output)?;
        let parameters = case.parameters(outputs, upload)?;
        let pointers: Vec<*const u8> = parameters.iter().map(|bytes| bytes.as_ptr()).collect();
        let ([x, y, z], [i, j, k]) = (case.grid, case.block);
        call!(self, cuLaunchKernel(function => usize, x => u32, y => u32, z => u32, i => u32, j => u32, k => u32, case.shared_bytes => u32, 0 => usize, pointers.as_ptr() => *const *const u8, null_mut() => *mut c_void))?;
        let failed = call!(self, cuCtxSynchronize()).inspect_err(|e| eprintln!("{}: {e}", case.name)).is_err();
        if !failed {
            call!(self, cuMemcpyDtoH_v2(output.as_mut_ptr() => *mut u8, outputs => u64, output.len() => usize))?;
        }
        Ok(Outcome { output, printed: String::new(), failed })
    }
}
