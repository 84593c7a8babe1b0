//! Ends a fan's rows where smoke and foliage leave too little light to see by. It is only drawn, and is no part of game state.

use glam::{Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::depth_fan::step_of;
use super::primitive::SKIN;
use super::segment::{Segment, Slabs};
use super::{DepthFan, RayDirections, SolidFilter, Solids, Stops};

/// One row in this many is followed, and stands for those around it.
const STRIDE: usize = 4;

/// The optical depth that has been gathered along a fan's rows. Add the nearest things first.
pub(crate) struct Haze<'a> {
    pub eye: Vec3,
    pub range: f32,
    directions: &'a RayDirections,
    fan: &'a mut DepthFan,
    /// How much more optical depth each row that is followed takes before it ends.
    left: [[f32; DepthFan::ROWS / STRIDE]; RayDirections::MAX],
}

impl<'a> Haze<'a> {
    /// Nothing is seen through the optical depth `hiding`.
    pub fn new(
        (eye, range): (Vec3, f32),
        directions: &'a RayDirections,
        fan: &'a mut DepthFan,
        hiding: f32,
    ) -> Self {
        Self { eye, range, directions, fan, left: [[hiding; _]; _] }
    }

    /// Adds something that lies within a ball. `cross` is given a ray's number, a unit direction and a length. It gives the distances
    /// at which that line enters and leaves the thing, and the optical depth between them.
    pub fn add(
        &mut self,
        center: Vec3,
        radius: f32,
        mut cross: impl FnMut(usize, Vec3, f32) -> Option<([f32; 2], f32)>,
    ) {
        let (offset, distance) = (center - self.eye, (center - self.eye).xz().length());
        let rows =
            DepthFan::rows_of([distance - radius, distance + radius], [offset.y - radius, offset.y + radius]);
        for ray in self.directions.toward(offset.xz(), distance, radius).into_iter().flatten() {
            let column = &mut self.fan.columns[ray];
            for row in (rows.start.next_multiple_of(STRIDE)..rows.end).step_by(STRIDE) {
                let left = &mut self.left[ray][row / STRIDE];
                if *left < 0.0 {
                    continue;
                }
                let (direction, scale) = step_of(self.directions, ray, row).normalize_and_length();
                let Some(([enter, exit], depth)) = cross(ray, direction, column[row] * scale) else {
                    continue;
                };
                if depth > *left {
                    let end = (enter + (exit - enter) * *left / depth) / scale;
                    let last = if row + STRIDE == DepthFan::ROWS { DepthFan::ROWS } else { row + STRIDE / 2 };
                    column[row.saturating_sub(STRIDE / 2)..last].iter_mut().for_each(|it| *it = it.min(end));
                }
                *left -= depth;
            }
        }
    }

    /// Adds the solids that have a [`transmittance`](super::Solid::transmittance).
    pub fn add_solids(&mut self, solids: &Solids, filter: &SolidFilter) {
        let (eye, filter) = (self.eye, SolidFilter { stops: Stops::DIMS_SIGHT, ..*filter });
        let mut near = SmallVec::<[_; 256]>::new();
        solids.visit_ball(eye, [self.range; 2], &filter, |it| {
            near.push((it.bounds.center().distance(eye), it.id))
        });
        near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        for (_, instance) in near.into_iter().filter_map(|(_, id)| solids.find(id)) {
            let depth = -libm::logf(instance.solid.transmittance);
            self.add(instance.bounds.center(), instance.bounds.half().length(), |_, direction, length| {
                let (segment, mut first) =
                    (instance.frame.inside(Segment { from: eye, along: direction * length }), None);
                instance.any_part(
                    || Slabs::new(segment, filter.margin(eye)).wide(),
                    |part| {
                        let span = part
                            .span(segment, SKIN)
                            .filter(|_| !filter.is_aboard(&instance.solid, part, segment));
                        first = span.map(|span| span.enter.min(first.unwrap_or(1.0))).or(first);
                        false
                    },
                );
                first.map(|share| ([share * length; 2], depth))
            });
        }
    }
}

impl Solids {
    /// Whether any solid only dims the sight that a filter is for.
    pub(crate) fn has_dimmers(&self, filter: &SolidFilter) -> bool {
        self.dimmers > 0 && filter.stops.intersects(Stops::SIGHT)
    }
}
