//! Fuzzes a client's decoder of updates. The input is tried as it is, and as the contents behind a sound checksum.

#![no_main]

#[path = "../crates/welter/tests/forgery/update.rs"]
mod forgery;

use std::sync::LazyLock;

use welter::{Audience, Environment, Replica, Replicator};

/// A true first update, which gives a client its clock.
static FIRST: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mut replicator = Replicator::default();
    replicator.set_client(0, Audience::Spectator).unwrap();
    replicator.follow(&Environment::default()).map(|(_, update)| update.to_vec()).collect()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    Replica::default().receive(bytes).ok();
    forgery::receive_forged(&FIRST, bytes);
});
