//! Utilities for printing to stdout from GPU threads.
//!
//! CUDA contains a syscall named `vprintf` which provides a way of atomically
//! printing from GPU threads, this module provides safe wrappers over it.
//! Printing is atomic, meaning that simultaneous calls from different
//! threads (which will naturally happen) will not clash with eachother
//! unlike printing from multiple CPU threads.
//!
//! # Important Notes
//!
//! Printing output in CUDA is stored inside of a circular buffer which has a fixed size (1mb by default).
//! If the buffer is filled, old output will be overwritten.
//!
//! This buffer is flushed for:
//! - Kernel launches
//! - Synchronization (stream/device synchronization)
//! - Blocking memory copies
//! - Module load/unload
//! - Context destruction
//!
//! This does NOT include exiting the program, however, because rust uses RAII, unless you leak the
//! context, output will always be flushed.

extern "C" {
    // CUDA syscalls implicitly defined by nvvm you can link to.

    #[doc(hidden)]
    pub fn vprintf(format: *const u8, valist: *const core::ffi::c_void) -> i32;

    #[doc(hidden)]
    pub fn __assertfail(
        message: *const u8,
        file: *const u8,
        line: u32,
        function: *const u8,
        char_size: usize,
    );
}

/// The most bytes that one call of `vprintf` gets. Only longer texts can mix with other threads'.
#[cfg(target_os = "cuda")]
const CHUNK: usize = 255;

/// Collects text on the stack: the heap is too small for every thread to hold a `String`.
#[cfg(target_os = "cuda")]
struct Printer {
    bytes: [core::mem::MaybeUninit<u8>; CHUNK + 1],
    len: usize,
}

#[cfg(target_os = "cuda")]
impl Printer {
    fn flush(&mut self) {
        self.bytes[self.len].write(0);
        let arguments = [self.bytes.as_ptr()];
        // SAFETY: both strings end in a NUL, and `%s` has its one argument.
        unsafe { vprintf("%s\0".as_ptr(), arguments.as_ptr().cast()) };
        self.len = 0;
    }
}

#[cfg(target_os = "cuda")]
impl core::fmt::Write for Printer {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        // A NUL would cut off the text after it.
        for byte in text.bytes().filter(|&byte| byte != 0) {
            // A chunk ends only where a character of up to four bytes starts.
            if self.len + 4 > CHUNK && byte & 0xc0 != 0x80 {
                self.flush();
            }
            self.bytes[self.len].write(byte);
            self.len += 1;
        }
        Ok(())
    }
}

#[cfg(target_os = "cuda")]
#[doc(hidden)]
pub fn print(text: core::fmt::Arguments<'_>, end: &str) {
    use core::fmt::Write;
    let mut printer = Printer {
        bytes: [core::mem::MaybeUninit::uninit(); CHUNK + 1],
        len: 0,
    };
    let _ = printer.write_fmt(text);
    let _ = printer.write_str(end);
    printer.flush();
}

/// Alternative to [`print!`](std::print) which works on CUDA. See [`print`](self) for more info.
#[cfg(target_os = "cuda")]
#[macro_export]
macro_rules! print {
    ($($arg:tt)*) => ($crate::io::print(::core::format_args!($($arg)*), ""));
}

/// Alternative to [`println!`](std::println) which works on CUDA. See [`print`](self) for more info.
#[cfg(target_os = "cuda")]
#[macro_export]
macro_rules! println {
    () => ($crate::print!("\n"));
    ($($arg:tt)*) => ($crate::io::print(::core::format_args!($($arg)*), "\n"));
}

// A failed assertion is a panic like any other.
pub use core::{assert_eq, assert_ne};
