//! Keeps the layers of smoke, and keeps each in the bay that it fills as the solids change.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::layer::{Gas, SmokeLayer};
use crate::base::{Id, OriginShift, PoolUse, Result, Scratch, Table, clone_in_place, require};
use crate::geometry::{BayKey, BayPlace, Bounds, BvhQuery, RoomView, Solids, SpatialIndex};
use crate::math::{Checksum, Hashable, Pose};

const SETTING: &str = "max_smoke_layers";
/// When the rooms change, a layer's gas goes to the bays that now hold a grid of points in it, at most this many metres apart.
const SAMPLE_SPACING: f32 = 0.3;

#[derive(Debug)]
pub(super) struct Layers {
    /// A layer's id is a hash of its bay's key.
    pub all: SpatialIndex<SmokeLayer>,
    /// How many layers are under the ceiling of a moving body.
    carried: usize,
    /// The ids that a step goes through, and the layers whose bays are gone.
    pub due: Scratch<Vec<Id>>,
    stranded: Scratch<Vec<SmokeLayer>>,
}

clone_in_place!(Layers { all, carried, due, stranded });

#[derive(Serialize, Deserialize)]
pub(super) struct SavedLayers(Table<SmokeLayer>);

impl Default for SavedLayers {
    fn default() -> Self {
        Layers::new(Layers::USUAL_CAPACITY).saved()
    }
}

pub(super) fn id_of((chunk, number): BayKey) -> Id {
    Id::from_key(Checksum::of((chunk.map(i32::cast_unsigned), number)).to_bits())
}

impl Layers {
    pub const USUAL_CAPACITY: usize = 1 << 16;

    pub fn new(capacity: usize) -> Self {
        Self {
            all: SpatialIndex::new(SETTING, capacity),
            carried: 0,
            due: Scratch::default(),
            stranded: Scratch::default(),
        }
    }

    pub fn usage(&self) -> PoolUse {
        self.all.usage()
    }

    pub fn saved(&self) -> SavedLayers {
        SavedLayers(self.all.mapped(|&layer| layer))
    }

    pub fn from_saved(SavedLayers(saved): SavedLayers) -> Result<Self> {
        let all = SpatialIndex::from_saved(saved, SETTING, |id, layer: SmokeLayer| {
            layer.check().and(require("layer", id == id_of(layer.key))).map(|()| (layer, layer.bay.bounds()))
        })?;
        let carried = all.iter().filter(|(_, layer)| layer.carrier.is_some()).count();
        Ok(Self { all, carried, ..Self::new(0) })
    }

    /// Visits the layers that a query may touch, in no stated order.
    #[inline]
    pub fn visit(&self, query: &impl BvhQuery, mut visit: impl FnMut(&SmokeLayer)) {
        if self.all.len() > 0 {
            self.all.any(query, |_, layer| (visit(layer), false).1);
        }
    }

    /// Gives the slot of a bay's layer, which it adds if there is none. It gives `None` if the pool is full.
    pub fn require(&mut self, place: BayPlace, rooms: &RoomView, solids: &Solids) -> Option<usize> {
        let (key, &bay) = (rooms.key(place), rooms.bay(place));
        if self.all.slot_of(id_of(key)).is_none() {
            let roof = rooms.roof(place).and_then(|id| Some((id, solids.get(id).ok()?)));
            let carrier = roof.filter(|(_, solid)| solid.body.is_some()).map(|(id, solid)| (id, solid.pose));
            self.all.set(id_of(key), SmokeLayer::new(key, bay, carrier), bay.bounds()).ok()?;
            self.carried += usize::from(carrier.is_some());
        }
        self.all.slot_of(id_of(key))
    }

    /// Adds a layer, or replaces the one of its bay.
    pub fn put(&mut self, layer: SmokeLayer) -> Result<()> {
        let old = self.all.set(id_of(layer.key), layer, layer.bay.bounds())?;
        self.carried += usize::from(layer.carrier.is_some());
        self.carried -= usize::from(old.is_some_and(|old| old.carrier.is_some()));
        Ok(())
    }

    pub fn remove(&mut self, id: Id) -> Option<SmokeLayer> {
        self.all.remove(id).inspect(|layer| self.carried -= usize::from(layer.carrier.is_some()))
    }

    /// Fills [`due`](Self::due) with the layers that `picks` chooses, in id order.
    pub fn list(&mut self, picks: impl Fn(&SmokeLayer) -> bool) {
        self.due.clear();
        self.due.extend(self.all.iter().filter(|(_, layer)| picks(layer)).map(|(id, _)| id));
    }

    /// Moves each layer whose ceiling has moved, as in a ship's cabin.
    pub fn follow_carriers(&mut self, solids: &Solids) {
        if self.carried == 0 {
            return;
        }
        let pose_of = |id| solids.get(id).ok().map(|solid| solid.pose);
        self.list(|layer| layer.carrier.is_some_and(|(id, pose)| pose_of(id).is_some_and(|now| now != pose)));
        for slot in 0..self.due.len() {
            let Some(slot) = self.all.slot_of(self.due[slot]) else { continue };
            self.all.update(slot, |layer| {
                if let Some((id, then)) = &mut layer.carrier
                    && let Some(now) = pose_of(*id)
                {
                    let middle = layer.bay.bounds().center();
                    let moved = now.transform_point(Pose::inverse(then).transform_point(middle)) - middle;
                    (layer.bay.corner, *then) = (layer.bay.corner + moved, now);
                }
                layer.bay.bounds()
            });
        }
    }

    /// Hands the gas of each of the [`due`](Self::due) layers whose bay has changed to the bays that are there now. `release` is given
    /// what no bay takes, as when a roof is gone, and its place.
    pub fn follow_rooms(
        &mut self,
        rooms: &mut RoomView,
        solids: &Solids,
        mut release: impl FnMut(Gas, Bounds),
    ) {
        let mut stranded = std::mem::take(&mut *self.stranded);
        for index in 0..self.due.len() {
            let id = self.due[index];
            let is_kept =
                |layer: &SmokeLayer| rooms.find(layer.key).is_some_and(|it| *rooms.bay(it) == layer.bay);
            if !self.all.get(id).is_some_and(is_kept) {
                stranded.extend(self.remove(id));
            }
        }
        for mut old in stranded.drain(..) {
            let bounds = old.bounds();
            let size = bounds.high - bounds.low;
            let [columns, rows] = [size.x, size.z].map(|side| (side / SAMPLE_SPACING) as u32 + 1);
            let points = (0..columns * rows).map(|n| {
                let shares = (Vec3::new((n % columns) as f32, 0.0, (n / columns) as f32) + 0.5)
                    / Vec3::new(columns as f32, 1.0, rows as f32);
                // Under a slanting roof only the lower part of the box is in the bay.
                (bounds.low + shares * size).with_y(bounds.low.y + 0.1 * (old.bay.top() - bounds.low.y))
            });
            // Each bay that holds some of the points, and how many.
            let mut heirs = SmallVec::<[(BayPlace, usize, u32); 16]>::new();
            for point in points.filter(|&point| old.bay.holds(point, 0.0)) {
                match heirs.iter_mut().find(|heir| rooms.bay(heir.0).holds(point, 0.0)) {
                    Some(heir) => heir.2 += 1,
                    None => heirs.extend(
                        rooms
                            .locate(point)
                            .and_then(|place| Some((place, self.require(place, rooms, solids)?, 1))),
                    ),
                }
            }
            old.gas.add(&old.leaving);
            old.gas.add(&old.arriving);
            if heirs.is_empty() {
                release(old.gas, bounds);
            }
            let whole: u32 = heirs.iter().map(|heir| heir.2).sum();
            for &(_, slot, count) in &heirs {
                let heir = self.all.at_mut(slot);
                heir.gas.add(&old.gas.scaled(count as f32 / whole as f32));
                heir.level();
            }
        }
        *self.stranded = stranded;
    }

    pub fn shift_origin(&mut self, shift: OriginShift) {
        self.all.move_all(|layer| {
            layer.bay.corner -= shift;
            layer.carrier.iter_mut().for_each(|(_, pose)| pose.position -= shift);
            layer.bay.bounds()
        });
    }
}

impl Hashable for Layers {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.all.digest(|layer| Checksum::of(layer)));
    }
}
