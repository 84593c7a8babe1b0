//! The list of compartments and their fittings.

use glam::Vec3;

use super::fitting::{Device, Fitting};
use super::network::Network;
use super::settings::{Compartment, Flooding, Opening, Pump};
use super::space::{Flood, Space};
use crate::base::{Error, Id, MAX_CAPACITY, OriginShift, Result, Scratch, Table, clone_in_place};
use crate::geometry::{Bounds, SpatialIndex};
use crate::math::{Checksum, Hashable, Pose};

/// There are at most this many compartments, and as many openings and pumps.
pub(super) const CAPACITY: usize = 1 << 16;
/// A new compartment's shape is looked for among this many others, which saves the ships of a fleet from measuring theirs.
const RECENT: usize = 32;

/// The weight of the water in a body's compartments.
#[derive(Clone, Copy, Debug)]
pub(in crate::water) struct FloodLoad {
    pub mass: f32,
    /// Its centre, from the body's origin along world axes.
    pub center: Vec3,
    /// Its mean square distance from that centre, in m².
    pub spread: f32,
    /// Whether the weight is another than in the last tick.
    pub has_changed: bool,
}

/// The results and the working memory of a step.
#[derive(Debug, Default)]
pub(super) struct StepBuffers {
    pub network: Network,
    /// The body that bears each weight, in id order.
    pub loads: Vec<(Id, FloodLoad)>,
    /// The compartments whose water has moved, in id order.
    pub stirred: Vec<Id>,
    /// Whether each compartment takes part in the step.
    pub is_running: Vec<bool>,
    /// Each gap whose outer water's height is to be read, with that water's row and the body whose own wake does not count.
    pub soundings: Vec<(usize, usize, Option<Id>)>,
    pub points: Vec<glam::Vec2>,
    pub heights: Vec<f32>,
}

#[derive(Debug)]
pub(in crate::water) struct Compartments {
    pub(super) spaces: Table<Space>,
    pub(super) fittings: Table<Fitting>,
    /// The compartments that have a place in the world.
    pub(super) places: SpatialIndex<()>,
    /// Each compartment that is on a body, after that body. They are sorted.
    pub(super) carried: Vec<(Id, Id)>,
    /// Where compartments have come, gone or moved since the last step: the body, and a box in its frame.
    pub(super) edits: Vec<(Option<Id>, Bounds)>,
    seconds: f64,
    pub(super) scratch: Scratch<StepBuffers>,
}

clone_in_place!(Compartments { spaces, fittings, places, carried, edits, seconds, scratch });

impl Compartments {
    pub fn new(seconds: f64) -> Self {
        Self {
            spaces: Table::new("compartments", CAPACITY),
            fittings: Table::new("openings and pumps", CAPACITY),
            places: SpatialIndex::new("compartments", MAX_CAPACITY),
            carried: Vec::new(),
            edits: Vec::new(),
            seconds,
            scratch: Scratch::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.spaces.len()
    }

    #[inline]
    pub fn find(&self, id: Id) -> Option<&Space> {
        self.spaces.get(id)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.spaces.len() == 0
    }

    pub fn has_fittings(&self) -> bool {
        self.fittings.len() > 0
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, &Space)> {
        self.spaces.iter()
    }

    pub fn row(&self, row: usize) -> (Id, &Space) {
        (self.spaces.id_at(row), self.spaces.row(row))
    }

    pub fn get(&self, id: Id) -> Result<&Space> {
        self.spaces.get(id).ok_or(unknown(id))
    }

    /// Adds or changes a compartment. `changed` is given the boxes in which the waters may have come or gone by that.
    pub fn set(
        &mut self,
        id: Id,
        settings: &Compartment,
        is_implied: bool,
        mut changed: impl FnMut(Bounds),
    ) -> Result<()> {
        let old = self.spaces.get(id);
        if old.is_some_and(|old| old.settings == *settings && old.is_implied == is_implied) {
            return Ok(());
        }
        settings.check()?;
        if let Some(old) = old.filter(|old| old.has_shape_of(settings) && old.settings.body == settings.body)
        {
            self.edits.push(edit_of(old));
        } else {
            let recent =
                (self.spaces.len().saturating_sub(RECENT)..self.spaces.len()).map(|row| self.spaces.row(row));
            let mut new =
                Space::new(settings, old.into_iter().chain(recent).find(|it| it.has_shape_of(settings)))?;
            if let Some(old) = old.filter(|old| old.can_flood() && new.can_flood()) {
                new.flood = Flood { has_changed: true, ..old.flood };
            }
            new.set_time(self.seconds);
            if old.is_some() {
                self.remove(id, &mut changed)?;
            }
            self.spaces.insert(id, new)?;
            if let Some(body) = settings.body {
                self.carried.insert(self.carried.partition_point(|&other| other < (body, id)), (body, id));
            }
        }
        let space = self.spaces.get_mut(id).ok_or(unknown(id))?;
        space.settings.clone_from(settings);
        space.is_implied = is_implied;
        self.edits.push(edit_of(space));
        // One that has a place already gets its new one in the step, which finds its velocity from that.
        if settings.body.is_none() && space.pose.is_none() {
            space.place(settings.pose);
            space.settle();
            changed(space.bounds());
            self.places.set(id, (), space.bounds())?;
        }
        Ok(())
    }

    pub fn remove(&mut self, id: Id, mut changed: impl FnMut(Bounds)) -> Result<()> {
        let old = self.spaces.remove(id).ok_or(unknown(id))?;
        self.edits.push(edit_of(&old));
        self.carried.retain(|&(_, other)| other != id);
        self.places.remove(id).into_iter().for_each(|()| changed(old.bounds()));
        Ok(())
    }

    /// The compartments on a body, in id order.
    pub fn on(&self, body: Id) -> impl Iterator<Item = (Id, &Space)> + Clone {
        let own = self.carried[self.carried.partition_point(|it| it.0 < body)..]
            .iter()
            .take_while(move |it| it.0 == body);
        own.filter_map(|&(_, id)| Some((id, self.spaces.get(id)?)))
    }

    pub fn is_implied(&self, id: Id) -> bool {
        self.spaces.get(id).is_some_and(|space| space.is_implied)
    }

    pub fn flooding(&self, id: Id) -> Result<Flooding> {
        self.get(id).map(Space::flooding)
    }

    /// Its pose in the world, and the outer water that its own has come from.
    pub fn origin_of(&self, id: Id) -> Option<(Pose, Option<Id>)> {
        self.spaces.get(id).and_then(|space| Some((space.pose?, space.flood.source)))
    }

    pub fn pour(&mut self, id: Id, volume: f32) -> Result<f32> {
        let space = self.spaces.get_mut(id).ok_or(unknown(id))?;
        let poured = space.pour(f64::from(volume));
        if space.pose.is_some() {
            space.settle();
        }
        Ok(poured as f32)
    }

    pub fn set_opening(&mut self, id: Id, opening: &Opening) -> Result<()> {
        self.fit(id, Device::Opening(*opening))
    }

    pub fn set_pump(&mut self, id: Id, pump: &Pump) -> Result<()> {
        self.fit(id, Device::Pump(*pump))
    }

    fn fit(&mut self, id: Id, device: Device) -> Result<()> {
        match self.fittings.get_mut(id) {
            Some(old) if old.device == device => Ok(()),
            Some(old) => device.check().map(|()| (old.device, old.sides) = (device, None)),
            None => device.check().and_then(|()| {
                self.fittings.insert(id, Fitting { device, flow: 0.0, climb: None, sides: None })
            }),
        }
    }

    pub fn remove_fitting(&mut self, id: Id) -> Result<()> {
        self.fittings.remove(id).map(drop).ok_or(unknown_fitting(id))
    }

    pub fn retain_fittings(&mut self, keep: impl FnMut(Id) -> bool) {
        self.fittings.retain(keep);
    }

    pub fn flow(&self, id: Id) -> Result<f32> {
        Ok(self.fittings.get(id).ok_or(unknown_fitting(id))?.flow)
    }

    /// The compartments that a fitting serves, as they all are now.
    pub fn sides(&self, id: Id) -> Result<[Option<Id>; 2]> {
        Ok(self.find_sides(&self.fittings.get(id).ok_or(unknown_fitting(id))?.device))
    }

    pub(super) fn find_sides(&self, device: &Device) -> [Option<Id>; 2] {
        if let Some(body) = device.place().1 {
            return device.find_sides(self.on(body).filter(|it| it.1.can_flood()));
        }
        let mut near = smallvec::SmallVec::<[(Id, &Space); 32]>::new();
        self.any(device.reach(), |row, space| {
            near.extend((space.can_flood() && space.settings.body.is_none()).then(|| self.row(row)));
            false
        });
        near.sort_unstable_by_key(|it| it.0);
        device.find_sides(near.iter().copied())
    }

    /// The weights that the last step has found, in the order of their bodies.
    pub fn loads(&self) -> &[(Id, FloodLoad)] {
        &self.scratch.loads
    }

    /// The compartments whose water the last step has moved, in id order.
    pub fn stirred(&self) -> &[Id] {
        &self.scratch.stirred
    }

    pub fn set_time(&mut self, seconds: f64) {
        self.seconds = seconds;
        self.spaces.rows_mut().iter_mut().for_each(|space| space.set_time(seconds));
    }

    pub fn shift_origin(&mut self, shift: OriginShift) {
        for space in self.spaces.rows_mut() {
            if space.settings.body.is_none() {
                space.settings.pose.position -= shift;
            }
            space.flood.stirred_at -= shift;
            space
                .pose
                .into_iter()
                .for_each(|pose| space.place(Pose::new(pose.position - shift, pose.rotation)));
            space.show();
        }
        for fitting in self.fittings.rows_mut().iter_mut().filter(|it| it.device.place().1.is_none()) {
            fitting.device.pose_mut().position -= shift;
            fitting.sides = None;
        }
        self.index_places();
    }

    pub(super) fn index_places(&mut self) {
        self.places = SpatialIndex::new("compartments", MAX_CAPACITY);
        for (id, space) in self.spaces.iter().filter(|it| it.1.pose.is_some()) {
            self.places.set(id, (), space.bounds()).ok();
        }
    }
}

fn edit_of(space: &Space) -> (Option<Id>, Bounds) {
    let pose = space.settings.pose;
    (space.settings.body, space.interior.bounds.mapped(&pose.basis(), pose.position).padded())
}

fn unknown(id: Id) -> Error {
    Error::Unknown { field: "compartment", id }
}

fn unknown_fitting(id: Id) -> Error {
    Error::Unknown { field: "opening or pump", id }
}

impl Hashable for Compartments {
    fn add_to(&self, sum: &mut Checksum) {
        self.spaces.iter().for_each(|entry| sum.add(entry));
        self.fittings.iter().for_each(|entry| sum.add(entry));
    }
}
