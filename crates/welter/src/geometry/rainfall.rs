//! Where the solids let the rain reach.

use glam::Vec3;

use super::bounds::Bounds;
use super::bvh::BvhQuery;
use super::solids::{Passes, SolidFilter, Solids, Stops, segment_query, segment_touches};
use crate::base::Id;

/// What is more than this many metres away on the way to the cloud gives no cover.
const CLOUD: f32 = 200.0;
/// A line is tried for cover once in this many metres, and at most this many times.
const STRETCH: f32 = 25.0;
const MAX_STRETCHES: f32 = 4.0;

/// The rain of one tick, as the other systems meet it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rainfall {
    /// In mm/h. It is 0 while things are drying.
    pub rate: f32,
    /// How wet all is that the rain reaches, from 0 to 1.
    pub wetness: f32,
    /// The unit direction that the drops come from.
    pub upwind: Vec3,
    /// Counts the times that rain has fallen on dry ground.
    pub spell: u32,
    /// Under cover and in the open, a difference in wetness has shrunk by `exp(-fading)` since this spell began.
    pub fading: [f64; 2],
}

impl Rainfall {
    /// The solids that stop the drops.
    pub const FILTER: SolidFilter = SolidFilter::new(Stops::BLOOD).passing(Passes::Characters);
    /// Rain that falls within this many metres of a wall wets it.
    pub const SPRAY: f32 = 0.6;
    pub const MAX_FADING: f32 = 1.0e15;

    /// Whether the rain reaches a point. Solids that hold the point give no cover, and nor do those of `own`.
    #[inline]
    pub fn reaches(&self, point: Vec3, own: Option<Id>, solids: &Solids) -> bool {
        let (way, filter) = ([point, point + self.upwind * CLOUD], Self::FILTER.with_ignore([own, None]));
        !solids.any_span(way, &filter, |_, _, [enter, _]| enter > 0.0)
    }

    /// Whether a point on a wall, which faces `outward`, is out of doors. Run-off and spray wet that even in the lee.
    pub fn runs_down(&self, point: Vec3, outward: Vec3, solids: &Solids) -> bool {
        outward.with_y(0.0).try_normalize().map(|way| point + way * Self::SPRAY).is_some_and(|beside| {
            Self { upwind: Vec3::Y, ..*self }.reaches(beside, None, solids)
                && !solids.enters(point, beside, &Self::FILTER)
        })
    }

    /// Whether a solid in one box could keep the rain from some point of another.
    pub fn may_shade(&self, cover: Bounds, covered: Bounds) -> bool {
        let (from, cover) = (covered.center(), Bounds::around(cover.center(), cover.half() + covered.half()));
        segment_touches(from, from + self.upwind * CLOUD, cover.padded())
    }

    /// A region that holds all that a solid in a box could keep the rain from, to search a tree with.
    pub fn shade_of(&self, cover: Bounds) -> impl BvhQuery + use<> {
        let margin = cover.padded().half().max_element() + Self::SPRAY + 0.1;
        segment_query(cover.center(), cover.center() - self.upwind * CLOUD, margin)
    }

    /// About how many metres of a segment the rain reaches.
    pub fn wet_length(&self, from: Vec3, to: Vec3, solids: &Solids) -> f32 {
        let length = from.distance(to);
        let count = libm::ceilf(length / STRETCH).clamp(1.0, MAX_STRETCHES);
        let middles = (0..count as u32).map(|n| from + (to - from) * ((n as f32 + 0.5) / count));
        middles.filter(|&point| self.reaches(point, None, solids)).count() as f32 * length / count
    }
}
