//! Runs libnvvm with its unsound optimisations off. The nvvm crate has no names for their switches.

use crate::budget::{self, Ending};
use crate::llvm::Module;
use nvvm::{NvvmError, NvvmProgram, sys};
use std::ffi::CString;
use std::mem;

const SWITCHES: [&str; 6] = [
    // It takes a counter that is compared with `<` to be rising, and so may end a falling loop at once.
    "-track-trip-count-more=0",
    // Like C, it takes the signed sums and the signed counters in an address never to wrap.
    "-ignore-signed-32-bit-overflow=0",
    "-lsr-sxtopt=0",
    // It takes any pointer that is stored in constant memory to point to global memory.
    "-strong-global-assumptions=0",
    // It merges two local arrays, and lets the end of one stand for the end of both.
    "-disable-ReuseLocalMemoryPass",
    // Once it has inlined a function with a `noalias` parameter, it takes the array that was passed
    // to have no alias anywhere in the caller.
    "-disable-ProcessRestrictPass",
];

/// It finds one address from another, as if the sign could be extended before a sum that wraps.
const NO_DERIVED_ADDRESSES: &str = "-do-base-address-strength-reduce=0";

const NO_UNROLLING: &str = "-disable-LoopUnrollPass";

/// Ends such PTX, so that the warning comes from the cache too.
pub(crate) const NOT_UNROLLED: &str = "// libnvvm did not unroll these loops.\n";

/// libnvvm's CPU time: it can take minutes, and then crash, to unroll a short loop round one of unknown length.
/// The limit grows with the input, so that only code that it chokes on runs out.
const BASE_SECONDS: u64 = 30;
const BYTES_A_SECOND: usize = 10_000;

unsafe extern "C" {
    fn LLVMRustExtendsSigns(module: &Module) -> bool;
    fn LLVMRustHideSpaceTests(module: &Module) -> bool;
}

/// Gives no PTX if it has rewritten `module`, which must then be compiled again.
pub(crate) fn compile(
    program: &NvvmProgram,
    module: &Module,
    bytes: usize,
    options: &[String],
) -> Result<Option<Vec<u8>>, NvvmError> {
    let usual = || compile_with(program, module, options, None);
    // SAFETY: only this thread uses libnvvm.
    let ptx = match unsafe {
        budget::run(BASE_SECONDS + (bytes / BYTES_A_SECOND) as u64, || {
            usual().ok()
        })
    } {
        Ok(Ending::Gave(ptx)) => Ok(ptx),
        // It simplifies the test of a byte inside a struct into code that it then rejects.
        Ok(Ending::Failed) if unsafe { LLVMRustHideSpaceTests(module) } => return Ok(None),
        // Only a run in this process leaves its errors in the program's log.
        Ok(Ending::Failed) | Err(_) => usual(),
        Ok(Ending::Killed) => Ok([
            compile_with(program, module, options, Some(NO_UNROLLING))?,
            NOT_UNROLLED.into(),
        ]
        .concat()),
    };
    ptx.map(Some)
}

fn compile_with(
    program: &NvvmProgram,
    module: &Module,
    options: &[String],
    extra: Option<&'static str>,
) -> Result<Vec<u8>, NvvmError> {
    let for_signs = unsafe { LLVMRustExtendsSigns(module) }.then_some(NO_DERIVED_ADDRESSES);
    let switches = SWITCHES
        .iter()
        .copied()
        .chain(for_signs)
        .chain(extra)
        .flat_map(|switch| ["-Xopt", switch])
        .map(String::from);
    let words = options.iter().cloned().chain(switches);
    let words: Vec<CString> = words.map(|word| CString::new(word).unwrap()).collect();
    let mut pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
    let check = |status| {
        (status == sys::nvvmResult_NVVM_SUCCESS)
            .then_some(())
            .ok_or(NvvmError::CompilationError)
    };
    // SAFETY: the handle is an `NvvmProgram`'s only field, and `ptx` has the size that libnvvm names.
    unsafe {
        let handle: sys::nvvmProgram = mem::transmute_copy(program);
        check(sys::nvvmCompileProgram(
            handle,
            pointers.len() as i32,
            pointers.as_mut_ptr(),
        ))?;
        let mut size = 0;
        check(sys::nvvmGetCompiledResultSize(handle, &mut size))?;
        let mut ptx = vec![0u8; size as usize];
        check(sys::nvvmGetCompiledResult(handle, ptx.as_mut_ptr().cast()))?;
        // The terminating zero.
        ptx.pop();
        Ok(ptx)
    }
}
