//! What shields from an explosion.

use glam::Vec3;

use crate::base::Id;
use crate::geometry::{Passes, SolidFilter, Solids, Stops};
use crate::impact::Explosion;

/// Walls shield from an explosion, and crates and people do not.
pub(super) const WALLS: SolidFilter = SolidFilter::new(Stops::HEAT).passing(Passes::LooseThings);
/// A blast wraps round what sticks out by less than this many metres from its way, such as a pole or a rail.
const WRAP: f32 = 0.15;

/// Whether a blast gets to a point: straight, or along a line just beside, over or under that. The solids of `target` give no cover.
pub(super) fn is_open_to(explosion: &Explosion, point: Vec3, target: Option<Id>, solids: &Solids) -> bool {
    let (from, walls) = (explosion.position, WALLS.with_ignore([explosion.source, target]));
    let is_open_by = |offset: Vec3| {
        !solids.separates(from + offset, point + offset, &walls)
            && [from, point].into_iter().all(|end| !solids.enters(end, end + offset, &walls))
    };
    !solids.separates(from, point, &walls) || {
        let way = (point - from).normalize_or_zero();
        let side = way.cross(Vec3::Y).normalize_or(Vec3::X);
        [side, -side, side.cross(way), way.cross(side)].into_iter().any(|it| is_open_by(it * WRAP))
    }
}
