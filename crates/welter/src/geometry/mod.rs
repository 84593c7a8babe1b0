//! Shapes, the spatial index, the solid world and the active zone.
//!
//! Every system queries these, and they import no system.

mod block_tree;
mod bounds;
mod bvh;
mod height_field;
mod hull;
mod leaf;
mod motion;
mod open_space;
mod polytope;
mod pressure;
mod rainfall;
mod reach;
mod region;
mod salvage;
mod shape;
mod sharded_bvh;
mod slot_index;
mod solids;
mod sorted_visit;
mod spatial_index;
mod strip_index;
mod voxels;
mod work;
mod zone;

pub(crate) use bounds::Bounds;
pub(crate) use bvh::{Bounds4, Bvh, BvhQuery};
pub use height_field::{HeightCell, HeightField};
pub(crate) use hull::NO_VOLUME;
pub use leaf::Leaf;
pub(crate) use leaf::outline;
pub(crate) use motion::{BOW, MAX_SPEED, bow, check_bow};
pub use motion::{BodyMotion, MassProperties};
pub(crate) use open_space::{
    Airspace, Bay, BayKey, BayPlace, Beyond, OpenSpace, RoomView, SharedAirspace, SharedRooms, Vent,
};
pub(crate) use polytope::{Polytope, VolumeMoments};
pub(crate) use pressure::{Crowds, Member, kept_of, sort_sparing};
pub(crate) use rainfall::Rainfall;
pub use region::Region;
pub use shape::Shape;
pub(crate) use slot_index::SlotIndex;
pub(crate) use solids::{
    DepthFan, Haze, LastBlocker, OrientedBox, PartBounds, Passes, RayDirections, Slab, SolidWatch,
    segment_query, segment_touches,
};
pub use solids::{Solid, SolidEntry, SolidFilter, SolidHit, SolidShape, Solids, Stops};
pub(crate) use sorted_visit::visit_sorted;
pub(crate) use spatial_index::{Proxy, SpatialIndex};
pub(crate) use strip_index::{ReachIndex, StripIndex};
pub use voxels::Voxels;
pub(crate) use work::count_test;
#[cfg(feature = "test-support")]
pub use work::tests_near_origin;
pub(crate) use zone::{BoundingSphere, Parkable};
pub use zone::{Zone, ZoneVolume};
