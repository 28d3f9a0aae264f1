//! The pipes to the grader.

use std::fs::File;
use std::os::unix::io::FromRawFd;
use std::panic::Location;
use std::sync::Mutex;
use std::{fmt, io, process};

use crate::wire::Message;

pub type Result<T = ()> = std::result::Result<T, Error>;

/// Why a call failed.
pub struct Error {
    pub(crate) reason: String,
    pub(crate) message: String,
}

impl Error {
    pub(crate) fn new(reason: &str, message: impl Into<String>) -> Self {
        let (reason, message) = (reason.to_owned(), message.into());
        Self { reason, message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

static REQUESTS: Mutex<Option<File>> = Mutex::new(None);

unsafe extern "C" {
    fn dup(descriptor: i32) -> i32;
    fn dup2(from: i32, to: i32) -> i32;
    fn prctl(option: i32, ...) -> i32;
    fn setrlimit(resource: u32, limits: &[u64; 2]) -> i32;
}

/// Keeps standard output for requests, and sends what the learner prints to standard error.
pub fn open() {
    const PR_SET_PDEATHSIG: i32 = 1;
    const SIGKILL: u64 = 9;
    const RLIMIT_DATA: u32 = 2;
    // SAFETY: only the standard descriptors are copied, and the copy has one owner.
    let requests = unsafe {
        // An endless loop must not outlive a grader that was killed.
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        // Nor may one that allocates take the machine's memory.
        setrlimit(RLIMIT_DATA, &[1 << 30; 2]);
        let requests = File::from_raw_fd(dup(1));
        dup2(2, 1);
        requests
    };
    *REQUESTS.lock().unwrap() = Some(requests);
}

/// Has the grader carry out `operation`, and gives its reply.
#[track_caller]
pub fn call(operation: &str, fields: Message) -> Result<Message> {
    let caller = Location::caller();
    let request = Message::default().text(operation).text(caller.file());
    let request = request.numbers(&[caller.line() as usize, caller.column() as usize]);
    let mut requests = REQUESTS.lock().unwrap();
    let sent = request.then(fields).write(requests.as_mut().unwrap());
    // The grader hangs up once it has its verdict.
    let mut reply = match sent.and_then(|()| Message::read(&mut io::stdin())) {
        Ok(reply) => reply,
        Err(_) => process::exit(1),
    };
    match reply.take_text() {
        reason if reason.is_empty() => Ok(reply),
        reason => Err(Error::new(&reason, reply.take_text())),
    }
}

pub fn numbers(numbers: &[usize]) -> Message {
    Message::default().numbers(numbers)
}

pub fn text(text: &str) -> Message {
    Message::default().text(text)
}
