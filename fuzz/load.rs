//! Fuzzes the loader of saves. The input is tried as a file, and as the contents behind a sound header.

#![no_main]

#[path = "../crates/welter/tests/forgery/mod.rs"]
mod forgery;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    welter::Save::from_bytes(bytes).ok();
    forgery::try_contents(bytes.get(forgery::HEADER..).unwrap_or_default());
});
