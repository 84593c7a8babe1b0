//! Finds what an explosion reaches, and how hard.
//!
//! Each target offers a few points that are spread over it, and is hit at the nearest one that no wall shields.

use glam::Vec3;

use super::blast_cover::is_open_to;
use super::systems::Environment;
use crate::base::Id;
use crate::geometry::{Bounds, Solid, SolidFilter, Solids, Stops};
use crate::impact::{Explosion, ExplosionHit};

/// A solid is aimed at this share of the way from the middle of its box to each face.
const NEAR_FACE: f32 = 0.9;

/// The points of an upright body: the one that is level with a blast, a shin, the waist and the top.
fn body_points(blast: Vec3, feet: Vec3, top: Vec3) -> [Vec3; 4] {
    let level = ((blast - feet).dot(top - feet) / (top - feet).length_squared().max(1.0e-6)).clamp(0.1, 1.0);
    [level, 0.1, 0.6, 1.0].map(|share| feet + (top - feet) * share)
}

/// The ways in which to aim at a solid, whose nearest point is not known. Straight down finds the ground, whose box holds the blast.
fn ways_to(blast: Vec3, solid: &Solid, [bounds, own]: [Bounds; 2]) -> [Vec3; 9] {
    let (nearest, middle) = (blast.clamp(bounds.low, bounds.high), bounds.center());
    let face = |way: Vec3| solid.pose.transform_point(own.center() + NEAR_FACE * way * own.half());
    let [a, b, c] = Vec3::AXES;
    let first = [nearest.move_towards(middle, 0.02), middle, blast - Vec3::Y];
    let faces = [a, b, c, -a, -b, -c].map(face);
    std::array::from_fn(|n| (if n < 3 { first[n] } else { faces[n - 3] } - blast).normalize_or_zero())
}

/// The hit at the nearest of some points that is in reach and not shielded.
fn nearest_hit(
    (explosion, index): (Explosion, usize),
    target: Id,
    points: impl IntoIterator<Item = Vec3>,
    solids: &Solids,
) -> Option<ExplosionHit> {
    let mut best = None::<ExplosionHit>;
    for point in points.into_iter().filter(|_| Some(target) != explosion.source) {
        let strength = explosion.strength_at(point.distance(explosion.position));
        if strength > best.map_or(0.0, |it| it.strength)
            && is_open_to(&explosion, point, Some(target), solids)
        {
            best = Some(ExplosionHit { explosion, index, target, point, strength });
        }
    }
    best
}

impl Environment {
    /// How one of the last step's [`explosions`](crate::Impacts::explosions) hit something that game state does not know, such as a
    /// bottle. It is hit at the nearest of its `points` that no wall shields.
    pub fn explosion_hit(
        &self,
        index: usize,
        target: Id,
        points: impl IntoIterator<Item = Vec3>,
    ) -> Option<ExplosionHit> {
        nearest_hit((*self.impacts.explosions().get(index)?, index), target, points, &self.solids)
    }

    pub(super) fn list_hits(&mut self, index: usize) {
        let explosion @ Explosion { position, radius, source, .. } = self.impacts.explosions[index];
        let (area, blast) = (Bounds::around(position, Vec3::splat(radius)), (explosion, index));
        let (solids, first, hits) = (&self.solids, self.impacts.hits.len(), &mut self.impacts.hits);
        let actors = self.perception.actors().filter(|(_, actor, _)| actor.part_of.is_none());
        let actors = actors.map(|(id, actor, _)| (id, actor.pose.position, actor.crown()));
        let characters = self.exposures.bodies().map(|(id, body)| (id, body.feet, body.head));
        for (id, feet, top) in actors.chain(characters) {
            if Bounds::of(&[feet, top]).overlaps(area) {
                hits.extend(nearest_hit(blast, id, body_points(position, feet, top), solids));
            }
        }
        self.fires.visit_things_near(position, radius, |id, points| {
            hits.extend(nearest_hit(blast, id, points, solids));
        });
        solids.visit_solids_in(
            area,
            &SolidFilter::new(Stops::ALL).with_ignore([source, None]),
            |id, solid, boxes| {
                let ways = ways_to(position, solid, boxes).into_iter();
                let met = ways.filter_map(|way| solids.meeting(id, position, position + way * radius));
                let target = solid.owner.or(solid.body).unwrap_or(id);
                hits.extend(nearest_hit(
                    blast,
                    target,
                    met.map(|point| point.move_towards(position, 0.01)),
                    solids,
                ));
            },
        );
        let key = |hit: &ExplosionHit| {
            (hit.target, !hit.strength.to_bits(), hit.point.to_array().map(|it| (it + 0.0).to_bits()))
        };
        hits[first..].sort_unstable_by_key(key);
        hits.dedup_by_key(|hit| (hit.index, hit.target));
    }
}
