//! Noises, and who hears them.
//!
//! A noise lasts one step. It reaches each listener in range by the louder of two ways: straight through the walls, or round them
//! through the open space. Steady sounds such as a fire's are not heard, and only mask the others.

pub(crate) mod facts;
mod noise;
mod paths;
mod system;

use glam::{DVec3, Vec3};

pub use noise::{Hearing, HearingEvent, Noise, NoiseKind};
pub(crate) use paths::wall_loss;

use self::paths::{Arrival, arrival, decibels};
use crate::base::{
    Error, Id, Result, Scratch, Table, Tick, check_point, clear_and_reserve, clone_in_place, reserve_total,
};
use crate::geometry::{OpenSpace, ReachIndex, Solids};

/// The lists of a step start with room for this many items, and keep whatever more they come to need.
const INITIAL_CAPACITY: usize = 256;

/// The listeners, and the noises that they hear.
///
/// ```
/// # use welter::{Environment, Hearing, Noise, glam::Vec3};
/// let mut env = Environment::default();
/// let guard = env.new_id();
/// env.sounds_mut().set_listener(guard, &Hearing::default(), Vec3::ZERO)?;
/// env.sounds_mut().make(&Noise::new(Vec3::X * 5.0, Noise::STEP))?;
/// env.step();
/// assert_eq!(env.sounds().events()[0].direction, Vec3::X);
/// # Ok::<(), welter::Error>(())
/// ```
#[doc(alias("hearing", "audio", "acoustics", "AI perception"))]
#[derive(Debug)]
pub struct Sounds {
    listeners: Table<(Hearing, Vec3)>,
    /// The noises that have been made since the last step.
    pending: Vec<Noise>,
    events: Vec<HearingEvent>,
    /// The rows of the listeners, by their places.
    index: Scratch<ReachIndex<usize>>,
    /// The row of each listener that a noise may reach, and that noise's number.
    pairs: Scratch<Vec<(usize, usize)>>,
    space: Scratch<OpenSpace>,
}

clone_in_place!(Sounds { listeners, pending, events, index, pairs, space });

/// What sound needs of the rest of the world.
pub(crate) struct Acoustics<'a, P, B> {
    pub solids: &'a Solids,
    pub origin: DVec3,
    pub is_parked: P,
    /// Gives the level of the steady sound at a point, in decibels.
    pub background: B,
    /// Gives the decibels that water takes from a noise at the first point for an ear at the second.
    pub water_loss: &'a dyn Fn(Vec3, Vec3) -> f32,
}

impl Sounds {
    pub(crate) fn new(capacity: usize) -> Self {
        let (pending, events, index, pairs, space) = Default::default();
        Self { listeners: Table::new("max_actors", capacity), pending, events, index, pairs, space }
    }

    /// Adds a listener with its ears at a position, or moves or changes the one with this id. Give it an actor's id, and what it hears
    /// feeds that actor's [`Awareness`](crate::Awareness).
    pub fn set_listener(&mut self, id: Id, hearing: &Hearing, position: Vec3) -> Result<()> {
        hearing.check().and(check_point("position", position))?;
        self.listeners.insert(id, (*hearing, position))
    }

    /// Removes a listener.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        self.listeners.remove(id).map(drop).ok_or(Error::Unknown { field: "listener", id })
    }

    /// Removes every listener for which `keep` gives false.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        self.listeners.retain(keep);
    }

    /// How many listeners there are.
    pub fn listener_count(&self) -> usize {
        self.listeners.len()
    }

    /// Makes a noise, which is heard in the next step.
    #[doc(alias("emit", "report_noise"))]
    pub fn make(&mut self, noise: &Noise) -> Result<()> {
        noise.check().map(|()| self.pending.push(*noise))
    }

    /// What was heard in the last step, by listener and then in the order in which the noises were made.
    pub fn events(&self) -> &[HearingEvent] {
        &self.events
    }

    /// The [`events`](Self::events) of one listener.
    pub fn heard_by(&self, listener: Id) -> &[HearingEvent] {
        let rest = &self.events[self.events.partition_point(|event| event.listener < listener)..];
        &rest[..rest.partition_point(|event| event.listener == listener)]
    }

    pub(crate) fn step(&mut self, world: &Acoustics<impl Fn(Id) -> bool, impl Fn(Vec3) -> f32>, tick: Tick) {
        let room = if self.listeners.len() == 0 { 0 } else { INITIAL_CAPACITY };
        clear_and_reserve(&mut self.events, room);
        clear_and_reserve(&mut self.pairs, room);
        if !self.pending.is_empty() {
            self.find_pairs();
        }
        for pairs in self.pairs.chunk_by(|a, b| a.0 == b.0) {
            let (listener, &(hearing, ear)) =
                (self.listeners.id_at(pairs[0].0), self.listeners.row(pairs[0].0));
            if (world.is_parked)(listener) {
                continue;
            }
            let least = power_sum(hearing.threshold, (world.background)(ear));
            for noise in pairs
                .iter()
                .map(|&(_, number)| self.pending[number])
                .filter(|noise| is_audible(noise, ear, least))
            {
                let muffled =
                    Noise { loudness: noise.loudness - (world.water_loss)(noise.position, ear), ..noise };
                let heard =
                    arrival(&muffled, (listener, ear), least, (world.solids, world.origin, &mut self.space));
                self.events.extend(heard.map(|Arrival { level, direction, distance, is_muffled }| {
                    HearingEvent {
                        listener,
                        noise,
                        level,
                        margin: level - least,
                        direction,
                        distance,
                        is_muffled,
                        tick,
                    }
                }));
            }
        }
        self.pending.clear();
        reserve_total(&mut self.pending, room);
    }

    /// Lists the listeners that would hear each noise in silence and in the open.
    fn find_pairs(&mut self) {
        let ears =
            self.listeners.iter().zip(0..).map(|((_, &(hearing, ear)), row)| (ear, hearing.range, row));
        self.index.refill(self.listeners.len(), ears);
        for (number, noise) in self.pending.iter().enumerate() {
            self.index.reaching(noise.position, [1.0, 0.0], |&row| {
                let (listener, &(hearing, ear)) = (self.listeners.id_at(row), self.listeners.row(row));
                let is_in_range = ear.distance(noise.position) <= hearing.range;
                if is_in_range && noise.source != Some(listener) && is_audible(noise, ear, hearing.threshold)
                {
                    self.pairs.push((row, number));
                }
            });
        }
        self.pairs.sort_unstable();
    }
}

/// Whether a noise would reach a level at an ear with nothing in the way.
fn is_audible(noise: &Noise, ear: Vec3, least: f32) -> bool {
    noise.loudness - decibels(noise.position.distance(ear).max(1.0)) >= least
}

/// The level of two sounds together.
fn power_sum(a: f32, b: f32) -> f32 {
    a.max(b) + 10.0 * libm::log10f(1.0 + libm::exp10f(-0.1 * (a - b).abs()))
}
