//! One tick of fire. All heat is worked out before anything changes, and is summed in whole numbers, so
//! the order of work cannot matter.

use glam::Vec3;

use super::plume::HeatLine;
use super::quenching::UnderwaterTest;
use super::{FireChange, FireEvent, FirePlume, Fires};
use crate::base::{Clock, Tick};
use crate::geometry::Solids;

/// Heat is summed in units of one over this many kW/m².
const FIXED_POINT_SCALE: f32 = 4096.0;

/// What one flame would give one thing, if no solid is in the way.
#[derive(Clone, Copy, Debug)]
pub(super) struct HeatTransfer {
    slot: usize,
    heat: f32,
    is_ground: bool,
    travelled: f32,
    line: HeatLine,
}

/// Things' heat adds up. Of the ground's only the hottest cell counts, so that the size of cells does not matter.
#[derive(Default)]
pub(super) struct HeatSum {
    combustibles: u64,
    ground: f32,
}

impl HeatSum {
    /// Says whether it counted.
    pub fn add(&mut self, heat: f32, is_ground: bool, is_shielded: impl FnOnce() -> bool) -> bool {
        if heat <= if is_ground { self.ground } else { 0.0 } || is_shielded() {
            return false;
        }
        if is_ground {
            self.ground = heat;
        } else {
            self.combustibles += (heat * FIXED_POINT_SCALE) as u64;
        }
        true
    }

    pub fn heat(&self) -> f32 {
        self.combustibles as f32 / FIXED_POINT_SCALE + self.ground
    }
}

impl Fires {
    pub(crate) fn step(
        &mut self,
        solids: &Solids,
        clock: &Clock,
        wind: impl Fn(Vec3) -> Vec3,
        underwater: UnderwaterTest,
    ) {
        self.carry_out_orders();
        self.quench(clock.tick(), underwater);
        self.events.clear();
        self.events.append(&mut self.order_events);
        let (tick, first_new) = (clock.tick(), self.events.len());
        self.radiate(solids, tick);

        let Self { combustibles, burning, events, transfers, ground, quenched, .. } = self;
        let mut emit = |id, change, position| events.push(FireEvent { id, change, tick, position });
        burning.retain(|&(id, slot)| {
            let combustible = combustibles.at_mut(slot);
            combustible.burn(clock, &wind) || {
                emit(id, FireChange::BurntOut, combustible.obb.center);
                false
            }
        });

        transfers.sort_unstable_by(|a, b| {
            a.slot.cmp(&b.slot).then(b.heat.total_cmp(&a.heat)).then(a.travelled.total_cmp(&b.travelled))
        });
        let before = burning.len();
        for transfers in transfers.chunk_by(|a, b| a.slot == b.slot) {
            // It carries on the fire that warms it most.
            let (mut total, mut travelled) = (HeatSum::default(), None);
            for &HeatTransfer { heat, is_ground, ref line, travelled: far, .. } in transfers {
                if total.add(heat, is_ground, || line.is_shielded(solids)) {
                    travelled.get_or_insert(far);
                }
            }
            let combustible = combustibles.at_mut(transfers[0].slot);
            if combustible.is_under(underwater) {
                combustible.soak(clock.seconds());
            } else if let Some(travelled) = travelled
                && combustible.warm(total.heat(), clock)
            {
                combustible.light(travelled);
                burning.push((combustible.id, transfers[0].slot));
                emit(combustible.id, FireChange::Ignited, combustible.obb.center);
            }
        }
        if burning.len() > before {
            burning.sort_unstable();
        }
        ground.quench(clock, underwater, quenched, &mut emit);
        ground.step(solids, clock, (wind, underwater), emit);
        events[first_new..].sort_unstable_by_key(|event| event.id);
    }

    fn radiate(&mut self, solids: &Solids, tick: Tick) {
        let mut plumes = std::mem::take(&mut *self.radiating);
        plumes.clear();
        plumes.extend(self.plumes());
        self.transfers.clear();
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
