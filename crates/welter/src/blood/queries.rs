//! Queries for the smell of blood at a point, and for the blood under a foot.
//!
//! Smell is not simulated in the air. Each mark and plume within reach is scored by its distance, size and
//! age, and a ray checks that no wall stands between.

use glam::Vec3;

use super::plot::CLEARANCE;
use super::{Blood, Mark, Plot};
use crate::base::{Id, Result, check_point, check_vector};
use crate::geometry::{Rainfall, SolidFilter, Solids, Stops};

/// A mark smells more strongly as it grows, up to this radius in metres.
const FULL_SIZE: f32 = 0.3;
/// Dry blood keeps this share of its smell, until it fades.
const DRY_SMELL: f32 = 0.25;
/// A foot is in a mark down to this many metres under the mark's surface.
const CONTACT_BELOW: f32 = 0.05;
/// A foot is in a mark up to this many metres over the mark's surface.
const CONTACT_ABOVE: f32 = 0.1;
/// Each m/s of wind carries a smell farther by this share of its reach.
const WIND_STRETCH: f32 = 0.5;
/// No wind carries a smell more than this many times as far.
const MAX_WIND_STRETCH: f32 = 5.0;
/// Rain of this many mm/h halves the reach of a nose that is out in it.
const HALVING_RAIN: f32 = 15.0;

/// Measures the distance from blood to a nose. Wind makes that distance count for less downwind, and for more
/// upwind.
#[derive(Clone, Copy)]
struct WindMetric {
    way: Vec3,
    stretch: f32,
}

impl WindMetric {
    fn of(wind: Vec3) -> Self {
        let (way, speed) = wind.with_y(0.0).normalize_and_length();
        Self { way, stretch: (1.0 + WIND_STRETCH * speed).min(MAX_WIND_STRETCH) }
    }

    fn distance(self, offset: Vec3) -> f32 {
        // Only the part of the offset along the wind is rescaled.
        let along = offset.dot(self.way);
        let felt = if along > 0.0 { along / self.stretch } else { along * self.stretch.sqrt() };
        (offset + self.way * (felt - along)).length()
    }
}

/// The strongest and the freshest blood that a nose at `point` has found so far.
struct ScentSearch {
    point: Vec3,
    metric: WindMetric,
    /// How far it smells in still air, in metres.
    reach: f32,
    strength: f32,
    /// When the freshest blood was shed, its mark's number to break ties, and where it is.
    freshest: Option<((f64, u64), Vec3)>,
}

/// The smell of blood at a point.
#[doc(alias("smell", "tracking"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Scent {
    /// How strong the strongest smell is, from 0 to 1. For a mark it is the product of three factors:
    /// `(1 - distance / reach)²`; the square root of its radius over 0.3 m, up to 1; and a share that falls
    /// from 1 to a quarter as it dries, and to 0 as it fades. A plume has its own strength in place of the
    /// last two. Wind changes the distance that counts.
    pub strength: f32,
    /// The unit direction toward the freshest blood that can be smelled, however faint that is. It is zero at
    /// the blood itself.
    pub direction: Vec3,
    /// Where the freshest blood is, in metres.
    pub source: Vec3,
    /// How long ago the freshest blood was shed, in seconds. Blood that was thrown counts as half a second
    /// older for each metre that it flew.
    pub age: f32,
}

/// The blood that a foot is in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct BloodContact {
    /// How wet the blood is, from 1 when fresh to 0 when dry.
    pub wetness: f32,
    /// The mark's radius, in metres.
    pub radius: f32,
    /// The solid that the blood lies on. `None` is the ground plane.
    pub solid: Option<Id>,
}

impl Blood {
    /// Gives the smell of the blood within reach of a point, if there is any. `wind` is the air's velocity at the point. See
    /// [`Environment::scent`](crate::Environment::scent).
    pub fn scent(&self, point: Vec3, wind: Vec3, solids: &Solids) -> Result<Option<Scent>> {
        check_point("point", point).and(check_vector("wind", wind, 1.0e9))?;
        Ok(self.smell(point, wind, None, solids))
    }

    /// The same in the rain, for input that has been checked.
    pub(crate) fn smell(
        &self,
        point: Vec3,
        wind: Vec3,
        rain: Option<Rainfall>,
        solids: &Solids,
    ) -> Option<Scent> {
        let rate = rain.filter(|rain| rain.reaches(point, None, solids)).map_or(0.0, |rain| rain.rate);
        let reach = self.settings.scent_reach / (1.0 + rate / HALVING_RAIN);
        let mut search =
            ScentSearch { point, metric: WindMetric::of(wind), reach, strength: 0.0, freshest: None };
        self.smell_marks(&mut search, solids);
        self.smell_plumes(&mut search, solids);
        search.freshest.map(|((shed, _), source)| Scent {
            strength: search.strength,
            direction: (source - point).normalize_or_zero(),
            source,
            age: (self.now - shed) as f32,
        })
    }

    /// Adds the marks within reach to a search. Blood on an actor's own solids is left out.
    fn smell_marks(&self, search: &mut ScentSearch, solids: &Solids) {
        let (reach, point, metric) = (search.reach, search.point, search.metric);
        self.marks.visit_near(point, reach * metric.stretch, |plot, inside, mark| {
            let closest = mark.closest_point(inside);
            let source = plot.pose.transform_point(closest);
            let near = 1.0 - metric.distance(point - source) / reach;
            if near <= 0.0 || plot.is_worn {
                return;
            }
            // This is the formula that `Scent::strength` documents.
            let ([wet, left], size) =
                (mark.state(self.now, &self.settings), (mark.extent / FULL_SIZE).min(1.0).sqrt());
            let own = near * near * size * (DRY_SMELL + (1.0 - DRY_SMELL) * wet) * left;
            let is_fresher =
                own > 0.0 && search.freshest.is_none_or(|(best, _)| (mark.shed, mark.number) > best);
            // A ray is cast only for a mark that would change the answer.
            if (own > search.strength || is_fresher) && !plot.is_occluded(mark, closest, point, solids) {
                search.strength = own.max(search.strength);
                if is_fresher {
                    search.freshest = Some(((mark.shed, mark.number), source));
                }
            }
        });
    }

    /// Adds the plumes within reach to a search. A plume's distance counts from the edge of its inner half.
    fn smell_plumes(&self, search: &mut ScentSearch, solids: &Solids) {
        let (point, filter) = (search.point, SolidFilter::new(Stops::BLOOD));
        let reach = search.reach * search.metric.stretch;
        self.plumes.visit_near(point, reach, |plume| {
            let edge =
                plume.position + (point - plume.position).with_y(0.0).clamp_length_max(0.5 * plume.radius());
            let near = 1.0 - search.metric.distance(point - edge) / search.reach;
            if near > 0.0 && !solids.unowned_separates(plume.position + Vec3::Y * CLEARANCE, point, &filter) {
                search.strength = (near * near * plume.strength()).max(search.strength);
                if search.freshest.is_none_or(|((best, _), _)| plume.shed > best) {
                    search.freshest = Some(((plume.shed, 0), plume.position));
                }
            }
        });
    }

    /// Gives the wettest blood that a foot at a point is in, if there is any. See
    /// [`Environment::blood_at`](crate::Environment::blood_at).
    pub fn at(&self, point: Vec3, solids: &Solids) -> Result<Option<BloodContact>> {
        check_point("point", point)?;
        let contact = |plot: &Plot, inside: Vec3, mark: &Mark| {
            // The point is taken into the mark's own axes, and tested against its ellipse.
            let (spot, [length, width]) = (mark.closest_point(inside), mark.half_size());
            let [height, along, across] =
                [mark.normal, mark.along, mark.normal.cross(mark.along)].map(|axis| axis.dot(inside - spot));
            let ([wetness, left], [along, across]) =
                (mark.state(self.now, &self.settings), [along / length, across / width]);
            let is_over =
                (-CONTACT_BELOW..=CONTACT_ABOVE).contains(&height) && along * along + across * across <= 1.0;
            let [over, under] =
                [CLEARANCE, -CONTACT_BELOW].map(|lift| inside + mark.normal * (lift - height));
            let [over, under] = is_over.then(|| [over, under].map(|end| plot.pose.transform_point(end)))?;
            // A pool ends at a wall and at a ledge, so the foot must be in sight of it and have a surface
            // beneath.
            (left > 0.0
                && !plot.is_occluded(mark, spot, over, solids)
                && self.surfaces(solids).first(over, under, None).is_some())
            .then_some(BloodContact { wetness, radius: mark.extent, solid: plot.solid })
        };
        let mut wettest: Option<BloodContact> = None;
        self.marks.visit_near(point, CONTACT_ABOVE, |plot, inside, mark| {
            let is_wetter = |found: &BloodContact| wettest.is_none_or(|best| found.wetness >= best.wetness);
            wettest = contact(plot, inside, mark).filter(is_wetter).or(wettest);
        });
        Ok(wettest)
    }
}
