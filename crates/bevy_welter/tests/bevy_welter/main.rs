//! Headless apps. What is drawn is tested in `welter_demo`.

#![expect(clippy::disallowed_methods, reason = "expected values are not game state")]

mod avian;
mod bad_input;
mod blood;
mod boats;
mod fire;
mod floating;
mod game;
mod harness;
mod jolt;
mod log;
mod rollback;
mod saves;
mod sight;
mod waters;
mod wind;
mod zone;
