//! Sends game state from a server to its clients, as bytes for any transport. Each is told only what its team perceives.
//!
//! The systems list [facts](crate::fact). `knowledge` keeps those that one team knows, each under a handle. `link` sends one client
//! the handles that have changed until it has acknowledged them, and `replica` applies them there.

mod knowledge;
mod link;
mod pace;
mod replica;
mod replicator;
mod wire;

pub use replica::Replica;
pub use replicator::{Audience, ReplicationSettings, Replicator};
pub use wire::UpdateError;
