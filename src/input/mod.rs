//! From PATHs to cases: [`corpus`] finds and opens the files, [`decode`] turns their bytes into
//! text, and [`parse`] reads the cases in that text.

mod answer_file;
mod chunks;
pub(crate) mod corpus;
pub(crate) mod decode;
mod families;
mod hashing;
mod loader;
pub(crate) mod parse;

pub(crate) use answer_file::{AnswerWords, Check, Expectation, UNREADABLE_ANSWER};
pub(crate) use chunks::{Boundaries, CaseSink, ChunkExtent, ChunkReader, OpenInput, ReadOptions};
pub(crate) use families::{Families, FileFamilies, RecordedFile};
pub(crate) use hashing::{BytesRead, Digest, Hashing, InputHash, InputHasher, Portion};
