//! A water's surface at one moment: its waves, with the time and the origin folded into their phases.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use super::formula::GerstnerTerm;
use super::sea_state::{MAX_LIVE_WAVES, WAVE_GRAVITY, Wave};
use super::wake::{WAKE_SLOPE, Wake};
use crate::base::{Result, check_range, check_vector, clone_in_place};
use crate::geometry::Bounds;
use crate::math::SimdLevel;
use crate::water::instance::{MeanWater, WaterInstance};
use crate::water::{RiverSection, Water};

/// A position is split into whole cells of this many metres and a small rest, which keeps a far point's phase
/// precise.
pub(super) const CELL: f32 = 16.0;

/// A wave with time and the origin folded into its phase.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PlacedWave {
    pub term: GerstnerTerm<f32>,
    /// The wavenumber, in radians per metre.
    pub wavenumber: f32,
    /// The fraction of a turn per cell, in steps of 2⁻¹⁰ so that multiples of it are exact.
    pub coarse_turns: [f32; 2],
    /// The rest of the turns per cell, which `coarse_turns` leaves over.
    pub fine_turns: [f32; 2],
}

impl PlacedWave {
    fn new(wave: Wave, seconds: f64, origin: DVec2) -> Self {
        let direction = wave.direction.as_dvec2().normalize();
        let wavelength = f64::from(wave.wavelength);
        let turns = direction / wavelength;
        // The frequency follows the dispersion relation of deep water, ω² = g k.
        let frequency = (f64::from(WAVE_GRAVITY) * TAU / wavelength).sqrt();
        // Only the fraction of a turn matters, so whole turns are dropped from each term before it is
        // narrowed to f32.
        let fraction = |turns: f64| turns - libm::rint(turns);
        let per_cell = (turns * f64::from(CELL)).map(fraction);
        let coarse = (per_cell * 1024.0).map(libm::rint) / 1024.0;
        let phase = f64::from(wave.phase) + fraction(turns.dot(origin)) - fraction(frequency / TAU * seconds);
        Self {
            term: GerstnerTerm {
                turns: turns.as_vec2().to_array(),
                direction: direction.as_vec2().to_array(),
                phase: fraction(phase) as f32,
                amplitude: wave.amplitude,
                frequency: frequency as f32,
            },
            wavenumber: (TAU / wavelength) as f32,
            coarse_turns: coarse.as_vec2().to_array(),
            fine_turns: (per_cell - coarse).as_vec2().to_array(),
        }
    }
}

/// One water's surface at one moment. Points are world X and Z. A surface also answers for points past the
/// water's edge, so use [`Waters::at`](crate::Waters::at) to learn where a water is.
///
/// A batch of points gives exactly the same bits as asking for them one by one, and is much faster.
#[derive(Debug)]
pub struct Surface {
    waves: [PlacedWave; MAX_LIVE_WAVES],
    count: usize,
    reach: f32,
    pub(in crate::water) seconds: f64,
    pub(in crate::water) instance: WaterInstance,
    pub(in crate::water) simd: SimdLevel,
    pub(in crate::water) wakes: Vec<Wake>,
}

clone_in_place!(Surface { waves, count, reach, seconds, instance, simd, wakes });

impl Surface {
    /// The surface that a water has at a game time, seen from an origin. It needs no
    /// [`Environment`](crate::Environment), so it also serves waves that are only seen.
    pub fn new(water: &Water, seconds: f64, origin: DVec3) -> Result<Self> {
        let waves = water.sea.resolve()?;
        water.check(!waves.as_slice().is_empty())?;
        check_range("seconds", seconds as f32, -1.0e15..=1.0e15)?;
        check_vector("origin", origin.as_vec3(), 1.0e15)?;
        let mut surface = Self::flat(WaterInstance::new(water, None)?, SimdLevel::best());
        surface.place(waves.as_slice().iter().copied(), seconds, origin);
        Ok(surface)
    }

    pub(in crate::water) fn flat(instance: WaterInstance, simd: SimdLevel) -> Self {
        Self {
            waves: [PlacedWave::default(); MAX_LIVE_WAVES],
            count: 0,
            reach: 0.0,
            seconds: 0.0,
            instance,
            simd,
            wakes: Vec::new(),
        }
    }

    /// A copy that has no wakes, and so takes no memory.
    pub(in crate::water) fn without_wakes(&self) -> Self {
        Self { instance: self.instance.clone(), wakes: Vec::new(), ..*self }
    }

    /// Sets the waves for a time and an origin. Phases are reduced in f64, so neither a late time nor a
    /// distant origin costs precision.
    pub(crate) fn place(&mut self, waves: impl Iterator<Item = Wave>, seconds: f64, origin: DVec3) {
        (self.count, self.reach, self.seconds) = (0, 0.0, seconds);
        for (slot, wave) in self.waves.iter_mut().zip(waves) {
            *slot = PlacedWave::new(wave, seconds, origin.xz());
            slot.term.frequency *= f32::from(self.instance.animate);
            self.count += 1;
            self.reach += wave.amplitude;
        }
    }

    pub(super) fn waves(&self) -> &[PlacedWave] {
        &self.waves[..self.count]
    }

    /// The world Y of the surface without its waves, in metres. A river's heights count from it.
    pub fn level(&self) -> f32 {
        self.instance.level
    }

    /// The water's own time, in seconds. It is the game's time, less the time that the water has stood still.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The least and the greatest corner of a world box that the surface stays in, or `None` for an ocean.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        let [low, high] = self.instance.plan_bounds()?;
        let corners = [low, high, low.with_x(high.x), high.with_x(low.x)]
            .map(|corner| self.instance.frame.outside(corner));
        let ([low, high], [bottom, top]) = (
            [Vec2::min, Vec2::max].map(|pick| corners.into_iter().fold(corners[0], pick)),
            self.instance.levels(),
        );
        Some([Vec3::new(low.x, bottom, low.y) - self.reach, Vec3::new(high.x, top, high.y) + self.reach])
    }

    /// A river's cross-sections, from the source to the mouth. Other waters have none.
    pub fn river(&self) -> &[RiverSection] {
        self.instance.river_mesh.as_ref().map_or(&[], |river_mesh| &river_mesh.sections)
    }

    /// The water's steady flow, in m/s. A river's own stream is not included.
    pub fn current(&self) -> Vec3 {
        self.instance.current
    }

    /// The most that the waves can lift or lower the surface, in metres. A [wake](Self::wakes) adds to it.
    pub fn reach(&self) -> f32 {
        self.reach
    }

    /// The wavelength and the amplitude of each wave that the surface has now, in metres.
    pub fn sizes(&self) -> impl Iterator<Item = (f32, f32)> {
        self.waves().iter().map(|wave| (std::f32::consts::TAU / wave.wavenumber, wave.term.amplitude))
    }

    /// The sum of every wave's [`steepness`](Wave::steepness): 0 on still water, at most 0.8.
    pub fn steepness(&self) -> f32 {
        self.waves().iter().map(|wave| wave.term.amplitude * wave.wavenumber).sum()
    }

    /// Gives a bound on the surface's rise per metre over or under a box, for any water but a river. A shore adds less than 1 to
    /// it.
    pub(in crate::water) fn slope_bound(&self, area: Bounds) -> f32 {
        let of_wakes = if self.wake_reach(area) > 0.0 { WAKE_SLOPE } else { 0.0 };
        self.steepness() / (1.0 - self.steepness()) + f32::from(self.instance.depth_map.is_some()) + of_wakes
    }

    /// Whether the surface, or a side or the floor of its water, can come within `radius` metres of a point.
    #[inline]
    pub(in crate::water) fn may_reach(&self, point: Vec3, radius: f32) -> bool {
        let (instance, radius) = (
            &self.instance,
            radius + self.reach + self.wake_reach(Bounds::around(point, Vec3::splat(radius))),
        );
        let [low, high] = instance.levels();
        point.y <= high + radius
            && point.y >= instance.lowest_edge().unwrap_or(low) - radius
            && instance.plan_bounds().is_none_or(|[low, high]| {
                let local = instance.frame.inside(point.xz());
                local.cmpge(low - radius).all() && local.cmple(high + radius).all()
            })
    }

    pub(in crate::water) fn mean_at(&self, point: Vec2) -> MeanWater {
        self.instance.mean_at(point, self.reach)
    }

    /// The lowest and the highest that the waves can take the surface at a point.
    pub(in crate::water) fn height_range(&self, point: Vec2) -> [f32; 2] {
        let mean = self.mean_at(point);
        [mean.level - mean.gain * self.reach, mean.level + mean.gain * self.reach]
    }

    /// Whether any of the water moves, by waves or by a current.
    pub(crate) fn moves(&self) -> bool {
        self.instance.animate && (self.reach > 0.0 || self.flows())
    }

    pub(crate) fn flows(&self) -> bool {
        self.instance.current != Vec3::ZERO || (self.instance.animate && self.instance.river_mesh.is_some())
    }

    /// A bound on the waves' speed of flow at `depth` metres under the level, in m/s.
    pub(crate) fn max_flow_speed_at(&self, depth: f32) -> f32 {
        let speed = |wave: &PlacedWave| wave.term.amplitude * wave.term.frequency;
        self.waves().iter().map(|wave| speed(wave) * libm::expf(-wave.wavenumber * depth)).sum()
    }
}
