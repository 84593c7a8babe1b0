//! Smoke as the rules know it: puffs that rise, drift, spread and thin, and the layers that they gather in indoors.
//!
//! Each puff is a soft ball, and each layer an even, convex body, so the density along a line has a closed-form integral and a
//! query marches no grid. Puffs slide along solids, and do not reach through them. `gathering` passes smoke between the two.

pub(crate) mod facts;
mod flow;
mod gathering;
mod hole;
mod index;
mod layer;
mod layer_queries;
mod layers;
mod merging;
mod parking;
mod puff;
mod queries;
mod saved;
mod settings;
mod system;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub(crate) use gathering::Indoors;
pub use hole::Hole;
pub use layer::SmokeLayer;
pub use puff::{Puff, PuffKind};
pub(crate) use puff::{PuffSpawn, Wet};
pub use settings::Smoke;

use self::flow::Spill;
use self::index::PuffIndex;
use self::layers::Layers;
use self::merging::PuffMerger;
use crate::base::clone_in_place;
use crate::base::{ActiveTable, Clock, Error, Id, Result, Scratch, check_point, check_vector};
use crate::geometry::{Airspace, Solids};
use crate::math::{Checksum, Hashable, random};

/// Puffs start this many metres over their source, since that may lie on the ground.
const SPAWN_HEIGHT: f32 = 0.15;
/// The puffs of a burst start as far ahead as their jet takes them in this many seconds.
const BURST_LEAD: f32 = 0.25;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Source {
    smoke: Smoke,
    position: Vec3,
    seconds: f64,
    /// How many puffs the source has made so far. The fraction is its progress toward the next.
    made: f64,
}

/// A burst that waits for the next step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Burst {
    smoke: Smoke,
    position: Vec3,
    direction: Vec3,
}

impl Burst {
    fn check(&self) -> Result<()> {
        self.smoke.check().and(check_point("position", self.position)).and(check_vector(
            "direction",
            self.direction,
            1.0e9,
        ))
    }
}

/// All the smoke in the game. When the pool is full, the regions that have most get fewer and larger puffs, which hide as
/// much.
///
/// ```
/// # use welter::{Environment, Smoke, glam::Vec3};
/// let mut env = Environment::default();
/// let grenade = env.new_id();
/// env.smokes_mut().set_source(grenade, &Smoke::grenade(), Vec3::ZERO)?;
/// (0..180).for_each(|_| env.step());
/// assert!(env.transmittance(Vec3::new(-9.0, 1.6, 0.0), Vec3::new(9.0, 1.6, 0.0))? < 0.01);
/// # Ok::<(), welter::Error>(())
/// ```
#[doc(alias("smoke screen", "concealment"))]
#[derive(Debug)]
pub struct Smokes {
    sources: ActiveTable<Source>,
    bursts: Vec<Burst>,
    /// The active puffs, the oldest first.
    puffs: Vec<Puff>,
    /// The puffs that wait outside the zone. There can be as many of them as of active ones.
    parked: Vec<Puff>,
    /// The sources that have been resumed since the last step, in id order. Their puffs return in the next.
    returning: Vec<Id>,
    index: PuffIndex,
    merger: Scratch<PuffMerger>,
    layers: Layers,
    spills: Scratch<Vec<Spill>>,
    holes: Vec<Hole>,
    capacity: usize,
    made: u64,
    lost: u64,
}

clone_in_place!(Smokes {
    sources,
    bursts,
    puffs,
    parked,
    returning,
    index,
    merger,
    layers,
    spills,
    holes,
    capacity,
    made,
    lost
});

impl Smokes {
    /// The most that `max_puffs` can be.
    pub const MAX_PUFFS: usize = index::MAX_PUFFS;
    /// The most holes at once. One more closes the oldest of the region that has most.
    pub const MAX_HOLES: usize = u32::BITS as usize;

    pub(crate) const USUAL_LAYERS: usize = Layers::USUAL_CAPACITY;

    pub(crate) fn new([max_sources, capacity, max_layers]: [usize; 3]) -> Self {
        let (sources, holes) =
            (ActiveTable::new("max_smoke_sources", max_sources), Vec::with_capacity(Self::MAX_HOLES + 1));
        let (puffs, parked, returning, index, merger, spills) = Default::default();
        let layers = Layers::new(max_layers);
        Self {
            sources,
            bursts: Vec::new(),
            puffs,
            parked,
            returning,
            index,
            merger,
            layers,
            spills,
            holes,
            capacity,
            made: 0,
            lost: 0,
        }
    }

    /// Adds a source, which starts in the next step, or moves or changes the one with this id.
    pub fn set_source(&mut self, id: Id, smoke: &Smoke, position: Vec3) -> Result<()> {
        smoke.check().and(check_point("position", position))?;
        let (seconds, made) = self.sources.get(id).map_or((0.0, 0.0), |old| (old.seconds, old.made));
        self.sources.record_parked_move(id, position);
        self.sources.insert(id, Source { smoke: *smoke, position, seconds, made })
    }

    /// Makes a smoke's [`burst`](Smoke::burst) of puffs once in the next step, and shoots them in a direction, as from a gun.
    #[doc(alias("muzzle", "cannon", "one-shot"))]
    pub fn burst(&mut self, smoke: &Smoke, position: Vec3, direction: Vec3) -> Result<()> {
        let burst = Burst { smoke: *smoke, position, direction };
        burst.check().map(|()| self.bursts.push(burst))
    }

    /// Whether there is no smoke, and no burst is due.
    #[doc(hidden)]
    pub fn is_idle(&self) -> bool {
        self.is_clear() && self.bursts.is_empty()
    }

    /// Removes a source. Its puffs live on.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        self.sources.remove(id).map(drop).ok_or(unknown(id))
    }

    /// Removes every source for which `keep` gives false.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        self.sources.retain(keep);
    }

    /// As [`retain`](Self::retain), but keeps the parked sources, and costs nothing for them.
    #[doc(hidden)]
    pub fn retain_active(&mut self, keep: impl Fn(Id) -> bool) {
        self.sources.retain_active(keep);
    }

    /// Whether a source has made its last puff.
    pub fn is_spent(&self, id: Id) -> Result<bool> {
        let source = self.sources.get(id).ok_or(unknown(id))?;
        Ok(source.seconds > f64::from(source.smoke.seconds))
    }

    /// Clears a ball of smoke, which refills within `seconds`. Smoke behind a wall stays.
    pub fn clear_at(&mut self, position: Vec3, radius: f32, seconds: f32) -> Result<()> {
        self.clear_along(position, position, radius, seconds)
    }

    /// Clears a tunnel through the smoke from one point to another, as a bullet does, which closes within `seconds`. End it where
    /// the bullet stops.
    #[doc(alias("bullet hole", "shoot through"))]
    pub fn clear_along(&mut self, from: Vec3, to: Vec3, radius: f32, seconds: f32) -> Result<()> {
        let hole = Hole { position: from, axis: to - from, max_radius: radius, age: 0.0, seconds };
        check_point("position", from).and(check_point("to", to)).and(hole.check())?;
        self.holes.push(hole);
        if self.holes.len() > Self::MAX_HOLES {
            let gone = self.spare_hole();
            self.holes.remove(gone);
            // The bits of the holes after the one that has closed each move down by one.
            let before = ((1_u64 << gone) - 1) as u32;
            let close = |holes: &mut u32| *holes = *holes & before | (*holes >> 1) & !before;
            self.puffs.iter_mut().for_each(|puff| close(&mut puff.holes));
            self.change_cut_layers(close);
        }
        Ok(())
    }

    /// Changes the bits of each layer that some hole cuts.
    fn change_cut_layers(&mut self, change: impl Fn(&mut u32)) {
        self.layers.list(|layer| layer.holes != 0);
        let Layers { all, due, .. } = &mut self.layers;
        for &id in due.iter() {
            all.slot_of(id).into_iter().for_each(|slot| change(&mut all.at_mut(slot).holes));
        }
    }

    /// Picks the hole to close when there is one too many. If each is alone in its region, that is one with no smoke near it.
    fn spare_hole(&mut self) -> usize {
        let (crowds, mut oldest) = (&mut self.merger.crowds, 0);
        crowds.visit(self.holes.iter().map(|hole| hole.position), Self::MAX_HOLES, |crowd, _, _| {
            oldest = crowd[0].index
        });
        let is_idle = |hole: &Hole| {
            let is_cut = |puff: &Puff| {
                puff.position.distance(hole.nearest(puff.position)) < puff.radius + hole.max_radius
            };
            !self.index.near(&hole.bounds()).iter().any(|row| is_cut(&self.puffs[row]))
                && !self.layers.all.any(&hole.bounds(), |_, layer| layer.bounds().overlaps(hole.bounds()))
        };
        let are_alone = crowds.region_count() == self.holes.len();
        are_alone.then(|| self.holes.iter().position(is_idle)).flatten().unwrap_or(oldest)
    }

    /// Every puff that is not parked, the oldest first.
    pub fn puffs(&self) -> &[Puff] {
        &self.puffs
    }

    /// Every layer of smoke or hot gas under a ceiling, with a number that names it for as long as the solids around it stay.
    pub fn layers(&self) -> impl Iterator<Item = (Id, &SmokeLayer)> + Clone {
        self.layers.all.iter()
    }

    /// Whether there is no smoke at all, in puffs or in layers.
    pub fn is_clear(&self) -> bool {
        self.puffs.is_empty() && self.layers.all.len() == 0
    }

    /// Every hole, the oldest first.
    pub fn holes(&self) -> &[Hole] {
        &self.holes
    }

    /// The most puffs at once.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// How many sources there are, spent or not.
    pub fn source_count(&self) -> usize {
        self.sources.len()
    }

    /// How many sources and puffs were turned away, merged or dropped because their pools were full.
    pub fn refused(&self) -> u64 {
        self.sources.refused() + self.lost + self.layers.usage().refused
    }

    pub(crate) fn visits(&self) -> usize {
        self.sources.active_count() + self.puffs.len() + self.layers.due.len().min(self.layers.all.len())
    }

    pub(crate) fn spawn_puff(
        &mut self,
        smoke: &Smoke,
        spawn: PuffSpawn,
        solids: &Solids,
        wind: impl Fn(Vec3) -> Vec3,
    ) {
        if self.make_room(solids, &wind) {
            self.puffs.push(Puff::new(self.made, smoke, spawn, solids, wind));
        }
    }

    /// Makes room for one more puff and counts it, unless there can be none.
    fn make_room(&mut self, solids: &Solids, wind: impl Fn(Vec3) -> Vec3) -> bool {
        if self.puffs.len() == self.capacity {
            self.lost += self.merger.make_room(&mut self.puffs, self.capacity, solids, &wind).max(1);
        }
        self.puffs.reserve_exact(self.capacity - self.puffs.len());
        self.made += u64::from(self.capacity > 0);
        self.capacity > 0
    }

    /// `wind` gives the air's velocity at a point, and `deck` that of the vessel under it.
    pub(crate) fn step(
        &mut self,
        indoors: &Indoors,
        wet: Option<&Wet>,
        clock: &Clock,
        (wind, deck): (impl Fn(Vec3) -> Vec3, impl Fn(Vec3) -> Vec3),
    ) {
        let (step, solids) = (clock.step_seconds(), indoors.air.solids);
        self.emit_from_sources(solids, clock, f64::INFINITY, (&wind, &deck));
        self.emit_bursts(solids, clock, (&wind, &deck));
        if !self.puffs.is_empty() || solids.solid_count() == 0 {
            indoors.air.fit_memory();
        }
        self.age_holes(step);
        self.step_layers(indoors, clock, &wind);
        self.move_puffs(step, solids, wet, wind);
        self.cut_holes(solids);
    }

    fn age_holes(&mut self, step: f32) {
        if !self.holes.is_empty() {
            self.change_cut_layers(|holes| *holes = 0);
        }
        self.holes.retain_mut(|hole| {
            hole.age += step;
            hole.age < hole.seconds
        });
    }

    /// Runs each active source for one tick, and spawns a puff each time its count passes a whole number. One that has run for `longest`
    /// seconds makes none.
    fn emit_from_sources(
        &mut self,
        solids: &Solids,
        clock: &Clock,
        longest: f64,
        (wind, deck): (impl Fn(Vec3) -> Vec3, impl Fn(Vec3) -> Vec3),
    ) {
        for place in 0..self.sources.active_count() {
            let (id, source) = self.sources.active_mut(place);
            let Source { smoke, position, seconds, made } = *source;
            let running =
                (f64::from(smoke.seconds).min(longest) - seconds).clamp(0.0, 1.0 / f64::from(clock.rate()));
            source.made +=
                if seconds == 0.0 { f64::from(smoke.burst) } else { 0.0 } + running * f64::from(smoke.rate);
            source.seconds += 1.0 / f64::from(clock.rate());
            for count in (made + 1.0e-6) as u64..(source.made + 1.0e-6) as u64 {
                let (seed, way) = (count as u32, [position, position + Vec3::Y * SPAWN_HEIGHT]);
                let jet = Vec3::Y * smoke.jet * (0.5 + 0.5 * random((id, seed)));
                let spawn = PuffSpawn {
                    jet,
                    deck: deck(position),
                    ..PuffSpawn::new((id, seed), PuffKind::Smoke, way)
                };
                self.spawn_puff(&smoke, spawn, solids, &wind);
            }
        }
    }

    /// A burst's puffs start in a row, and the foremost are the fastest.
    fn emit_bursts(
        &mut self,
        solids: &Solids,
        clock: &Clock,
        (wind, deck): (impl Fn(Vec3) -> Vec3, impl Fn(Vec3) -> Vec3),
    ) {
        for index in 0..self.bursts.len() {
            let Burst { smoke, position, direction } = self.bursts[index];
            let first = Checksum::of((clock.tick(), position)).to_bits() as u32;
            for n in 0..smoke.burst {
                let jet = direction.normalize_or_zero() * (smoke.jet * (n + 1) as f32 / smoke.burst as f32);
                let way = [position, position + jet * BURST_LEAD];
                let spawn = PuffSpawn {
                    jet,
                    deck: deck(position),
                    ..PuffSpawn::new((Id::NOBODY, first.wrapping_add(n)), PuffKind::Smoke, way)
                };
                self.spawn_puff(&smoke, spawn, solids, &wind);
            }
        }
        self.bursts.clear();
    }

    /// Moves the puffs on by `step` seconds, and drops those that have thinned away.
    fn move_puffs(&mut self, step: f32, solids: &Solids, wet: Option<&Wet>, wind: impl Fn(Vec3) -> Vec3) {
        for puff in &mut self.puffs {
            let (is_new, leg) = (puff.age == 0.0, puff.leg()[0]);
            puff.step(step, solids, &wind);
            if let Some(wet) = wet.filter(|_| is_new || puff.leg()[0] != leg) {
                puff.meet_wet(wet, solids);
            }
        }
        self.puffs.retain(|puff| puff.age < puff.life);
        self.index.follow(&self.puffs, self.capacity);
    }

    /// Finds the puffs and the layers that each hole cuts. A wall keeps it from those behind.
    fn cut_holes(&mut self, solids: &Solids) {
        for (bit, hole) in self.holes.iter().enumerate() {
            for row in self.index.near(&hole.bounds()).iter() {
                let puff = &mut self.puffs[row];
                let nearest = hole.nearest(puff.position);
                let cuts = nearest.distance(puff.position) < hole.radius() + puff.radius
                    && !solids.separates(nearest, puff.position, &puff.filter());
                puff.holes |= u32::from(cuts) << bit;
            }
            let mut cut = SmallVec::<[usize; 64]>::new();
            self.layers.all.any(&hole.bounds(), |slot, layer| {
                let (bounds, (way, length)) = (layer.bounds(), hole.axis.normalize_and_length());
                let nearest = hole.nearest(bounds.center());
                let is_crossed =
                    length > 0.0 && layer.bay.span((hole.position, way), [0.0, length], 0.0).is_some();
                let is_reached = || {
                    hole.holds(nearest.clamp(bounds.low, bounds.high))
                        && (layer.bay.holds(nearest, 0.0)
                            || !solids.separates(nearest, bounds.center(), &Airspace::FILTER))
                };
                cut.extend((is_crossed || is_reached()).then_some(slot));
                false
            });
            cut.into_iter().for_each(|slot| self.layers.all.at_mut(slot).holes |= 1 << bit);
        }
    }
}

fn unknown(id: Id) -> Error {
    Error::Unknown { field: "smoke source", id }
}

impl Hashable for Source {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((&self.smoke, (self.position, [self.seconds, self.made])));
    }
}

impl Hashable for Smokes {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((((self.capacity, &self.sources), self.made), self.puffs.as_slice()));
        self.parked.iter().for_each(|puff| sum.add(puff));
        self.bursts.iter().for_each(|burst| sum.add((burst.smoke, [burst.position, burst.direction])));
        self.returning.iter().for_each(|&id| sum.add(id));
        sum.add((self.holes.as_slice(), &self.layers));
    }
}
