//! Casts segments against all that blood can land on: the solids, and the ground plane where no solid lies
//! under it.

use glam::Vec3;

use super::nearby_parts::NearbyParts;
use crate::base::Id;
use crate::geometry::{Passes, SolidFilter, Solids, Stops};

/// The ground plane catches no blood where a solid lies up to this many metres under it, as in a pit.
const MAX_PIT_DEPTH: f32 = 200.0;

/// A point of a solid or of the ground plane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Surface {
    pub point: Vec3,
    pub normal: Vec3,
    pub solid: Option<Id>,
}

/// All that blood can land on.
#[derive(Clone, Copy)]
pub(super) struct Surfaces<'a> {
    pub solids: &'a Solids,
    pub ground: Option<f32>,
    pub nearby: &'a NearbyParts,
}

impl Surfaces<'_> {
    /// Lifts a point that has sunk into the ground onto it, unless the ground plane is nearer. Actors are no ground.
    pub fn unburied(&self, point: Vec3) -> Vec3 {
        let over = self.solids.surface_over(point, &SolidFilter::new(Stops::BLOOD).passing(Passes::Actors));
        let is_nearer = |top: &Vec3| {
            !self.ground.is_some_and(|level| top.y - point.y > 0.3 && (0.0..0.3).contains(&(point.y - level)))
        };
        over.map(|surface| surface.point).filter(is_nearer).unwrap_or(point)
    }

    /// Gives the first surface on the way from one point to another. The solids of `body` are passed through.
    pub fn first(&self, from: Vec3, to: Vec3, body: Option<Id>) -> Option<Surface> {
        let filter = SolidFilter::new(Stops::BLOOD).with_ignore([body, None]);
        let is_clear = self.nearby.is_clear(from, to);
        let entry = if is_clear { None } else { self.solids.entry(from, to, &filter) };
        let end = entry.map_or(to, |entry| entry.point);
        let on_ground = self.ground.filter(|&level| from.y >= level && end.y < level).and_then(|level| {
            let point = from.lerp(end, (from.y - level) / (from.y - end.y)).with_y(level);
            let is_bare =
                self.solids.entry(point + Vec3::Y * 0.01, point - Vec3::Y * MAX_PIT_DEPTH, &filter).is_none();
            is_bare.then_some(Surface { point, normal: Vec3::Y, solid: None })
        });
        on_ground.or(entry.map(|it| Surface { point: it.point, normal: it.normal, solid: Some(it.solid) }))
    }
}
