//! Runs a job that may hang or crash in a copy of this process, with a limit on its CPU time.

use libc::{
    _exit, RLIMIT_CORE, RLIMIT_CPU, STDERR_FILENO, close, fork, rlimit, setrlimit, waitpid,
};
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

pub(crate) enum Ending {
    Gave(Vec<u8>),
    Failed,
    Killed,
}

/// # Safety
/// `job` must take no lock that another thread may hold.
pub(crate) unsafe fn run(
    seconds: u64,
    job: impl FnOnce() -> Option<Vec<u8>>,
) -> io::Result<Ending> {
    let (mut reader, mut writer) = UnixStream::pair()?;
    let child = unsafe { fork() };
    if child < 0 {
        return Err(io::Error::last_os_error());
    }
    if child == 0 {
        drop(reader);
        unsafe {
            setrlimit(
                RLIMIT_CPU,
                &rlimit {
                    rlim_cur: seconds,
                    rlim_max: seconds,
                },
            );
            setrlimit(
                RLIMIT_CORE,
                &rlimit {
                    rlim_cur: 0,
                    rlim_max: 0,
                },
            );
            close(STDERR_FILENO);
        }
        let sent = job().and_then(|bytes| writer.write_all(&bytes).ok());
        unsafe { _exit(sent.is_none().into()) };
    }
    drop(writer);
    let (mut bytes, mut status) = (Vec::new(), 0);
    reader.read_to_end(&mut bytes)?;
    if unsafe { waitpid(child, &mut status, 0) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(match ExitStatus::from_raw(status).code() {
        Some(0) => Ending::Gave(bytes),
        Some(_) => Ending::Failed,
        None => Ending::Killed,
    })
}
