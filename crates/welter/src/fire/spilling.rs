//! How poured fuel lands, runs, floats and goes.
//!
//! A puddle keeps a film of fuel, and passes the rest to whichever of six places around it has the lowest surface. On a slope one of
//! those lies straight downhill. So fuel spreads on a floor, runs down the fall line, and fills a hollow. Each puddle burns as any small
//! flammable thing does.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::floating::drift;
use super::heat::BEAT;
use super::orders::check_ball;
use super::patch::{FARTHEST_GROUND, within_world};
use super::puddle::{Puddle, Spills, check_pour};
use super::{Fires, Surroundings};
use crate::base::{Id, Result};
use crate::geometry::{Bounds, Passes, SolidFilter, Solids, Stops, kept_of};
use crate::math::{Checksum, random};

/// Neighbours lie this many metres apart, and fuel that lands within the second number of a puddle's middle joins it.
const SPACING: f32 = 0.36;
const JOINING: f32 = 0.24;
const WAYS: [[f32; 2]; 6] =
    [[1.0, 0.0], [-0.5, 0.866], [-0.5, -0.866], [-1.0, 0.0], [0.5, -0.866], [0.5, 0.866]];
/// Ground that is less steep than this has no fall line.
const LEVEL: f32 = 0.002;
/// A puddle keeps this many litres, and passes on no less than the second number.
const FILM: f32 = 0.2;
const LEAST_FLOW: f32 = 0.03;
/// A dry place draws fuel as a puddle of this many litres does, so that a spill fills in before it spreads.
const DRY_PLACE: f32 = 0.9 * FILM;
/// Places whose surfaces differ by less than this many metres are chosen between by chance, so that no way is favoured.
const ROUGHNESS: f32 = 1.0e-4;
/// A litre raises a puddle's surface by this many metres.
const DEPTH: f32 = 0.009;
/// A puddle that has not changed for this many seconds has come to rest.
const SETTLING_SECONDS: f64 = 3.0;
/// Each puddle looks at what is under it once in this many seconds.
const LANDING_TURN: f32 = 0.5;
/// A puddle follows its solid once that has moved by this many metres, which is more than rounding does.
const LEAST_MOVE: f32 = 0.002;
/// Rays start this many metres over a puddle.
const CLEARANCE: f32 = 0.15;
/// A puddle's id is a hash of its place in a grid of this many metres, whose lines miss the round numbers that a game pours at.
const ID_GRID: f64 = 0.0937;
const GROUND: SolidFilter = SolidFilter::new(Stops::BLOOD).passing(Passes::LooseThings);

/// Where fuel comes to lie.
#[derive(Clone, Copy)]
struct Landing {
    position: Vec3,
    normal: Vec3,
    is_afloat: bool,
    carrier: Option<(Id, Vec3)>,
}

impl Landing {
    /// The first solid or water under a point, or the water over it. With neither it is the plane of height 0.
    fn under(point: Vec3, world: &Surroundings) -> Self {
        let (solids, from) = (world.air.solids, point + Vec3::Y * CLEARANCE);
        let ground = solids.entry(from, point - Vec3::Y * FARTHEST_GROUND, &GROUND);
        let water = (world.water)(from).filter(|water| {
            ground.is_none_or(|it| water.height > it.point.y)
                && !solids.enters(from, from.with_y(water.height), &GROUND)
        });
        let Some(ground) = ground.filter(|_| water.is_none()) else {
            let height = water.map_or(point.y.min(-world.air.origin.y as f32), |water| water.height);
            return Self {
                position: within_world(point.with_y(height)),
                normal: Vec3::Y,
                is_afloat: water.is_some(),
                carrier: None,
            };
        };
        // Any solid may be moved later, with a body or without.
        let solid = solids.get(ground.solid).ok();
        let carrier = solid.map(|solid| (ground.solid, solid.pose.inverse().transform_point(ground.point)));
        Self { position: within_world(ground.point), normal: ground.normal, is_afloat: false, carrier }
    }

    /// Whether a puddle lies here already. Rounding alone must not move it.
    fn holds(&self, puddle: &Puddle) -> bool {
        self.is_afloat == puddle.is_afloat
            && self.carrier.map(|(id, _)| id) == puddle.carrier.map(|(id, _)| id)
            && self.position.distance(puddle.position) <= 0.01
            && self.normal.distance(puddle.normal) <= 0.01
    }

    fn move_here(self, puddle: &mut Puddle) {
        let Self { position, normal, is_afloat, carrier } = self;
        *puddle = Puddle { position, normal, is_afloat, carrier, ..*puddle };
    }
}

impl Fires {
    /// The most puddles at once. For one more, the oldest of the regions that have most make room.
    pub const MAX_PUDDLES: usize = Spills::CAPACITY;

    /// Pours petrol from a point in the next step, up to 1,000 litres. It falls, runs downhill and floats, and a litre covers about
    /// half a square metre. Pour a little in each tick for a trail, along which fire runs as along a fuse.
    #[doc(alias("petrol", "gasoline", "oil", "spill"))]
    pub fn pour(&mut self, point: Vec3, litres: f32) -> Result<()> {
        check_pour(point, litres)
            .map(|()| self.spills.pours.extend((litres > 0.0).then_some((point, litres))))
    }

    /// The puddles of poured fuel, burnt or not, the oldest first.
    pub fn puddles(&self) -> &[Puddle] {
        &self.spills.puddles
    }

    /// Whether any fuel has been poured that is not yet gone.
    #[doc(hidden)]
    pub fn has_spills(&self) -> bool {
        !self.spills.puddles.is_empty() || !self.spills.pours.is_empty()
    }

    /// Takes away the puddles and their soot within a ball. It makes no event.
    pub fn mop_at(&mut self, center: Vec3, radius: f32) -> Result<()> {
        check_ball(center, radius)?;
        self.spills.pours.retain(|(point, _)| point.distance(center) > radius);
        self.retain_puddles(|_, _, puddle| puddle.position.distance(center) > radius);
        Ok(())
    }

    fn retain_puddles(&mut self, keep: impl Fn(&Self, usize, &Puddle) -> bool) {
        let (mut puddles, mut index) = (std::mem::take(&mut self.spills.puddles), 0..);
        puddles.retain(|puddle| {
            index.next().is_some_and(|index| keep(self, index, puddle)) || (self.remove(puddle.id), false).1
        });
        self.spills.puddles = puddles;
    }

    pub(super) fn step_spills(&mut self, world: &Surroundings) {
        if !self.has_spills() {
            return;
        }
        let (now, count) = (world.clock.seconds(), self.spills.puddles.len());
        (0..count).for_each(|index| self.follow_ground(index, world));
        for index in 0..self.spills.pours.len() {
            let (point, litres) = self.spills.pours[index];
            let point = world.air.solids.surface_over(point, &GROUND).map_or(point, |surface| surface.point);
            self.add_fuel(Landing::under(point, world), litres, world);
        }
        self.spills.pours.clear();
        if world.clock.is_due(BEAT) {
            (0..count).for_each(|index| self.flow(index, world));
            self.retain_puddles(|fires, _, puddle| fires.is_lasting(puddle, now));
        }
        if self.spills.puddles.len() > Spills::CAPACITY {
            let mut crowds = std::mem::take(&mut *self.spills.crowds);
            crowds.visit(
                self.spills.puddles.iter().map(|it| it.position),
                kept_of(Spills::CAPACITY),
                |crowd, surplus, is_removed| {
                    crowd[..surplus].iter().for_each(|member| is_removed[member.index] = true);
                },
            );
            self.retain_puddles(|_, index, _| !crowds.is_removed(index));
            *self.spills.crowds = crowds;
        }
    }

    /// Soot does not stay on water. A puddle that the game has removed, or that found no room among the things, leaves none.
    fn is_lasting(&self, puddle: &Puddle, now: f64) -> bool {
        let is_fresh = now - puddle.stirred_at < f64::from(Puddle::SECONDS);
        if puddle.is_burnt {
            return is_fresh && !puddle.is_afloat;
        }
        self.combustibles
            .get(puddle.id)
            .is_some_and(|thing| is_fresh || thing.lit.is_some() || !thing.has_fuel())
    }

    fn is_puddle_parked(&self, puddle: &Puddle) -> bool {
        self.flames.get(puddle.id).is_some() && !self.is_burning(puddle.id)
    }

    /// Keeps a puddle on its water or its solid, and notes when it has burnt.
    fn follow_ground(&mut self, index: usize, world: &Surroundings) {
        let (before, clock) = (self.spills.puddles[index], world.clock);
        if self.is_puddle_parked(&before) {
            return;
        }
        let (mut puddle, mut is_due) =
            (before, clock.is_due_from(clock.seconds() + f64::from(random(before.id)), LANDING_TURN));
        if let Some((solid, place)) =
            puddle.carrier.and_then(|(id, place)| Some((world.air.solids.get(id).ok()?, place)))
        {
            let carried = within_world(solid.pose.transform_point(place));
            if carried.distance(puddle.position) > LEAST_MOVE {
                puddle.position = carried;
            }
        } else if puddle.is_afloat {
            let water = (world.water)(puddle.position + Vec3::Y * CLEARANCE);
            let carried = water.map(|water| {
                (puddle.position + drift(puddle.position, water.current, Puddle::RADIUS, world))
                    .with_y(water.height)
            });
            (puddle.position, is_due) =
                (within_world(carried.unwrap_or(puddle.position)), is_due || water.is_none());
        }
        if is_due {
            let landing = Landing::under(puddle.position, world);
            if !landing.holds(&puddle) {
                landing.move_here(&mut puddle);
            }
            if self.combustibles.get(puddle.id).is_some_and(|thing| !thing.has_fuel()) {
                (puddle.is_burnt, puddle.stirred_at) = (true, clock.seconds());
                self.remove(puddle.id).ok();
            }
        }
        if puddle != before {
            self.spills.puddles[index] = puddle;
            if self.combustibles.get(puddle.id).is_some() {
                self.set(puddle.id, puddle.desc(), None).ok();
            }
        }
    }

    /// The index of the unburnt puddle that fuel which lands at a point joins. It joins none through a wall.
    fn puddle_at(&self, point: Vec3, solids: &Solids) -> Option<usize> {
        let (mut nearest, over) = (None, Vec3::Y * CLEARANCE);
        self.combustibles.any(&Bounds::around(point, Vec3::splat(JOINING)), |_, thing| {
            let own = (thing.desc.pose.position.distance(point), thing.id);
            if thing.id.is_puddle()
                && thing.has_fuel()
                && own.0 <= JOINING
                && !solids.separates(point + over, thing.desc.pose.position + over, &GROUND)
                && nearest.is_none_or(|best| own < best)
            {
                nearest = Some(own);
            }
            false
        });
        let (_, id) = nearest?;
        self.spills.puddles.binary_search_by_key(&id, |puddle| puddle.id).ok()
    }

    fn add_fuel(&mut self, landing: Landing, litres: f32, world: &Surroundings) {
        let index = self
            .puddle_at(landing.position, world.air.solids)
            .unwrap_or_else(|| self.add_puddle(landing, world));
        self.change_litres(index, litres, world.clock.seconds());
    }

    /// Adds an empty puddle, and gives its index. Its id seeds its smoke, so that must not depend on what is poured elsewhere.
    fn add_puddle(&mut self, landing: Landing, world: &Surroundings) -> usize {
        let (Landing { position, normal, is_afloat, carrier }, puddles) = (landing, &mut self.spills.puddles);
        let place = (world.air.origin + position.as_dvec3()) / ID_GRID;
        let mut hash = Checksum::of(place.to_array().map(|it| libm::round(it) as i64 as u64)).to_bits();
        loop {
            let id = Id::of_puddle(world.clock.tick(), hash);
            if let Err(index) = puddles.binary_search_by_key(&id, |puddle| puddle.id) {
                let (litres, stirred_at) = (0.0, world.clock.seconds());
                puddles.insert(
                    index,
                    Puddle { id, position, normal, litres, is_afloat, is_burnt: false, stirred_at, carrier },
                );
                return index;
            }
            hash = hash.wrapping_add(1);
        }
    }

    fn change_litres(&mut self, index: usize, litres: f32, now: f64) {
        let puddle = &mut self.spills.puddles[index];
        (puddle.litres, puddle.stirred_at) = ((puddle.litres + litres).clamp(0.0, 1.0e9), now);
        let (id, desc) = (puddle.id, puddle.desc());
        self.set(id, desc, None).ok();
    }

    fn flow(&mut self, index: usize, world: &Surroundings) {
        let (own, now) = (self.spills.puddles[index], world.clock.seconds());
        let is_there = || self.combustibles.get(own.id).is_some_and(|thing| thing.has_fuel());
        if own.litres < FILM + LEAST_FLOW
            || now - own.stirred_at > SETTLING_SECONDS
            || !is_there()
            || self.is_puddle_parked(&own)
        {
            return;
        }
        let downhill = if own.normal.xz().length() > LEVEL { own.normal.xz().normalize() } else { Vec2::X };
        // Each place gives how far its surface is under this one's. The waves do not count, so a slick spreads evenly.
        let places = WAYS.into_iter().filter_map(|[x, z]| {
            let way = downhill.rotate(Vec2::new(x, z));
            let (over, step) = (own.position + Vec3::Y * CLEARANCE, Vec3::new(way.x, 0.0, way.y) * SPACING);
            let landing = (!world.air.solids.blocks(over, over + step, &GROUND))
                .then(|| Landing::under(own.position + step, world))?;
            let there =
                self.puddle_at(landing.position, world.air.solids).map(|other| &self.spills.puddles[other]);
            let fall = if own.is_afloat && landing.is_afloat {
                0.0
            } else {
                own.position.y - there.map_or(landing.position, |it| it.position).y
            };
            Some((
                fall + DEPTH * (own.litres - there.map_or(DRY_PLACE, |it| it.litres))
                    + ROUGHNESS * random((own.id, [x, z])),
                landing,
            ))
        });
        let Some((fall, landing)) = places.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        let litres = (own.litres - FILM).min(0.5 * fall / DEPTH);
        if litres >= LEAST_FLOW {
            self.change_litres(index, -litres, now);
            self.add_fuel(landing, litres, world);
        }
    }
}
