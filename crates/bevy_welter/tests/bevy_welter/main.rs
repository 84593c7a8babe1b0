//! Headless apps. What is drawn is tested in `welter_demo`.

#![expect(clippy::disallowed_methods, reason = "expected values are not game state")]

#[path = "../../../welter_demo/tests/demo/alone.rs"]
mod alone;
mod avian;
mod avian_shapes;
mod bad_input;
mod blood;
mod boats;
mod changes;
mod characters;
mod clocks;
mod conformance;
#[path = "../../../welter/tests/counting/mod.rs"]
mod counting;
mod custom_engine;
mod elements;
mod fire;
mod floating;
mod game;
mod harness;
mod joints;
mod jolt;
mod jolt_parts;
mod layers;
mod level_meshes;
mod levels;
mod log;
mod moving_solids;
mod plugins;
mod rapier;
mod rollback;
mod rough;
mod saves;
mod scenes;
mod senses;
mod server;
mod ships;
mod sight;
mod streaming;
mod transforms;
mod waters;
mod wind;
mod zone;
