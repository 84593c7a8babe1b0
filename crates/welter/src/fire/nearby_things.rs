//! The things that can catch near a ground fire. Its cells burn in thousands side by side, so one search serves all of a square.

use glam::{Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::combustible::Combustible;
use crate::geometry::{Bounds, SpatialIndex};

/// The side of a square, in metres.
const SQUARE: f32 = 8.0;
/// This many squares are remembered along each axis. One that lies that many further on takes the same place.
const SQUARES: i32 = 8;
/// Where this many things are near a square, each flame searches for itself.
const MOST_THINGS: usize = 12;

/// It changes no answer. Keep it only while no thing moves or catches.
pub(super) struct NearbyThings([Square; (SQUARES * SQUARES) as usize]);

struct Square {
    searched: Bounds,
    /// The box of each thing that can catch there.
    things: SmallVec<[Bounds; MOST_THINGS]>,
}

impl NearbyThings {
    pub fn new() -> Self {
        Self(std::array::from_fn(|_| Square { searched: Bounds::EMPTY, things: SmallVec::new() }))
    }

    /// Whether any thing that can catch may be within a box.
    pub fn may_have_any(&mut self, area: Bounds, things: &SpatialIndex<Combustible>) -> bool {
        let place = (area.center().xz() / SQUARE).floor();
        let [x, z] = place.as_ivec2().to_array().map(|it| it.rem_euclid(SQUARES));
        let square = &mut self.0[(z * SQUARES + x) as usize];
        if !square.searched.contains(area) {
            let middle = (place + 0.5) * SQUARE;
            let middle = Vec3::new(middle.x, area.center().y, middle.y);
            square.searched = Bounds::around(middle, area.half() + 0.6 * SQUARE).union(area);
            square.things.clear();
            things.any(&square.searched, |_, thing| {
                square.things.extend(thing.can_catch().then(|| thing.obb.bounds().padded()));
                square.things.len() == MOST_THINGS
            });
        }
        square.things.len() == MOST_THINGS || square.things.iter().any(|it| it.overlaps(area))
    }
}
