//! Blood in water, as a flat cloud that drifts with the mean current. Waves do not move it.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::base::{
    Clock, Id, MAX_SAVED_DISTANCE, Result, Scratch, check_range, check_vector, clone_in_place, reserve_total,
};
use crate::geometry::{Bounds, Bvh, Crowds, Member, SolidFilter, Solids, Stops, kept_of, visit_sorted};
use crate::math::{Checksum, Hashable};

/// The most plumes that exist at once.
pub(super) const MAX_PLUMES: usize = 1024;
/// Up to this many plumes are tried one by one, which is faster than building a tree.
const FEW_PLUMES: usize = 16;
/// A new plume has this radius, in metres.
const FIRST_RADIUS: f32 = 0.3;
/// The square of a plume's radius grows by this many m² in a second.
const DIFFUSION: f32 = 0.22;
/// A plume has thinned to nothing after this many seconds.
const LIFE: f32 = 40.0;
/// New blood joins a plume that is within this many metres.
const JOIN_DISTANCE: f32 = 0.6;
/// A plume takes in new blood until it is this many seconds old.
const JOIN_SECONDS: f32 = 1.5;
/// Blood tints this many times the area that it would have stained.
const TINTING: f32 = 12.0;

/// What blood needs to know about the waters. The environment implements it, so that blood imports no water
/// code.
pub(crate) trait WaterSampler {
    /// Whether blood that reaches water becomes a plume.
    fn dissolves_blood(&self) -> bool;
    /// Whether water takes away the marks that it covers.
    fn washes_marks(&self) -> bool;

    /// Whether a point is under a water's surface.
    fn covers(&self, point: Vec3) -> bool;

    /// Whether any point of a box may be under a water's surface.
    fn may_cover(&self, area: Bounds) -> bool;

    /// Visits the boxes in which water may have come over something in this tick.
    fn visit_flooded(&self, clock: &Clock, visit: impl FnMut(Bounds));

    /// Gives the water that a point is in or over, the world Y of its level, and its flow, both without the
    /// waves.
    fn mean_flow_at(&self, point: Vec3) -> Option<(Id, f32, Vec3)>;
}

/// A cloud of blood just under a water's surface. It drifts with the current, spreads and thins.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BloodPlume {
    /// The water that the plume is in.
    pub water: Id,
    /// The middle of the plume, at that water's level, in metres.
    pub position: Vec3,
    /// The velocity of the current that carries the plume, in m/s.
    pub velocity: Vec3,
    /// The plume's age, in seconds.
    pub age: f32,
    /// A random number that picks the plume's outline.
    pub seed: u32,
    /// The sum of the squared radii of the stains that the plume's blood would have made, in m².
    pub(super) wetted: f32,
    /// The game time at which the plume's freshest blood was shed.
    pub(super) shed: f64,
}

impl BloodPlume {
    /// The plume's radius, in metres.
    pub fn radius(&self) -> f32 {
        (FIRST_RADIUS * FIRST_RADIUS + DIFFUSION * self.age + self.wetted).sqrt()
    }

    /// How much blood is at the plume's middle, from 0 to 1.
    pub fn strength(&self) -> f32 {
        // The blood's optical depth falls as the plume spreads. `depth / (1 + depth)` maps it into 0 to 1,
        // and `left` fades it with age.
        let (radius, left) = (self.radius(), 1.0 - (self.age / LIFE) * (self.age / LIFE));
        let depth = TINTING * self.wetted / (radius * radius);
        left * left * depth / (1.0 + depth)
    }

    /// Carries the plume with the current for some seconds, and says whether it still exists.
    pub(super) fn drift(&mut self, seconds: f32, solids: &Solids, waters: &impl WaterSampler) -> bool {
        // The way ahead is cast a little under the level, so that a quay or a beach stops the plume.
        let (here, way) = (self.position - Vec3::Y * 0.02, self.velocity.with_y(0.0) * seconds);
        let is_free = way != Vec3::ZERO
            && solids
                .entry(here, here + way + way.normalize_or_zero() * 0.1, &SolidFilter::new(Stops::BLOOD))
                .is_none();
        let moved = is_free.then(|| waters.mean_flow_at(self.position + way)).flatten();
        let Some((water, level, flow)) = moved.or_else(|| waters.mean_flow_at(self.position)) else {
            return false;
        };
        let position = (self.position + if moved.is_some() { way } else { Vec3::ZERO }).with_y(level);
        *self = Self { water, position, velocity: flow, age: self.age + seconds, ..*self };
        self.age < LIFE
    }

    pub(super) fn check(&self) -> Result<()> {
        [self.position, self.velocity]
            .into_iter()
            .try_for_each(|it| check_vector("plume", it, MAX_SAVED_DISTANCE))?;
        check_range("plume", self.age, 0.0..=LIFE).and(check_range("plume", self.wetted, 0.0..=1.0e15))
    }
}

/// Blood that has come into water.
#[derive(Clone, Copy, Debug)]
pub(super) struct DissolvingBlood {
    pub point: Vec3,
    pub wetted: f32,
    pub shed: f64,
    pub seed: u32,
}

/// The blood in the waters.
#[derive(Debug, Default)]
pub(super) struct Plumes {
    /// The oldest is first.
    pub list: Vec<BloodPlume>,
    /// A tree over the list as the last step left it, unless that is short.
    bvh: Bvh,
    boxes: Scratch<Vec<(u32, Bounds)>>,
    crowds: Scratch<Crowds>,
}

clone_in_place!(Plumes { list, bvh, boxes, crowds });

impl Plumes {
    pub fn preallocate(&mut self) {
        if self.boxes.capacity() == 0 {
            reserve_total(&mut self.list, MAX_PLUMES);
            self.boxes.reserve(MAX_PLUMES);
            self.bvh.reserve(MAX_PLUMES);
            self.crowds.reserve(MAX_PLUMES);
        }
    }

    /// Call this once the list has changed, before it is searched.
    pub fn index(&mut self) {
        if self.list.len() > FEW_PLUMES {
            self.boxes.clear();
            let bounds = |it: &BloodPlume| Bounds::around(it.position, Vec3::splat(it.radius()));
            self.boxes.extend((0..).zip(self.list.iter().map(bounds)));
            self.bvh.refill(&mut self.boxes);
        }
    }

    /// Visits, the oldest first, each plume whose box comes within `reach` of a point along every axis.
    pub fn visit_near(&self, point: Vec3, reach: f32, mut visit: impl FnMut(&BloodPlume)) {
        let offer = |index: usize| {
            let plume = &self.list[index];
            if (plume.position - point).abs().max_element() < reach + plume.radius() {
                visit(plume);
            }
        };
        if self.list.len() <= FEW_PLUMES {
            return (0..self.list.len()).for_each(offer);
        }
        let area = Bounds::around(point, Vec3::splat(reach)).padded();
        visit_sorted::<_, 64>(|found| _ = self.bvh.any(&area, |index| (found.add(index), false).1), offer);
    }

    /// If the pool is full, the thinnest of the regions that have most go. A plume that overlaps one takes its blood.
    pub fn add(&mut self, plume: BloodPlume) {
        let feed_nearest = |list: &mut [BloodPlume], gone: usize, others: &[Member]| {
            let own = list[gone];
            let gap = |&index: &usize| list[index].position.distance(own.position) - list[index].radius();
            let others = others.iter().map(|other| other.index).filter(|&it| list[it].water == own.water);
            if let Some(heir) =
                others.min_by(|a, b| gap(a).total_cmp(&gap(b))).filter(|it| gap(it) < own.radius())
            {
                (list[heir].wetted, list[heir].shed) =
                    (list[heir].wetted + own.wetted, list[heir].shed.max(own.shed));
            }
        };
        if self.list.len() == MAX_PLUMES {
            // A plume that is still taking in its blood has yet to reach its strength.
            let worth = |_, it: &BloodPlume| it.strength() + f32::from(it.age < JOIN_SECONDS);
            self.crowds.mark_least(
                (&mut self.list, kept_of(MAX_PLUMES)),
                (|it| it.position, worth),
                feed_nearest,
            );
            self.crowds.remove_marked(&mut self.list);
        }
        self.list.push(plume);
    }
}

impl DissolvingBlood {
    /// Adds the blood to a young plume near it, or starts a new one.
    pub fn dissolve(self, plumes: &mut Plumes, waters: &impl WaterSampler) {
        let Self { point, wetted, shed, seed } = self;
        let Some((water, level, velocity)) = waters.mean_flow_at(point).filter(|_| waters.dissolves_blood())
        else {
            return;
        };
        let joins = |plume: &&mut BloodPlume| {
            plume.water == water
                && plume.position.xz().distance_squared(point.xz()) < JOIN_DISTANCE * JOIN_DISTANCE
        };
        if let Some(plume) = plumes.list.iter_mut().rev().take_while(|it| it.age < JOIN_SECONDS).find(joins) {
            (plume.wetted, plume.shed) = (plume.wetted + wetted, plume.shed.max(shed));
            return;
        }
        plumes.add(BloodPlume {
            water,
            position: point.with_y(level),
            velocity,
            age: 0.0,
            seed,
            wetted,
            shed,
        });
    }
}

impl Hashable for BloodPlume {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((
            ((self.water, self.seed), [self.position, self.velocity]),
            ([self.age, self.wetted], self.shed),
        ));
    }
}
