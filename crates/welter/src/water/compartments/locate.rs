//! Finds the compartments at a point, in a box or along a segment.

use glam::Vec3;
use smallvec::SmallVec;

use super::settings::CompartmentKind;
use super::space::Space;
use super::table::Compartments;
use crate::geometry::{Bounds, count_test};

/// A gap of up to this many metres between two compartments is a wall or a doorway, and no part of the water outside.
pub(in crate::water) const DOORWAY: f32 = 0.6;
/// A point is over an open compartment's water from up to this many metres above it.
const OVERHEAD: f32 = 50.0;

impl Compartments {
    /// Offers each compartment whose box touches an area, with its row, in no stated order and until `visit` gives true.
    #[inline]
    pub fn any<'a>(&'a self, area: Bounds, mut visit: impl FnMut(usize, &'a Space) -> bool) -> bool {
        !self.is_empty()
            && self.places.any(&area, |slot, ()| {
                let row = self.spaces.index_of(self.places.id_at(slot));
                row.is_some_and(|row| {
                    self.spaces.row(row).bounds().overlaps(area) && visit(row, self.spaces.row(row))
                })
            })
    }

    /// The row of the compartment that a point is in, of those that `counts` picks. Of several it is the smallest, as for a boat in a
    /// lock. A space that is always dry gives way to one on the same body that can flood.
    #[inline]
    pub fn row_at(&self, point: Vec3, counts: impl Fn(usize, &Space) -> bool) -> Option<usize> {
        let mut best = [None::<(f32, usize)>; 2];
        self.any(Bounds::around(point, Vec3::ZERO), |row, space| {
            if counts(row, space) && (count_test(point), space.interior.holds(space.local(point))).1 {
                let best = &mut best[usize::from(space.settings.kind == CompartmentKind::Dry)];
                *best = best.filter(|&best| best < (space.capacity(), row)).or(Some((space.capacity(), row)));
            }
            false
        });
        let body = |row: usize| self.spaces.row(row).settings.body;
        match best {
            [Some(wet), Some(dry)] if dry.0 < wet.0 && body(dry.1) != body(wet.1) => Some(dry.1),
            [wet, dry] => wet.or(dry).map(|it| it.1),
        }
    }

    /// Visits, in no order, the shares at which a segment goes into compartments and out of them.
    pub fn visit_crossings(&self, from: Vec3, to: Vec3, mut visit: impl FnMut(f32)) {
        self.any(Bounds::of(&[from, to]), |_, space| {
            space.interior.visit_crossings(space.local(from), space.local(to), &mut visit);
            false
        });
    }

    /// As [`row_at`](Self::row_at), but a point in the wall between two compartments is in the nearer.
    #[inline]
    pub fn holder_of(&self, point: Vec3, counts: impl Fn(usize, &Space) -> bool) -> Option<usize> {
        let mut near = SmallVec::<[usize; 16]>::new();
        self.any(Bounds::around(point, Vec3::splat(DOORWAY)), |row, space| {
            near.extend(counts(row, space).then_some(row));
            false
        });
        let inside = (!near.is_empty()).then(|| self.row_at(point, &counts))?;
        // A hull that is dry as a whole does not hide the doorways between its flooded rooms.
        let is_floodable = |&row: &usize| self.spaces.row(row).can_flood();
        inside.filter(is_floodable).or_else(|| self.doorway_at(point, &near, inside.is_some())).or(inside)
    }

    fn doorway_at(&self, point: Vec3, rows: &[usize], must_flood: bool) -> Option<usize> {
        let side = |&row: &usize| {
            let space = self.spaces.row(row);
            let (distance, normal) = space.interior.distance(space.local(point));
            ((space.can_flood() || !must_flood) && distance > 0.0)
                .then(|| (distance, row, space.basis * normal, space.settings.body))
        };
        let sides: SmallVec<[_; 16]> = (rows.len() > 1).then(|| rows.iter().filter_map(side).collect())?;
        let faces_another = |a: &&(f32, usize, Vec3, _)| {
            sides.iter().any(|b| a.0 + b.0 <= DOORWAY && a.2.dot(b.2) < -0.5 && a.3 == b.3)
        };
        sides
            .iter()
            .filter(faces_another)
            .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
            .map(|it| it.1)
    }

    /// The row of the open compartment whose water is nearest under a point.
    pub fn basin_under(&self, point: Vec3) -> Option<usize> {
        let mut best = None::<(f32, usize)>;
        self.any(Bounds::of(&[point, point - Vec3::Y * OVERHEAD]), |row, space| {
            let is_open = space.settings.kind == CompartmentKind::Open && !space.flood.is_drowned;
            let level = space.level().filter(|&level| {
                is_open && level <= point.y && space.interior.holds(space.local(point.with_y(level)))
            });
            best = level.map(|level| (level, row)).filter(|&own| best.is_none_or(|best| own > best)).or(best);
            false
        });
        best.map(|it| it.1)
    }
}
