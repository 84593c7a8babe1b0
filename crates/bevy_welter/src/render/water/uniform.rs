//! One water's data for the shaders, as of one frame.

use std::f32::consts::TAU;

use bevy::math::{DVec2, DVec3};
use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use bytemuck::Zeroable;
use welter::{BloodPlume, Extent, Region, Surface, Tier, Water, WaveUniform};

use super::drawn::{InnerWater, MAX_SUBMERGED, SubmergedCamera, SubmergedCameras, owner_of};
use super::look::WaterLook;
use super::sky_cover::SkyUniform;
use super::{clipmap, detail};

/// A lake's outline is a region too.
pub const MAX_REGIONS: usize = Water::MAX_DRY_REGIONS + 1;
/// A water draws this many plumes of blood.
pub const MAX_PLUMES: usize = 48;
/// Foam is left where a crest broke this share of the sea's period ago.
const FOAM_AGES: [f32; 4] = [0.0, 0.09, 0.2, 0.34];

/// The bytes of a [`WaveUniform`], which the core lays out and declares in WGSL itself.
type WaveWords = [UVec4; size_of::<WaveUniform>() / size_of::<UVec4>()];

/// The WGSL struct `Breaking`.
#[derive(ShaderType, Zeroable)]
struct Breaking {
    cosines: Vec4,
    sines: Vec4,
}

/// The WGSL struct `Chop`.
#[derive(ShaderType, Zeroable)]
struct Chop {
    tiles: Vec2,
    phase: Vec2,
    near_slope: f32,
    far_slope: f32,
    wavelength: f32,
}

/// The WGSL struct `Region`.
#[derive(ShaderType, Zeroable)]
struct GpuRegion {
    low: Vec2,
    high: Vec2,
    first_edge: u32,
    end_edge: u32,
    is_round: u32,
    is_wet: u32,
}

/// The WGSL struct `Edge`.
#[derive(ShaderType, Zeroable)]
struct Edge {
    start: Vec2,
    end: Vec2,
}

/// The WGSL struct `Plume`.
#[derive(ShaderType, Zeroable)]
struct GpuPlume {
    center: Vec2,
    radius: f32,
    strength: f32,
}

/// The WGSL struct `Water`. `water.wgsl` describes its fields, and those of the structs in it.
#[derive(ShaderType, Zeroable)]
pub struct WaterUniform {
    waves: WaveWords,
    earlier: WaveWords,
    breaking: [Breaking; WaveUniform::MAX_WAVES],
    chop: [Chop; detail::WAVELENGTHS.len()],
    regions: [GpuRegion; MAX_REGIONS],
    edges: [Edge; Water::MAX_CORNERS],
    submerged: [SubmergedCamera; MAX_SUBMERGED],
    plumes: [GpuPlume; MAX_PLUMES],
    pub sky: SkyUniform,
    blood: Vec3,
    plume_count: u32,
    origin: Vec2,
    x_axis: Vec2,
    low: Vec2,
    high: Vec2,
    color: Vec3,
    foam: f32,
    absorption: Vec3,
    caustics: f32,
    map_size: Vec2,
    map_rise: f32,
    cell: f32,
    shift: Vec2,
    clock: f32,
    frame_seconds: f32,
    wavelength: f32,
    whitecaps: f32,
    animate: f32,
    region_count: u32,
    sizes_drawn: u32,
    ssr_steps: u32,
    ssr_strength: f32,
    pub rain: f32,
    owner: u32,
}

/// What a water's picture carries from frame to frame.
#[derive(Default)]
pub struct WaterHistory {
    /// The water's own time in the last frame.
    seconds: Option<f64>,
    /// How far the current has carried its patterns, in metres.
    carried: DVec2,
    /// The strength of screen-space reflections, which fade in or out over a second when the tier changes.
    ssr_strength: f32,
}

impl WaterHistory {
    /// Moves on to a frame, and gives the water's time since the one before.
    pub fn advance(&mut self, surface: &Surface, river_pace: f32, tier: Tier) -> f32 {
        let passed = self.seconds.replace(surface.seconds()).map_or(0.0, |before| surface.seconds() - before);
        let flow = if surface.river().is_empty() { surface.current().xz() } else { Vec2::X * river_pace };
        self.carried = (self.carried + flow.as_dvec2() * passed).rem_euclid(DVec2::splat(detail::PERIOD));
        let (wanted, step) =
            (f32::from(tier > Tier::Performance), if passed > 0.0 { passed as f32 } else { 1.0 });
        self.ssr_strength += (wanted - self.ssr_strength).clamp(-step, step);
        passed.clamp(-1.0, 1.0) as f32
    }
}

impl WaterUniform {
    /// `surfaces` are this frame's and the last one's.
    pub fn new(
        water: &Water,
        [surface, earlier]: [&Surface; 2],
        (look, submerged): (&WaterLook, &SubmergedCameras),
        (history, origin): (&WaterHistory, DVec3),
        tier: Tier,
    ) -> Self {
        let is_river = !surface.river().is_empty();
        let anchor = if is_river { DVec2::ZERO } else { origin.xz() };
        let [low, high] = surface.bounds().unwrap_or([Vec3::splat(-1.0e30), Vec3::splat(1.0e30)]);
        let mut uniform = Self {
            waves: bytemuck::cast(WaveUniform::new(surface)),
            earlier: bytemuck::cast(WaveUniform::new(earlier)),
            submerged: submerged.0,
            origin: water.position.xz(),
            x_axis: water.direction.normalize(),
            low: low.xz(),
            high: high.xz(),
            color: look.color.to_linear().to_vec3(),
            foam: look.foam,
            absorption: look.absorption(water),
            caustics: look.caustics,
            map_size: water.depth_map.as_ref().map(|map| map.size()).unwrap_or_default(),
            map_rise: water.level,
            cell: clipmap::smallest_cell(tier),
            shift: (anchor - history.carried).rem_euclid(DVec2::splat(detail::PERIOD)).as_vec2(),
            clock: (surface.seconds() / detail::PERIOD).rem_euclid(1.0) as f32,
            frame_seconds: (surface.seconds() - earlier.seconds()) as f32,
            // `wavelength` and `whitecaps` come from means over the waves, so that nothing jumps while one sea blends into
            // another.
            wavelength: TAU * surface.reach() / (surface.steepness() + 1.0e-9),
            whitecaps: ((surface.reach() - 0.45) / 5.0).clamp(0.0, 1.0).sqrt(),
            animate: f32::from(water.animate),
            sizes_drawn: detail::sizes_drawn(tier),
            ssr_steps: [10, 10, 18][tier as usize] * u32::from(history.ssr_strength > 0.0),
            ssr_strength: history.ssr_strength,
            ..Self::zeroed()
        };
        uniform.add_breaking(surface);
        uniform.add_chop(surface, look.chop, is_river);
        uniform.add_regions(water);
        uniform
    }

    /// Makes it the water of a compartment. That aboard a vessel is stirred by the roll, and has none of the sea's ripples.
    pub fn enclose(&mut self, inner: InnerWater, surface: &Surface, look: &WaterLook) {
        const STIRRED: f32 = 0.6;
        (self.owner, self.region_count) = (owner_of(inner.entity), 0);
        if inner.is_closed {
            self.sky = SkyUniform::roofed();
        }
        if inner.is_aboard {
            self.add_chop(surface, STIRRED * look.chop, true);
            self.animate = 0.0;
        }
    }

    /// Each plume comes with its distance from the nearest camera. `lead` is the seconds from the tick to this frame.
    pub fn add_blood(&mut self, plumes: &mut [(f32, BloodPlume)], color: Vec3, lead: f32) {
        // Of too many plumes the nearest are drawn. They fade toward the first that is not, so that none comes or goes at once.
        let mut limit = f32::INFINITY;
        if plumes.len() > MAX_PLUMES {
            limit = plumes.select_nth_unstable_by(MAX_PLUMES, |a, b| a.0.total_cmp(&b.0)).1.0.max(1.0e-3);
        }
        self.blood = color;
        for (slot, (distance, plume)) in self.plumes.iter_mut().zip(plumes) {
            let strength = plume.strength() * (8.0 * (1.0 - *distance / limit)).min(1.0);
            // A plume wells up over its first moments.
            let (place, grown) =
                (plume.position + plume.velocity * lead, (0.25 + 2.5 * (plume.age + lead)).min(1.0));
            *slot = GpuPlume { center: place.xz(), radius: plume.radius() * grown, strength };
            self.plume_count += 1;
        }
    }

    fn add_breaking(&mut self, surface: &Surface) {
        // A crest breaks where it is both high and steep. The weights give their sum a variance of 1.
        let variance: f32 = waves(surface).map(|(_, amplitude, steepness)| 0.5 * amplitude * steepness).sum();
        for (slot, (wavelength, ..)) in self.breaking.iter_mut().zip(waves(surface)) {
            let weight = (TAU / wavelength / (variance + 1.0e-12)).sqrt();
            let turns = FOAM_AGES
                .map(|age| Vec2::from_angle(TAU * age * (self.wavelength / wavelength).sqrt()) * weight);
            *slot =
                Breaking { cosines: turns.map(|turn| turn.x).into(), sines: turns.map(|turn| turn.y).into() };
        }
    }

    fn add_chop(&mut self, surface: &Surface, strength: f32, is_river: bool) {
        /// The root mean square slope of each size of chop: on still water, on a river, and per root of steepness.
        const STILL: f32 = 0.012;
        const RIVER: f32 = 0.075;
        const WINDY: f32 = 0.095;
        let shortest = surface.steepness()
            / (waves(surface).map(|(length, _, steepness)| steepness / length).sum::<f32>() + 1.0e-9);
        // This fades from 1 to 0 as a size of chop grows from half of `longest` to all of it.
        let under =
            |longest: f32, wavelength: f32| (2.0 - 2.0 * wavelength / (longest + 1.0e-6)).clamp(0.0, 1.0);
        for (size, (slot, wavelength)) in self.chop.iter_mut().zip(detail::WAVELENGTHS).enumerate() {
            let least = if is_river { RIVER } else { STILL } * under(1.6, wavelength);
            // From afar, long chop takes over from the sea's few waves, whose pattern would repeat.
            let [near_slope, far_slope] = [shortest, 1.6 * self.wavelength].map(|longest| {
                strength * least.max(WINDY * surface.steepness().sqrt() * under(longest, wavelength))
            });
            let (tiles, phase) = detail::chop(size, surface.seconds());
            *slot = Chop { tiles, phase, near_slope, far_slope, wavelength };
        }
    }

    fn add_regions(&mut self, water: &Water) {
        let mut first = 0;
        for (index, (slot, region)) in self.regions.iter_mut().zip(water.regions()).enumerate() {
            let ([low, high], corners) = (region.bounds(), region.corners());
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            for (edge, (&start, &end)) in self.edges[first..].iter_mut().zip(sides) {
                *edge = Edge { start, end };
            }
            *slot = GpuRegion {
                low,
                high,
                first_edge: first as u32,
                end_edge: (first + corners.len()) as u32,
                is_round: matches!(region, Region::Circle { .. }).into(),
                is_wet: (index == 0 && matches!(water.extent, Extent::Lake { .. })).into(),
            };
            first += corners.len();
            self.region_count += 1;
        }
    }
}

/// Each wave's length, amplitude and steepness.
fn waves(surface: &Surface) -> impl Iterator<Item = (f32, f32, f32)> {
    surface.sizes().map(|(wavelength, amplitude)| (wavelength, amplitude, TAU * amplitude / wavelength))
}
