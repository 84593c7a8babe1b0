//! One tick of fire.
//!
//! All heat is worked out before anything changes, so the order in which flames are visited cannot matter.

use glam::Vec3;

use super::heat::{HeatSum, HeatTransfer};
use super::underwater::UnderwaterTest;
use super::{FireChange, FireEvent, FirePlume, Fires};
use crate::base::{Clock, Tick};
use crate::geometry::Solids;

impl Fires {
    /// Runs one tick. `wind` gives the air's velocity at a point.
    pub(crate) fn step(
        &mut self,
        solids: &Solids,
        clock: &Clock,
        wind: impl Fn(Vec3) -> Vec3,
        (underwater, stays_under): (UnderwaterTest, impl Fn(Vec3) -> bool),
    ) {
        self.combustibles.end_tick();
        self.carry_out_orders();
        self.quench(underwater, stays_under);
        self.events.clear();
        self.events.append(&mut self.order_events);
        let (tick, first_new) = (clock.tick(), self.events.len());

        self.radiate(solids, tick);
        self.consume_fuel(clock, &wind);
        self.absorb_heat(solids, clock, underwater);

        let mut emit = |id, change, position| self.events.push(FireEvent { id, change, tick, position });
        self.ground.quench(clock, underwater, &mut self.quenched, &mut emit);
        self.ground.step(solids, clock, (wind, underwater), emit);
        self.events[first_new..].sort_unstable_by_key(|event| event.id);
    }

    /// Burns each lit combustible for one tick, and puts out those whose fuel is gone.
    fn consume_fuel(&mut self, clock: &Clock, wind: impl Fn(Vec3) -> Vec3) {
        self.burning.retain(|&(id, slot)| {
            let combustible = self.combustibles.at_mut(slot);
            let still_burns = combustible.burn(clock, &wind);
            if !still_burns {
                self.flames.remove(id);
                let position = combustible.obb.center;
                self.events.push(FireEvent {
                    id,
                    change: FireChange::BurntOut,
                    tick: clock.tick(),
                    position,
                });
            }
            still_burns
        });
    }

    /// Gives each combustible the heat that `radiate` listed for it, and lights those that are now hot
    /// enough.
    fn absorb_heat(&mut self, solids: &Solids, clock: &Clock, underwater: UnderwaterTest) {
        self.transfers.sort_unstable_by(|a, b| {
            a.slot.cmp(&b.slot).then(b.heat.total_cmp(&a.heat)).then(a.travelled.total_cmp(&b.travelled))
        });
        let before = self.burning.len();
        for transfers in self.transfers.chunk_by(|a, b| a.slot == b.slot) {
            // The hottest transfer comes first, so a new fire inherits the distance travelled by the flame
            // that warms it most.
            let (mut total, mut travelled) = (HeatSum::default(), None);
            for transfer in transfers {
                if total.add(transfer.heat, transfer.is_ground, || transfer.line.is_shielded(solids)) {
                    travelled.get_or_insert(transfer.travelled);
                }
            }
            let combustible = self.combustibles.at_mut(transfers[0].slot);
            if combustible.is_under(underwater) {
                combustible.soak(clock.seconds());
            } else if let Some(travelled) = travelled
                && combustible.warm(total.heat(), clock)
            {
                combustible.light(travelled);
                let (id, position) = (combustible.id, combustible.obb.center);
                self.burning.push((id, transfers[0].slot));
                self.events.push(FireEvent { id, change: FireChange::Ignited, tick: clock.tick(), position });
            }
        }
        if self.burning.len() > before {
            (before..self.burning.len()).for_each(|new| self.follow_flame(self.burning[new].0));
            self.burning.sort_unstable();
        }
    }

    /// Lists the heat that every flame gives the combustibles near it, and the cells of ground that it
    /// lights.
    fn radiate(&mut self, solids: &Solids, tick: Tick) {
        let mut plumes = std::mem::take(&mut *self.radiating);
        plumes.clear();
        plumes.extend(self.plumes());
        self.transfers.clear();
        self.ground.begin_listing();
        for plume in &plumes {
            self.ground.ignite_from(plume, solids, tick);
            self.warm_combustibles(plume);
        }
        *self.radiating = plumes;
    }

    fn warm_combustibles(&mut self, plume: &FirePlume) {
        let Some(range) = plume.range(0.0) else { return };
        self.combustibles.any(&range, |slot, combustible| {
            if combustible.can_catch()
                && let (heat, point) = plume.heat_on(&combustible.obb)
                && heat > 0.0
            {
                self.transfers.push(HeatTransfer {
                    slot,
                    heat,
                    is_ground: plume.cell.is_some(),
                    travelled: plume.travelled + plume.center().distance(combustible.obb.center),
                    line: plume.line(point, Some((combustible.id, &combustible.obb))),
                });
            }
            false
        });
    }
}
