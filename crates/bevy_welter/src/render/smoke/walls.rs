//! Finds the planes that cut a drawn puff off at walls.
//!
//! The rules ask the solids at every point, which a shader cannot do. So a puff is cut by the nearest few surfaces
//! that reach right across it, and a post or the wall beside a doorway does not cut it. For a camera that is indoors,
//! any surface that hides the whole puff from it cuts the puff too.

use bevy::prelude::*;
use welter::{Puff, SolidFilter, Solids, Stops};

use crate::render::kernel::MAX_WALLS;

/// A drawn puff's billows reach this many times its radius.
pub const BULGE: f32 = 1.2;
/// A camera is indoors if there is a solid within this many metres above it.
const ROOF_HEIGHT: f32 = 8.0;
/// A plane that has every point on its open side.
const NO_WALL: Vec4 = Vec4::W;

pub fn is_indoors(eye: Vec3, solids: &Solids) -> bool {
    solids.is_blocked(eye, eye + Vec3::Y * ROOF_HEIGHT, &SolidFilter::new(Stops::SMOKE)) == Ok(true)
}

/// Whether a point has passed to the closed side of any of these planes.
pub fn is_behind(walls: &[Vec4], point: Vec3) -> bool {
    walls.iter().any(|wall| wall.xyz().dot(point) + wall.w < 0.0)
}

/// Casts a ray along each axis, and one toward the eye of a camera that is `indoors`, and keeps the best planes hit.
pub fn find(puff: &Puff, solids: &Solids, indoors: Option<Vec3>) -> [Vec4; MAX_WALLS] {
    let (reach, mut walls) = (BULGE * puff.radius + 0.3, [(f32::MAX, NO_WALL); MAX_WALLS]);
    let cast = |offset: Vec3| {
        solids.first_entry(puff.position, puff.position + offset, &puff.filter()).ok().flatten()
    };
    let to_eye = indoors.map(|eye| ((eye - puff.position).clamp_length_max(4.0 * reach), Some(eye)));
    let around = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|way| (way * 1.5 * reach, None));
    for (way, eye) in to_eye.into_iter().chain(around) {
        let Some(entry) = cast(way) else { continue };
        let gap = (puff.position - entry.point).dot(entry.normal);
        let is_known = walls.iter().any(|(_, wall)| wall.xyz().dot(entry.normal) > 0.98);
        if gap > reach || is_known {
            continue;
        }
        // A surface is wide enough if five more rays, to the middle and the four sides, are all stopped.
        let width = 0.55 * (reach * reach - gap * gap).sqrt();
        let (across, up) = eye.map_or(entry.normal, |_| way.normalize()).any_orthonormal_pair();
        let is_stopped = |side: Vec3| match eye {
            Some(eye) => {
                solids.is_blocked(eye, puff.position + side * 0.7 * puff.radius, &puff.filter()) == Ok(true)
            }
            None => cast(side * width - entry.normal * (gap + 0.2)).is_some(),
        };
        // The floor ranks last, since the depth buffer already hides most of what is under it.
        let rank = if eye.is_some() { -1.0 } else { gap + reach * entry.normal.y.max(0.0) };
        if let Some(place) = walls.iter().position(|&(other, _)| rank < other)
            && [Vec3::ZERO, across, up, -across, -up].into_iter().all(is_stopped)
        {
            walls[place..].rotate_right(1);
            walls[place] = (rank, entry.normal.extend(0.01 - entry.normal.dot(entry.point)));
        }
    }
    walls.map(|(_, wall)| wall)
}
