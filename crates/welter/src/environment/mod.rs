//! The one value that holds all game state, and the order in which it steps.

mod blast;
mod census;
mod checksums;
mod couplings;
mod dousing;
mod fumes;
mod haze;
mod parking;
mod save;
mod settings;
mod washing;
mod weather;

use glam::{DVec3, Vec3};

pub use census::Visits;
pub use checksums::{Checksums, Subsystem};
pub use couplings::Couplings;
pub use save::{LoadError, Save};
pub use settings::Settings;

use crate::base::clone_in_place;
use crate::base::{Clock, Id, OriginShift, Result, Scratch, Threads, Tick, check_point};
use crate::blood::{Blood, BloodContact};
use crate::fire::Fires;
use crate::geometry::{Solids, Zone};
use crate::math::SimdLevel;
use crate::sight::Perception;
use crate::smoke::Smokes;
use crate::water::{Buoyancy, Waters};
use crate::wind::Winds;

/// All of Welter's game state.
///
/// The same calls in the same order give the same bits on any thread count, SIMD level and CPU.
/// A clone is a full snapshot. `clone_from` takes one, or goes back to one, in the memory that is there already.
///
/// ```
/// # use welter::Environment;
/// let mut env = Environment::default();
/// let mut snapshot = env.clone();
/// env.step();
/// snapshot.clone_from(&env);
/// env.step();
/// env.clone_from(&snapshot);
/// assert_eq!(env.tick(), 1);
/// ```
#[derive(Debug)]
pub struct Environment {
    clock: Clock,
    ids_given: u64,
    origin: DVec3,
    simd: SimdLevel,
    couplings: Couplings,
    waters: Waters,
    buoyancy: Buoyancy,
    solids: Solids,
    perception: Perception,
    winds: Winds,
    fires: Fires,
    smokes: Smokes,
    blood: Blood,
    zone: Zone,
    parking: Scratch<parking::Lists>,
}

clone_in_place!(Environment {
    clock,
    ids_given,
    origin,
    simd,
    couplings,
    waters,
    buoyancy,
    solids,
    perception,
    winds,
    fires,
    smokes,
    blood,
    zone,
    parking
});

impl Environment {
    /// An empty world.
    pub fn new(settings: Settings) -> Result<Self> {
        settings.check()?;
        Ok(Self::starting_at(Clock::new(settings.start_tick, settings.tick_rate)?, settings))
    }

    fn starting_at(clock: Clock, settings: Settings) -> Self {
        Self {
            clock,
            ids_given: 0,
            origin: DVec3::ZERO,
            simd: settings.simd,
            couplings: settings.couplings,
            waters: Waters::new(settings.max_waters, clock.seconds(), settings.simd),
            buoyancy: Buoyancy::new(settings.max_bodies),
            solids: Solids::new(settings.max_solids),
            perception: Perception::new(settings.max_actors, clock.seconds()),
            winds: Winds::new(settings.max_wind_volumes, &clock),
            fires: Fires::new(
                [settings.max_flammables, settings.max_patches, settings.max_burning_cells],
                clock,
            ),
            smokes: Smokes::new(settings.max_smoke_sources, settings.max_puffs),
            blood: Blood::new(
                [settings.max_wounds, settings.max_droplets, settings.max_marks],
                clock.seconds(),
            ),
            zone: Zone::new(settings.max_anchors),
            parking: Scratch::default(),
        }
    }

    /// Parks what is outside the zone, floats the reported bodies on this tick's water, spreads fire, smoke and blood,
    /// works out who sees whom, then moves on to the next tick.
    pub fn step(&mut self) {
        self.run_tick(None);
    }

    /// As [`step`](Self::step), with the same bits. From 512 awake bodies or 512 actors up, their work is split over `threads`.
    pub fn step_on(&mut self, threads: &dyn Threads) {
        self.run_tick(Some(threads));
    }

    fn run_tick(&mut self, threads: Option<&dyn Threads>) {
        self.resume_parked();
        self.park_outside();
        self.drive_seas();
        self.buoyancy.step(&self.waters, &self.clock, threads);
        self.step_fires();
        self.give_off_fumes();
        self.smokes.step(&self.solids, &self.clock, |point| self.winds.velocity(point));
        self.winds.step(&self.clock);
        self.step_sight(threads);
        self.clock.advance();
        self.step_blood();
        self.solids.end_tick();
        self.fires.advance_to(self.clock);
        self.perception.advance_to(self.clock.seconds());
        self.waters.advance_to(self.clock.seconds());
    }

    /// The number of the current tick.
    pub fn tick(&self) -> Tick {
        self.clock.tick()
    }

    /// The tick, its rate and game time.
    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// Changes how many ticks make a second. Game time and the waves run on without a jump.
    pub fn set_tick_rate(&mut self, hertz: f32) -> Result<()> {
        self.clock.set_rate(hertz)
    }

    /// An id that nothing has had before. The counter is game state, so a replay gets the same ids.
    pub fn new_id(&mut self) -> Id {
        self.ids_given += 1;
        Id::counted(self.ids_given)
    }

    /// The id that [`new_id`](Self::new_id) will give next.
    #[doc(hidden)]
    pub fn next_id(&self) -> Id {
        Id::counted(self.ids_given + 1)
    }

    /// Whether [`new_id`](Self::new_id) is yet to give this id. After a rewind, that is so of those given since the snapshot.
    #[doc(hidden)]
    pub fn is_yet_to_give(&self, id: Id) -> bool {
        id.key().is_none() && id.to_bits() > self.ids_given
    }

    /// Where the zero of all positions lies in the world at large, in metres.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Moves the origin by `shift`, so that what was at `p` is at `p - shift`, and nothing is
    /// disturbed. Move the physics engine's bodies by `-shift` between the same two ticks.
    /// What would end up beyond [`MAX_DISTANCE`](crate::MAX_DISTANCE) stops there.
    pub fn shift_origin(&mut self, shift: Vec3) -> Result<()> {
        check_point("shift", shift)
            .map(|()| self.move_origin(self.origin + shift.as_dvec3(), OriginShift(shift)))
    }

    fn move_origin(&mut self, origin: DVec3, shift: OriginShift) {
        self.origin = origin;
        for system in self.parking_systems().1 {
            system
                .parked_moves()
                .iter_mut()
                .filter_map(|parked_move| parked_move.1.as_mut())
                .for_each(|place| *place -= shift);
        }
        self.zone.shift_origin(shift);
        self.waters.shift_origin(self.origin, shift);
        self.buoyancy.shift_origin(shift);
        self.solids.shift_origin(shift);
        self.perception.shift_origin(shift);
        self.winds.shift_origin(shift);
        self.fires.shift_origin(shift);
        self.smokes.shift_origin(shift);
        self.blood.shift_origin(self.origin, shift, &self.solids);
    }

    /// The instruction set that batches run on. It is not game state.
    pub fn simd(&self) -> SimdLevel {
        self.simd
    }

    /// What the systems do to each other.
    pub fn couplings(&self) -> &Couplings {
        &self.couplings
    }

    /// Changes that, from the next step on.
    pub fn set_couplings(&mut self, couplings: &Couplings) -> Result<()> {
        couplings.check().map(|()| self.couplings = *couplings)
    }

    /// The waters and their surfaces.
    pub fn waters(&self) -> &Waters {
        &self.waters
    }

    /// To add, change and remove waters.
    pub fn waters_mut(&mut self) -> &mut Waters {
        &mut self.waters
    }

    /// The floating bodies, and what the last step did to them.
    pub fn buoyancy(&self) -> &Buoyancy {
        &self.buoyancy
    }

    /// To add, report and remove bodies.
    pub fn buoyancy_mut(&mut self) -> &mut Buoyancy {
        &mut self.buoyancy
    }

    /// The solid world.
    pub fn solids(&self) -> &Solids {
        &self.solids
    }

    /// To add, move, switch and remove solids.
    pub fn solids_mut(&mut self) -> &mut Solids {
        &mut self.solids
    }

    /// Who saw whom in the last step.
    pub fn perception(&self) -> &Perception {
        &self.perception
    }

    /// To add and move actors, and to lock, reveal and ally.
    pub fn perception_mut(&mut self) -> &mut Perception {
        &mut self.perception
    }

    /// The wind everywhere.
    pub fn winds(&self) -> &Winds {
        &self.winds
    }

    /// To change the wind and its volumes.
    pub fn winds_mut(&mut self) -> &mut Winds {
        &mut self.winds
    }

    /// What burns, and what can.
    pub fn fires(&self) -> &Fires {
        &self.fires
    }

    /// To add, light and douse fires, flammable things and ground fuel.
    pub fn fires_mut(&mut self) -> &mut Fires {
        &mut self.fires
    }

    /// The smoke and its sources.
    pub fn smokes(&self) -> &Smokes {
        &self.smokes
    }

    /// To add and remove sources of smoke.
    pub fn smokes_mut(&mut self) -> &mut Smokes {
        &mut self.smokes
    }

    /// The blood in the air and on the solids.
    pub fn blood(&self) -> &Blood {
        &self.blood
    }

    /// To wound, spatter, pour and clean.
    pub fn blood_mut(&mut self) -> &mut Blood {
        &mut self.blood
    }

    /// Where the game goes on, and what is parked.
    pub fn zone(&self) -> &Zone {
        &self.zone
    }

    /// To add, move and remove the zone's anchors.
    pub fn zone_mut(&mut self) -> &mut Zone {
        &mut self.zone
    }

    /// The wettest blood that a foot at a point is in, from 5 cm under its surface to 10 cm over it.
    pub fn blood_at(&self, point: Vec3) -> Result<Option<BloodContact>> {
        self.blood.at(point, &self.solids)
    }

    /// The heat at a point among the solids, in kW/m². About 2.5 hurts, and a flame has 35 or more.
    pub fn heat(&self, point: Vec3) -> Result<f32> {
        self.fires.heat(point, &self.solids)
    }

    /// The smoke's density at a point among the solids, per metre: through `d` metres of it,
    /// `exp(-density d)` of the light is left.
    pub fn smoke(&self, point: Vec3) -> Result<f32> {
        self.smokes.density(point, &self.solids)
    }

    /// The share of light that gets through the smoke from one point to another. Solids on the way do not count.
    pub fn transmittance(&self, from: Vec3, to: Vec3) -> Result<f32> {
        self.smokes.transmittance(from, to, &self.solids)
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self::starting_at(Clock::START, Settings::default())
    }
}
