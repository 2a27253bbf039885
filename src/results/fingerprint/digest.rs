//! A hash of a stream of bytes that several threads can work out together.
//!
//! The stream is divided into blocks of a fixed size. Each block is hashed together with its
//! number, and the hashes are added up. So a thread can hash any range of the stream by itself. It
//! only has to keep the bytes at the two ends of its range that do not fill a block, and these are
//! hashed when neighbouring ranges are joined. The result does not depend on where the ranges end.
//!
//! This definition is part of the run file's format.

use twox_hash::XxHash3_128;

const BLOCK: usize = 8 << 10;

/// The hash of one range of a stream.
#[derive(Clone, Default)]
pub(crate) struct Digest {
    start: u64,
    end: u64,
    /// The bytes before the first block that begins inside the range.
    head: Vec<u8>,
    /// The sum of the hashes of the whole blocks.
    sum: u128,
    /// The bytes after the last whole block.
    tail: Vec<u8>,
}

impl Digest {
    /// The digest of an empty range that begins `offset` bytes into the stream.
    pub(super) fn starting_at(offset: u64) -> Self {
        Self { start: offset, end: offset, ..Self::default() }
    }

    /// The offset just past the range.
    pub(super) fn end(&self) -> u64 {
        self.end
    }

    /// The longest read of at most `room` bytes that ends where a block does, if there is one.
    /// Whole blocks are hashed where they lie, while parts of blocks have to be copied.
    pub(super) fn best_read(&self, room: usize) -> usize {
        let excess = ((self.end + room as u64) % BLOCK as u64) as usize;
        if room > excess { room - excess } else { room }
    }

    /// How many bytes it holds because they do not fill a block.
    pub(super) fn buffered(&self) -> usize {
        self.head.capacity() + self.tail.capacity()
    }

    /// Extends the range by the next `bytes` of the stream.
    pub(super) fn update(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let number = self.end / BLOCK as u64;
            let room = BLOCK - (self.end % BLOCK as u64) as usize;
            let (piece, rest) = bytes.split_at(room.min(bytes.len()));
            if number * (BLOCK as u64) < self.start {
                self.head.extend_from_slice(piece);
            } else if piece.len() == BLOCK {
                self.sum = self.sum.wrapping_add(hash_block(number, piece));
            } else {
                self.tail.extend_from_slice(piece);
                if piece.len() == room {
                    self.sum = self.sum.wrapping_add(hash_block(number, &self.tail));
                    self.tail.clear();
                }
            }
            self.end += piece.len() as u64;
            bytes = rest;
        }
    }

    /// Extends the range by `next`, which begins where this one ends.
    pub(super) fn append(&mut self, next: Self) {
        self.update(&next.head);
        if next.end > self.end {
            self.sum = self.sum.wrapping_add(next.sum);
            (self.tail, self.end) = (next.tail, next.end);
        }
    }

    /// The hash of a range that begins at the start of the stream.
    pub(super) fn value(&self) -> u128 {
        self.sum.wrapping_add(hash_block(self.end / BLOCK as u64, &self.tail))
    }
}

fn hash_block(number: u64, bytes: &[u8]) -> u128 {
    combine([number.into(), XxHash3_128::oneshot(bytes)])
}

/// One hash of several numbers, which depends on their order.
pub(super) fn combine<const N: usize>(numbers: [u128; N]) -> u128 {
    XxHash3_128::oneshot(numbers.map(u128::to_le_bytes).as_flattened())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest_of(stream: &[u8], range: std::ops::Range<usize>) -> Digest {
        let mut digest = Digest::starting_at(range.start as u64);
        stream[range].chunks(BLOCK + 1000).for_each(|piece| digest.update(piece));
        digest
    }

    #[test]
    fn ranges_that_end_anywhere_join_to_the_same_hash() {
        let stream: Vec<u8> = (0..5 * BLOCK).map(|at| (at * at / 7) as u8).collect();
        let cuts =
            [0, 1, BLOCK - 1, BLOCK, BLOCK + 1, BLOCK + 9, 3 * BLOCK, 4 * BLOCK + 5, 5 * BLOCK];
        for (index, &first) in cuts.iter().enumerate() {
            for (index, &second) in cuts.iter().enumerate().skip(index) {
                for &end in &cuts[index..] {
                    let mut joined = digest_of(&stream, 0..first);
                    joined.append(digest_of(&stream, first..second));
                    joined.append(digest_of(&stream, second..end));
                    assert_eq!(joined.value(), digest_of(&stream, 0..end).value());
                }
            }
        }
    }

    #[test]
    fn the_order_of_the_blocks_and_the_length_matter() {
        let [a, b] = [[b'a'; BLOCK], [b'b'; BLOCK]];
        let streams = [[a, b].concat(), [b, a].concat(), a.to_vec(), vec![0], Vec::new()];
        let values = streams.each_ref().map(|stream| digest_of(stream, 0..stream.len()).value());
        assert_eq!(std::collections::HashSet::from(values).len(), streams.len());
    }
}
