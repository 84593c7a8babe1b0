//! What a nose and a foot can tell of blood.

use glam::Vec3;

use super::Blood;
use super::marks::CLEARANCE;
use crate::base::{Id, Result, check_point, check_vector};
use crate::geometry::{SolidFilter, Solids, Stops};

/// A mark of this radius, in metres, smells as strongly as any.
const FULL_SIZE: f32 = 0.3;
/// Dry blood keeps this share of its smell, until it fades.
const DRY_SMELL: f32 = 0.25;
/// A foot is in a mark from this far under its surface to this far over it, in metres.
const TREAD: [f32; 2] = [0.05, 0.1];
/// Each m/s of wind carries a smell this share of its reach farther, up to the second number of times as far.
const CARRIED: [f32; 2] = [0.5, 5.0];

/// Measures the way from blood to a nose, which a wind makes shorter downwind and longer upwind.
#[derive(Clone, Copy)]
struct WindMetric {
    way: Vec3,
    stretch: f32,
}

impl WindMetric {
    fn of(wind: Vec3) -> Self {
        let (way, speed) = wind.with_y(0.0).normalize_and_length();
        Self { way, stretch: (1.0 + CARRIED[0] * speed).min(CARRIED[1]) }
    }

    fn distance(self, offset: Vec3) -> f32 {
        let along = offset.dot(self.way);
        let felt = if along > 0.0 { along / self.stretch } else { along * self.stretch.sqrt() };
        (offset + self.way * (felt - along)).length()
    }
}

/// The smell of blood at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Scent {
    /// That of the mark that smells most, from 0 to 1: `(1 - distance / reach)²`, times the root of its radius over
    /// 0.3 m up to 1, times a share that falls from 1 to a quarter as it dries and to 0 as it fades. A wind
    /// changes the distance that counts. A plume has its own strength in place of the last two.
    pub strength: f32,
    /// Toward the freshest blood that can be smelled, however little that is. It is of unit length, or 0 right there.
    pub direction: Vec3,
    /// Where that blood is, in metres.
    pub source: Vec3,
    /// How long ago it was shed, in seconds. Blood that was thrown counts as half a second older for each metre.
    pub age: f32,
}

/// The blood that a foot is in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct BloodContact {
    /// From 1, fresh, to 0, dry.
    pub wetness: f32,
    /// Of the mark, in metres.
    pub radius: f32,
    /// What it lies on. `None` is the ground plane.
    pub solid: Option<Id>,
}

impl Blood {
    /// See [`Environment::scent`](crate::Environment::scent). `wind` is the air's velocity at the point.
    pub fn scent(&self, point: Vec3, wind: Vec3, solids: &Solids) -> Result<Option<Scent>> {
        check_point("point", point).and(check_vector("wind", wind, 1.0e9))?;
        let (reach, metric, mut strength, mut freshest) =
            (self.settings.scent_reach, WindMetric::of(wind), 0.0, None);
        for (plot, inside, mark) in
            self.marks.near(point, reach * metric.stretch).filter(|(plot, ..)| !plot.is_worn)
        {
            let spot = mark.closest_point(inside);
            let near = 1.0 - metric.distance(point - plot.pose.transform_point(spot)) / reach;
            if near <= 0.0 {
                continue;
            }
            let ([wet, left], size) =
                (mark.state(self.now, &self.settings), (mark.extent / FULL_SIZE).min(1.0).sqrt());
            let own = near * near * size * (DRY_SMELL + (1.0 - DRY_SMELL) * wet) * left;
            let is_fresher = own > 0.0 && freshest.is_none_or(|(best, _)| (mark.shed, mark.number) > best);
            // Only a mark that would change the answer costs a cast.
            if (own > strength || is_fresher) && !plot.is_occluded(mark, spot, point, solids) {
                strength = own.max(strength);
                if is_fresher {
                    freshest = Some(((mark.shed, mark.number), plot.pose.transform_point(spot)));
                }
            }
        }
        for plume in &self.plumes {
            let edge =
                plume.position + (point - plume.position).with_y(0.0).clamp_length_max(0.5 * plume.radius());
            let near = 1.0 - metric.distance(point - edge) / reach;
            let is_occluded = || {
                solids.unowned_separates(
                    plume.position + Vec3::Y * CLEARANCE,
                    point,
                    &SolidFilter::new(Stops::BLOOD),
                )
            };
            if near > 0.0 && !is_occluded() {
                strength = (near * near * plume.strength()).max(strength);
                if freshest.is_none_or(|((best, _), _)| plume.shed > best) {
                    freshest = Some(((plume.shed, 0), plume.position));
                }
            }
        }
        Ok(freshest.map(|((shed, _), source)| Scent {
            strength,
            direction: (source - point).normalize_or_zero(),
            source,
            age: (self.now - shed) as f32,
        }))
    }

    /// See [`Environment::blood_at`](crate::Environment::blood_at).
    pub fn at(&self, point: Vec3, solids: &Solids) -> Result<Option<BloodContact>> {
        check_point("point", point)?;
        let contacts = self.marks.near(point, TREAD[1]).filter_map(|(plot, inside, mark)| {
            let (spot, [length, width]) = (mark.closest_point(inside), mark.half_size());
            let [height, along, across] =
                [mark.normal, mark.along, mark.normal.cross(mark.along)].map(|axis| axis.dot(inside - spot));
            let ([wetness, left], [along, across]) =
                (mark.state(self.now, &self.settings), [along / length, across / width]);
            let is_over = (-TREAD[0]..=TREAD[1]).contains(&height) && along * along + across * across <= 1.0;
            let [over, under] = [CLEARANCE, -TREAD[0]].map(|lift| inside + mark.normal * (lift - height));
            let [over, under] = is_over.then(|| [over, under].map(|end| plot.pose.transform_point(end)))?;
            // A pool ends at a wall, and at a ledge.
            (left > 0.0
                && !plot.is_occluded(mark, spot, over, solids)
                && self.surfaces(solids).first(over, under, None).is_some())
            .then_some(BloodContact { wetness, radius: mark.extent, solid: plot.solid })
        });
        Ok(contacts.max_by(|a, b| a.wetness.total_cmp(&b.wetness)))
    }
}
