//! The conformance suite, on every engine.

mod avian;
mod jolt;
mod rapier;
mod tiny;
