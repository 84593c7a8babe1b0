//! A river as a strip of triangles, which the game reads and the renderer draws.
//!
//! A smooth curve through the game's points is cut into level cross-sections. Level, flow and depth are
//! interpolated between them, so the flow is what the game set, and is not simulated.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, check_count, check_point, check_range};
use crate::geometry::{Bounds, Bvh};
use crate::math::{Checksum, Hashable};

/// The curve is cut this many times per width of the river. In a bend the two triangles of a cut slope
/// unequally, and fine cuts keep that from showing as steps.
const CUTS_PER_WIDTH: f32 = 16.0;
/// The curve is cut at most this many times between two points.
const MAX_CUTS: f32 = 64.0;
/// A point counts as inside a triangle when it is outside by at most this share of it, so that no seam leaks.
const SEAM: f32 = 1.0e-4;

/// A place that a river passes, in its water's frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub struct RiverPoint {
    /// The middle of the surface, in metres. It must be no higher than the point before.
    pub position: Vec3,
    /// The distance from bank to bank, in metres: 0.01 to 10,000.
    pub width: f32,
    /// The speed of the stream, in m/s: 0 to 100.
    pub speed: f32,
    /// The distance from the surface down to the floor, in metres.
    #[serde(default = "RiverPoint::usual_depth")]
    pub depth: f32,
}

impl RiverPoint {
    /// The most points in one river.
    pub const MAX_COUNT: usize = 1024;

    const fn usual_depth() -> f32 {
        2.0
    }

    /// A point where the river is 2 m deep.
    pub const fn new(position: Vec3, width: f32, speed: f32) -> Self {
        Self { position, width, speed, depth: Self::usual_depth() }
    }

    /// Sets [`depth`](Self::depth).
    #[must_use]
    pub const fn with_depth(self, depth: f32) -> Self {
        Self { depth, ..self }
    }

    fn check(&self) -> Result<()> {
        check_point("path position", self.position)?;
        check_range("width", self.width, 0.01..=1.0e4)?;
        check_range("speed", self.speed, 0.0..=100.0)?;
        check_range("depth", self.depth, 0.0..=1.0e5)
    }
}

impl Hashable for RiverPoint {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.position, [self.width, self.speed, self.depth]));
    }
}

/// A level line across a river, in its water's frame. When the ends of all sections are put in one list,
/// every three ends in a row make a triangle of the surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RiverSection {
    /// The ends on the left bank and on the right, facing downstream, in metres.
    pub ends: [Vec3; 2],
    /// The stream's velocity, in m/s. It points downhill where the surface falls.
    pub flow: Vec3,
    /// The distance from the surface down to the floor, in metres.
    pub depth: f32,
}

/// A river at one point of the ground plan.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RiverSample {
    pub level: f32,
    pub slope: Vec2,
    pub flow: Vec3,
    pub depth: f32,
}

/// A river's cross-sections, and a tree over the triangles between them.
#[derive(Debug)]
pub(crate) struct RiverMesh {
    pub sections: Vec<RiverSection>,
    pub bounds: Bounds,
    /// The height of the floor's lowest point.
    pub bottom: f32,
    bvh: Bvh,
}

impl RiverMesh {
    pub fn new(path: &[RiverPoint]) -> Result<Self> {
        check_count("path", path.len(), 2..=RiverPoint::MAX_COUNT)?;
        path.iter().try_for_each(RiverPoint::check)?;
        for [from, to] in path.array_windows() {
            check_range("path spacing", from.position.xz().distance(to.position.xz()), 0.01..=f32::MAX)?;
            if to.position.y > from.position.y {
                return Err(Error::Invalid { field: "path", problem: "must not run uphill" });
            }
        }

        let spans = path.len() - 1;
        let chord = |span: usize| (path[span + 1].position - path[span].position).xz();
        // The heading at a point is the mean of the directions of the two chords that meet there.
        let heading = |point: usize| {
            let (before, after) =
                (chord(point.max(1) - 1).normalize(), chord(point.min(spans - 1)).normalize());
            (before + after).normalize_or(after)
        };
        let mut sections = Vec::new();
        for (span, [from, to]) in path.array_windows().enumerate() {
            let length = chord(span).length();
            let cuts = libm::ceilf(CUTS_PER_WIDTH * length / from.width.min(to.width)).min(MAX_CUTS) as usize;
            let tangents = [heading(span), heading(span + 1)].map(|heading| heading * length);
            let shares = (usize::from(span > 0)..=cuts).map(|cut| cut as f32 / cuts as f32);
            sections.extend(shares.map(|share| section(from, to, tangents, share)));
        }
        let bottom = path.iter().map(|point| point.position.y - point.depth).fold(f32::MAX, f32::min);
        let mut river_mesh = Self { sections, bounds: Bounds::EMPTY, bottom, bvh: Bvh::default() };
        let boxes =
            || (0..2 * river_mesh.sections.len() - 2).map(|n| (n, Bounds::of(&river_mesh.triangle(n))));
        (river_mesh.bounds, river_mesh.bvh) =
            (boxes().fold(Bounds::EMPTY, |all, (_, part)| all.union(part)), Bvh::new(boxes()));
        Ok(river_mesh)
    }

    fn triangle(&self, first: usize) -> [Vec3; 3] {
        [first, first + 1, first + 2].map(|end| self.sections[end / 2].ends[end % 2])
    }

    /// Samples the river on the plane of one triangle, and says whether the point is inside that triangle.
    fn on_triangle(&self, first: usize, point: Vec2) -> (RiverSample, bool) {
        let [a, b, c] = self.triangle(first);
        let (ab, ac, ap) = (b - a, c - a, point - a.xz());
        // The point's barycentric coordinates, seen from above, interpolate the level. `along` is its share
        // of the way between the two sections.
        let area = ab.xz().perp_dot(ac.xz());
        let (toward_b, toward_c) = (ap.perp_dot(ac.xz()) / area, ab.xz().perp_dot(ap) / area);
        let inside = toward_b >= -SEAM && toward_c >= -SEAM && toward_b + toward_c <= 1.0 + SEAM;
        let along = toward_c + if first % 2 == 1 { toward_b } else { 0.0 };
        let (from, to) = (&self.sections[first / 2], &self.sections[first / 2 + 1]);
        let sample = RiverSample {
            level: a.y + ab.y * toward_b + ac.y * toward_c,
            slope: (ab.xz().perp() * ac.y - ac.xz().perp() * ab.y) / area,
            flow: from.flow + (to.flow - from.flow) * along,
            depth: from.depth + (to.depth - from.depth) * along,
        };
        (sample, inside)
    }

    /// Samples the river at a point that is in it. Where the river lies over itself, as inside a tight bend,
    /// the higher water counts.
    pub fn at(&self, point: Vec2) -> Option<RiverSample> {
        let column = Bounds::around(Vec3::new(point.x, 0.0, point.y), Vec3::new(1.0e-3, f32::MAX, 1.0e-3));
        let mut best: Option<(RiverSample, usize)> = None;
        self.bvh.any(&column, |first| {
            if let (sample, true) = self.on_triangle(first, point)
                && best.is_none_or(|(best, index)| (sample.level, first) > (best.level, index))
            {
                best = Some((sample, first));
            }
            false
        });
        best.map(|(sample, _)| sample)
    }

    /// Samples the river at the section that is nearest to a point beside it.
    pub fn beside(&self, point: Vec2) -> RiverSample {
        let away =
            |section: &RiverSection| point.distance_squared(section.ends[0].midpoint(section.ends[1]).xz());
        let nearest =
            self.sections.iter().fold(&self.sections[0], |a, b| if away(b) < away(a) { b } else { a });
        RiverSample { level: nearest.ends[0].y, slope: Vec2::ZERO, flow: nearest.flow, depth: nearest.depth }
    }

    /// Gives about the nearest place on the surface to a point, and the stream's speed there.
    pub fn nearest(&self, point: Vec3) -> (Vec3, f32) {
        let on_segment = |[a, b]: [Vec3; 2]| {
            a.lerp(b, ((point - a).dot(b - a) / (a.distance_squared(b) + 1.0e-9)).clamp(0.0, 1.0))
        };
        let places = self.sections.windows(2).map(|pair| {
            (
                on_segment([on_segment(pair[0].ends), on_segment(pair[1].ends)]),
                pair[0].flow.midpoint(pair[1].flow),
            )
        });
        let nearest =
            places.min_by(|a, b| a.0.distance_squared(point).total_cmp(&b.0.distance_squared(point)));
        nearest.map_or((point, 0.0), |(place, flow)| (place, flow.length()))
    }

    /// Visits each triangle that may lie over or under a segment.
    fn visit_triangles_along(&self, from: Vec2, to: Vec2, mut visit: impl FnMut(usize)) {
        let column = Bounds::of(&[Vec3::new(from.x, f32::MIN, from.y), Vec3::new(to.x, f32::MAX, to.y)]);
        self.bvh.any(&column.grown(1.0e-3), |first| {
            visit(first);
            false
        });
    }

    /// Visits the pieces of the river's banks and of its two ends that a segment may cross, as seen from above.
    pub fn visit_banks(&self, from: Vec2, to: Vec2, mut visit: impl FnMut([Vec2; 2])) {
        self.visit_triangles_along(from, to, |first| {
            let [a, b, c] = self.triangle(first).map(Vec3::xz);
            let sides =
                [([a, c], true), ([a, b], first == 0), ([b, c], first + 3 == 2 * self.sections.len())];
            sides.into_iter().filter(|(_, is_outer)| *is_outer).for_each(|(side, _)| visit(side));
        });
    }

    /// Visits each share of a segment at which its line crosses the floor.
    pub fn visit_floors(&self, from: Vec3, to: Vec3, mut visit: impl FnMut(f32)) {
        self.visit_triangles_along(from.xz(), to.xz(), |first| {
            let [before, after] = [from, to].map(|end| {
                let sample = self.on_triangle(first, end.xz()).0;
                end.y - (sample.level - sample.depth)
            });
            let share = before / (before - after);
            if self.on_triangle(first, (from + (to - from) * share).xz()).1 {
                visit(share);
            }
        });
    }

    /// Gives the first share of a segment at which it crosses the surface, of those for which `accept` gives
    /// true.
    pub fn crossing(&self, from: Vec3, to: Vec3, accept: impl Fn(f32) -> bool) -> Option<f32> {
        let (reach, mut first_share) = (Bounds::of(&[from, to]).grown(1.0e-3), None::<f32>);
        self.bvh.any(&reach, |first| {
            let [before, after] = [from, to].map(|end| end.y - self.on_triangle(first, end.xz()).0.level);
            let share = before / (before - after);
            if (0.0..=first_share.unwrap_or(1.0)).contains(&share)
                && self.on_triangle(first, (from + (to - from) * share).xz()).1
                && accept(share)
            {
                first_share = Some(share);
            }
            false
        });
        first_share
    }
}

/// Makes the cross-section at a share of the way between two points. Seen from above, the river is a cubic
/// Hermite curve. Its level falls linearly along that curve, so it can never rise.
fn section(from: &RiverPoint, to: &RiverPoint, [leaving, arriving]: [Vec2; 2], share: f32) -> RiverSection {
    let (chord, between) = (to.position - from.position, |a: f32, b: f32| a + (b - a) * share);
    let square = 3.0 * chord.xz() - 2.0 * leaving - arriving;
    let cube = leaving + arriving - 2.0 * chord.xz();
    let plan = from.position.xz() + (leaving + (square + cube * share) * share) * share;
    let ahead = (leaving + (2.0 * square + 3.0 * cube * share) * share).normalize_or(chord.xz().normalize());
    let middle = Vec3::new(plan.x, between(from.position.y, to.position.y), plan.y);
    let right = Vec3::new(-ahead.y, 0.0, ahead.x) * (0.5 * between(from.width, to.width));
    RiverSection {
        ends: [middle - right, middle + right],
        flow: Vec3::new(ahead.x, chord.y / chord.xz().length(), ahead.y).normalize()
            * between(from.speed, to.speed),
        depth: between(from.depth, to.depth),
    }
}
