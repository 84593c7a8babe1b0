//! What the elements do to characters. Welter only measures: the game decides what heat, smoke and water cost.

pub(crate) mod facts;
mod system;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::{
    Error, Id, Result, Table, Tick, check_point, check_range, clear_and_reserve, clone_in_place,
};

/// The heat in kW/m², the density of smoke per metre, and the wetness at which each change is told. It is told to have ended at half
/// of that, so that a flicker sends nothing.
const HURTING_HEAT: f32 = 2.5;
const CHOKING_SMOKE: f32 = 0.3;
const SOAKED: f32 = 0.5;

/// What a character suffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[doc(alias("damage", "breath", "drowning"))]
pub struct Exposure {
    /// The heat on the hottest part of its body, in kW/m². About 2.5 hurts. What it carries gives it none.
    pub heat: f32,
    /// All the heat that it has taken, in kJ/m².
    pub heat_taken: f32,
    /// The density of the smoke at its head, per metre.
    pub smoke: f32,
    /// All the smoke that it has breathed, as that density times the seconds.
    pub smoke_breathed: f32,
    /// How wet it is from water and rain, from 0 to 1. It dries in a few minutes, and faster by a fire.
    pub wetness: f32,
    /// Whether its head is under water.
    pub is_head_under: bool,
    /// How many seconds its head has been under water since it last breathed.
    pub seconds_under: f32,
    /// Whether each of [`ExposureChange::Hot`], [`Choking`](ExposureChange::Choking) and [`Soaked`](ExposureChange::Soaked) holds.
    states: [bool; 3],
}

/// What began or ended for a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum ExposureChange {
    /// The heat has risen to 2.5 kW/m², which hurts.
    Hot,
    /// It has fallen to half of that.
    Cooled,
    /// The smoke at its head has thickened to 0.3 per metre.
    Choking,
    /// It has thinned to half of that.
    Breathing,
    /// Its wetness has risen to a half.
    Soaked,
    /// It has fallen to a quarter.
    Dried,
    /// Its head has gone under water.
    Submerged,
    /// Its head has come out.
    Surfaced,
}

/// Something began or ended for a character.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct ExposureEvent {
    /// The character.
    pub id: Id,
    /// What began or ended.
    pub change: ExposureChange,
    /// The tick whose step made the event.
    pub tick: Tick,
}

/// A character's body, as the line from its feet to its head.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Body {
    pub feet: Vec3,
    pub head: Vec3,
    pub exposure: Exposure,
}

impl Body {
    /// Its shins, its waist and its head.
    pub fn points(&self) -> [Vec3; 3] {
        [0.15, 0.6, 1.0].map(|share| self.feet + (self.head - self.feet) * share)
    }

    fn check(&self) -> Result<()> {
        let Exposure { heat, heat_taken, smoke, smoke_breathed, wetness, seconds_under, .. } = self.exposure;
        check_point("feet", self.feet).and(check_point("head", self.head))?;
        [heat, heat_taken, smoke, smoke_breathed, seconds_under]
            .into_iter()
            .try_for_each(|it| check_range("exposure", it, 0.0..=f32::MAX))?;
        check_range("wetness", wetness, 0.0..=1.0)
    }
}

/// What a body meets in one tick.
pub(crate) struct Elements {
    pub heat: f32,
    pub smoke: f32,
    pub wetness: f32,
    pub is_head_under: bool,
}

impl Exposure {
    fn take(
        &mut self,
        Elements { heat, smoke, wetness, is_head_under }: Elements,
        seconds: f32,
        mut tell: impl FnMut(ExposureChange),
    ) {
        use ExposureChange::*;
        (self.heat, self.smoke, self.wetness) = (heat, smoke, wetness);
        self.heat_taken = (self.heat_taken + heat * seconds).min(f32::MAX);
        self.smoke_breathed = (self.smoke_breathed + smoke * seconds).min(f32::MAX);
        self.seconds_under = if is_head_under { self.seconds_under + seconds } else { 0.0 };
        let levels = [
            (heat / HURTING_HEAT, [Cooled, Hot]),
            (smoke / CHOKING_SMOKE, [Breathing, Choking]),
            (wetness / SOAKED, [Dried, Soaked]),
        ];
        for (state, (level, changes)) in self.states.iter_mut().zip(levels) {
            if *state != (level >= if *state { 0.5 } else { 1.0 }) {
                *state = !*state;
                tell(changes[usize::from(*state)]);
            }
        }
        if std::mem::replace(&mut self.is_head_under, is_head_under) != is_head_under {
            tell(if is_head_under { Submerged } else { Surfaced });
        }
    }
}

/// The characters whose suffering is measured.
///
/// ```
/// # use welter::{Environment, Fire, glam::Vec3};
/// let mut env = Environment::default();
/// let (hero, camp) = (env.new_id(), env.new_id());
/// env.fires_mut().set_source(camp, &Fire::campfire(), Vec3::ZERO)?;
/// env.exposures_mut().set(hero, Vec3::X, Vec3::new(1.0, 1.6, 0.0))?;
/// (0..60).for_each(|_| env.step());
/// assert!(env.exposures().get(hero)?.heat_taken > 5.0);
/// # Ok::<(), welter::Error>(())
/// ```
#[derive(Debug)]
pub struct Exposures {
    bodies: Table<Body>,
    events: Vec<ExposureEvent>,
}

clone_in_place!(Exposures { bodies, events });

impl Exposures {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { bodies: Table::new("max_actors", capacity), events: Vec::new() }
    }

    /// Adds a character whose body reaches from one point to another, or moves the one with this id.
    pub fn set(&mut self, id: Id, feet: Vec3, head: Vec3) -> Result<()> {
        let body = Body { feet, head, exposure: self.get(id).copied().unwrap_or_default() };
        body.check().and_then(|()| self.bodies.insert(id, body))
    }

    /// What a character suffered as of the last step.
    pub fn get(&self, id: Id) -> Result<&Exposure> {
        self.bodies.get(id).map(|body| &body.exposure).ok_or(unknown(id))
    }

    /// Removes a character.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        self.bodies.remove(id).map(drop).ok_or(unknown(id))
    }

    /// Removes every character for which `keep` gives false.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        self.bodies.retain(keep);
    }

    /// How many characters there are.
    pub fn character_count(&self) -> usize {
        self.bodies.len()
    }

    /// What began or ended in the last step, in id order.
    pub fn events(&self) -> &[ExposureEvent] {
        &self.events
    }

    pub(crate) fn bodies(&self) -> impl Iterator<Item = (Id, &Body)> {
        self.bodies.iter()
    }

    /// `meet` gives what a body meets, or `None` for one that is parked.
    pub(crate) fn step(
        &mut self,
        (tick, seconds): (Tick, f32),
        meet: impl Fn(Id, &Body) -> Option<Elements>,
    ) {
        clear_and_reserve(&mut self.events, 4 * self.bodies.len());
        for row in 0..self.bodies.len() {
            let (id, body) = self.bodies.at_mut(row);
            if let Some(elements) = meet(id, body) {
                body.exposure
                    .take(elements, seconds, |change| self.events.push(ExposureEvent { id, change, tick }));
            }
        }
    }
}

fn unknown(id: Id) -> Error {
    Error::Unknown { field: "character", id }
}
