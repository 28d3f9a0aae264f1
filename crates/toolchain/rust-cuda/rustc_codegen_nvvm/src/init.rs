//! Sets LLVM up, once for the process.

use crate::llvm;
use std::ffi::CStr;
use std::ptr;
use std::sync::Once;

const COMMAND_LINE: [&CStr; 8] = [
    c"rustc_codegen_nvvm",
    // Inlining would turn `align` attributes into `llvm.assume` calls, which block other optimisations.
    c"-preserve-alignment-assumptions-during-inlining=false",
    // It rewrites a loop's test to use the next counter, which is undefined once that would wrap.
    // A range that ends at its type's greatest value could then run for ever.
    c"-disable-lftr",
    // Speculation turns an iterator's `if i < end { i += 1 }` into `i += i < end`, which hides the
    // loop's trip count. libnvvm speculates later, once the loop has its shape.
    c"-spec-exec-max-speculation-cost=0",
    c"-phi-node-folding-threshold=0",
    c"-speculate-one-expensive-inst=false",
    // These put code on a loop's back edge, and libnvvm cannot unroll such a loop.
    c"-enable-load-pre=false",
    c"-enable-pre=false",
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
