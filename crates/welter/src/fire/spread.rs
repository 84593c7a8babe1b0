//! One tick of fire.
//!
//! All heat is worked out before anything changes, so the order in which flames are visited cannot matter.

use glam::Vec3;
use smallvec::SmallVec;

use super::combustible::Combustible;
use super::creep::is_part_rained_on;
use super::creeps::Creeps;
use super::heat::{BEAT, HeatSum, HeatTransfer};
use super::nearby_things::NearbyThings;
use super::plume::{HeatOrigin, MAX_STRETCH, OrientedBox};
use super::soaking::Soaking;
use super::thermal::Thermal;
use super::{FireChange, FireEvent, FirePlume, Fires, Surroundings};
use crate::base::Clock;
use crate::geometry::{Bay, Bounds, Rainfall};

/// A room's gas warms things once it gives this many kW/m², and then those that it gives this share of what lights them.
const LEAST_ROOM_HEAT: f32 = 1.0;
const LEAST_ROOM_SHARE: f32 = 0.25;
/// A `Fire` whose flame is under the first number of metres high warms a large thing only within the second, since that carries the
/// heat away. So a torch can hang on a wooden wall.
const SMALL_FLAME: [f32; 2] = [0.6, 0.12];
/// What is within this many metres of a bay is in it, as its own walls are.
const BAY_MARGIN: f32 = 0.015;
/// A large thing tries the ground fuel around it once in this many seconds, which is a whole number of beats.
const GROUND_TURN: f32 = 1.0;
/// With this many things around a large one that could catch, each of its flames searches for itself.
const MOST_TARGETS: usize = 32;

impl Creeps {
    /// Visits what of a thing can catch within a box: all of a small one, or some parts of a large one, each with its own box.
    #[inline]
    fn visit_unlit(
        &self,
        thing: &Combustible,
        area: Bounds,
        mut visit: impl FnMut(Option<u16>, &OrientedBox),
    ) {
        let Some(shape) = thing.parts.as_deref() else { return visit(None, &thing.obb) };
        let creep = self.of(thing);
        let unlit = shape
            .within(thing.local_bounds(area))
            .filter(|&part| creep.is_none_or(|it| it.parts[part].can_catch()));
        unlit.for_each(|part| visit(Some(part as u16), &thing.place_box(shape.list[part].bounds)));
    }
}

impl Fires {
    pub(crate) fn step(&mut self, world: &Surroundings) {
        self.combustibles.end_tick();
        if self.thing_count() == 0 {
            self.release_memory();
        }
        self.step_spills(world);
        self.carry_out_orders(Some(world.air.solids).filter(|_| world.walls_shield));
        self.follow_cover(world);
        self.quench(world);
        self.events.clear();
        self.events.append(&mut self.order_events);
        let (tick, first_new) = (world.clock.tick(), self.events.len());

        self.radiate(world);
        self.consume_fuel(world);
        self.absorb_heat(world);

        let mut emit = |id, change, position| self.events.push(FireEvent { id, change, tick, position });
        self.ground.quench(world, &mut self.quenched, &mut emit);
        self.ground.step(world, emit);
        self.events[first_new..]
            .sort_unstable_by_key(|event| (event.id, event.change == FireChange::Ignited));
    }

    /// A client's tick, in which what burns only burns on. It makes no events of its own.
    pub(crate) fn step_replica(&mut self, world: &Surroundings) {
        self.combustibles.end_tick();
        self.follow_cover(world);
        self.quenched.clear();
        self.rewritten.clear();
        self.consume_fuel(world);
        self.ground.step_replica(world);
        self.moved.clear();
        self.events.clear();
        self.order_events.clear();
        self.pending_orders.clear();
        self.spills.pours.clear();
    }

    /// Burns each lit combustible for one tick, and puts out those that have no flame left.
    fn consume_fuel(&mut self, world: &Surroundings) {
        let clock = world.clock;
        self.burning.retain(|&(id, slot)| {
            let (thing, before) = (self.combustibles.at_mut(slot), self.quenched.len());
            if let (Some(lit), true) = (&mut thing.lit, thing.parts.is_some()) {
                let is_due = clock.is_due_from(lit.seconds, BEAT);
                lit.seconds += 1.0 / f64::from(clock.rate());
                let beats = || self.creeps.of(thing).map_or(1, |creep| creep.beats_due(thing, world));
                if let Some(beats @ 1..) = is_due.then(beats) {
                    self.creeps.change(thing, 0.0, |creep, thing, shape| {
                        (0..if world.fire_creeps || world.is_replica { 0 } else { shape.list.len() })
                            .for_each(|part| creep.light(part, shape));
                        creep.beat((thing, shape), beats, world, |plume| self.quenched.push(plume));
                    });
                }
            } else {
                self.quenched.extend(thing.burn(world));
            }
            if thing.lit.is_none() {
                self.flames.remove(id);
                let change = if self.quenched.len() > before {
                    FireChange::Extinguished
                } else {
                    FireChange::BurntOut
                };
                self.events.push(FireEvent { id, change, tick: clock.tick(), position: thing.obb.center });
            }
            thing.lit.is_some()
        });
    }

    /// Gives each combustible the heat that `radiate` listed for it, and lights what is now hot enough.
    fn absorb_heat(&mut self, world: &Surroundings) {
        let key = |it: &HeatTransfer| (it.slot, it.part, it.origin);
        self.transfers.sort_unstable_by(|a, b| {
            key(a).cmp(&key(b)).then(b.heat.total_cmp(&a.heat)).then(a.travelled.total_cmp(&b.travelled))
        });
        let (before, clock) = (self.burning.len(), world.clock);
        for transfers in self.transfers.chunk_by(|a, b| a.slot == b.slot) {
            let thing = self.combustibles.at_mut(transfers[0].slot);
            let was_lit = thing.lit.is_some();
            let place = if thing.parts.is_some() {
                warm_parts(thing, &mut self.creeps, transfers, world)
            } else {
                warm_whole(thing, transfers, world)
            };
            if let Some(position) = place.filter(|_| !was_lit && thing.lit.is_some()) {
                self.burning.push((thing.id, transfers[0].slot));
                self.events.push(FireEvent {
                    id: thing.id,
                    change: FireChange::Ignited,
                    tick: clock.tick(),
                    position,
                });
            }
        }
        if self.burning.len() > before {
            (before..self.burning.len()).for_each(|new| self.follow_flame(self.burning[new].0));
            self.burning.sort_unstable();
        }
    }

    /// Lists the heat that every flame and hot room gives the combustibles near it, and the cells of ground that it lights.
    fn radiate(&mut self, world: &Surroundings) {
        let (clock, mut plumes) = (world.clock, std::mem::take(&mut *self.radiating));
        let things = self.burning.iter().map(|&(_, slot)| self.combustibles.at(slot));
        let is_due = |thing: &&Combustible| {
            thing.parts.is_none() || thing.lit.is_some_and(|lit| clock.is_due_from(lit.seconds, BEAT))
        };
        plumes.clear();
        things.filter(is_due).for_each(|thing| self.list_plumes(thing, clock, &mut plumes));
        plumes.extend(self.ground_plumes());
        self.transfers.clear();
        self.ground.begin_listing();
        let mut nearby = None;
        for plume in &plumes {
            let own =
                (!plume.is_piece()).then(|| self.combustibles.get(plume.id)).flatten().map(|it| it.desc);
            if own.is_some_and(|own| own.is_enclosed) {
                continue;
            }
            // A flare's heat stays under water. That of cargo in a ship's hold does reach the deck.
            let is_sunk = own.is_some_and(|own| own.is_source)
                && world.shielding_water.is_some_and(|is_under| is_under(plume.center()));
            if !is_sunk && (plume.part.is_none() || clock.is_due_from(plume.seconds, GROUND_TURN)) {
                self.ground.ignite_from(plume, world.air.solids, clock.tick());
            }
            let is_across = |thing: &Combustible| {
                is_sunk
                    && (thing.id.is_puddle()
                        || world.shielding_water.is_some_and(|is_under| !is_under(thing.obb.center)))
            };
            let is_spared = |thing: &Combustible| {
                world.bearers_are_spared && own.as_ref().is_some_and(|own| own.spares(thing))
            };
            let may_reach =
                |range| nearby.get_or_insert_with(NearbyThings::new).may_have_any(range, &self.combustibles);
            if plume.cell.is_none() || plume.range(0.0).is_some_and(may_reach) {
                self.warm_combustibles(plume, clock, |thing| is_spared(thing) || is_across(thing));
            }
        }
        *self.radiating = plumes;
        if clock.is_due(BEAT) && self.thing_count() > 0 {
            (world.hot_bays)(LEAST_ROOM_HEAT, &mut |bay, heat| self.warm_room(bay, heat));
        }
    }

    /// Lists a thing's flames. A building has hundreds, so those that can reach nothing are left out, by one search for them all.
    fn list_plumes(&self, thing: &Combustible, clock: &Clock, plumes: &mut Vec<FirePlume>) {
        let whole = self.creeps.whole_plume(thing).filter(|whole| whole.part.is_some());
        let mut targets = SmallVec::<[Bounds; MOST_TARGETS]>::new();
        let are_all_needed = whole.is_none_or(|FirePlume { obb, flame, seconds, .. }| {
            let area = obb.bounds().grown(MAX_STRETCH * flame.height + flame.reach).padded();
            if clock.is_due_from(seconds, GROUND_TURN) && self.ground.may_have_fuel(area) {
                return true;
            }
            self.combustibles.any(&area, |_, other| {
                let is_joined =
                    other.id == thing.id && other.parts.as_ref().is_some_and(|shape| shape.is_joined);
                let is_ablaze = || self.creeps.of(other).is_some_and(|creep| creep.is_ablaze);
                targets.extend((other.can_catch() && !is_joined && !is_ablaze()).then(|| other.obb.bounds()));
                targets.len() == MOST_TARGETS
            })
        });
        let reaches = |plume: &FirePlume| {
            are_all_needed
                || plume.range(0.0).is_some_and(|range| targets.iter().any(|&it| it.overlaps(range)))
        };
        if are_all_needed || !targets.is_empty() {
            self.creeps.plumes(thing).filter(reaches).for_each(|plume| plumes.push(plume));
        }
    }

    fn warm_combustibles(
        &mut self,
        plume: &FirePlume,
        clock: &Clock,
        passes_by: impl Fn(&Combustible) -> bool,
    ) {
        let Some(range) = plume.range(0.0) else { return };
        // All the cells of the ground have their beat together, since only the hottest counts.
        let is_beat =
            || clock.is_due_from(if plume.cell.is_some() { clock.seconds() } else { plume.seconds }, BEAT);
        self.combustibles.any(&range, |slot, thing| {
            let shape = thing.parts.as_deref();
            if !thing.can_catch()
                || passes_by(thing)
                || shape.is_some_and(|shape| !is_beat() || (thing.id == plume.id && shape.is_joined))
            {
                return false;
            }
            let mut plume = *plume;
            if shape.is_some() && plume.is_source() && plume.flame.height < SMALL_FLAME[0] {
                plume.flame.reach = plume.flame.reach.min(SMALL_FLAME[1]);
            }
            // Within one thing heat only jumps the gaps that fire cannot creep over.
            let own = shape
                .filter(|_| thing.id == plume.id)
                .map(|it| (it, it.island_of(it.nearest(thing.local(plume.center())))));
            self.creeps.visit_unlit(thing, range, |part, obb| {
                if own.zip(part).is_none_or(|((shape, island), part)| shape.island_of(part.into()) != island)
                    && let (heat, point) = plume.heat_on(obb)
                    && heat > 0.0
                {
                    let line = Some(if thing.id.is_puddle() {
                        plume.line_to_puddle(obb.center)
                    } else {
                        plume.line(point, Some((part.is_none().then_some(thing.id), obb)))
                    });
                    let travelled = plume.travelled + plume.center().distance(obb.center);
                    self.transfers.push(HeatTransfer {
                        slot,
                        part,
                        origin: plume.origin(),
                        heat,
                        travelled,
                        line,
                    });
                }
            });
            false
        });
    }

    fn warm_room(&mut self, bay: &Bay, heat: f32) {
        let (area, middle) = (bay.bounds().grown(BAY_MARGIN), bay.bounds().center());
        self.combustibles.any(&area, |slot, thing| {
            if thing.can_catch() && heat > LEAST_ROOM_SHARE * thing.desc.settings.ignition {
                self.creeps.visit_unlit(thing, area, |part, obb| {
                    if [obb.nearest(middle), obb.center].into_iter().any(|point| bay.holds(point, BAY_MARGIN))
                    {
                        self.transfers.push(HeatTransfer {
                            slot,
                            part,
                            origin: HeatOrigin::Room,
                            heat,
                            travelled: 0.0,
                            line: None,
                        });
                    }
                });
            }
            false
        });
    }
}

/// Sums the transfers to one thing or part. It gives the heat of this tick and that of a beat, and the hottest transfer, unless
/// all are shielded.
fn sum<'a>(transfers: &'a [HeatTransfer], world: &Surroundings) -> Option<([f32; 2], &'a HeatTransfer)> {
    let (mut sums, mut hottest) = ([HeatSum::default(), HeatSum::default()], None::<&HeatTransfer>);
    for transfer in transfers {
        let is_of_beat = transfer.part.is_some() || transfer.origin > HeatOrigin::Ground;
        let is_shielded = || transfer.line.is_some_and(|line| line.is_shielded(world.air.solids));
        if sums[usize::from(is_of_beat)].add(transfer.heat, transfer.origin, is_shielded) {
            hottest = hottest.filter(|it| it.heat >= transfer.heat).or(Some(transfer));
        }
    }
    hottest.map(|hottest| (sums.map(|sum| sum.heat()), hottest))
}

/// Warms a small thing, and gives its place if it catches.
fn warm_whole(thing: &mut Combustible, transfers: &[HeatTransfer], world: &Surroundings) -> Option<Vec3> {
    if thing.is_under(world.underwater) {
        thing.soak(world.clock.seconds());
        return None;
    }
    let (heat, &HeatTransfer { travelled, .. }) = sum(transfers, world)?;
    if thing.is_submerged {
        thing.soak(world.clock.seconds());
    }
    let mut rained = 0.0;
    if let Some(rain) = world.rain.filter(|_| thing.rain_point().is_some()) {
        let soaking = thing.soaking_among(&rain, world.air.solids);
        rained = Thermal::dried(soaking.wetness(&rain), &thing.desc.settings, heat, world.clock);
        thing.soaking = Some(Soaking::new(rained, soaking.is_open, &rain));
    }
    thing
        .thermal
        .warm(&thing.desc.settings, heat, rained, world.clock)
        .then(|| thing.light(travelled))
        .map(|()| thing.obb.center)
}

/// Warms the parts of a large thing, and gives the place of the first that catches.
fn warm_parts(
    thing: &mut Combustible,
    creeps: &mut Creeps,
    transfers: &[HeatTransfer],
    world: &Surroundings,
) -> Option<Vec3> {
    let (shape, mut first) = (thing.parts.as_deref()?, None);
    for transfers in transfers.chunk_by(|a, b| a.part == b.part) {
        let (part, Some((heat, &HeatTransfer { travelled, line, .. }))) =
            (usize::from(transfers[0].part?), sum(transfers, world))
        else {
            continue;
        };
        let (creep, place) = (creeps.edit(thing, shape), thing.place(shape.list[part].bounds.center()));
        let state = &mut creep.parts[part];
        if !state.can_catch() {
            continue;
        }
        // A part at a corner has more faces than spots, so the side that the heat comes from is tried too.
        let is_wet = |rain: &Rainfall| {
            let side = thing.rain_point().and(line).map(|line| line.arrival());
            side.is_some_and(|(point, outward)| rain.runs_down(point, outward, world.air.solids))
                || is_part_rained_on(thing, &shape.list[part], rain, world.air.solids)
        };
        let rained = world.rain.map_or(0.0, |rain| thing.rain_on_part(is_wet(&rain), &rain));
        if thing.is_point_under(place, world.underwater) {
            state.soak(world.clock.seconds());
        } else if state.thermal.warm(&thing.desc.settings, heat, rained, world.clock) {
            creep.light(part, shape);
            first = first.or(Some((place, travelled)));
        }
    }
    let (place, travelled) = first?;
    creeps.change(thing, travelled, |_, _, _| {});
    Some(place)
}
