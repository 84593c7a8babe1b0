//! What all systems share: the state, the order of a tick, ids, placement, and the registry in which each system
//! describes its components. Nothing here imports a system.
//!
//! A reflected type's `#[type_path]` is its name in users' scene files, so it stays the same wherever the type moves.

mod actors;
mod carriers;
mod changes;
mod cleanup;
mod collider_box;
mod colliders;
mod computed;
mod couplings;
mod entity_map;
mod error_log;
mod forward;
mod groups;
mod history;
mod id_owners;
mod ids;
mod load;
mod members;
mod mirrored;
mod order;
mod parking;
mod placement;
mod registry;
mod replication;
mod shape_cache;
mod solid;
mod state;
mod tick;

pub use self::history::LagCompensation;
pub(crate) use self::id_owners::IdOwners;
pub(crate) use self::replication::Told;
pub use self::replication::{Audience, OutgoingUpdate, Replica, Replicator};
pub(crate) use self::{
    actors::*, carriers::*, changes::*, collider_box::*, colliders::*, computed::*, entity_map::*,
    error_log::*, forward::*, groups::*, load::*, members::*, placement::*, registry::*, shape_cache::*,
    tick::*,
};
pub use self::{couplings::*, ids::*, mirrored::*, order::*, parking::*, solid::*, state::*};
