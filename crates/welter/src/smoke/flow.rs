//! One step of the layers: each runs through its bay's vents as water would over a weir, upside down.
//!
//! This is a zone model of the kind that fire engineers use, with a zone for each bay. Gas is only ever moved from one layer to
//! another, or to the open air, so none is lost or made. The layers take turns in id order, and each flow stops short of levelling
//! its two, which keeps a long step stable.

use glam::{Vec2, Vec3};

use super::layer::{Gas, SmokeLayer};
use super::layers::{Layers, id_of};
use crate::base::Id;
use crate::geometry::{BayPlace, Beyond, RoomView, Solids, Vent};
use crate::math::random;

/// The layers move in steps of this many seconds, at any tick rate.
pub(super) const STEP: f32 = 0.1;
/// The discharge coefficient of an opening.
const DISCHARGE: f32 = 0.65;
/// A layer spreads to a clear bay only once it is this many metres deep at the vent.
const LEAST_DEPTH: f32 = 0.08;
/// Two layers that meet in a vent mix at this share of the speed of a wave on them.
const MIXING: f32 = 0.25;
/// Gusts change the air at an opening at this share of the wind's speed, even with no draught.
const GUST_EXCHANGE: f32 = 0.025;
/// A vent of this many m² lets an overfull bay level with its neighbour in one step.
const FREE_AREA: f32 = 3.0;
/// Air leaks from an overfull bay over this many seconds, and leaves its smoke behind.
const LEAKING_SECONDS: f32 = 10.0;
/// A plume's gas comes in over this many seconds.
const ARRIVING_SECONDS: f32 = 0.4;
/// The ceiling and the walls take this many kW for each m² and kelvin. The walls have this many m² for each m³ of layer.
const CONDUCTANCE: f32 = 0.008;
const WALL_AREA: f32 = 0.7;
/// Smoke that is over a minute old and within this many kelvin of the room mixes down at this many m/s, so that an open room clears.
const COLD: [f32; 2] = [60.0, 15.0];
const SINKING_SPEED: f32 = 0.005;
/// Smoke settles out once it is this many seconds old, and then over the second number.
const SETTLING_SECONDS: [f32; 2] = [600.0, 120.0];
/// A layer that has stopped spreading is dropped once it is fainter than this, per metre, and within a kelvin of the room.
const LEAST_DENSITY: f32 = 1.0e-4;
/// What has left a bay becomes a puff once in this many steps.
const STEPS_PER_PUFF: u64 = 6;

/// Gas that goes out into the open air.
#[derive(Debug)]
pub(super) struct Spill {
    pub gas: Gas,
    /// A point inside, and one outside the vent.
    pub way: [Vec3; 2],
    pub size: f32,
}

pub(super) struct Flow<'a, 'b> {
    pub layers: &'a mut Layers,
    pub rooms: &'a mut RoomView<'b>,
    pub solids: &'a Solids,
    /// The mean wind, along X and Z.
    pub wind: Vec2,
    /// The number of the step.
    pub number: u64,
}

/// The m³ that run in a step through a vent of this width, in which the layer is `depth` metres deep and `head` metres deeper than
/// what lies beyond.
fn weir(layer: &SmokeLayer, width: f32, depth: f32, head: f32) -> f32 {
    STEP * DISCHARGE * width * (2.0 * layer.gas.buoyancy() * head).sqrt() * (depth - head.min(depth) / 3.0)
}

impl Flow<'_, '_> {
    /// Moves on the layer with an id, and gives what has left it if that is due to be a puff.
    pub fn step(&mut self, id: Id) -> Option<Spill> {
        let slot = self.layers.all.slot_of(id)?;
        let layer = self.layers.all.at_mut(slot);
        layer.age();
        let place = self.rooms.find(layer.key)?;
        let (mut outlet, mut spilt) = (None, 0.0);
        for index in 0..self.rooms.vents(place).len() {
            if self.layers.all.at(slot).bottom() >= self.rooms.vents(place)[index].top {
                continue;
            }
            match self.rooms.beyond(place, index) {
                Beyond::Bay(other) => self.exchange(slot, (place, index), other),
                Beyond::Outdoors(point) => {
                    // Each vent has the puff by its share of the flow.
                    let volume = self.vent(slot, (place, index));
                    spilt += volume;
                    if random((id, (self.number, index))) * spilt <= volume {
                        outlet = Some((self.rooms.vents(place)[index], point));
                    }
                }
                Beyond::Nothing => {}
            }
        }
        let layer = self.layers.all.at_mut(slot);
        if layer.is_spent() {
            self.layers.remove(id);
            return None;
        }
        if !self.number.wrapping_add(id.to_bits()).is_multiple_of(STEPS_PER_PUFF) {
            return None;
        }
        let gas = layer.leaving.take(1.0);
        let Some((vent, outside)) = outlet else {
            layer.gas.add(&gas);
            layer.level();
            return None;
        };
        let depth = vent.top - layer.bottom().max(vent.bottom).min(vent.top);
        let aside = vent.way.cross(Vec3::Y) * (vent.width - 0.5) * (random((id, self.number)) - 0.5);
        let height = outside.y.min(vent.top - 0.5 * depth);
        let way = [outside - vent.way * 0.1, outside + aside + vent.way * 0.1].map(|it| it.with_y(height));
        Some(Spill { gas, way, size: (vent.width * depth).sqrt() })
    }

    /// The vent with an index, and the speed at which the wind drives air out through it.
    fn draught(&mut self, (place, index): (BayPlace, usize)) -> (Vent, f32) {
        let Some(way) = self.wind.try_normalize() else { return (self.rooms.vents(place)[index], 0.0) };
        self.rooms.find_draught(place);
        let vent = self.rooms.vents(place)[index];
        (vent, vent.outflow(way).max(0.0) * self.wind.length())
    }

    /// Lets a layer run out into the open air, and gives the volume that does.
    fn vent(&mut self, slot: usize, vent: (BayPlace, usize)) -> f32 {
        let ((vent, speed), layer) = (self.draught(vent), self.layers.all.at_mut(slot));
        let (head, depth) = (vent.top - layer.bottom(), vent.top - layer.bottom().max(vent.bottom));
        let blown = STEP * vent.width * depth * (speed + GUST_EXCHANGE * self.wind.length());
        let pressed = layer.excess() * layer.bay.area * (vent.area() / FREE_AREA).min(1.0);
        let volume =
            (weir(layer, vent.width, depth, head) + blown).min(0.5 * head * layer.bay.area) + pressed;
        layer.leaving.add(&layer.gas.take(volume / (layer.gas.volume + 1.0e-9)));
        layer.level();
        volume
    }

    /// Lets a layer run into the next bay, and mix with the layer there.
    fn exchange(&mut self, slot: usize, vent: (BayPlace, usize), place: BayPlace) {
        let (vent, speed) = self.draught(vent);
        let (own, bay) = (self.layers.all.at(slot), self.rooms.bay(place));
        let known = self.layers.all.slot_of(id_of(self.rooms.key(place)));
        let other = known.map(|slot| self.layers.all.at(slot));
        let (top, bottom) = (vent.top.min(bay.top()), other.map_or(bay.top(), SmokeLayer::bottom));
        let depth = top - own.bottom().max(vent.bottom);
        if depth <= if other.is_some() { 0.0 } else { LEAST_DEPTH } {
            return;
        }
        // This volume for each metre would level the two.
        let levelling = own.bay.area * bay.area / (own.bay.area + bay.area);
        let head = (bottom.min(top) - own.bottom()).max(0.0);
        let most =
            ((bottom - own.bottom()).max(0.0) * levelling).min(0.5 * (top - own.bottom()) * own.bay.area);
        let excess = (own.excess() - other.map_or(0.0, SmokeLayer::excess)).max(0.0);
        let volume = weir(own, vent.width, depth, head).min(most)
            + (STEP * vent.width * depth * speed).min(0.25 * own.gas.volume)
            + excess * levelling * (vent.area() / FREE_AREA).min(1.0);
        // The other bay mixes through the same vent in its own turn, so each does half.
        let shared = depth.min(top - bottom).max(0.0);
        let mixed = 0.5 * STEP * MIXING * (own.gas.buoyancy() * shared).sqrt() * shared * vent.width;
        let mixed = mixed.min(0.25 * other.map_or(0.0, |other| other.gas.volume.min(own.gas.volume)));

        let Some(other) = known.or_else(|| self.layers.require(place, self.rooms, self.solids)) else {
            return;
        };
        let own = &mut self.layers.all.at_mut(slot).gas;
        let out = own.take((volume + mixed) / (own.volume + 1.0e-9));
        let other = self.layers.all.at_mut(other);
        let back = other.gas.take(mixed / (other.gas.volume + 1.0e-9));
        other.gas.add(&out);
        other.level();
        let own = self.layers.all.at_mut(slot);
        own.gas.add(&back);
        own.level();
    }
}

impl SmokeLayer {
    /// Lets a step pass with no flow: the plumes come in, the walls take heat, and old smoke sinks and settles.
    fn age(&mut self) {
        let (excess, Self { gas, arriving, bay, .. }) = (self.excess(), &mut *self);
        gas.add(&arriving.take(if arriving.volume > 1.0e-3 { STEP / ARRIVING_SECONDS } else { 1.0 }));
        gas.volume -= excess * bay.area * STEP / LEAKING_SECONDS;
        gas.cool(CONDUCTANCE * (bay.area + WALL_AREA * gas.volume.min(bay.capacity())), STEP);
        gas.staleness += gas.amount * STEP;
        if gas.staleness > COLD[0] * gas.amount && gas.warmth() < COLD[1] && gas.volume < bay.capacity() {
            gas.volume += SINKING_SPEED * STEP * bay.area;
        }
        if gas.staleness > SETTLING_SECONDS[0] * gas.amount {
            gas.settle(STEP / SETTLING_SECONDS[1]);
        }
        self.level();
    }

    fn is_spent(&self) -> bool {
        self.amount() <= LEAST_DENSITY * self.gas.volume.max(LEAST_DEPTH * self.bay.area)
            && self.gas.warmth() < 1.0
            && self.arriving.volume == 0.0
    }
}
