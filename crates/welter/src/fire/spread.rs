//! One tick of fire. All heat is worked out before anything changes, and is summed in whole numbers, so
//! the order of work cannot matter.

use glam::Vec3;

use super::plume::HeatLine;
use super::quenching::Wet;
use super::{FireChange, FireEvent, FirePlume, Fires};
use crate::base::{Clock, Tick};
use crate::geometry::Solids;

/// Heat is summed in units of one over this many kW/m².
const GRAINS: f32 = 4096.0;

/// What one flame would give one thing, if no solid is in the way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dose {
    slot: usize,
    heat: f32,
    is_ground: bool,
    travelled: f32,
    line: HeatLine,
}

/// Things' heat adds up. Of the ground's only the hottest cell counts, so that the size of cells does not matter.
#[derive(Default)]
pub(super) struct Total {
    things: u64,
    ground: f32,
}

impl Total {
    /// Says whether it counted.
    pub fn add(&mut self, heat: f32, is_ground: bool, is_shielded: impl FnOnce() -> bool) -> bool {
        if heat <= if is_ground { self.ground } else { 0.0 } || is_shielded() {
            return false;
        }
        if is_ground {
            self.ground = heat;
        } else {
            self.things += (heat * GRAINS) as u64;
        }
        true
    }

    pub fn heat(&self) -> f32 {
        self.things as f32 / GRAINS + self.ground
    }
}

impl Fires {
    pub(crate) fn step(&mut self, solids: &Solids, clock: &Clock, wind: impl Fn(Vec3) -> Vec3, wet: Wet) {
        self.carry_out_orders();
        self.quench(clock.tick(), wet);
        self.events.clear();
        self.events.append(&mut self.ordered);
        let (tick, ordered) = (clock.tick(), self.events.len());
        self.radiate(solids, tick);

        let Self { things, burning, events, doses, ground, quenched, .. } = self;
        let mut tell = |id, change, position| events.push(FireEvent { id, change, tick, position });
        burning.retain(|&(id, slot)| {
            let thing = things.at_mut(slot);
            thing.burn(clock, &wind) || {
                tell(id, FireChange::BurntOut, thing.block.center);
                false
            }
        });

        doses.sort_unstable_by(|a, b| {
            a.slot.cmp(&b.slot).then(b.heat.total_cmp(&a.heat)).then(a.travelled.total_cmp(&b.travelled))
        });
        let before = burning.len();
        for doses in doses.chunk_by(|a, b| a.slot == b.slot) {
            // It carries on the fire that warms it most.
            let (mut total, mut travelled) = (Total::default(), None);
            for &Dose { heat, is_ground, ref line, travelled: far, .. } in doses {
                if total.add(heat, is_ground, || line.is_shielded(solids)) {
                    travelled.get_or_insert(far);
                }
            }
            let thing = things.at_mut(doses[0].slot);
            if thing.is_under(wet) {
                thing.soak(clock.seconds());
            } else if let Some(travelled) = travelled
                && thing.warm(total.heat(), clock)
            {
                thing.light(travelled);
                burning.push((thing.id, doses[0].slot));
                tell(thing.id, FireChange::Ignited, thing.block.center);
            }
        }
        if burning.len() > before {
            burning.sort_unstable();
        }
        ground.quench(clock, wet, quenched, &mut tell);
        ground.step(solids, clock, (wind, wet), tell);
        events[ordered..].sort_unstable_by_key(|event| event.id);
    }

    fn radiate(&mut self, solids: &Solids, tick: Tick) {
        let mut plumes = std::mem::take(&mut *self.radiating);
        plumes.clear();
        plumes.extend(self.plumes());
        self.doses.clear();
        for plume in &plumes {
            self.ground.kindle(plume, solids, tick);
            self.warm_things(plume);
        }
        *self.radiating = plumes;
    }

    fn warm_things(&mut self, plume: &FirePlume) {
        let Some(range) = plume.range(0.0) else { return };
        self.things.any(&range, |slot, thing| {
            if thing.can_catch()
                && let (heat, point) = plume.heat_on(&thing.block)
                && heat > 0.0
            {
                self.doses.push(Dose {
                    slot,
                    heat,
                    is_ground: plume.cell.is_some(),
                    travelled: plume.travelled + plume.center().distance(thing.block.center),
                    line: plume.line(point, Some((thing.id, &thing.block))),
                });
            }
            false
        });
    }
}
