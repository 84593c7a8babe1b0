//! Finds the walls that a mark would reach under.

use bevy::prelude::*;
use welter::{Mark, Pose, SolidFilter, Solids, Stops};

const RAYS: usize = 8;
/// Walls are looked for this far over the surface, in metres.
const HEIGHT: f32 = 0.03;
/// Stands for no wall: a point beyond any mark.
const OPEN: Vec2 = Vec2::splat(6.0e4);

/// Casts rays around a mark, and gives the two nearest walls within `reach`. Each is given as its nearest point, in
/// metres along the mark and across it.
pub(super) fn find(mark: &Mark, frame: Pose, reach: f32, solids: &Solids) -> [Vec2; 2] {
    let (center, basis, filter) =
        (frame.transform_point(mark.pool.center), frame.basis(), SolidFilter::new(Stops::BLOOD));
    let [up, along, across] =
        [mark.normal, mark.along, mark.normal.cross(mark.along)].map(|axis| basis * axis);
    let mut walls = [OPEN; 2];
    // Most marks have nothing near. A box that stands on the surface finds that out in one query.
    if solids.touches(center + up * (reach + HEIGHT), &filter.with_padding(reach)) == Ok(false) {
        return walls;
    }
    let from = center + up * HEIGHT;
    let cast =
        |way: Vec2| solids.first_entry(from, from + along * way.x + across * way.y, &filter).ok().flatten();
    for ray in 0..RAYS {
        let way = Vec2::from_angle(std::f32::consts::TAU * ray as f32 / RAYS as f32) * reach;
        let Some(entry) = cast(way) else { continue };
        let is_actor = solids.get(entry.solid).is_ok_and(|solid| solid.owner.is_some());
        let flat = |vector: Vec3| Vec2::new(vector.dot(along), vector.dot(across));
        // The cut lies a little under the wall, so that no gap shows at its foot.
        let inward = -flat(entry.normal).normalize_or_zero();
        let foot = inward * (flat(entry.point - from).dot(inward) + 0.004);
        let is_new = walls.iter().all(|wall| *wall == OPEN || wall.normalize().dot(inward) < 0.95);
        // A post does not reach across the mark, and cuts nothing.
        let chord = 0.7 * (mark.half_size()[1].powi(2) - foot.length_squared()).max(0.0).sqrt();
        let is_wide = || {
            [chord, -chord].iter().all(|&side| cast(foot + 0.05 * inward + inward.perp() * side).is_some())
        };
        if !is_actor && is_new && entry.normal.dot(up) < 0.7 && foot.length() < walls[1].length() && is_wide()
        {
            walls = if foot.length() < walls[0].length() { [foot, walls[0]] } else { [walls[0], foot] };
        }
    }
    walls
}
