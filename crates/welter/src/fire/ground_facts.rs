//! Ground fires as a server tells of them: the flames in small squares of cells, and the burnt ground in larger ones.
//!
//! A client's fire does not spread by itself, or it would run on where its team cannot see that it was put out.

use glam::{UVec2, Vec3};
use serde::{Deserialize, Serialize};

use super::burning_cell::BurningCell;
use super::ground::Ground;
use super::patch::{CLEARANCE, within_world};
use super::scorch::ScorchTile;
use super::{FirePlume, Fires, Patch};
use crate::base::{Id, Result};
use crate::fact::{Bf16, Client, Fact, Keeping, Kind, Memo, PackedId, Progress, Sink, Topic, Turns, Urgency};
use crate::geometry::{Bounds, Solids};
use crate::math::Checksum;

/// The squares of flames and of burnt ground have this many cells along a side.
const FLAME_SIDE: u32 = 4;
const SCORCH_SIDE: u32 = 16;
/// A cell's age is told in steps of which this many make the time that it burns.
const AGE_STEPS: f32 = 200.0;

/// A square of a patch's cells.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Square {
    patch: PackedId,
    /// Its column and its row among the squares of its size.
    place: [u32; 2],
    /// The height of its ground over the patch's position. A client finds that of each cell from here.
    height: Bf16,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FlamesFact {
    square: Square,
    /// One bit for each cell that burns, row by row, and the age of each of those.
    burning: [u8; 2],
    ages: Vec<u8>,
    /// How far water has carried the patch, if it floats.
    drift: Option<[Bf16; 3]>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ScorchFact {
    square: Square,
    /// The lengths of the runs of cells that are unburnt and burnt in turn, row by row.
    runs: Vec<u16>,
    /// The mean of the seconds since those were lit.
    age: Bf16,
}

/// The cells of a square, row by row.
fn cells_of(place: UVec2, side: u32) -> impl Iterator<Item = UVec2> + Clone {
    (0..side * side)
        .map(move |n| place.wrapping_mul(UVec2::splat(side)).wrapping_add(UVec2::new(n % side, n / side)))
}

impl Square {
    fn subject(&self) -> Option<Id> {
        Some(Id::from_key(Checksum::of((self.patch.get(), self.place)).to_bits()))
    }

    fn is_in(&self, fires: &Fires) -> bool {
        fires.ground.patches.get(self.patch.get()).is_some()
    }
}

impl Patch {
    fn number_of(&self, cell: UVec2) -> Option<u32> {
        cell.cmplt(self.cells()).all().then(|| cell.y * self.cells().x + cell.x)
    }

    /// The ages of the cells of a small square that burn. A merged flame stands for all of its cells.
    fn ages_in(&self, place: UVec2) -> impl Iterator<Item = Option<f64>> {
        cells_of(place, FLAME_SIDE).map(|cell| {
            self.height_of(self.number_of(cell)?)?;
            let covering = (0..=self.coarsest).find_map(|level| {
                let first = self.number_of(cell >> level << level)?;
                let burning = &self.front[self.front.binary_search_by_key(&first, |it| it.cell).ok()?];
                (burning.level >= level).then_some(burning)
            });
            covering.filter(|it| it.intensity(&self.fuel).is_some()).map(|it| it.seconds)
        })
    }

    pub(super) fn list_facts(&self, squares: &mut Vec<[u32; 2]>, sink: &mut impl Sink) {
        let flame_turns = |place: [u32; 2]| Turns::new((self.id, place), [4, 8]);
        squares.clear();
        for burning in &self.front {
            let (first, side) =
                (self.place_of(burning.cell) / FLAME_SIDE, ((1 << burning.level) / FLAME_SIDE).max(1));
            let places = cells_of(UVec2::ZERO, side).map(|offset| (first + offset).to_array());
            squares.extend(places.filter(|&place| sink.is_due(flame_turns(place))));
        }
        squares.sort_unstable();
        squares.dedup();
        squares.iter().for_each(|&place| self.offer_flames(place.into(), flame_turns(place), sink));
        for tile in self.scorch_tiles() {
            for place in cells_of(tile.first() / ScorchTile::SIDE, ScorchTile::SIDE / SCORCH_SIDE) {
                let turns = Turns::new((self.id, place.to_array()), [32, 32]);
                if sink.is_due(turns) {
                    self.offer_scorch(tile, place, turns, sink);
                }
            }
        }
    }

    fn offer_flames(&self, place: UVec2, turns: Turns, sink: &mut impl Sink) {
        let (mut ages, mut bounds, now) = ([None; 16], Bounds::EMPTY, sink.clock().seconds());
        for ((age, cell), kept) in self.ages_in(place).zip(cells_of(place, FLAME_SIDE)).zip(&mut ages) {
            *kept = age;
            bounds = age
                .and(self.number_of(cell))
                .map_or(bounds, |it| bounds.union(Bounds::of(&[self.ground_point(it)])));
        }
        let Some(least) = ages.into_iter().flatten().reduce(f64::min) else { return };
        let flames = Bounds {
            low: bounds.low + Vec3::Y * CLEARANCE,
            high: bounds.high + Vec3::Y * 0.7 * self.fuel.flame.height,
        };
        let topic = Topic {
            is_new: least as f32 <= 4.0 * sink.interval(),
            seconds_left: self.fuel.burn_seconds - least as f32,
            ..Topic::within((self.id, place.to_array()), flames, turns)
        };
        // A cell that has burnt out counts as it did while it burnt, since a client foresees that.
        let digest = || {
            let is_spent =
                |cell| self.scorch_of(cell).is_some_and(|it| it.age(now) >= self.fuel.burn_seconds - 0.05);
            let lit =
                cells_of(place, FLAME_SIDE).zip(ages).map(|(cell, age)| age.is_some() || is_spent(cell));
            lit.fold(0_u32, |bits, is_lit| bits << 1 | u32::from(is_lit))
        };
        let fact = || FlamesFact {
            square: self.square(place, bounds.center().y),
            burning: ages.iter().rfold(0_u16, |bits, age| bits << 1 | u16::from(age.is_some())).to_le_bytes(),
            ages: ages
                .iter()
                .flatten()
                .map(|&age| (age as f32 / self.fuel.burn_seconds * AGE_STEPS + 0.5) as u8)
                .collect(),
            drift: self.fuel.floats.then(|| Bf16::of_vector(self.position - self.anchor)),
        };
        sink.offer(topic, digest, fact);
    }

    fn offer_scorch(&self, tile: &ScorchTile, place: UVec2, turns: Turns, sink: &mut impl Sink) {
        let (now, size) = (sink.clock().seconds(), SCORCH_SIDE as f32 * self.fuel.cell_size);
        let middle = self.world_place((place.as_vec2() + 0.5) * SCORCH_SIDE as f32);
        if !sink.is_in_range(Bounds::around(middle, Vec3::new(size, super::patch::FARTHEST_GROUND, size))) {
            return;
        }
        // A cell that may still burn is left to the flames.
        let cells = cells_of(place, SCORCH_SIDE)
            .map(|it| tile.get(it).filter(|it| it.age(now) > self.fuel.burn_seconds));
        let (mut bounds, mut digest, mut ages) = (Bounds::EMPTY, 0_u64, [0.0; 2]);
        for ((scorch, cell), n) in cells.clone().zip(cells_of(place, SCORCH_SIDE)).zip(1_u64..) {
            let Some(scorch) = scorch else { continue };
            bounds =
                bounds.union(Bounds::of(&[self.world_place(cell.as_vec2() + 0.5) + Vec3::Y * scorch.height]));
            (digest, ages) = (digest.wrapping_add(n * n * n * n), [ages[0] + scorch.age(now), ages[1] + 1.0]);
        }
        if ages[1] == 0.0 {
            return;
        }
        let over = Bounds { low: bounds.low + Vec3::Y * CLEARANCE, high: bounds.high + Vec3::Y * CLEARANCE };
        let topic = Topic {
            core: None,
            needs_light: true,
            ..Topic::within((self.id, place.to_array()), over, turns)
        };
        let fact = || {
            let mut runs = vec![0];
            for is_burnt in cells.clone().map(|scorch| scorch.is_some()) {
                runs.extend((is_burnt == (runs.len() % 2 == 1)).then_some(0));
                runs.last_mut().into_iter().for_each(|run| *run += 1);
            }
            ScorchFact {
                square: self.square(place, bounds.center().y),
                runs,
                age: Bf16::new(ages[0] / ages[1]),
            }
        };
        sink.offer(topic, || digest, fact);
    }

    fn square(&self, place: UVec2, world_y: f32) -> Square {
        Square {
            patch: PackedId::new(self.id),
            place: place.to_array(),
            height: Bf16::new(world_y - self.position.y),
        }
    }

    /// Marks a cell of a square as lit at a game time, unless it is already.
    fn scorch_in(&mut self, (square, side): (&Square, u32), cell: u32, lit: f64, solids: &Solids) {
        if self.height_of(cell).is_none() {
            let height = self.position.y + square.height.within(-1.0e6, 1.0e6);
            let reach = if self.fuel.floats { 0.0 } else { 0.5 + 0.6 * side as f32 * self.fuel.cell_size };
            let found = self.find_ground(cell, [height - reach, height + reach], solids, None);
            self.scorch(cell, found.unwrap_or(self.position.with_y(height)), lit);
        }
    }

    fn put_out(&mut self, square: &Square) {
        let columns = self.cells().x;
        self.front.retain(|it| {
            UVec2::new(it.cell % columns, it.cell / columns) / FLAME_SIDE != square.place.into()
        });
    }
}

impl Ground {
    /// A client's step, in which the flames only burn down.
    pub(super) fn step_replica(&mut self, world: &super::Surroundings) {
        self.pending_ignitions.clear();
        self.move_and_regrow(world);
        let step = 1.0 / f64::from(world.clock.rate());
        self.advance_fronts(step, world.air.solids);
        self.arrivals.clear();
        self.update_leans(step, world);
        self.finish_fronts(|_, _, _| {});
    }
}

impl Fact for FlamesFact {
    type System = Fires;
    const KIND: Kind = Kind::GroundFlames;
    const KEEPING: Keeping = Keeping::InRange;

    fn subject(&self) -> Option<Id> {
        self.square.subject()
    }

    fn can_apply(&self, fires: &Fires, _: &Solids) -> bool {
        self.square.is_in(fires)
    }

    fn apply(&self, fires: &mut Fires, client: &Client, _: &mut Memo) -> Result<Progress> {
        let Ground { patches, places, capacity, .. } = &mut fires.ground;
        let Some(patch) = patches.get_mut(self.square.patch.get()) else { return Ok(Progress::Done) };
        // The client's own patch drifts too, and is moved only if that has gone another way.
        let drifted = self.drift.map(|drift| within_world(patch.anchor + Bf16::vector(drift)));
        if let Some(position) = drifted.filter(|it| patch.fuel.floats && it.distance(patch.position) > 1.0) {
            patch.position = position;
            places.set(patch.id, (), patch.footprint())?;
        }
        patch.put_out(&self.square);
        let burning = u16::from_le_bytes(self.burning);
        let cells = cells_of(self.square.place.into(), FLAME_SIDE)
            .zip(0..)
            .filter(|(_, bit)| burning >> bit & 1 == 1);
        for ((cell, _), &age) in cells.zip(&self.ages) {
            let Some(cell) = patch.number_of(cell) else { continue };
            let seconds = f64::from(f32::from(age) / AGE_STEPS * patch.fuel.burn_seconds + client.elapsed());
            patch.scorch_in(
                (&self.square, FLAME_SIDE),
                cell,
                client.clock.seconds() - seconds,
                client.solids,
            );
            if seconds < f64::from(patch.fuel.burn_seconds) && patch.front.len() < *capacity {
                let lean =
                    FirePlume::lean((client.wind)(patch.ground_point(cell) + Vec3::Y * 3.0 * CLEARANCE));
                let arrivals = [f32::INFINITY; 8];
                let new = BurningCell { cell, seconds, lean, travelled: 0.0, arrivals, level: 0, lift: None };
                patch.front.insert(patch.front.partition_point(|it| it.cell < cell), new);
                patch.is_alight = true;
            }
        }
        Ok(Progress::Done)
    }

    fn withdraw(&self, fires: &mut Fires, _: &Client, _: &Memo) {
        fires
            .ground
            .patches
            .get_mut(self.square.patch.get())
            .into_iter()
            .for_each(|it| it.put_out(&self.square));
    }
}

impl ScorchFact {
    /// Makes the square's cells burnt or not as the runs say. Those that were lit since the fact was so stay.
    fn write(&self, runs: &[u16], fires: &mut Fires, client: &Client) {
        let Some(patch) = fires.ground.patches.get_mut(self.square.patch.get()) else { return };
        let states = runs
            .iter()
            .zip([false, true].into_iter().cycle())
            .flat_map(|(&run, it)| std::iter::repeat_n(it, run.into()));
        let age = self.age.within(0.0, 1.0e7).max(patch.fuel.burn_seconds);
        for (cell, is_burnt) in
            cells_of(self.square.place.into(), SCORCH_SIDE).zip(states.chain(std::iter::repeat(false)))
        {
            let Some(number) = patch.number_of(cell) else { continue };
            let is_old = |age: f32| client.starts_over || age > patch.fuel.burn_seconds + 1.0;
            if is_burnt {
                patch.scorch_in(
                    (&self.square, SCORCH_SIDE),
                    number,
                    client.then() - f64::from(age),
                    client.solids,
                );
            } else if patch.scorch_of(cell).is_some_and(|it| is_old(it.age(client.then()))) {
                patch.clear_scorch(cell);
            }
        }
    }
}

impl Fact for ScorchFact {
    type System = Fires;
    const KIND: Kind = Kind::Scorch;
    const KEEPING: Keeping = Keeping::Always;
    const URGENCY: Urgency = Urgency::Low;

    fn subject(&self) -> Option<Id> {
        self.square.subject()
    }

    fn can_apply(&self, fires: &Fires, _: &Solids) -> bool {
        self.square.is_in(fires)
    }

    fn apply(&self, fires: &mut Fires, client: &Client, _: &mut Memo) -> Result<Progress> {
        self.write(&self.runs, fires, client);
        Ok(Progress::Done)
    }

    fn withdraw(&self, fires: &mut Fires, client: &Client, _: &Memo) {
        self.write(&[], fires, client);
    }
}
