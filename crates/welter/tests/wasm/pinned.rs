//! Exports the pinned scenario, so that Node can run it and compare it with `pinned.txt`.

#[path = "../welter/engine.rs"]
#[expect(dead_code, reason = "the scenario uses only part of the test engine")]
mod engine;
#[path = "../welter/pinned.rs"]
mod pinned;

/// The scenario's checksum, on the best SIMD level that the module was built with.
#[expect(unsafe_code, reason = "a wasm export needs a fixed name")]
#[unsafe(no_mangle)]
pub extern "C" fn pinned_checksum() -> u64 {
    pinned::run(welter::SimdLevel::best()).0.to_bits()
}
