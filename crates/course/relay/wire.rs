//! The messages between an exercise's host program and the grader. Both compile this file.

use std::collections::VecDeque;
use std::io::{self, Read, Write};

const MAX_FIELDS: usize = 256;
const MAX_FIELD_BYTES: usize = 256 << 20;

/// A list of fields, taken in the order in which they were added. A missing one reads as empty.
#[derive(Default)]
pub struct Message(VecDeque<Vec<u8>>);

impl Message {
    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.push_back(bytes.to_vec());
        self
    }

    pub fn text(self, text: &str) -> Self {
        self.bytes(text.as_bytes())
    }

    pub fn numbers(self, numbers: &[usize]) -> Self {
        let bytes: Vec<u8> = numbers.iter().flat_map(|n| n.to_le_bytes()).collect();
        self.bytes(&bytes)
    }

    pub fn then(mut self, rest: Self) -> Self {
        self.0.extend(rest.0);
        self
    }

    pub fn take_bytes(&mut self) -> Vec<u8> {
        self.0.pop_front().unwrap_or_default()
    }

    pub fn take_text(&mut self) -> String {
        String::from_utf8_lossy(&self.take_bytes()).into_owned()
    }

    pub fn take_numbers(&mut self) -> Vec<usize> {
        let field = self.take_bytes();
        let mut bytes = &field[..];
        std::iter::from_fn(|| read_number(&mut bytes).ok()).collect()
    }

    pub fn take_array<const N: usize>(&mut self) -> [usize; N] {
        let numbers = self.take_numbers();
        std::array::from_fn(|index| numbers.get(index).copied().unwrap_or_default())
    }

    pub fn write(&self, to: &mut dyn Write) -> io::Result<()> {
        let mut bytes = self.0.len().to_le_bytes().to_vec();
        for field in &self.0 {
            bytes.extend_from_slice(&field.len().to_le_bytes());
            bytes.extend_from_slice(field);
        }
        to.write_all(&bytes)
    }

    pub fn read(from: &mut dyn Read) -> io::Result<Self> {
        let mut message = Self::default();
        for _ in 0..read_length(from, MAX_FIELDS)? {
            let mut field = vec![0; read_length(from, MAX_FIELD_BYTES)?];
            from.read_exact(&mut field)?;
            message.0.push_back(field);
        }
        Ok(message)
    }
}

fn read_number(from: &mut dyn Read) -> io::Result<usize> {
    let mut bytes = 0_usize.to_le_bytes();
    from.read_exact(&mut bytes)?;
    Ok(usize::from_le_bytes(bytes))
}

fn read_length(from: &mut dyn Read, limit: usize) -> io::Result<usize> {
    match read_number(from)? {
        length if length <= limit => Ok(length),
        _ => Err(io::ErrorKind::InvalidData.into()),
    }
}
