//! All the bitcode of a crate and its dependencies, from which modules are linked. See Link.cpp.

use crate::llvm::{Module, Value};
use std::ffi::{CString, c_void};
use std::marker::PhantomData;
use std::os::raw::c_char;

/// `(symbol, text)`.
pub type Notes = Vec<(String, String)>;

type NoteCallback = unsafe extern "C" fn(&mut Notes, *const u8, usize, *const u8, usize);

#[allow(improper_ctypes)]
unsafe extern "C" {
    fn LLVMRustSetNote(global: &Value, key: *const c_char, text: *const u8, len: usize);
    fn LLVMRustLegalize(module: &Module);
    pub(crate) fn LLVMRustMarkEndless(module: &Module);
    pub(crate) fn LLVMRustUnmarkEndless(module: &Module);
    fn LLVMRustLibraryCreate() -> *mut c_void;
    fn LLVMRustLibraryFree(library: *mut c_void);
    fn LLVMRustLibraryAdd(
        library: *mut c_void,
        data: *const u8,
        len: usize,
        callback: NoteCallback,
        notes: &mut Notes,
    );
    fn LLVMRustLibraryLink(
        library: *mut c_void,
        to: &Module,
        roots: *const c_char,
        callback: NoteCallback,
        notes: &mut Notes,
    );
}

unsafe extern "C" fn collect(
    notes: &mut Notes,
    symbol: *const u8,
    symbol_len: usize,
    text: *const u8,
    text_len: usize,
) {
    let string = |start, len| {
        String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start, len) }).into_owned()
    };
    notes.push((string(symbol, symbol_len), string(text, text_len)));
}

/// Attaches a text to a function or a variable, for the link step of this or a later crate.
pub(crate) fn set_note(global: &Value, key: &str, text: &str) {
    let key = CString::new(key).unwrap();
    unsafe { LLVMRustSetNote(global, key.as_ptr(), text.as_ptr(), text.len()) }
}

pub struct Library<'a> {
    raw: *mut c_void,
    /// The `warplab-entry` notes.
    pub entries: Notes,
    bitcode: PhantomData<&'a [u8]>,
}

impl<'a> Library<'a> {
    pub fn new(modules: &'a [Vec<u8>]) -> Self {
        let (raw, mut entries) = (unsafe { LLVMRustLibraryCreate() }, Notes::new());
        for bitcode in modules {
            unsafe {
                LLVMRustLibraryAdd(raw, bitcode.as_ptr(), bitcode.len(), collect, &mut entries)
            };
        }
        Self {
            raw,
            entries,
            bitcode: PhantomData,
        }
    }

    /// Fills `module` with `roots` and all that they reach, and returns its `warplab-notes`.
    pub(crate) fn link(&self, module: &Module, roots: &[&str]) -> Notes {
        let (roots, mut notes) = (CString::new(roots.join("\n")).unwrap(), Notes::new());
        unsafe { LLVMRustLibraryLink(self.raw, module, roots.as_ptr(), collect, &mut notes) };
        unsafe { LLVMRustLegalize(module) };
        unsafe { LLVMRustMarkEndless(module) };
        notes
    }
}

impl Drop for Library<'_> {
    fn drop(&mut self) {
        unsafe { LLVMRustLibraryFree(self.raw) }
    }
}
