//! Sets LLVM up, once for the process.

use crate::llvm;
use std::ffi::CStr;
use std::ptr;
use std::sync::Once;

const COMMAND_LINE: [&CStr; 3] = [
    c"rustc_codegen_nvvm",
    // Inlining would turn `align` attributes into `llvm.assume` calls, which block other optimisations.
    c"-preserve-alignment-assumptions-during-inlining=false",
    // It rewrites a loop's test to use the next counter, which is undefined once that would wrap.
    // A range that ends at its type's greatest value could then run for ever.
    c"-disable-lftr",
];

pub(crate) fn init() {
    static INIT: Once = Once::new();
    INIT.call_once(|| unsafe {
        llvm::LLVMInitializeNVPTXTargetInfo();
        llvm::LLVMInitializeNVPTXTarget();
        llvm::LLVMInitializeNVPTXTargetMC();
        let words = COMMAND_LINE.map(CStr::as_ptr);
        llvm::LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), ptr::null());
    });
}
