//! What is only seen. It reads game state once a frame, and never writes to it.

#![expect(clippy::disallowed_methods, reason = "nothing here is game state")]

mod budget;
mod frame;
mod water;

pub use budget::{Budget, BudgetPlugin, BudgetUse};
pub use water::{WaterLook, WaterRenderPlugin};
