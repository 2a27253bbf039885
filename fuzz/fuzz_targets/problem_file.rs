//! Any text as a problem file, and whatever follows a zero byte as its input: no panic, and the
//! cases that are generated keep the file's rules.

#![no_main]

use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let (text, input) = bytes
        .iter()
        .position(|&byte| byte == 0)
        .map_or((bytes, &[][..]), |at| (&bytes[..at], &bytes[at + 1..]));
    gridmill::try_problem_file(&String::from_utf8_lossy(text), input);
});
