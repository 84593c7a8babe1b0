//! One water's data for the shaders, as of one frame.

use std::f32::consts::TAU;

use bevy::math::{DVec2, DVec3};
use bevy::prelude::*;
use welter::{Blood, BloodPlume, Extent, Region, Surface, Tier, Water, WaveUniform};

use super::veil::{Dives, MAX_DIVES};
use super::{WaterLook, detail, grid};

pub(super) const MAX_REGIONS: usize = Water::MAX_DRY_REGIONS + 1;
/// Foam is left where a crest broke this share of the sea's period ago.
const FOAM_AGES: [f32; 4] = [0.0, 0.09, 0.2, 0.34];

/// The WGSL struct `Water`, which says what each field is.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct WaterUniform {
    waves: WaveUniform,
    earlier: WaveUniform,
    breaking: [[[f32; 4]; 2]; WaveUniform::MAX_WAVES],
    chop: [[[f32; 4]; 2]; detail::WAVELENGTHS.len()],
    regions: [[[f32; 4]; 2]; MAX_REGIONS],
    edges: [[f32; 4]; Water::MAX_CORNERS],
    dives: [[[f32; 4]; 2]; MAX_DIVES],
    plumes: [[f32; 4]; Blood::MAX_PLUMES],
    blood: [f32; 3],
    plume_count: u32,
    frame: [f32; 4],
    bounds: [f32; 4],
    color: [f32; 3],
    foam: f32,
    absorption: [f32; 3],
    caustics: f32,
    map_size: [f32; 2],
    map_rise: f32,
    cell: f32,
    shift: [f32; 2],
    clock: f32,
    frame_seconds: f32,
    wavelength: f32,
    whitecaps: f32,
    animate: f32,
    region_count: u32,
    sizes_drawn: u32,
    mirror_steps: u32,
    mirror: f32,
    padding: u32,
}

/// What a water's picture carries from frame to frame.
#[derive(Default)]
pub(super) struct Drift {
    /// The water's own time in the last frame.
    seconds: Option<f64>,
    /// How far the current has carried its patterns, in metres.
    carried: DVec2,
    /// How strongly the scene is mirrored. It comes and goes over a second when the tier changes.
    mirror: f32,
}

impl Drift {
    /// Moves on to a frame, and gives the water's time since the one before.
    pub fn advance(&mut self, surface: &Surface, river_pace: f32, tier: Tier) -> f32 {
        let passed = self.seconds.replace(surface.seconds()).map_or(0.0, |before| surface.seconds() - before);
        let flow = if surface.river().is_empty() { surface.current().xz() } else { Vec2::X * river_pace };
        self.carried = (self.carried + flow.as_dvec2() * passed).rem_euclid(DVec2::splat(detail::PERIOD));
        let (wanted, step) =
            (f32::from(tier > Tier::Performance), if passed > 0.0 { passed as f32 } else { 1.0 });
        self.mirror += (wanted - self.mirror).clamp(-step, step);
        passed.clamp(-1.0, 1.0) as f32
    }
}

impl WaterUniform {
    /// `surfaces` are this frame's and the last one's.
    pub fn new(
        water: &Water,
        [surface, earlier]: [&Surface; 2],
        (look, dives): (&WaterLook, &Dives),
        (drift, origin): (&Drift, DVec3),
        tier: Tier,
    ) -> Self {
        let is_river = !surface.river().is_empty();
        let anchor = if is_river { DVec2::ZERO } else { origin.xz() };
        let [low, high] = surface.bounds().unwrap_or([Vec3::splat(-1.0e30), Vec3::splat(1.0e30)]);
        let axis = water.direction.normalize();
        let mut uniform = Self {
            waves: WaveUniform::new(surface),
            earlier: WaveUniform::new(earlier),
            dives: dives.0,
            frame: [water.position.x, water.position.z, axis.x, axis.y],
            bounds: [low.x, low.z, high.x, high.z],
            color: look.color.to_linear().to_f32_array_no_alpha(),
            foam: look.foam,
            absorption: look.absorption(),
            caustics: look.caustics,
            map_size: water.depth_map.as_ref().map(|map| map.size().to_array()).unwrap_or_default(),
            map_rise: water.level,
            cell: grid::smallest_cell(tier),
            shift: (anchor - drift.carried).rem_euclid(DVec2::splat(detail::PERIOD)).as_vec2().to_array(),
            clock: (surface.seconds() / detail::PERIOD).rem_euclid(1.0) as f32,
            frame_seconds: (surface.seconds() - earlier.seconds()) as f32,
            animate: f32::from(water.animate),
            sizes_drawn: detail::sizes_drawn(tier),
            mirror_steps: [10, 10, 18][tier as usize] * u32::from(drift.mirror > 0.0),
            mirror: drift.mirror,
            ..bytemuck::Zeroable::zeroed()
        };
        uniform.add_sea(surface, look.chop, is_river);
        uniform.add_regions(water);
        uniform
    }

    /// `lead` is the seconds from the tick to this frame.
    pub fn add_blood<'a>(&mut self, plumes: impl Iterator<Item = &'a BloodPlume>, color: Vec3, lead: f32) {
        self.blood = color.to_array();
        for (slot, plume) in self.plumes.iter_mut().zip(plumes) {
            // It wells up over its first moments.
            let (place, grown) =
                (plume.position + plume.velocity * lead, (0.25 + 2.5 * (plume.age + lead)).min(1.0));
            *slot = [place.x, place.z, plume.radius() * grown, plume.strength()];
            self.plume_count += 1;
        }
    }

    fn add_sea(&mut self, surface: &Surface, chop: f32, is_river: bool) {
        let waves = || {
            surface
                .sizes()
                .map(|(wavelength, amplitude)| (wavelength, amplitude, TAU * amplitude / wavelength))
        };
        // Means, so that a blend of seas makes nothing jump.
        self.wavelength = TAU * surface.reach() / (surface.steepness() + 1.0e-9);
        self.whitecaps = ((surface.reach() - 0.45) / 5.0).clamp(0.0, 1.0).sqrt();
        let shortest =
            surface.steepness() / (waves().map(|(length, _, steep)| steep / length).sum::<f32>() + 1.0e-9);

        // A crest breaks where it is both high and steep. The weights give their sum a variance of 1.
        let variance: f32 = waves().map(|(_, amplitude, steepness)| 0.5 * amplitude * steepness).sum();
        for (slot, (wavelength, ..)) in self.breaking.iter_mut().zip(waves()) {
            let weight = (TAU / wavelength / (variance + 1.0e-12)).sqrt();
            let turns = FOAM_AGES
                .map(|age| Vec2::from_angle(TAU * age * (self.wavelength / wavelength).sqrt()) * weight);
            *slot = [turns.map(|turn| turn.x), turns.map(|turn| turn.y)];
        }

        /// The root mean square slope of each size of chop: on still water, on a river, and per root of steepness.
        const STILL: f32 = 0.012;
        const RIVER: f32 = 0.075;
        const WINDY: f32 = 0.095;
        let under =
            |longest: f32, wavelength: f32| (2.0 - 2.0 * wavelength / (longest + 1.0e-6)).clamp(0.0, 1.0);
        for (size, (slot, wavelength)) in self.chop.iter_mut().zip(detail::WAVELENGTHS).enumerate() {
            let least = if is_river { RIVER } else { STILL } * under(1.6, wavelength);
            // From afar, long chop takes over from the sea's few waves, whose pattern would repeat.
            let [near, far] = [shortest, 1.6 * self.wavelength].map(|longest| {
                chop * least.max(WINDY * surface.steepness().sqrt() * under(longest, wavelength))
            });
            *slot = [detail::chop(size, surface.seconds()), [near, far, wavelength, 0.0]];
        }
    }

    fn add_regions(&mut self, water: &Water) {
        let mut first = 0;
        for (index, (slot, region)) in self.regions.iter_mut().zip(water.regions()).enumerate() {
            let ([low, high], corners) = (region.bounds(), region.corners());
            for (edge, (a, b)) in
                self.edges[first..].iter_mut().zip(corners.iter().zip(corners.iter().cycle().skip(1)))
            {
                *edge = [a.x, a.y, b.x, b.y];
            }
            let (is_round, is_wet) = (
                matches!(region, Region::Circle { .. }),
                index == 0 && matches!(water.extent, Extent::Lake { .. }),
            );
            *slot = [
                [low.x, low.y, high.x, high.y],
                [first as f32, (first + corners.len()) as f32, is_round.into(), is_wet.into()],
            ];
            first += corners.len();
            self.region_count += 1;
        }
    }
}
