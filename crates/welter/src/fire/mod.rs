//! Fires, the things that they light, and fuel on the ground.
//!
//! Each flame radiates heat into a box-shaped plume, and a solid in between shields what is behind it. A
//! flammable thing warms until it catches. A small one burns as one box, and fire creeps over the parts of a large one. Ground fuel is a
//! grid over which a front travels. A spatial index finds the things near each flame, so things that are cold and far from fire cost
//! nothing. `spread` has the order of a tick.

mod bearers;
mod burning_cell;
mod coarsening;
mod combustible;
mod cover_sweep;
mod covering;
mod creep;
mod creeps;
mod damping;
mod events;
mod flame_height;
mod flames;
mod floating;
mod front;
mod ground;
pub(crate) mod ground_facts;
mod ground_fuel;
mod heat;
mod ignition;
mod large_things;
mod mask;
mod nearby_things;
mod orders;
mod parking;
mod parts;
mod patch;
mod plume;
mod puddle;
mod quenching;
mod rain_cover;
mod reach;
mod saved;
mod scorch;
mod settings;
mod shape;
mod soaking;
mod spilling;
mod spread;
mod surroundings;
mod system;
mod thermal;
pub(crate) mod thing_facts;

use std::sync::Arc;

use glam::Vec3;

pub use combustible::Burn;
pub use events::{FireChange, FireEvent};
pub use ground_fuel::GroundFuel;
pub use large_things::FirePart;
pub use mask::FuelMask;
pub use orders::FireOrder;
pub use patch::Patch;
pub use plume::FirePlume;
pub use puddle::Puddle;
pub use scorch::{Scorch, ScorchTile};
pub use settings::{Fire, Flame, Flammable};
pub use shape::FireShape;
pub(crate) use surroundings::{Surroundings, WaterAt};
pub(crate) use thing_facts::Kindled;

use self::combustible::{Combustible, CombustibleDesc};
use self::cover_sweep::CoverSweep;
use self::creeps::Creeps;
use self::ground::Ground;
use self::heat::{HeatSum, HeatTransfer};
use self::parts::Parts;
use self::plume::HeatOrigin;
use self::puddle::Spills;
use self::soaking::Soaking;
use crate::base::clone_in_place;
use crate::base::{
    Clock, Error, Id, Loan, MAX_CAPACITY, Result, Scratch, check_point, check_range, remove_unwanted,
    reserve_total,
};
use crate::geometry::{Bounds, Parkable, Rainfall, Solids, SpatialIndex};
use crate::math::{Checksum, Hashable, Pose};

/// The lists of a step start with room for this many items, and keep whatever more they come to need.
const INITIAL_CAPACITY: usize = 1024;
/// A fire that has been doused dries in this many seconds.
const WICK_DRYING_SECONDS: f32 = 90.0;

/// All that burns or can burn. The cost of a tick follows what is burning and what is near it, however much
/// else could burn.
///
/// ```
/// # use welter::{Environment, Fire, FireShape, Flammable, Pose, Shape, glam::Vec3};
/// let mut env = Environment::default();
/// let (camp, cargo) = (env.new_id(), env.new_id());
/// let cube = FireShape::new(&Shape::cuboid(1.0, 1.0, 1.0))?;
/// env.fires_mut().set_source(camp, &Fire::campfire(), Vec3::ZERO)?;
/// env.fires_mut().set_flammable(cargo, &Flammable::WOOD, &cube, Pose::at(Vec3::new(1.0, 0.5, 0.0)))?;
/// (0..600).for_each(|_| env.step());
/// assert!(env.fires().burn(cargo)?.intensity.is_some());
/// assert!(env.heat(Vec3::new(2.0, 1.0, 0.0))? > 20.0);
/// # Ok::<(), welter::Error>(())
/// ```
#[doc(alias("combustion", "fire spread", "wildfire"))]
#[derive(Debug)]
pub struct Fires {
    combustibles: SpatialIndex<Combustible>,
    /// The sum of the digests of every combustible's description, so that a checksum need not visit them.
    descs_digest: u64,
    /// The id and slot of each combustible that is on fire, in id order. One that is lit and not listed here
    /// is parked.
    burning: Vec<(Id, usize)>,
    /// The slot of each combustible that is lit, parked or not, by the box that its heat can reach.
    flames: SpatialIndex<usize>,
    /// The ids of the combustibles that are fires, lit or not, in order.
    sources: Vec<Id>,
    creeps: Creeps,
    ground: Ground,
    spills: Spills,
    cover_sweep: Option<CoverSweep>,
    /// The rain and what covers from it, for a game's own questions about wetness.
    pub(crate) rain: Loan<(Rainfall, Solids)>,
    /// The solids that shield from a game's own calls to light and douse.
    pub(crate) walls: Loan<Solids>,
    events: Vec<FireEvent>,
    pending_orders: Vec<FireOrder>,
    /// The events of the commands that were given since the last step.
    order_events: Vec<FireEvent>,
    /// The combustibles that were added or moved since the last step, and so may have come into water.
    moved: Vec<Id>,
    /// The middle of no submerged thing lies over this world Y.
    highest_submerged: f32,
    /// Whether water put out fire in the last step. It is `None` if the things have not been compared with these waters.
    pub(crate) was_doused: Option<bool>,
    clock: Clock,
    quenched: Scratch<Vec<FirePlume>>,
    radiating: Scratch<Vec<FirePlume>>,
    transfers: Scratch<Vec<HeatTransfer>>,
    touched: Scratch<Vec<Id>>,
    rewritten: Scratch<Vec<Id>>,
}

clone_in_place!(Fires {
    combustibles,
    descs_digest,
    burning,
    flames,
    sources,
    creeps,
    ground,
    spills,
    cover_sweep,
    rain,
    walls,
    events,
    pending_orders,
    order_events,
    moved,
    highest_submerged,
    was_doused,
    clock,
    quenched,
    radiating,
    transfers,
    touched,
    rewritten
});

impl Fires {
    pub(crate) fn new([combustibles, patches, cells]: [usize; 3], clock: Clock) -> Self {
        Self {
            combustibles: SpatialIndex::new("max_flammables", combustibles),
            descs_digest: 0,
            burning: Vec::new(),
            flames: SpatialIndex::new("max_flammables", MAX_CAPACITY),
            sources: Vec::new(),
            creeps: Creeps::default(),
            walls: Loan::default(),
            rain: Loan::default(),
            spills: Spills::default(),
            cover_sweep: None,
            ground: Ground::new(patches, cells),
            events: Vec::new(),
            pending_orders: Vec::new(),
            order_events: Vec::new(),
            moved: Vec::new(),
            highest_submerged: f32::MIN,
            was_doused: None,
            clock,
            quenched: Scratch::default(),
            radiating: Scratch::default(),
            transfers: Scratch::default(),
            touched: Scratch::default(),
            rewritten: Scratch::default(),
        }
    }

    /// Adds a fire, which burns at once unless it is [`unlit`](Fire::unlit), or moves or changes the one with this id.
    pub fn set_source(&mut self, id: Id, fire: &Fire, position: Vec3) -> Result<()> {
        check_range("radius", fire.radius, 1.0e-3..=100.0)?;
        let mut settings = Flammable::new(fire.ignition, 1.0, fire.fuel, fire.flame);
        (settings.is_waterproof, settings.drying_seconds) = (fire.is_waterproof, WICK_DRYING_SECONDS);
        let half = Vec3::new(1.0, 0.5, 1.0) * fire.radius;
        let (bounds, is_new) = (Bounds::around(Vec3::Y * half.y, half), self.combustibles.get(id).is_none());
        let pose = Pose::at(position);
        self.set(
            id,
            CombustibleDesc {
                settings,
                pose,
                bounds,
                is_source: true,
                endurance: None,
                parts: None,
                is_enclosed: fire.is_enclosed,
                bearer: self.bearer_of(id),
            },
            None,
        )?;
        if is_new && !fire.starts_unlit { self.ignite(id).map(drop) } else { Ok(()) }
    }

    /// Adds something that can catch fire, or moves or changes the one with this id.
    pub fn set_flammable(
        &mut self,
        id: Id,
        flammable: &Flammable,
        shape: &FireShape,
        pose: Pose,
    ) -> Result<()> {
        let (bounds, endurance, parts) =
            (shape.bounds(), Some(shape.endurance()), shape.parts().map(|it| it.digest));
        self.set(
            id,
            CombustibleDesc {
                settings: *flammable,
                pose,
                bounds,
                is_source: false,
                endurance,
                parts,
                is_enclosed: false,
                bearer: self.bearer_of(id),
            },
            shape.parts(),
        )
    }

    fn set(&mut self, id: Id, desc: CombustibleDesc, parts: Option<&Arc<Parts>>) -> Result<()> {
        let old = self.combustibles.get(id);
        if old.is_some_and(|old| old.desc == desc) {
            return Ok(());
        }
        desc.settings.check().and(desc.pose.check())?;
        if self.ground.patches.get(id).is_some() {
            return Err(Error::Invalid { field: "id", problem: "names a patch of ground fuel already" });
        }
        let mut new = Combustible::new(id, (desc, parts.cloned()), old, self.clock.seconds());
        // A thing that is added in wet weather has had none of the rain so far.
        if old.is_none() && new.rain_point().is_some() {
            new.soaking =
                self.rain.get().map(|(rain, solids)| Soaking::new(0.0, new.is_rained_on(rain, solids), rain));
        }
        match (old, parts) {
            (Some(old), _) => self.creeps.follow(old, &mut new),
            (None, Some(shape)) => self.creeps.provide_for(shape),
            (None, None) => {}
        }
        let (digest, bounds) = (new.desc_digest(), new.obb.bounds());
        let old = self.combustibles.set(id, new, bounds)?;
        if old.as_ref().is_some_and(|old| self.is_parked(old)) {
            self.parked_moves().push((id, Some(desc.pose.position)));
        }
        self.descs_digest =
            self.descs_digest.wrapping_add(digest).wrapping_sub(old.map_or(0, |old| old.desc_digest()));
        self.preallocate();
        self.list_source(id, desc.is_source);
        self.follow_flame(id);
        self.moved.push(id);
        Ok(())
    }

    /// Adds a patch of ground fuel, or moves or changes the one with this id. A patch stays level, so the
    /// tilt of `pose` is ignored.
    pub fn set_patch(&mut self, id: Id, fuel: &GroundFuel, pose: Pose) -> Result<()> {
        if self.combustibles.get(id).is_some() {
            return Err(Error::Invalid { field: "id", problem: "names a fire or a flammable thing already" });
        }
        if !self.ground.patches.get(id).is_some_and(|old| old.is_set_as(fuel, pose)) {
            self.ground.set_patch(id, fuel, pose)?;
            self.preallocate();
        }
        Ok(())
    }

    fn list_source(&mut self, id: Id, is_source: bool) {
        match (self.sources.binary_search(&id), is_source) {
            (Err(place), true) => self.sources.insert(place, id),
            (Ok(place), false) => _ = self.sources.remove(place),
            _ => {}
        }
    }

    fn is_parked(&self, combustible: &Combustible) -> bool {
        combustible.lit.is_some() && !self.is_burning(combustible.id)
    }

    fn preallocate(&mut self) {
        let cells = if self.ground.patches.len() > 0 { self.ground.capacity.min(1 << 16) } else { 0 };
        self.flames.preallocate(0);
        reserve_total(&mut self.sources, INITIAL_CAPACITY);
        reserve_total(&mut self.burning, INITIAL_CAPACITY);
        reserve_total(&mut self.events, INITIAL_CAPACITY);
        reserve_total(&mut self.pending_orders, INITIAL_CAPACITY);
        reserve_total(&mut self.order_events, INITIAL_CAPACITY);
        reserve_total(&mut self.moved, INITIAL_CAPACITY);
        reserve_total(&mut self.quenched, INITIAL_CAPACITY);
        reserve_total(&mut self.touched, INITIAL_CAPACITY);
        reserve_total(&mut self.radiating, INITIAL_CAPACITY + cells);
        reserve_total(&mut self.transfers, 4 * INITIAL_CAPACITY);
    }

    /// Gives back the working memory that a great fire took, once nothing is left that can burn.
    fn release_memory(&mut self) {
        self.transfers.clear();
        self.transfers.shrink_to(4 * INITIAL_CAPACITY);
        self.creeps.release_spare();
    }

    /// Removes a fire, a flammable thing or a patch. It makes no event.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        if let Some(old) = self.combustibles.remove(id) {
            self.descs_digest = self.descs_digest.wrapping_sub(old.desc_digest());
            if self.is_parked(&old) {
                self.parked_moves().push((id, None));
            }
            self.list_source(id, false);
            self.forget_flame(id);
            self.creeps.remove(id);
            return Ok(());
        }
        self.ground.remove_patch(id).ok_or(unknown(id))
    }

    /// Removes every fire and flammable thing for which `keep` gives false. It is not asked about puddles.
    pub fn retain(&mut self, mut keep: impl FnMut(Id) -> bool) {
        let keep = |id: Id| id.is_puddle() || keep(id);
        remove_unwanted(self, keep, |it, last, keep| it.combustibles.next_unwanted(last, keep), Self::remove);
    }

    /// Removes every patch for which `keep` gives false.
    pub fn retain_patches(&mut self, keep: impl FnMut(Id) -> bool) {
        self.ground.retain_patches(keep);
    }

    /// The state of a fire, a flammable thing or a patch. A patch has the intensity of its fiercest cell, and
    /// its `burnt` is the share of its grid that is scorched.
    pub fn burn(&self, id: Id) -> Result<Burn> {
        let of_patch = |patch: &Patch| Burn {
            intensity: patch.is_alight.then(|| {
                patch.front.iter().filter_map(|burning| burning.intensity(&patch.fuel)).fold(0.0, f32::max)
            }),
            burnt: patch.scorched_share(),
            wetness: patch.fuel.wetness,
        };
        let of_combustible = self.combustibles.get(id).map(|combustible| self.state_of(combustible));
        of_combustible.or_else(|| self.ground.patches.get(id).map(of_patch)).ok_or(unknown(id))
    }

    /// The heat at a point, in kW/m². See [`Environment::heat`](crate::Environment::heat).
    pub fn heat(&self, point: Vec3, solids: &Solids) -> Result<f32> {
        check_point("point", point).map(|()| self.heat_from(point, solids, |_| true))
    }

    /// The heat of the flames that `counts` picks.
    pub(crate) fn heat_from(&self, point: Vec3, solids: &Solids, counts: impl Fn(&FirePlume) -> bool) -> f32 {
        // The puddles count with the ground, of which only the hottest piece does.
        let (mut sums, area) = ([HeatSum::default(), HeatSum::default()], Bounds::around(point, Vec3::ZERO));
        let mut add = |plume: FirePlume| {
            let is_shielded = || !counts(&plume) || plume.line(point, None).is_shielded(solids);
            sums[usize::from(plume.origin() == HeatOrigin::Ground)].add(
                plume.heat(point),
                plume.origin(),
                is_shielded,
            );
        };
        let mut has_puddles = false;
        self.visit_flames(area, |plume| if plume.id.is_puddle() { has_puddles = true } else { add(plume) });
        if has_puddles {
            self.visit_puddle_flames(point, &mut add);
        }
        self.ground.visit_active_patches(area, |_, patch| patch.plumes_near(point).for_each(&mut add));
        sums[0].heat() + sums[1].heat()
    }

    /// All that is in flames and not parked: things in id order, a large one by its stretches, and then each patch's cells.
    pub fn plumes(&self) -> impl Iterator<Item = FirePlume> {
        self.thing_flames().chain(self.ground_plumes())
    }

    /// The first of those, which are the things'.
    #[doc(hidden)]
    pub fn thing_flames(&self) -> impl Iterator<Item = FirePlume> {
        self.burning.iter().flat_map(|&(_, slot)| self.creeps.plumes(self.combustibles.at(slot)))
    }

    pub(crate) fn ground_plumes(&self) -> impl Iterator<Item = FirePlume> {
        self.ground.patches.active().flat_map(|(_, patch)| patch.plumes())
    }

    /// The fires and things that are in flames and not parked, in id order, each as one plume.
    #[doc(hidden)]
    pub fn thing_plumes(&self) -> impl Iterator<Item = FirePlume> {
        self.burning.iter().filter_map(|&(_, slot)| self.creeps.whole_plume(self.combustibles.at(slot)))
    }

    /// The patches of ground fuel, in id order.
    pub fn patches(&self) -> impl Iterator<Item = (Id, &Patch)> {
        self.ground.patches.iter()
    }

    /// The patch of ground fuel with this id.
    pub fn patch(&self, id: Id) -> Result<&Patch> {
        self.ground.patches.get(id).ok_or(Error::Unknown { field: "patch", id })
    }

    /// What began or ceased to burn in the last step. The events of commands come first, and the rest follow
    /// in id order.
    pub fn events(&self) -> &[FireEvent] {
        &self.events
    }

    /// How many fires, flammable things and unburnt puddles there are.
    pub fn thing_count(&self) -> usize {
        self.combustibles.len()
    }

    /// How many times a flame warmed a thing in the last step, which measures that step's cost.
    #[cfg(feature = "test-support")]
    #[doc(hidden)]
    pub fn pairs_warmed(&self) -> usize {
        self.transfers.len()
    }

    /// How many things and patches were turned away, and burning cells merged or put out early, because their pools were full.
    pub fn refused(&self) -> u64 {
        self.combustibles.usage().refused + self.ground.patches.refused() + self.ground.refused
    }

    /// A digest of what the game has said about the fires and things. It costs the same however many there
    /// are.
    #[doc(hidden)]
    pub fn layout_checksum(&self) -> Checksum {
        Checksum::of((self.combustibles.usage().capacity, self.descs_digest))
    }

    /// Whether a fire or a thing is in flames and not parked.
    pub(crate) fn is_burning(&self, id: Id) -> bool {
        self.burning.binary_search_by_key(&id, |&(id, _)| id).is_ok()
    }

    pub(crate) fn visits(&self) -> usize {
        self.radiating.len() + self.transfers.len()
    }
}

fn unknown(id: Id) -> Error {
    Error::Unknown { field: "flammable", id }
}

impl Hashable for Fires {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.layout_checksum(), &self.ground));
        sum.add(self.combustibles.digest(|combustible| Checksum::of(combustible)));
        sum.add((&self.creeps, &self.spills));
        self.cover_sweep.iter().for_each(|sweep| sum.add(sweep));
        self.pending_orders.iter().for_each(|order| sum.add(order));
        self.order_events.iter().for_each(|event| sum.add((event.id, event.change as u32)));
        sum.add(self.moved.iter().fold(0_u64, |all, &id| all.wrapping_add(Checksum::of(id).to_bits())));
    }
}
