//! How much smoke there is at a point, and along a segment.
//!
//! The optical depth of a segment is the sum of a closed-form integral over its chord through each puff, and of the layers' own.
//! A query visits only the puffs near it, and always in the order of the list.

use glam::Vec3;
use smallvec::SmallVec;

use super::index::set_bits;
use super::{Hole, Puff, SmokeLayer, Smokes};
use crate::base::{Result, check_point};
use crate::geometry::{Bounds, BvhQuery, Haze, Solids, count_test, segment_query};
use crate::math::Real;

/// A chord through a puff is cut into this many pieces. Each piece counts only if no wall hides it from the
/// puff's middle.
const PIECES: u32 = 3;
/// The smoke along a ray is summed in this many stretches, to find where it is too thick.
const STRETCHES: usize = 24;
/// Past this optical depth, under a hundred-thousandth of the light is left, and that counts as none.
const OPAQUE: f32 = 12.0;

/// A line with a unit direction, along which places are measured in metres from its start.
#[derive(Clone, Copy)]
struct Line {
    from: Vec3,
    direction: Vec3,
}

impl Line {
    /// Gives the place of the middle of the line's chord through a ball, and the square of half that chord's
    /// length.
    #[inline]
    fn chord(self, center: Vec3, radius: f32) -> Option<(f32, f32)> {
        let offset = center - self.from;
        let middle = offset.dot(self.direction);
        let half_squared = radius * radius - (offset - self.direction * middle).length_squared();
        (half_squared > 0.0).then_some((middle, half_squared))
    }
}

/// The integral of `(square - u²)²`, with `u` measured from a chord's middle.
#[inline]
fn kernel_integral(place: f32, (middle, square): (f32, f32)) -> f32 {
    let u = place - middle;
    u * (square * square - u * u * (square * (2.0 / 3.0) - u * u * 0.2))
}

impl Puff {
    /// Gives where a line of some length enters and leaves the puff, and the optical depth between, with no wall or hole counted.
    #[inline]
    fn crossing(&self, line: Line, length: f32) -> Option<([f32; 2], f32)> {
        let chord @ (middle, square) = line.chord(self.position, self.radius)?;
        let [enter, exit] = [(middle - square.sqrt()).max(0.0), (middle + square.sqrt()).min(length)];
        let scale = self.density / (self.radius * self.radius * self.radius * self.radius);
        (enter < exit)
            .then(|| ([enter, exit], scale * (kernel_integral(exit, chord) - kernel_integral(enter, chord))))
    }

    /// Whether the puff reaches the level disc around an eye.
    #[inline]
    fn meets_disc(&self, eye: Vec3, range: f32) -> bool {
        let offset = self.position - eye;
        offset.y.abs() < self.radius
            && offset.with_y(0.0).length_squared() < (range + self.radius) * (range + self.radius)
    }
}

fn disc_bounds(eye: Vec3, range: f32) -> Bounds {
    Bounds::around(eye, Vec3::new(range, 0.0, range))
}

impl Smokes {
    /// Folds the puffs that a query from `place` may touch into a value, until `add` gives `None`.
    #[inline]
    fn sum_near(
        &self,
        (place, query): (Vec3, &impl BvhQuery),
        add: impl Fn(f32, &Puff) -> Option<f32>,
    ) -> Option<f32> {
        self.index
            .near(query)
            .iter()
            .inspect(|_| count_test(place))
            .try_fold(0.0, |sum, row| add(sum, &self.puffs[row]))
    }

    /// Whether smoke could be within `range` of a point. An answer of false is always right.
    #[inline]
    pub(crate) fn may_lie_within(&self, point: Vec3, range: f32) -> bool {
        let area = Bounds::around(point, Vec3::splat(range));
        self.index.any_near(area) || self.layers.all.any(&area, |_, layer| layer.bounds().overlaps(area))
    }

    /// Whether the smoke within `range` of an eye could add up to the optical depth `depth`. An answer of false is
    /// always right.
    pub(crate) fn may_reach_depth(&self, eye: Vec3, range: f32, depth: f32) -> bool {
        // The optical depth through the middle of a puff is 16/15 of its density times its radius.
        let most = |puff: &Puff| {
            if puff.position.distance(eye) < range + puff.radius {
                puff.density * puff.radius * (16.0 / 15.0)
            } else {
                0.0
            }
        };
        let area = Bounds::around(eye, Vec3::splat(range));
        let depth = depth - self.most_layers_depth(area);
        depth <= 0.0
            || self
                .sum_near((eye, &area), |sum, puff| Some(sum + most(puff)).filter(|&sum| sum < depth))
                .is_none()
    }

    /// Shortens level rays, evenly spread around an eye, to where the smoke along each reaches the optical
    /// depth `depth`.
    pub(crate) fn clip_rays(&self, eye: Vec3, hits: &mut [f32], depth: f32, solids: &Solids) {
        let (range, rays) = (hits.iter().copied().fold(0.0, f32::max), hits.len() as f32);
        let (mut near, mut count) = ([0_u16; Self::MAX_PUFFS], 0);
        let candidates = self.index.near(&disc_bounds(eye, range));
        for index in candidates.iter().filter(|&index| self.puffs[index].meets_disc(eye, range)) {
            (near[count], count) = (index as u16, count + 1);
        }
        let layers = self.layers_in(disc_bounds(eye, range));
        for (ray, hit) in hits.iter_mut().enumerate() {
            let (sin, cos) = (ray as f32 / rays).sin_cos_turns();
            let (line, puffs) =
                (Line { from: eye, direction: Vec3::new(cos, 0.0, sin) }, near[..count].iter());
            let puffs = puffs.map(|&index| &self.puffs[usize::from(index)]);
            *hit = self.distance_to_depth(line, *hit, (puffs, &layers), depth, solids).unwrap_or(*hit);
        }
    }

    /// Gives how far along a line, up to `length`, these puffs and layers add up to the optical depth `depth`, if they
    /// do.
    fn distance_to_depth<'a>(
        &self,
        line: Line,
        length: f32,
        (puffs, layers): (impl Iterator<Item = &'a Puff> + Clone, &[&SmokeLayer]),
        mut depth: f32,
        solids: &Solids,
    ) -> Option<f32> {
        let chords = puffs.filter_map(|puff| {
            let (middle, square) = line.chord(puff.position, puff.radius)?;
            let ends = [(middle - square.sqrt()).max(0.0), (middle + square.sqrt()).min(length)];
            (ends[0] < ends[1]).then_some((puff, (middle, square), ends))
        });
        // The span that holds any smoke is cut into equal stretches, and each puff adds its integral to those
        // that it crosses.
        let crossings =
            layers.iter().filter_map(|layer| self.cross_layer(layer, (line.from, line.direction), length));
        let spans = chords.clone().map(|it| it.2).chain(crossings.clone().map(|it| it.0));
        let [first, last] = spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        let (mut stretches, width) = ([0.0; STRETCHES], (last - first) / STRETCHES as f32);
        let point = |along: f32| line.from + line.direction * along;
        for (puff, chord, [enter, exit]) in chords {
            if solids.separates(puff.position, point(enter.midpoint(exit)), &puff.filter()) {
                continue;
            }
            let scale = puff.density / (puff.radius * puff.radius * puff.radius * puff.radius);
            let [from, to] = [enter, exit].map(|end| ((end - first) / width) as usize);
            for (n, stretch) in stretches.iter_mut().enumerate().take(to.saturating_add(1)).skip(from) {
                let [start, end] = [n, n + 1].map(|n| (first + n as f32 * width).max(enter).min(exit));
                if !self.holes_of(puff.holes).any(|hole| hole.holds(point(start.midpoint(end)))) {
                    *stretch += scale * (kernel_integral(end, chord) - kernel_integral(start, chord));
                }
            }
        }
        for ([enter, exit], own) in crossings {
            for (n, stretch) in stretches.iter_mut().enumerate() {
                let [start, end] = [n, n + 1].map(|n| (first + n as f32 * width).max(enter).min(exit));
                *stretch += own * (end - start) / (exit - enter);
            }
        }
        // The answer is interpolated within the stretch in which the depth is used up.
        stretches.into_iter().enumerate().find_map(|(n, stretch)| {
            depth -= stretch;
            (depth < 0.0).then(|| first + (n as f32 + 1.0 + depth / stretch) * width)
        })
    }

    /// Adds the smoke in range to the haze around an eye.
    pub(crate) fn add_haze(&self, haze: &mut Haze, solids: &Solids) {
        self.add_layers_to(haze);
        let (from, mut near, mut count) = (haze.eye, [0_u16; Self::MAX_PUFFS], 0);
        for index in self.index.near(&Bounds::around(from, Vec3::splat(haze.range))).iter() {
            (near[count], count) = (index as u16, count + 1);
        }
        near[..count].sort_unstable_by_key(|&index| {
            (self.puffs[usize::from(index)].position.distance(from).to_bits(), index)
        });
        for puff in near[..count].iter().map(|&index| &self.puffs[usize::from(index)]) {
            // One test for a wall between the puff and a ray serves all the ray's rows.
            let mut tested = (usize::MAX, false);
            haze.add(puff.position, puff.radius, |ray, direction, length| {
                let (ends, depth) = puff.crossing(Line { from, direction }, length)?;
                let middle = from + direction * ends[0].midpoint(ends[1]);
                if tested.0 != ray {
                    tested = (ray, solids.separates(puff.position, middle, &puff.filter()));
                }
                let is_cleared = || self.holes_of(puff.holes).any(|hole| hole.holds(middle));
                (!tested.1 && !is_cleared()).then_some((ends, depth))
            });
        }
    }

    pub(super) fn holes_of(&self, bits: u32) -> impl Iterator<Item = &Hole> {
        set_bits(bits.into()).map_while(|bit| self.holes.get(bit))
    }

    /// The density at a point, per metre. See [`Environment::smoke`](crate::Environment::smoke).
    pub fn density(&self, point: Vec3, solids: &Solids) -> Result<f32> {
        check_point("point", point)?;
        let of = |puff: &Puff| {
            let inside = 1.0 - point.distance_squared(puff.position) / (puff.radius * puff.radius);
            let is_reached = || {
                !self.holes_of(puff.holes).any(|hole| hole.holds(point))
                    && !solids.separates(puff.position, point, &puff.filter())
            };
            if inside > 0.0 && is_reached() { puff.density * inside * inside } else { 0.0 }
        };
        Ok(self
            .sum_near((point, &Bounds::around(point, Vec3::ZERO)), |sum, puff| Some(sum + of(puff)))
            .unwrap_or_default()
            + self.layers_density(point))
    }

    /// The share of light that gets along a segment. See
    /// [`Environment::transmittance`](crate::Environment::transmittance).
    pub fn transmittance(&self, from: Vec3, to: Vec3, solids: &Solids) -> Result<f32> {
        check_point("from", from)
            .and(check_point("to", to))
            .map(|()| self.transmittance_unchecked(from, to, solids))
    }

    /// Sums the optical depth of every puff on a segment, and applies the Beer–Lambert law.
    pub(crate) fn transmittance_unchecked(&self, from: Vec3, to: Vec3, solids: &Solids) -> f32 {
        let (direction, length) = (to - from).normalize_and_length();
        let line = Line { from, direction };
        let depth = self.sum_near((from, &segment_query(from, to, 0.0)), |depth, puff| {
            let chord = line.chord(puff.position, puff.radius);
            let own = chord.map_or(0.0, |chord| self.depth_through(puff, line, length, chord, solids));
            Some(depth + own).filter(|&depth| depth <= OPAQUE)
        });
        depth
            .map(|depth| depth + self.layers_depth(from, to))
            .filter(|&depth| depth <= OPAQUE)
            .map_or(0.0, |depth| if depth == 0.0 { 1.0 } else { libm::expf(-depth) })
    }

    /// As [`transmittance`](Self::transmittance), but it may give 0 once the optical depth is over `enough`. The thickest puffs are
    /// tried first, so a line through a screen is settled by few.
    pub(crate) fn transmittance_down_to(&self, from: Vec3, to: Vec3, solids: &Solids, enough: f32) -> f32 {
        if self.is_clear() {
            return 1.0;
        }
        let layers = self.layers_depth(from, to);
        if layers > enough {
            return 0.0;
        }
        let (direction, length) = (to - from).normalize_and_length();
        let (line, mut crossed) = (Line { from, direction }, SmallVec::<[(f32, &Puff); 256]>::new());
        for puff in self.index.near(&segment_query(from, to, 0.0)).iter().map(|row| &self.puffs[row]) {
            count_test(from);
            crossed.extend(puff.crossing(line, length).map(|(_, most)| (most, puff)));
        }
        let depth_of = |puff: &Puff| {
            line.chord(puff.position, puff.radius)
                .map_or(0.0, |chord| self.depth_through(puff, line, length, chord, solids))
        };
        // Each puff's entry goes from the most that it can add to what it does.
        let (mut is_exact, mut sum) = (SmallVec::<[bool; 256]>::from_elem(false, crossed.len()), layers);
        let mut most = layers + crossed.iter().map(|it| it.0).sum::<f32>();
        while most > enough
            && let Some(next) = (0..crossed.len())
                .filter(|&n| !is_exact[n])
                .max_by(|&a, &b| crossed[a].0.total_cmp(&crossed[b].0))
        {
            let depth = depth_of(crossed[next].1);
            (sum, most) = (sum + depth, most + depth - crossed[next].0);
            (crossed[next].0, is_exact[next]) = (depth, true);
            if sum > enough {
                return 0.0;
            }
        }
        let depth: f32 = crossed
            .iter()
            .zip(is_exact)
            .map(|(&(depth, puff), is_exact)| if is_exact { depth } else { depth_of(puff) })
            .sum::<f32>()
            + layers;
        if depth == 0.0 { 1.0 } else { libm::expf(-depth) }
    }

    /// Gives the optical depth of one puff along a line, less the parts that walls hide or holes have
    /// cleared.
    fn depth_through(
        &self,
        puff: &Puff,
        line: Line,
        length: f32,
        (middle, square): (f32, f32),
        solids: &Solids,
    ) -> f32 {
        let kernel_integral = |place: f32| kernel_integral(place, (middle, square));
        let (enter, exit) = ((middle - square.sqrt()).max(0.0), (middle + square.sqrt()).min(length));
        let piece = |n: u32| {
            let [start, end] = [n, n + 1].map(|n| enter + (exit - enter) * (n as f32 / PIECES as f32));
            let (whole, point) = (
                kernel_integral(end) - kernel_integral(start),
                line.from + line.direction * (0.5 * (start + end)),
            );
            if whole <= 0.0 || solids.separates(puff.position, point, &puff.filter()) {
                return 0.0;
            }
            // Each hole takes away the share of the piece's smoke that lies on the hole's own chord.
            let cut = |span: [f32; 2]| {
                let [near, far] = span.map(|at| at.clamp(start, end));
                kernel_integral(far) - kernel_integral(near)
            };
            let cuts =
                self.holes_of(puff.holes).filter_map(|hole| hole.span(line.from, line.direction)).map(cut);
            cuts.fold(whole, |left, cut| left * (1.0 - cut / whole).max(0.0))
        };
        let radius_squared = puff.radius * puff.radius;
        if enter >= exit {
            0.0
        } else {
            (0..PIECES).map(piece).sum::<f32>() * puff.density / (radius_squared * radius_squared)
        }
    }
}
