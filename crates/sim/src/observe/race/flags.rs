//! What has been released through each word of memory, for those who read that word to acquire.

use std::collections::BTreeMap;

use super::clock::Clock;

const MOST_FLAGS: usize = 2048;

/// A region and the number of a word in it.
pub(super) type Word = (usize, u64);

/// It only grows: a later store does not end a release sequence.
#[derive(Clone, Default)]
pub(super) struct Flag {
    pub released: Clock,
    /// Whether a fence released through it, as code from before release and acquire does.
    pub by_fence: bool,
}

#[derive(Default)]
pub(super) struct Flags {
    by_word: BTreeMap<Word, Flag>,
    /// Stands for every word that is not listed. When too many are, they all merge into it.
    rest: Flag,
}

impl Flags {
    pub fn is_empty(&self) -> bool {
        self.by_word.is_empty()
    }

    pub fn get(&self, word: Word) -> &Flag {
        self.by_word.get(&word).unwrap_or(&self.rest)
    }

    pub fn get_mut(&mut self, word: Word) -> &mut Flag {
        if self.by_word.len() >= MOST_FLAGS && !self.by_word.contains_key(&word) {
            for flag in std::mem::take(&mut self.by_word).into_values() {
                self.rest.released.join(&flag.released);
                self.rest.by_fence |= flag.by_fence;
            }
        }
        self.by_word
            .entry(word)
            .or_insert_with(|| self.rest.clone())
    }
}
