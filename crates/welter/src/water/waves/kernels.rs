//! The loops that evaluate the Gerstner formula at many points, one point to each SIMD lane.
//!
//! A Gerstner wave moves the water sideways as well as up. So each loop first finds the particle that is now
//! above the point, and then evaluates that particle.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Surface;
use super::formula::{GerstnerTerm, NEWTON_STEPS, Particle, normal};
use super::sea_state::MAX_LIVE_WAVES;
use super::surface::{CELL, PlacedWave};
use crate::math::{Kernel, Lanes};
use crate::water::instance::MeanWater;

/// A place to read the water, and the size of the thing that is there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Probe {
    pub point: Vec3,
    /// The XX, XZ and ZZ covariance of the thing's volume, in m². Waves that fit inside average out.
    pub footprint: [f32; 3],
}

/// The water at a [`Probe`]. Its motion leaves out the current, and dies away with the probe's depth.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reading {
    pub height: f32,
    pub slope: Vec2,
    /// How fast the slope changes, per second.
    pub slope_rate: Vec2,
    pub velocity: Vec3,
    pub acceleration: Vec3,
    pub current: Vec3,
}

impl Reading {
    pub fn normal(&self) -> Vec3 {
        normal(self.slope.to_array()).into()
    }
}

/// Samples the water without its waves at up to eight points. For a uniform water `means` is right already,
/// and is left alone.
#[inline(always)]
fn sample_mean_water(surface: &Surface, points: impl Iterator<Item = Vec2>, means: &mut [MeanWater; 8]) {
    if !surface.instance.is_uniform() {
        means.iter_mut().zip(points).for_each(|(mean, point)| *mean = surface.mean_at(point));
    }
}

/// The waves as seen from one point in each lane.
struct WaveLanes<'a, L> {
    waves: &'a [PlacedWave],
    phases: [L; MAX_LIVE_WAVES],
    amplitudes: [L; MAX_LIVE_WAVES],
    zero: L,
}

impl<'a, L: Lanes> WaveLanes<'a, L> {
    #[inline(always)]
    fn new(surface: &'a Surface, zero: L) -> Self {
        let mut lanes = Self {
            waves: surface.waves(),
            phases: [zero; MAX_LIVE_WAVES],
            amplitudes: [zero; MAX_LIVE_WAVES],
            zero,
        };
        for (amplitude, wave) in lanes.amplitudes.iter_mut().zip(lanes.waves) {
            *amplitude = zero.constant(wave.term.amplitude);
        }
        lanes
    }

    /// Works out each wave's phase at the points. Whole cells are counted apart from the rest, in products
    /// that are exact, so a point kilometres away loses no precision.
    #[inline(always)]
    fn move_to(&mut self, x: L, z: L) {
        let of = |value| self.zero.constant(value);
        let (cell_x, cell_z) = ((x * of(1.0 / CELL)).nearest(), (z * of(1.0 / CELL)).nearest());
        let (x, z) = (x - cell_x * of(CELL), z - cell_z * of(CELL));
        for (phase, wave) in self.phases.iter_mut().zip(self.waves) {
            let coarse = cell_x * of(wave.coarse_turns[0]) + cell_z * of(wave.coarse_turns[1]);
            let fine = cell_x * of(wave.fine_turns[0]) + cell_z * of(wave.fine_turns[1]);
            let inside = x * of(wave.term.turns[0]) + z * of(wave.term.turns[1]);
            let turns = (coarse - coarse.nearest()) + fine + inside + of(wave.term.phase);
            *phase = turns - turns.nearest();
        }
    }

    /// Scales each wave by its mean over a footprint. For a box of length L that mean is
    /// sinc(L/λ); this follows its main lobe and has no side lobes, so slices cannot alias.
    #[inline(always)]
    fn average_over(&mut self, [xx, xz, zz]: [L; 3]) {
        let of = |value| self.zero.constant(value);
        for (amplitude, wave) in self.amplitudes.iter_mut().zip(self.waves) {
            let [x, z] = wave.term.turns;
            // A box's variance is L²/12, so `span` is (L/λ)².
            let span = xx * of(12.0 * x * x) + xz * of(24.0 * x * z) + zz * of(12.0 * z * z);
            let lobe = (of(1.0) - span).positive_part();
            *amplitude = of(wave.term.amplitude) * lobe * lobe;
        }
    }

    #[inline(always)]
    fn term(&self, index: usize) -> GerstnerTerm<L> {
        let (wave, zero) = (&self.waves[index].term, self.zero);
        GerstnerTerm {
            turns: [zero.constant(wave.turns[0]), zero.constant(wave.turns[1])],
            direction: [zero.constant(wave.direction[0]), zero.constant(wave.direction[1])],
            phase: self.phases[index],
            amplitude: self.amplitudes[index],
            frequency: zero.constant(wave.frequency),
        }
    }

    #[inline(always)]
    fn particle(&self, shift: [L; 2]) -> Particle<L> {
        let mut particle = Particle::at_rest(self.zero);
        for index in 0..self.waves.len() {
            let term = self.term(index);
            particle = particle.plus(&term, term.scaled_sin_cos(shift));
        }
        particle
    }

    /// Gives the shift from each point to the rest position of the particle that is now above it.
    #[inline(always)]
    fn shift_to_rest(&self) -> [L; 2] {
        let mut shift = [self.zero; 2];
        for _ in 0..NEWTON_STEPS {
            shift = self.particle(shift).newton_step(shift);
        }
        shift
    }
}

/// Fills lanes from up to `L::WIDTH` items. Lanes past the end repeat the last item.
#[inline(always)]
fn gather<L: Lanes, T>(zero: L, items: &[T], field: impl Fn(&T) -> f32) -> L {
    zero.gather(|lane| field(&items[lane.min(items.len() - 1)]))
}

pub(super) struct Heights<'a> {
    pub surface: &'a Surface,
    pub points: &'a [Vec2],
    pub heights: &'a mut [f32],
}

impl Kernel for Heights<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let (mut lanes, mut means) =
            (WaveLanes::new(self.surface, zero), [self.surface.instance.uniform(); 8]);
        for (points, heights) in self.points.chunks(L::WIDTH).zip(self.heights.chunks_mut(L::WIDTH)) {
            lanes.move_to(gather(zero, points, |point| point.x), gather(zero, points, |point| point.y));
            let rise = lanes.particle(lanes.shift_to_rest()).offset[1];
            sample_mean_water(self.surface, points.iter().copied(), &mut means);
            for (lane, out) in heights.iter_mut().enumerate() {
                *out = means[lane].level + means[lane].gain * rise.lane(lane);
            }
        }
    }
}

/// Reads the water at `probe(item)` for each item, and stores `result(reading)`.
pub(super) struct Readings<'a, In, Out, P, R> {
    pub surface: &'a Surface,
    pub items: &'a [In],
    pub results: &'a mut [Out],
    pub probe: P,
    pub result: R,
}

impl<In, Out, P: Fn(&In) -> Probe, R: Fn(Reading) -> Out> Kernel for Readings<'_, In, Out, P, R> {
    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let (probe, mut lanes) = (&self.probe, WaveLanes::new(self.surface, zero));
        let mut means = [self.surface.instance.uniform(); 8];
        for (items, results) in self.items.chunks(L::WIDTH).zip(self.results.chunks_mut(L::WIDTH)) {
            lanes.move_to(
                gather(zero, items, |item| probe(item).point.x),
                gather(zero, items, |item| probe(item).point.z),
            );
            lanes.average_over([
                gather(zero, items, |item| probe(item).footprint[0]),
                gather(zero, items, |item| probe(item).footprint[1]),
                gather(zero, items, |item| probe(item).footprint[2]),
            ]);
            let shift = lanes.shift_to_rest();
            let particle = lanes.particle(shift);
            let (rise, slope) = (particle.offset[1], particle.slope());
            sample_mean_water(self.surface, items.iter().map(|item| probe(item).point.xz()), &mut means);
            let height = zero.gather(|lane| means[lane].level) + zero.gather(|lane| means[lane].gain) * rise;
            let depth = (height - gather(zero, items, |item| probe(item).point.y)).positive_part();

            // The particle's motion is summed over the waves, at the probe's depth.
            let (mut velocity, mut acceleration, mut slope_rate) = ([zero; 3], [zero; 3], [zero; 2]);
            for (index, wave) in lanes.waves.iter().enumerate() {
                let mut term = lanes.term(index);
                // Orbits shrink with depth as exp(-k z), which is taken as one over the series of exp(k z).
                let wavenumber = zero.constant(wave.wavenumber);
                let growth = (wavenumber * depth).polynomial([1.0, 1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0]);
                term.amplitude = term.amplitude / growth;
                let (sin, cos) = term.scaled_sin_cos(shift);
                let now = term.velocity((sin, cos));
                // The derivative of a circular motion is that motion a quarter turn on.
                let next = term.velocity((zero - term.frequency * cos, term.frequency * sin));
                for axis in 0..3 {
                    velocity[axis] = velocity[axis] + now[axis];
                    acceleration[axis] = acceleration[axis] + next[axis];
                }
                slope_rate = [slope_rate[0] + wavenumber * now[0], slope_rate[1] + wavenumber * now[2]];
            }

            for (lane, out) in results.iter_mut().enumerate() {
                let pair = |[x, z]: &[L; 2]| Vec2::new(x.lane(lane), z.lane(lane));
                let triple = |[x, y, z]: &[L; 3]| Vec3::new(x.lane(lane), y.lane(lane), z.lane(lane));
                let mean = &means[lane];
                *out = (self.result)(Reading {
                    height: height.lane(lane),
                    slope: mean.slope + pair(&slope) * mean.gain + mean.gain_slope * rise.lane(lane),
                    slope_rate: pair(&slope_rate) * mean.gain,
                    velocity: triple(&velocity) * mean.gain,
                    acceleration: triple(&acceleration) * mean.gain,
                    current: mean.current,
                });
            }
        }
    }
}
