//! Keeps the state of large things' parts, and keeps each thing as a whole in step with them.

use super::combustible::{Combustible, FlameState};
use super::creep::Creep;
use super::parts::Parts;
use super::plume::FirePlume;
use crate::base::{CachedDigest, CopyOnWrite, Id, Scratch, clone_in_place};
use crate::math::{Checksum, Hashable};

/// How many things' memory is set aside.
const SPARE: usize = 8;

/// They are in id order.
#[derive(Debug, Default)]
pub(super) struct Creeps {
    pub all: Vec<(Id, CopyOnWrite<Creep>)>,
    /// Memory for the next few things that need it, so that a fire starts with no allocation.
    spare: Scratch<Vec<CopyOnWrite<Creep>>>,
}

clone_in_place!(Creeps { spare; pairs all });

impl Creeps {
    fn search(&self, id: Id) -> std::result::Result<usize, usize> {
        self.all.binary_search_by_key(&id, |entry| entry.0)
    }

    #[inline]
    pub fn of(&self, thing: &Combustible) -> Option<&Creep> {
        thing.parts.as_ref().and_then(|_| Some(&*self.all[self.search(thing.id).ok()?].1))
    }

    /// Sets memory aside for a large thing that has just been added.
    pub fn provide_for(&mut self, shape: &Parts) {
        if self.spare.len() < SPARE {
            self.spare.push(CopyOnWrite::new(Creep::default()));
            self.all.reserve(self.spare.len());
        }
        let parts = self.spare.iter().map(|creep| creep.parts.capacity()).fold(shape.list.len(), usize::max);
        let blocks =
            self.spare.iter().map(|creep| creep.flames.capacity()).fold(shape.blocks.len(), usize::max);
        for creep in self.spare.iter_mut().map(CopyOnWrite::make_mut) {
            creep.parts.reserve_exact(parts);
            creep.flames.reserve_exact(blocks);
        }
    }

    pub fn release_spare(&mut self) {
        self.spare.clear();
    }

    /// Gives a large thing's parts to change.
    pub fn edit(&mut self, thing: &Combustible, shape: &Parts) -> &mut Creep {
        let place = self.search(thing.id).unwrap_or_else(|place| {
            let mut creep = self.spare.pop().unwrap_or_else(|| CopyOnWrite::new(Creep::default()));
            creep.make_mut().start(thing, shape);
            self.all.insert(place, (thing.id, creep));
            place
        });
        let creep = self.all[place].1.make_mut();
        creep.digest = CachedDigest::default();
        creep
    }

    pub fn remove(&mut self, id: Id) {
        self.search(id).into_iter().for_each(|place| _ = self.all.remove(place));
    }

    /// The flames of a thing: its one, or one for each block.
    #[inline]
    pub fn plumes<'a>(&'a self, thing: &'a Combustible) -> impl Iterator<Item = FirePlume> + 'a {
        let blocks = self
            .of(thing)
            .map(|creep| creep.flames.iter().filter_map(move |flame| creep.plume(thing, flame)));
        thing.parts.is_none().then(|| thing.plume()).flatten().into_iter().chain(blocks.into_iter().flatten())
    }

    /// All the flames of a thing as one.
    #[inline]
    pub fn whole_plume(&self, thing: &Combustible) -> Option<FirePlume> {
        self.of(thing).map_or_else(|| thing.plume(), |creep| creep.whole_plume(thing))
    }

    /// Changes a large thing's parts, and then its state as a whole. A fire that starts has `travelled` so far.
    pub fn change(
        &mut self,
        thing: &mut Combustible,
        travelled: f32,
        change: impl FnOnce(&mut Creep, &Combustible, &Parts),
    ) {
        let Some(shape) = thing.parts.as_deref() else { return };
        let creep = self.edit(thing, shape);
        change(creep, thing, shape);
        let (burnt, fiercest) = creep.sum_up(thing, shape);
        // Summing the parts again rounds differently, and that must not change a thing that is out.
        if thing.lit.is_some() || fiercest.is_some() || (burnt - thing.burnt_share()).abs() > 1.0e-5 {
            thing.set_burnt_share(burnt);
        }
        thing.lit = fiercest
            .map(|grown| FlameState { grown, ..thing.lit.unwrap_or(FlameState::new(grown, travelled)) });
        thing.is_submerged &= thing.lit.is_none();
    }

    /// Carries the parts' state over to a thing that has just been set again.
    pub fn follow(&mut self, old: &Combustible, new: &mut Combustible) {
        let (is_reshaped, is_wetted) =
            (old.desc.parts != new.desc.parts, old.desc.settings.wetness != new.desc.settings.wetness);
        let is_needed = self.of(old).is_some() || (new.lit.is_some() && new.parts.is_some());
        if !is_needed || !(is_reshaped || old.desc.settings != new.desc.settings) {
            return;
        }
        match (self.search(old.id), old.parts.as_deref(), new.parts.as_deref()) {
            (Ok(place), Some(old), Some(new)) if is_reshaped => {
                self.all[place].1 = CopyOnWrite::new(self.all[place].1.reshaped([old, new]))
            }
            (_, _, None) => self.remove(old.id),
            _ => {}
        }
        let was_lit = new.lit;
        self.change(new, 0.0, |creep, thing, _| {
            creep.parts.iter_mut().filter(|_| is_wetted).for_each(|part| part.thermal = thing.thermal);
        });
        // If the parts that burnt are gone, the next beat tells of that.
        new.lit = new.lit.or(was_lit);
    }
}

impl Hashable for Creeps {
    fn add_to(&self, sum: &mut Checksum) {
        self.all.iter().for_each(|(id, creep)| sum.add((id, &**creep)));
    }
}
