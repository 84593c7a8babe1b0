//! Adds up the light that reaches one point. The sum is in fixed point, so that the order of the lights does not matter.

use glam::Vec3;

use super::Lighting;
use crate::base::Id;
use crate::geometry::{SolidFilter, Solids, Stops};

/// Light is summed in whole units, of which this many make one lux.
const UNITS: f32 = 65_536.0;
/// A light counts as no nearer than this many metres.
const NEAREST: f32 = 0.25;
/// Solids this many metres away still cast the sun's shadow.
const SHADOW_REACH: f32 = 500.0;
/// Of a crowd of lights, this many of the brightest are tested for shadows, and stand for the others.
const TESTED: usize = 8;

/// How lit a place is.
#[doc(alias("light level", "illuminance", "light gem"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Illumination {
    /// The light that reaches it from all sides together, in lux.
    pub lux: f32,
    /// How bright that is, from 0 in the [dark](Lighting::dark_and_bright) to 1.
    pub level: f32,
}

/// A lamp or a flame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Emitter {
    /// The solids with this id, or that belong to it, do not shade it.
    pub id: Id,
    pub position: Vec3,
    pub candela: f32,
    pub range: f32,
}

pub(crate) struct LightSum<'a, F> {
    pub point: Vec3,
    solids: &'a Solids,
    /// The actor that is lit, whose own solids do not shade it.
    actor: Option<Id>,
    /// Gives the share of the light that gets through the air between two points.
    air: F,
    units: u64,
    /// The brightest of the crowd, from the brightest down, and the light of the whole crowd if nothing shaded it.
    brightest: [Option<(u64, Emitter)>; TESTED],
    crowd: u64,
}

impl<'a, F: Fn(Vec3, Vec3) -> f32> LightSum<'a, F> {
    pub fn new(point: Vec3, actor: Option<Id>, solids: &'a Solids, air: F) -> Self {
        Self { point, solids, actor, air, units: 0, brightest: [None; _], crowd: 0 }
    }

    /// Gives the share of the light that gets here from a place.
    fn passing(&self, from: Vec3, own: Option<Id>) -> f32 {
        let filter = SolidFilter::new(Stops::SIGHT).with_ignore([own, self.actor]);
        if self.solids.separates(self.point, from, &filter) {
            return 0.0;
        }
        self.solids.dimming(self.point, from, &filter) * (self.air)(self.point, from)
    }

    /// The inverse-square law, brought down to nothing at the range (Karis, "Real Shading in Unreal Engine 4", 2013).
    fn unshaded(&self, emitter: &Emitter) -> u64 {
        let square = emitter.position.distance_squared(self.point);
        let share = square / (emitter.range * emitter.range + 1.0e-9);
        let window = (1.0 - share * share).max(0.0);
        ((emitter.candela * window * window / square.max(NEAREST * NEAREST)).min(1.0e6) * UNITS) as u64
    }

    fn shaded(&self, units: u64, emitter: &Emitter) -> u64 {
        if units == 0 { 0 } else { (units as f32 * self.passing(emitter.position, Some(emitter.id))) as u64 }
    }

    pub fn add(&mut self, emitter: &Emitter) {
        self.units += self.shaded(self.unshaded(emitter), emitter);
    }

    /// Adds one of many small lights, such as the cells of a grass fire.
    pub fn add_to_crowd(&mut self, emitter: &Emitter) {
        let units = self.unshaded(emitter);
        self.crowd += units;
        let rank = |&(units, emitter): &(u64, Emitter)| {
            (units, emitter.position.to_array().map(|it| (it + 0.0).to_bits()))
        };
        let is_dimmer = |other: &Option<_>| other.as_ref().map(rank) < Some(rank(&(units, *emitter)));
        if is_dimmer(&self.brightest[TESTED - 1]) {
            let place = self.brightest.iter().position(is_dimmer).unwrap_or(0);
            self.brightest[place..].rotate_right(1);
            self.brightest[place] = Some((units, *emitter));
        }
    }

    /// Adds the light of the whole world, and gives the sum.
    pub fn finish(self, lighting: &Lighting) -> Illumination {
        let tested = self.brightest.iter().flatten();
        let [most, found] =
            tested.fold([0, 0], |[most, found], (units, it)| [most + units, found + self.shaded(*units, it)]);
        let crowd = self.crowd as f32 * found as f32 / most.max(1) as f32;
        let sky = self.point - lighting.sun_direction.normalize_or(Vec3::NEG_Y) * SHADOW_REACH;
        let sun = if lighting.sun > 0.0 { lighting.sun * self.passing(sky, None) } else { 0.0 };
        let lux = lighting.ambient + sun + (self.units as f32 + crowd) / UNITS;
        Illumination { lux, level: lighting.level(lux) }
    }
}
