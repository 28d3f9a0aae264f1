//! What the library in a program and the server in `warplab` say to each other.
//!
//! A message is made of 64-bit words and of byte strings, each after its length. The library starts
//! with the secret, a number for its process, and then makes one call at a time: the function's name,
//! a number for the thread, whether null means that thread's own stream, and the arguments. The server
//! answers with requests, of which the last is [`RETURN`].

use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Write};
#[cfg(not(unix))]
pub use std::net::TcpStream as Socket;
#[cfg(unix)]
pub use std::os::unix::net::UnixStream as Socket;
use std::thread;
use std::time::{Duration, Instant};

/// The environment variables that give the server's address, and what a client must first tell it.
pub const ADDRESS_VARIABLE: &str = "WARPLAB_DRIVER";
pub const SECRET_VARIABLE: &str = "WARPLAB_DRIVER_SECRET";

/// The version of CUDA whose driver this stands in for.
pub const CUDA_VERSION: i32 = 13_000;

/// With the call's result.
pub const RETURN: u64 = 0;
/// With an address and a length. The answer is those bytes, or none if they cannot be read.
pub const READ: u64 = 1;
/// With an address. The answer is the C string there with its NUL, or nothing.
pub const READ_STRING: u64 = 2;
/// With the address of an array of pointers, a count, and a length for each. Each gets an answer as
/// [`READ`] does.
pub const GATHER: u64 = 3;
/// With an address and bytes. There is no answer: if it fails, the call returns an error.
pub const WRITE: u64 = 4;
/// With an address, or 0 for any, and a length. The answer is the address of new memory, or 0.
pub const MAP: u64 = 5;
/// With an address and a length from [`MAP`].
pub const UNMAP: u64 = 6;
/// With bytes for standard output.
pub const PRINT: u64 = 7;
/// With a function and three arguments. The answer is its result.
pub const CALL_BACK: u64 = 8;
/// The answer is the current folder.
pub const FOLDER: u64 = 9;

/// Waking a thread costs more than a small launch takes, so each side polls this long before it sleeps.
const POLLING: Duration = Duration::from_micros(300);
/// On a busy machine, polling gives the core away for milliseconds. So a poll that ran over is
/// followed by none for this many times as long.
const PAUSE: u32 = 30;

pub struct Channel {
    reader: BufReader<Socket>,
    writer: BufWriter<Socket>,
    next_poll: Instant,
}

impl Channel {
    pub fn new(socket: Socket) -> io::Result<Self> {
        #[cfg(not(unix))]
        socket.set_nodelay(true)?;
        Ok(Self {
            reader: BufReader::new(socket.try_clone()?),
            writer: BufWriter::new(socket),
            next_poll: Instant::now(),
        })
    }

    pub fn send(&mut self, words: &[u64]) -> io::Result<()> {
        (words.iter()).try_for_each(|word| self.writer.write_all(&word.to_le_bytes()))
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.send(&[bytes.len() as u64])?;
        self.writer.write_all(bytes)
    }

    /// First sends all that is waiting, which the other side may need before it can answer.
    pub fn receive(&mut self) -> io::Result<u64> {
        if !self.writer.buffer().is_empty() {
            self.writer.flush()?;
        }
        if self.reader.buffer().is_empty() && Instant::now() >= self.next_poll {
            self.poll()?;
        }
        let mut word = [0; 8];
        self.reader.read_exact(&mut word)?;
        Ok(u64::from_le_bytes(word))
    }

    /// If the socket is broken, the read that follows fails.
    fn poll(&mut self) -> io::Result<()> {
        let start = Instant::now();
        self.reader.get_ref().set_nonblocking(true)?;
        while (self.reader.fill_buf()).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
            && start.elapsed() < POLLING
        {
            thread::yield_now();
        }
        if start.elapsed() >= POLLING {
            self.next_poll = start + PAUSE * start.elapsed().min(100 * POLLING);
        }
        self.reader.get_ref().set_nonblocking(false)
    }

    pub fn receive_bytes(&mut self, most: u64) -> io::Result<Vec<u8>> {
        let length = self.receive()?;
        if length > most {
            return Err(ErrorKind::InvalidData.into());
        }
        let mut bytes = vec![0; length as usize];
        self.reader.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}
