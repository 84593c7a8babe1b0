//! Fuzzes the loader of saves. The input is tried as a file, and as the contents behind a sound header of each version.

#![no_main]

#[path = "../crates/welter/tests/forgery/mod.rs"]
mod forgery;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    welter::Save::from_bytes(bytes).ok();
    for version in 1..=welter::Save::VERSION {
        forgery::try_contents(version, bytes.get(forgery::HEADER..).unwrap_or_default());
    }
});
