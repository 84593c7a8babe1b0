//! Passes smoke between the puffs and the layers: indoors a puff joins the layer over it, and what leaves a room is a puff again.

use glam::{Vec2, Vec3};

use super::flow::{Flow, STEP, Spill};
use super::layer::Gas;
use super::layers::Layers;
use super::puff::Setting;
use super::{Puff, PuffKind, PuffSpawn, Smoke, Smokes};
use crate::base::{Clock, Id};
use crate::geometry::{Airspace, Bay, BoundingSphere, RoomView, Solids, Zone};

/// A puff looks whether it is indoors once in this many seconds.
const LOOKING_SECONDS: f32 = 0.8;
/// A puff that has reached a layer joins it over the first number of seconds, and one that a narrow place squeezes over the second.
const JOINING_SECONDS: [f32; 2] = [0.4, 1.0];
/// A puff is gone once the optical depth from its middle to its edge is under this.
const FAINTEST: f32 = 0.01;
/// Smoke that comes with no fire's plume takes up the room that gives it this density, per metre. Soot has its plume's.
const COLD_DENSITY: f32 = 2.5;
const SOOT_DENSITY: f32 = 10.0;
/// A plume of `Q` kW has drawn in this many m³/s, times `Q^⅓ z^⁵⁄₃`, at `z` metres over its fire (Yamana and Tanaka's filling law).
const ENTRAINMENT: f32 = 0.12;

/// What the layers need of the world.
pub(crate) struct Indoors<'a> {
    pub air: Airspace<'a>,
    pub zone: &'a Zone,
    /// The mean wind along X and Z, if it makes draughts.
    pub wind: Vec2,
    /// Whether smoke gathers. While it does not, the layers that there are run their course.
    pub gathers: bool,
}

impl Puff {
    fn look_around(&mut self, air: &Airspace) {
        let (position, reach) = (self.position, self.last_radius());
        let is_near = |way: Vec3| air.solids.separates(position, position + way * reach, &Airspace::FILTER);
        let is_narrow = || {
            is_near(Vec3::Y * 1.5) && [Vec3::X, Vec3::Z].into_iter().any(|way| is_near(way) && is_near(-way))
        };
        self.looked_at = Some(self.age);
        self.setting = match air.is_in_room(position) {
            false => Setting::Outdoors,
            true if air.is_under_body(position) => Setting::Aboard,
            true if is_narrow() => Setting::Squeezed,
            true => Setting::Indoors,
        };
    }

    /// Whether it is to give a layer all its smoke now.
    fn is_leaving(&self) -> bool {
        self.setting == Setting::Aboard
            || self.age + 2.0 * STEP >= self.life
            || (self.age > 1.0 && self.density * self.radius < FAINTEST)
    }

    /// In the open a puff thins away. Indoors what it loses stays in the room.
    fn join_layer(&mut self, layers: &mut Layers, rooms: &mut RoomView, solids: &Solids) {
        let bay =
            if self.is_leaving() { rooms.locate_near(self.position) } else { rooms.locate(self.position) };
        if let Some(slot) = bay.and_then(|bay| layers.require(bay, rooms, solids)) {
            let layer = layers.all.at_mut(slot);
            let amount = self.give_up(self.joining_share(layer.bottom()));
            let density = if self.kind == PuffKind::Soot { SOOT_DENSITY } else { COLD_DENSITY };
            layer.gas.add(&Gas::of(self, amount, amount / density));
        }
    }

    /// The share of its smoke that it gives in a step to a layer with this underside.
    fn joining_share(&self, bottom: f32) -> f32 {
        if self.is_leaving() {
            1.0
        } else if self.position.y + 0.5 * self.radius > bottom {
            STEP / JOINING_SECONDS[0]
        } else {
            f32::from(self.setting == Setting::Squeezed) * STEP / JOINING_SECONDS[1]
        }
    }
}

impl Smokes {
    /// Adds the hot gas that a fire of some kW gives in some seconds to the layer over its base, if that is in a room.
    pub(crate) fn add_plume(&mut self, air: &Airspace, [base, flame]: [Vec3; 2], power: f32, seconds: f32) {
        let slot = air.with_rooms(|rooms| self.layers.require(rooms.locate_near(flame)?, rooms, air.solids));
        if let Some(layer) = slot.map(|slot| self.layers.all.at_mut(slot)) {
            let rise = (layer.bottom() - base.y).max(0.0);
            let volume = ENTRAINMENT * libm::cbrtf(power * rise * rise) * rise;
            layer.arriving.add(&Gas::hot(volume * seconds, power * seconds));
        }
    }

    /// Visits the bay of each layer that is hot, with the heat that it gives in kW/m², in no stated order.
    pub(crate) fn visit_hot_bays(&self, least: f32, visit: &mut dyn FnMut(&Bay, f32)) {
        let hot = self.layers.all.iter().map(|(_, layer)| (&layer.bay, layer.heat()));
        hot.filter(|&(_, heat)| heat > least).for_each(|(bay, heat)| visit(bay, heat));
    }

    pub(super) fn step_layers(&mut self, indoors: &Indoors, clock: &Clock, wind: impl Fn(Vec3) -> Vec3) {
        let Indoors { air, zone, .. } = indoors;
        self.layers.follow_carriers(air.solids);
        if !clock.is_due(STEP) {
            // A moving room could be gone from around a new puff by the next step.
            let is_new =
                |puff: &&mut Puff| indoors.gathers && air.solids.solid_count() > 0 && puff.age == 0.0;
            for puff in self
                .puffs
                .iter_mut()
                .rev()
                .take_while(is_new)
                .filter(|puff| puff.setting != Setting::Fleeting)
            {
                if air.is_under_body(puff.position) && air.is_in_room(puff.position) {
                    puff.setting = Setting::Aboard;
                    air.with_rooms(|rooms| puff.join_layer(&mut self.layers, rooms, air.solids));
                }
            }
            return;
        }
        let mut is_any_indoors = false;
        for puff in self.puffs.iter_mut().filter(|puff| puff.setting != Setting::Fleeting) {
            if !indoors.gathers || air.solids.solid_count() == 0 {
                puff.setting = Setting::Outdoors;
            } else if puff.looked_at.is_none_or(|then| puff.age - then >= LOOKING_SECONDS - 0.5 * STEP) {
                puff.look_around(air);
            }
            match puff.setting {
                Setting::Outdoors => puff.counted = puff.amount(),
                _ => is_any_indoors = true,
            }
        }
        if !is_any_indoors && self.layers.all.len() == 0 {
            return;
        }

        let (Self { puffs, layers, spills, .. }, number) =
            (&mut *self, (clock.seconds() / f64::from(STEP)) as u64);
        let is_active = |bay: &Bay| {
            zone.keeps(&BoundingSphere {
                id: Id::from_key(0),
                center: bay.bounds().center(),
                radius: 0.5 * bay.size.length(),
            })
        };
        air.with_rooms(|rooms| {
            layers.list(|layer| is_active(&layer.bay));
            layers.follow_rooms(rooms, air.solids, |gas, bounds| {
                spills.push(Spill { gas, way: [bounds.center(); 2], size: bounds.half().length() });
            });
            let inside = puffs
                .iter_mut()
                .filter(|puff| !matches!(puff.setting, Setting::Outdoors | Setting::Fleeting));
            inside.for_each(|puff| puff.join_layer(layers, rooms, air.solids));
            layers.list(|layer| is_active(&layer.bay));
            let mut flow = Flow { layers, rooms, solids: air.solids, wind: indoors.wind, number };
            for index in 0..flow.layers.due.len() {
                spills.extend(flow.step(flow.layers.due[index]));
            }
        });
        self.puffs.retain(|puff| puff.age < puff.life);
        let mut spills = std::mem::take(&mut *self.spills);
        spills.drain(..).for_each(|spill| self.release(&spill, (air, number), &wind));
        *self.spills = spills;
    }

    fn release(
        &mut self,
        Spill { gas, way, size }: &Spill,
        (air, number): (&Airspace, u64),
        wind: impl Fn(Vec3) -> Vec3,
    ) {
        let Some((kind, source)) = gas.origin().filter(|_| gas.amount > 0.0) else { return };
        let radius = (0.6 * size).clamp(0.35, 4.0);
        let smoke = Smoke {
            amount: gas.amount.min(1.0e5),
            life: 7.0,
            radius: [radius, 2.0 * radius + 1.2],
            rise: 0.8 * gas.buoyancy().sqrt(),
            drift: 0.6,
            ..Smoke::chimney()
        };
        let seed = crate::math::Checksum::of((number, way[1])).to_bits() as u32;
        self.spawn_puff(&smoke, PuffSpawn::new((source, seed), kind, *way), air.solids, wind);
    }
}
