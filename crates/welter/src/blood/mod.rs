//! Blood: wounds throw droplets, which land as stains, run, pool, dry and can be smelled.
//!
//! Droplets and marks are game state, so a hound can follow the trail that a player sees. Marks lie in the
//! frame of the solid that they landed on, and move with it. Every list has a fixed capacity, and a full one
//! makes room in the regions that have most. `step` has the order of a tick.

mod capacity;
mod droplet;
pub(crate) mod facts;
mod fold;
mod mark;
mod marks;
mod moved_solids;
mod nearby_parts;
mod plot;
mod plots;
mod plume;
mod pool;
mod pool_index;
mod queries;
mod rivulet;
mod saved;
mod settings;
mod stain;
mod step;
mod surfaces;
mod system;
mod throw;
mod washing;
mod wound;

use glam::{Vec3, Vec3Swizzles};

pub use droplet::Droplet;
pub use fold::PoolRules;
pub use mark::Mark;
pub use plot::Plot;
pub use plume::BloodPlume;
pub(crate) use plume::WaterSampler;
pub use pool::Pool;
pub use queries::{BloodContact, Scent};
pub use settings::BloodSettings;
pub use stain::Stain;
pub use wound::{Wound, WoundKind};

use self::capacity::{Capacity, Pour};
use self::marks::{Landing, Marks};
use self::moved_solids::MovedSolids;
use self::nearby_parts::NearbyParts;
use self::plume::Plumes;
use self::rivulet::Rivulet;
use self::surfaces::Surfaces;
use self::throw::Throw;
use self::wound::WoundState;
use crate::base::clone_in_place;
use crate::base::{ActiveTable, Error, Id, MAX_SAVED_DISTANCE, Result, Scratch, check_point, check_range};
use crate::geometry::{BoundingSphere, Bounds, Parkable, Region, Solids, Zone};
use crate::math::{Checksum, Hashable};

/// All the blood in the game: wounds, droplets in the air, marks on surfaces and plumes in water.
///
/// ```
/// # use welter::{Environment, Wound, glam::Vec3};
/// let mut env = Environment::default();
/// env.blood_mut().spatter(&Wound::shot(Vec3::Y * 1.4, Vec3::X))?;
/// (0..120).for_each(|_| env.step());
/// assert!(env.blood().marks().len() > 30);
/// assert!(env.scent(Vec3::new(-1.0, 0.5, 0.0))?.is_some_and(|scent| scent.direction.x > 0.5));
/// # Ok::<(), welter::Error>(())
/// ```
#[doc(alias("gore", "splatter", "decal"))]
#[derive(Debug)]
pub struct Blood {
    settings: BloodSettings,
    wounds: ActiveTable<WoundState>,
    droplets: Vec<Droplet>,
    rivulets: Vec<Rivulet>,
    /// The pours since the last step. A pour waits because only a step is given the solids.
    pours: Vec<Pour>,
    throws: Vec<Throw>,
    /// The spatters since the last step and those of the last step, for a server to tell of. They change nothing else.
    spatters: [Vec<Wound>; 2],
    marks: Marks,
    plumes: Plumes,
    stains: Vec<Stain>,
    /// The indices of the droplets or marks that are about to be removed.
    gone: Scratch<Vec<u32>>,
    moved_solids: Scratch<MovedSolids>,
    /// The landings of the step under way, each numbered in the order in which it was found.
    landings: Scratch<Vec<(usize, Landing)>>,
    capacity: Capacity,
    now: f64,
}

clone_in_place!(Blood {
    settings,
    wounds,
    droplets,
    rivulets,
    pours,
    throws,
    spatters,
    marks,
    plumes,
    stains,
    gone,
    moved_solids,
    landings,
    capacity,
    now
});

impl Blood {
    pub(crate) fn new([wounds, max_droplets, marks]: [usize; 3], now: f64) -> Self {
        let (settings, droplets, rivulets, pours, stains, landings, moved_solids) = Default::default();
        let (wounds, marks) = (ActiveTable::new("max_wounds", wounds), Marks::new(marks));
        Self {
            settings,
            wounds,
            droplets,
            rivulets,
            pours,
            throws: Vec::new(),
            spatters: Default::default(),
            marks,
            plumes: Plumes::default(),
            stains,
            gone: Scratch::default(),
            landings,
            moved_solids,
            capacity: Capacity::new(max_droplets),
            now,
        }
    }

    /// The settings that all blood goes by.
    pub fn settings(&self) -> &BloodSettings {
        &self.settings
    }

    /// Changes the settings. The change also applies to the blood that exists already.
    pub fn set_settings(&mut self, settings: &BloodSettings) -> Result<()> {
        settings.check().map(|()| self.settings = *settings)
    }

    /// Adds a wound, which starts with its hit in the next step, or moves or changes the one with this id.
    pub fn set_wound(&mut self, id: Id, wound: &Wound) -> Result<()> {
        wound.check()?;
        self.wounds.record_parked_move(id, wound.point);
        match self.wounds.get_mut(id) {
            Some(state) => state.wound = *wound,
            None => self.wounds.insert(id, WoundState::new(*wound))?,
        }
        Ok(())
    }

    /// Removes a wound. Its blood stays.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        self.wounds.remove(id).map(drop).ok_or(unknown(id))
    }

    /// Removes every wound for which `keep` gives false.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        self.wounds.retain(keep);
    }

    /// As [`retain`](Self::retain), but keeps the parked wounds, and costs nothing for them.
    #[doc(hidden)]
    pub fn retain_active(&mut self, keep: impl Fn(Id) -> bool) {
        self.wounds.retain_active(keep);
    }

    /// The share of its full flow that a wound has now. At 0 the wound has clotted, and can be removed.
    pub fn flow(&self, id: Id) -> Result<f32> {
        Ok(self.settings.flow(self.wounds.get(id).ok_or(unknown(id))?.age as f32))
    }

    /// Throws the blood of one hit, and leaves no wound to bleed on.
    #[doc(alias = "splatter")]
    pub fn spatter(&mut self, wound: &Wound) -> Result<()> {
        wound.check()?;
        self.preallocate();
        // The pellets of one shot are one throw, and there are no more throws than there can be droplets.
        let is_first =
            self.droplets.last().is_none_or(|it| it.start != wound.point || it.launched < self.now);
        if is_first && self.throws.len() < self.capacity.max_droplets {
            self.throws.push(Throw::new(wound.point, self.now, None, wound.body));
            self.spatters[0].push(*wound);
        }
        let milliseconds = libm::floor(1000.0 * self.now + 0.37);
        // Each pellet of one shot leaves from the same point, and is told from the others by the droplets that wait there.
        let waiting = self.droplets.iter().filter(|it| it.start == wound.point && it.launched >= self.now);
        let key = Checksum::of((
            (self.key_at(wound.point), milliseconds),
            waiting.map(|it| u64::from(it.seed)).sum::<u64>(),
        ));
        for droplet in wound.pulse(key, (0, self.now), 1.0, &self.settings) {
            self.capacity.add_droplet(&mut self.droplets, droplet, &self.settings);
        }
        Ok(())
    }

    /// Puts a stain on the first surface under a point in the next step, as if it had been shed `age` seconds
    /// ago. A point that has sunk into the ground stains the surface over it.
    pub fn pour(&mut self, point: Vec3, radius: f32, age: f32) -> Result<()> {
        fold::check_stain(point, radius).and(check_range("age", age, 0.0..=1.0e9))?;
        self.capacity.add_pour(&mut self.pours, (point, [radius, age]));
        Ok(())
    }

    /// Removes the marks that a ball touches, and gives how many. Blood that is still in the air lands as it
    /// would.
    pub fn clean_at(&mut self, center: Vec3, radius: f32) -> Result<usize> {
        check_point("center", center).and(check_range("radius", radius, 0.0..=f32::INFINITY))?;
        self.rivulets.retain(|rivulet| rivulet.position.distance(center) > radius);
        let area = Bounds::around(center, Vec3::splat(radius.min(MAX_SAVED_DISTANCE)));
        Ok(self.marks.remove_within(area, &mut self.gone, |plot, mark| {
            let inside = plot.inside(center);
            mark.closest_point(inside).distance(inside) <= radius + mark.extent
        }))
    }

    /// Removes the marks whose centres lie in a region of the world's X and Z, between two heights, and gives
    /// how many.
    pub fn clean_in(&mut self, region: &Region, [low, high]: [f32; 2]) -> Result<usize> {
        region.check().and(check_range("heights", low, f32::NEG_INFINITY..=high))?;
        let is_outside = |point: Vec3| !((low..=high).contains(&point.y) && region.contains(point.xz()));
        self.rivulets.retain(|rivulet| is_outside(rivulet.position));
        let [near, far] = region.bounds();
        let area = Bounds { low: Vec3::new(near.x, low, near.y), high: Vec3::new(far.x, high, far.y) };
        let is_inside = |plot: &Plot, mark: &Mark| !is_outside(plot.pose.transform_point(mark.pool.center));
        Ok(self.marks.remove_within(area, &mut self.gone, is_inside))
    }

    /// The blood in the air, in the order that it was shed.
    pub fn droplets(&self) -> &[Droplet] {
        &self.droplets
    }

    /// The stains that landed in the last step, in the order of landing. Those that landed together are in
    /// the order of shedding.
    pub fn stains(&self) -> &[Stain] {
        &self.stains
    }

    /// The blood that has landed, the oldest first.
    pub fn marks(&self) -> &[Mark] {
        &self.marks.list
    }

    /// The frames that the marks lie in. [`Mark::plot`] is an index into this list.
    pub fn plots(&self) -> &[Plot] {
        &self.marks.plots.list
    }

    /// Where a mark's centre is in the world.
    pub fn center_of(&self, mark: &Mark) -> Option<Vec3> {
        Some(self.plots().get(mark.plot as usize)?.pose.transform_point(mark.pool.center))
    }

    /// A digest that changes when a mark comes, goes or changes in its own frame.
    #[doc(hidden)]
    pub fn marks_checksum(&self) -> Checksum {
        self.marks.digest
    }

    /// The most droplets, and the most marks, that can exist at once.
    #[doc(hidden)]
    pub fn capacities(&self) -> [usize; 2] {
        [self.capacity.max_droplets, self.marks.capacity]
    }

    /// How many wounds there are, clotted or not.
    pub fn wound_count(&self) -> usize {
        self.wounds.len()
    }

    /// Whether any blood is yet to land or to come to rest.
    pub fn is_moving(&self) -> bool {
        self.droplets.len() + self.rivulets.len() + self.pours.len() > 0
    }

    /// How many wounds were turned away, and droplets merged or dropped, because their pools were full.
    pub fn refused(&self) -> u64 {
        self.wounds.refused() + self.capacity.refused
    }

    /// How many stains and streaks left no mark, because their cell was full.
    pub fn dropped(&self) -> u64 {
        self.marks.dropped
    }

    pub(crate) fn visits(&self) -> usize {
        self.wounds.active_count() + self.droplets.len() + self.rivulets.len() + self.plumes.list.len()
    }

    /// A key for the random draws of blood that is shed at a point. Nothing that happens elsewhere changes it.
    fn key_at(&self, point: Vec3) -> Checksum {
        // Games shed blood at round numbers, so the rounding is offset to keep its steps off those.
        Checksum::of((100.0 * (point.as_dvec3() + self.marks.plots.origin) + 0.37).map(libm::floor))
    }

    fn surfaces<'a>(&self, solids: &'a Solids) -> Surfaces<'a> {
        Surfaces {
            solids,
            ground: self.settings.ground.map(|level| (f64::from(level) - self.marks.plots.origin.y) as f32),
            nearby: &NearbyParts::UNKNOWN,
        }
    }

    /// Reserves the lists, so that a step does not allocate. A pool larger than the default grows as it fills
    /// instead, so that a capacity from a forged save reserves little.
    fn preallocate(&mut self) {
        let most = self.capacity.max_droplets.min(1 << 12);
        self.droplets.reserve_exact(most.saturating_sub(self.droplets.len()));
        self.rivulets.reserve_exact((most / 4).saturating_sub(self.rivulets.len()));
        self.throws.reserve_exact(64usize.saturating_sub(self.throws.len()));
        self.spatters.iter_mut().for_each(|list| list.reserve_exact(64usize.saturating_sub(list.len())));
        self.plumes.preallocate();
        self.capacity.crowds.reserve(most);
        self.gone.clear();
        self.gone.reserve_exact(most.max(self.marks.capacity.min(1 << 14)));
        self.stains.reserve_exact((most + most / 4).saturating_sub(self.stains.len()));
        self.landings.reserve_exact(most + most / 4);
        self.marks.preallocate();
    }
}

/// A parked wound stops bleeding, and goes on when it is resumed. Droplets in the air still land, and marks
/// still dry.
impl Parkable for Blood {
    fn find_outside(&mut self, zone: &Zone, outside: &mut Vec<BoundingSphere>) {
        let spheres = self.wounds.active().map(|(id, state)| BoundingSphere::point(id, state.wound.point));
        outside.extend(spheres.filter(|sphere| !zone.keeps(sphere)));
    }

    fn park(&mut self, is_parked: &dyn Fn(Id) -> bool, _: &Zone) {
        self.wounds.park(|id, _| is_parked(id));
    }

    fn resume(&mut self, ids: &[Id]) {
        ids.iter().for_each(|&id| _ = self.wounds.resume(id));
    }

    fn parked_moves(&mut self) -> &mut Vec<(Id, Option<Vec3>)> {
        &mut self.wounds.parked_moves
    }
}

fn unknown(id: Id) -> Error {
    Error::Unknown { field: "wound", id }
}

impl Hashable for Blood {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.settings, &self.marks), (&self.wounds, self.capacity.max_droplets)));
        sum.add((self.droplets.as_slice(), (self.rivulets.as_slice(), self.pours.as_slice())));
        sum.add(self.plumes.list.as_slice());
        self.throws.iter().for_each(|throw| sum.add(throw));
    }
}
