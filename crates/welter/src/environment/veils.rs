//! What dims light on its way between the solids: smoke, water and rain.

use std::any::Any;

use glam::Vec3;

use super::couplings::Couplings;
use crate::geometry::{Bounds, Rainfall, SolidFilter, Solids, Stops};
use crate::rain::Weather;
use crate::sight::{Air, CopyAir, LEAST_TRANSMITTANCE};
use crate::smoke::Smokes;
use crate::water::Waters;

/// An optical depth that is surely past the hiding one, whatever the rounding.
const SURELY_HIDDEN: f32 = 2.31;

/// Each is `None` unless there is some, and its coupling is on.
#[derive(Clone, Copy)]
pub(super) struct Veils<'a> {
    pub smokes: Option<&'a Smokes>,
    pub waters: Option<&'a Waters>,
    /// The rain, with its extinction.
    pub rain: Option<(Rainfall, f32)>,
}

/// Makes the [`Veils`] of an environment, and leaves its other fields free to be borrowed.
macro_rules! veils_of {
    ($env:expr) => {
        $crate::environment::veils::Veils::new(&$env.couplings, &$env.smokes, &$env.waters, &$env.weather)
    };
}

pub(super) use veils_of;

fn passing(depth: f32) -> f32 {
    if depth == 0.0 { 1.0 } else { libm::expf(-depth) }
}

impl<'a> Veils<'a> {
    pub fn new(couplings: &Couplings, smokes: &'a Smokes, waters: &'a Waters, weather: &Weather) -> Self {
        Self {
            smokes: Some(smokes).filter(|smokes| couplings.smoke_hides && !smokes.is_clear()),
            waters: Some(waters).filter(|waters| couplings.water_hides && !waters.is_empty()),
            rain: weather
                .drops()
                .filter(|_| couplings.rain_hides)
                .map(|drops| (drops, weather.rain().extinction())),
        }
    }

    pub fn is_clear(&self) -> bool {
        self.smokes.is_none() && self.waters.is_none() && self.rain.is_none()
    }

    /// The shares of the light that the water, the rain and the smoke let through, where `smoke` gives the last for a line in the air.
    /// Roofs are not looked for if a share of `enough` gets through without them.
    #[inline]
    fn shares(
        &self,
        [from, to]: [Vec3; 2],
        (solids, enough): (&Solids, f32),
        smoke: impl Fn(&Smokes, Vec3, Vec3) -> f32,
    ) -> [f32; 3] {
        let waters = self.waters.filter(|waters| waters.may_cover(Bounds::of(&[from, to])));
        let passage = waters.map(|waters| waters.passage(from, to));
        let (dry, water) = passage.map_or((Some([from, to]), 1.0), |it| (it.dry, passing(it.depth)));
        let Some([from, to]) = dry else { return [water, 1.0, 1.0] };
        if waters.is_some_and(|waters| waters.has_wave_between(from, to)) {
            return [0.0, 1.0, 1.0];
        }
        let smoke = self.smokes.map_or(1.0, |smokes| smoke(smokes, from, to));
        let rain = self.rain.filter(|_| smoke > 0.0).map_or(1.0, |(rain, extinction)| {
            let least = passing(extinction * from.distance(to));
            if water * least * smoke >= enough {
                return least;
            }
            passing(extinction * rain.wet_length(from, to, solids))
        });
        [water, rain, smoke]
    }

    /// The shares of the light that the water, the rain and the smoke let through.
    pub fn each(&self, from: Vec3, to: Vec3, solids: &Solids) -> [f32; 3] {
        let smoke = |smokes: &Smokes, from, to| smokes.transmittance_unchecked(from, to, solids);
        self.shares([from, to], (solids, f32::MAX), smoke)
    }

    pub fn transmittance(&self, from: Vec3, to: Vec3, solids: &Solids) -> f32 {
        self.each(from, to, solids).into_iter().product()
    }

    /// The same, but faster, since it only has to be on the right side of what is enough to see by.
    #[inline]
    pub fn sight(&self, from: Vec3, to: Vec3, solids: &Solids) -> f32 {
        let smoke = |smokes: &Smokes, from, to| smokes.transmittance_down_to(from, to, solids, SURELY_HIDDEN);
        let has_dimmers = solids.has_dimmers(&SolidFilter::new(Stops::SIGHT));
        let enough = if has_dimmers { f32::MAX } else { 1.01 * LEAST_TRANSMITTANCE };
        self.shares([from, to], (solids, enough), smoke).into_iter().product()
    }

    /// As [`transmittance`](Self::transmittance), but it may give 0 for under `least`.
    pub fn down_to(&self, from: Vec3, to: Vec3, solids: &Solids, least: f32) -> f32 {
        let smoke =
            |smokes: &Smokes, from, to| smokes.transmittance_down_to(from, to, solids, -libm::logf(least));
        self.shares([from, to], (solids, f32::MAX), smoke).into_iter().product()
    }
}

/// A copy of some veils. One that is not in use keeps its memory.
#[derive(Debug, Default)]
struct KeptVeils {
    smokes: Option<Smokes>,
    waters: Option<Waters>,
    has: [bool; 2],
    rain: Option<(Rainfall, f32)>,
}

impl KeptVeils {
    fn get(&self) -> Veils<'_> {
        Veils {
            smokes: self.smokes.as_ref().filter(|_| self.has[0]),
            waters: self.waters.as_ref().filter(|_| self.has[1]),
            rain: self.rain,
        }
    }
}

fn keep<T: Clone>(place: &mut Option<T>, value: Option<&T>) -> bool {
    match (place.as_mut(), value) {
        (Some(kept), Some(value)) => kept.clone_from(value),
        (None, _) => *place = value.cloned(),
        (Some(_), None) => {}
    }
    value.is_some()
}

impl CopyAir for Veils<'_> {
    fn copy_to(&self, place: &mut Option<Box<dyn Air>>) {
        let air: &mut dyn Any = &mut **place.get_or_insert_with(|| Box::new(KeptVeils::default()));
        if let Some(kept) = air.downcast_mut::<KeptVeils>() {
            kept.has = [keep(&mut kept.smokes, self.smokes), keep(&mut kept.waters, self.waters)];
            kept.rain = self.rain;
        }
    }
}

impl CopyAir for KeptVeils {
    fn copy_to(&self, place: &mut Option<Box<dyn Air>>) {
        self.get().copy_to(place);
    }
}

impl Air for KeptVeils {
    #[inline]
    fn sight_among(&self, solids: &Solids, from: Vec3, to: Vec3) -> f32 {
        self.get().sight(from, to, solids)
    }
}
