//! Moves standard output for a while. A GPU's driver prints from C, so the descriptor itself moves.

use std::ffi::c_int;
use std::io::{self, Write};

use warplab_runtime::{Device, DeviceKind, Error, Result};

const STDOUT: c_int = 1;
pub const STDERR: c_int = 2;

/// Runs `work` with standard output sent to `descriptor`.
pub fn to<T>(descriptor: c_int, work: impl FnOnce() -> T) -> T {
    // SAFETY: descriptors are only copied, and standard output is put back below.
    let saved = unsafe {
        let saved = libc::dup(STDOUT);
        libc::dup2(descriptor, STDOUT);
        saved
    };
    let result = work();
    // What cannot be flushed is only a kernel's own chatter.
    let _ = io::stdout().flush();
    // SAFETY: as above; a null stream means every stream.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::dup2(saved, STDOUT);
        libc::close(saved);
    }
    result
}

/// Runs launches, and then shows as text what a GPU's driver printed for them.
pub fn driver_output<T>(device: &Device, launches: impl FnOnce() -> Result<T>) -> Result<T> {
    if device.info().kind() == DeviceKind::Sim {
        return launches();
    }
    let (result, printed) = capture(launches).map_err(|error| {
        Error::Unavailable(format!(
            "cannot make a temporary file for what kernels print: {error}"
        ))
    })?;
    print!("{}", String::from_utf8_lossy(&printed));
    result
}

fn capture<T>(work: impl FnOnce() -> T) -> io::Result<(T, Vec<u8>)> {
    // SAFETY: the file is checked before it is used, and closed after. `fread` is given the
    // length of the chunk that it fills.
    unsafe {
        let file = libc::tmpfile();
        if file.is_null() {
            return Err(io::Error::last_os_error());
        }
        let result = to(libc::fileno(file), work);
        libc::rewind(file);
        let (mut printed, mut chunk) = (Vec::new(), [0_u8; 4096]);
        while let len @ 1.. = libc::fread(chunk.as_mut_ptr().cast(), 1, chunk.len(), file) {
            printed.extend(&chunk[..len]);
        }
        libc::fclose(file);
        Ok((result, printed))
    }
}

#[test]
fn what_c_prints_is_captured() {
    // The test runner must not print meanwhile.
    let _others_wait = io::stdout().lock();
    // SAFETY: the format has one number, and is given one.
    let (_, printed) = capture(|| unsafe { libc::printf(c"\x1b[%5000d".as_ptr(), 7) }).unwrap();
    assert!(printed.ends_with(format!("\x1b[{:5000}", 7).as_bytes()));
}
