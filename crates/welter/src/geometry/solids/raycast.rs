//! Ray casts and line-of-sight tests against the solids.
//!
//! A query finds the solids near its segment in the spatial index, takes the segment into each one's frame,
//! and clips it to each part there. Solids can be padded, so that sight does not slip through a crack between
//! two walls.

use std::cell::{Cell, LazyCell};

use glam::{Vec2, Vec3};

use super::primitive::{Primitive, SKIN};
use super::segment::{Frame, NearestFirst, Segment, Slabs};
use super::store::PlainBox;
use super::{Solid, SolidInstance, Solids, Stops};
use crate::base::{Id, Result, check_point, check_range};
use crate::geometry::{Bounds, BvhQuery, count_test};
use crate::math::Checksum;

/// A segment may end this far inside a solid, in metres, so that a point on a surface can be seen.
pub(super) const END_TOLERANCE: f32 = 0.01;
/// For sight, a part's padding is at most this share of its width, so that bars and rails stay thin.
pub(super) const PADDING_SHARE: f32 = 0.25;
/// There is room to stand under what is this many metres over the ground.
const HEADROOM: f32 = 1.8;

/// Which solids a query meets, and how much they are padded.
#[doc(alias("query filter", "layer mask"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SolidFilter {
    /// The query meets each enabled solid that stops any of these.
    pub stops: Stops,
    /// How far each face is moved outward, up to 100 m. A negative value counts as 0.
    ///
    /// When an end of the segment is inside any solid's padding, padding alone stops nothing. So standing by
    /// a wall blinds no one, and a point on the ground can be seen, whatever tiles or triangles the wall or
    /// the ground is made of.
    pub padding: f32,
    /// The query passes through solids that have one of these ids, or one of them as their owner or body.
    pub ignore: [Option<Id>; 2],
    pub(crate) passes: Passes,
}

/// The solids that a query passes through, whatever they stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Passes {
    Nothing,
    /// The parts of moving bodies that hold an end of the segment, as a lorry holds its driver. This and the next are for sight,
    /// and give thin parts less padding.
    Carriers,
    /// Those, the actors' solids that are no buildings, and a building whose box holds an end, so that its own ground is seen.
    CarriersAndActors,
    /// The solids that have an owner.
    Actors,
    /// Those of them that are no buildings.
    Units,
    /// Those of them that are no larger than a man.
    Characters,
    /// Those, and the moving things that are too small and stout to be a door, such as crates.
    LooseThings,
    /// All that has an owner or is a part of a moving body.
    ActorsAndBodies,
    /// All parts of moving bodies.
    Bodies,
    /// All that is no part of a moving body.
    Scenery,
}

impl SolidFilter {
    /// A filter that meets every solid that stops any of `stops`, with no padding.
    pub const fn new(stops: Stops) -> Self {
        Self { stops, padding: 0.0, ignore: [None; 2], passes: Passes::Nothing }
    }

    /// Sets [`padding`](Self::padding).
    #[must_use]
    pub const fn with_padding(self, padding: f32) -> Self {
        Self { padding, ..self }
    }

    /// Sets [`ignore`](Self::ignore).
    #[must_use]
    pub const fn with_ignore(self, ignore: [Option<Id>; 2]) -> Self {
        Self { ignore, ..self }
    }

    pub(crate) const fn passing(self, passes: Passes) -> Self {
        Self { passes, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_range("padding", self.padding, f32::MIN..=100.0)
    }

    #[inline]
    pub(super) fn meets(&self, instance @ SolidInstance { id, solid, .. }: &SolidInstance) -> bool {
        let is_ignored = |&it: &Id| it == *id || Some(it) == solid.owner || Some(it) == solid.body;
        solid.enabled
            && solid.met_by().intersects(self.stops)
            && !self.ignore.iter().flatten().any(is_ignored)
            && match self.passes {
                Passes::Actors => solid.owner.is_none(),
                Passes::Units | Passes::CarriersAndActors => instance.is_scenery(),
                Passes::Characters => !instance.is_character(),
                Passes::LooseThings => !instance.is_character() && !instance.is_loose(),
                Passes::ActorsAndBodies => solid.owner.is_none() && solid.body.is_none(),
                Passes::Bodies => solid.body.is_none(),
                Passes::Scenery => solid.body.is_some(),
                Passes::Nothing | Passes::Carriers => true,
            }
    }

    #[inline]
    fn is_for_sight(&self) -> bool {
        matches!(self.passes, Passes::Carriers | Passes::CarriersAndActors)
    }

    /// Whether a segment that misses a part still meets the padding that the part has for its width. A line of sight that is
    /// wholly higher than the part looks over it: in a seam it would be lower than the next part.
    fn grazes(&self, part: Primitive, segment: Segment) -> bool {
        let most = PADDING_SHARE * part.width();
        let is_over = || segment.from.y + segment.along.y.min(0.0) > part.bounds().high.y;
        !self.is_for_sight()
            || (!is_over() && (most >= self.padding || part.span(segment, most.max(SKIN)).is_some()))
    }

    /// Whether the query passes through a part because that is on a moving body, and holds an end of the segment.
    #[inline]
    pub(super) fn is_aboard(&self, solid: &Solid, part: Primitive, segment: Segment) -> bool {
        if solid.owner.is_some() && self.passes == Passes::CarriersAndActors {
            let ends = [segment.from, segment.from + segment.along];
            return ends
                .iter()
                .any(|&end| solid.shape.bounds().grown(self.padding).contains(Bounds::of(&[end])));
        }
        solid.body.is_some()
            && self.is_for_sight()
            && part.span(segment, SKIN).is_some_and(|span| span.enter == 0.0 || span.exit == 1.0)
    }

    /// Gives how far a padded part can reach past its box, with room for rounding at coordinates as large as
    /// `place`.
    #[inline]
    pub(super) fn margin(&self, place: Vec3) -> f32 {
        1.75 * self.padding.max(SKIN) + 1.0e-3 + 1.0e-6 * place.abs().max_element()
    }

    /// Gives the share of a segment, in the shape's frame, at which one part blocks it. `is_end_padded` says
    /// whether an end of the segment is in any solid's padding.
    #[inline(always)]
    pub(super) fn hit_fraction(
        &self,
        part: Primitive,
        segment: Segment,
        is_end_padded: impl Fn() -> bool,
    ) -> Option<f32> {
        let (padded, bare) = part.spans(segment, [self.padding.max(SKIN), SKIN])?;
        let ends_past = |enter: &f32| *enter == 0.0 || (1.0 - enter) * segment.along.length() > END_TOLERANCE;
        let bare = bare.map(|span| span.enter).filter(ends_past);
        // Padding is ignored when the segment starts or ends in it. Elsewhere it blocks, unless an end is in
        // some other padding.
        if padded.enter == 0.0 || padded.exit == 1.0 {
            return bare;
        }
        (self.padding <= SKIN || bare.is_some() || (self.grazes(part, segment) && !is_end_padded()))
            .then_some(padded.enter)
    }
}

/// Where a segment meets a solid.
#[doc(alias = "ray hit")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SolidHit {
    /// The solid that was hit.
    pub solid: Id,
    /// The distance from the segment's start, in metres. It is 0 if the start is inside the solid.
    pub distance: f32,
}

impl Solids {
    /// Casts a ray, and gives the first solid on the way from one point to another. Of two that are equally
    /// near, it gives the one with the lower id.
    #[doc(alias("raycast", "cast_ray", "linecast", "trace"))]
    pub fn first_hit(&self, from: Vec3, to: Vec3, filter: &SolidFilter) -> Result<Option<SolidHit>> {
        check_cast(from, to, filter).map(|()| self.nearest(from, to, filter))
    }

    /// Whether any solid is in the way from one point to another. It is faster than
    /// [`first_hit`](Self::first_hit).
    #[doc(alias("line of sight", "occlusion", "raycast"))]
    pub fn is_blocked(&self, from: Vec3, to: Vec3, filter: &SolidFilter) -> Result<bool> {
        check_cast(from, to, filter).map(|()| self.blocks(from, to, filter))
    }

    /// Whether a point is in a solid or in its padding.
    #[doc(alias("overlap", "point query"))]
    pub fn touches(&self, point: Vec3, filter: &SolidFilter) -> Result<bool> {
        check_cast(point, point, filter).map(|()| self.is_in_padding(point, filter))
    }

    pub(super) fn is_in_padding(&self, point: Vec3, filter: &SolidFilter) -> bool {
        self.any_part_along(point, point, filter, |instance, part, segment| {
            part.span(segment, filter.padding.max(SKIN)).is_some()
                && !filter.is_aboard(&instance.solid, part, segment)
        })
    }

    /// As [`is_blocked`](Self::is_blocked), for input that has been checked.
    pub(crate) fn blocks(&self, from: Vec3, to: Vec3, filter: &SolidFilter) -> bool {
        count_test(from);
        self.find_blocker(from, to, filter, |_, _, _| {})
    }

    /// Whether a segment is blocked. `found` is given one of the parts that block it, with its solid's frame, and with that solid
    /// unless it is a plain box. Which one that is may differ between machines.
    #[inline]
    pub(super) fn find_blocker(
        &self,
        from: Vec3,
        to: Vec3,
        filter: &SolidFilter,
        found: impl Fn(&Frame, Primitive, Option<&Solid>),
    ) -> bool {
        let is_end_padded =
            LazyCell::new(|| self.is_in_padding(from, filter) || self.is_in_padding(to, filter));
        let (segment, margin) = (Segment { from, along: to - from }, filter.margin(from.abs().max(to.abs())));
        let hits_plain = |plain: &Option<PlainBox>| {
            let PlainBox { frame, half, stops, id } = plain.as_ref()?;
            let is_met = stops.intersects(filter.stops) && !filter.ignore.contains(&Some(*id));
            Some(
                is_met
                    && filter.passes != Passes::Scenery
                    && filter
                        .hit_fraction(Primitive::Cuboid(half), frame.inside(segment), || *is_end_padded)
                        .inspect(|_| found(frame, Primitive::Cuboid(half), None))
                        .is_some(),
            )
        };
        let hits_other = |instance: &SolidInstance| {
            let segment = instance.frame.inside(segment);
            let is_hit = |part: Primitive| {
                let hit = filter.hit_fraction(part, segment, || *is_end_padded);
                hit.filter(|_| !filter.is_aboard(&instance.solid, part, segment))
                    .inspect(|_| found(&instance.frame, part, Some(&instance.solid)))
                    .is_some()
            };
            filter.meets(instance) && instance.any_part(|| Slabs::new(segment, margin).wide(), is_hit)
        };
        let query = Slabs::new(segment, margin).wide();
        self.stores
            .iter()
            .any(|store| store.len() > 0 && store.instances.any_by_proxy(&query, hits_plain, hits_other))
    }

    /// As [`first_hit`](Self::first_hit), for input that has been checked.
    pub(crate) fn nearest(&self, from: Vec3, to: Vec3, filter: &SolidFilter) -> Option<SolidHit> {
        let is_end_padded =
            LazyCell::new(|| self.is_in_padding(from, filter) || self.is_in_padding(to, filter));
        let mut best: Option<(f32, Id)> = None;
        self.visit_nearest_parts(from, to, filter, |instance, part, segment| {
            let found =
                filter.hit_fraction(part, segment, || *is_end_padded).map(|share| (share, instance.id));
            if found.is_some()
                && (best.is_none() || found < best)
                && !filter.is_aboard(&instance.solid, part, segment)
            {
                best = found;
            }
            best.map(|(share, _)| share)
        });
        best.map(|(share, solid)| SolidHit { solid, distance: share * from.distance(to) })
    }

    /// Gives the highest world Y, from `bottom` to `top`, at which a solid with no owner comes within
    /// `radius` of the vertical line at `place`. With no such solid it gives `bottom`. A part of a moving body counts only if
    /// there is no room to stand under it, so that a crane's load or a ship's sail is not taken for a tower.
    pub(crate) fn top_height(&self, place: Vec2, [bottom, top]: [f32; 2], radius: f32, stops: Stops) -> f32 {
        let (filter, padding) = (SolidFilter::new(stops).with_padding(radius), radius.max(SKIN));
        let [from, to] = [top, bottom].map(|y| Vec3::new(place.x, y, place.y));
        let highest = |passes, floor: f32| {
            let mut highest = floor;
            self.visit_nearest_parts(from, to, &filter.passing(passes), |instance, part, segment| {
                let span = instance.solid.owner.is_none().then(|| part.span(segment, padding))??;
                let is_overhead = top + (bottom - top) * span.exit + padding >= floor + HEADROOM;
                if passes == Passes::Scenery && is_overhead {
                    return None;
                }
                let raised = if span.enter > 0.0 { padding } else { 0.0 };
                highest = highest.max(top + (bottom - top) * span.enter - raised);
                Some(span.enter)
            });
            highest
        };
        highest(Passes::Scenery, highest(Passes::Bodies, bottom))
    }

    /// Offers each part near the segment, with the segment in its solid's frame, until `visit` gives true.
    #[inline]
    pub(super) fn any_part_along(
        &self,
        from: Vec3,
        to: Vec3,
        filter: &SolidFilter,
        mut visit: impl FnMut(&SolidInstance, Primitive, Segment) -> bool,
    ) -> bool {
        // Whether a cast tests its ends as points depends on the order in which the tree offers solids, so those do not count.
        if from != to {
            count_test(from);
        }
        let (segment, margin) = (Segment { from, along: to - from }, filter.margin(from.abs().max(to.abs())));
        self.any_solid(filter, &Slabs::new(segment, margin).wide(), |instance| {
            let segment = instance.frame.inside(segment);
            instance.any_part(|| Slabs::new(segment, margin).wide(), |part| visit(instance, part, segment))
        })
    }

    /// As [`any_part_along`](Self::any_part_along), from near to far. `visit` gives the share of the segment at which it has
    /// found a hit, and the parts that lie wholly behind that are not offered.
    #[inline]
    pub(super) fn visit_nearest_parts(
        &self,
        from: Vec3,
        to: Vec3,
        filter: &SolidFilter,
        mut visit: impl FnMut(&SolidInstance, Primitive, Segment) -> Option<f32>,
    ) {
        count_test(from);
        let (segment, margin) = (Segment { from, along: to - from }, filter.margin(from.abs().max(to.abs())));
        let limit = Cell::new(1.0_f32);
        let query = |segment| NearestFirst { slabs: Slabs::new(segment, margin).wide(), limit: &limit };
        self.any_solid(filter, &query(segment), |instance| {
            let segment = instance.frame.inside(segment);
            instance.any_part(
                || query(segment),
                |part| {
                    // A part is met inside its box and the margin, so one that ties with this hit is still offered.
                    visit(instance, part, segment)
                        .into_iter()
                        .for_each(|share| limit.set(limit.get().min(share)));
                    false
                },
            )
        });
    }

    #[inline]
    pub(super) fn any_solid(
        &self,
        filter: &SolidFilter,
        reach: &impl BvhQuery,
        mut visit: impl FnMut(&SolidInstance) -> bool,
    ) -> bool {
        let stores = match filter.passes {
            Passes::Scenery => &self.stores[1..],
            _ => &self.stores[..],
        };
        stores.iter().any(|store| {
            store.len() > 0
                && store.instances.any(reach, |_, instance| filter.meets(instance) && visit(instance))
        })
    }

    /// Gives `visit` the corners of the box round each solid that `filter` meets within `reach` of a point on each axis, in no
    /// stated order.
    #[doc(hidden)]
    pub fn visit_near(
        &self,
        point: Vec3,
        reach: f32,
        filter: &SolidFilter,
        mut visit: impl FnMut([Vec3; 2]),
    ) {
        let area = Bounds::around(point, Vec3::splat(reach));
        self.any_solid(filter, &area, |instance| {
            if instance.bounds.overlaps(area) {
                visit([instance.bounds.low, instance.bounds.high]);
            }
            false
        });
    }

    /// A digest of the solids in the box that reaches `half` from `center`. It counts those that have no
    /// owner and stop any of `stops`, and changes when one of them is added, removed or changed. An edit of
    /// terrain or voxels counts only if it is near the box.
    #[doc(hidden)]
    pub fn checksum_within(&self, center: Vec3, half: Vec3, stops: Stops) -> Checksum {
        let (area, mut digest) = (Bounds::around(center, half), 0_u64);
        self.any_solid(&SolidFilter::new(stops), &area, |instance| {
            if instance.bounds.overlaps(area) && instance.solid.owner.is_none() {
                digest = digest.wrapping_add(instance.digest_within(area));
            }
            false
        });
        Checksum::of(digest)
    }
}

pub(super) fn check_cast(from: Vec3, to: Vec3, filter: &SolidFilter) -> Result<()> {
    check_point("from", from)?;
    check_point("to", to)?;
    filter.check()
}
