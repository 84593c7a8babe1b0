//! The Gerstner formula (Gerstner, 1802), written once for floats, SIMD lanes and WGSL.
//!
//! The particle that rests at `p` on the mean level circles to
//!
//! ```text
//! p - Σ a d sin θ   horizontally,   Σ a cos θ   vertically,   where   θ = 2π (d·p / λ + phase).
//! ```

use std::f32::consts::TAU;

use crate::math::Real;

/// The particle above a point is found with this many Newton steps. At the steepness limit four leave an
/// error of under a millionth of a wavelength, and three are not enough.
pub(super) const NEWTON_STEPS: usize = 4;

/// One wave at one moment. Pairs are world X and Z.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct GerstnerTerm<R> {
    /// The direction over the wavelength, which gives turns of phase per metre.
    pub turns: [R; 2],
    pub direction: [R; 2],
    /// The phase at the origin, in turns.
    pub phase: R,
    /// The amplitude, in metres. Whatever damps a wave at one place, such as distance or a body's size,
    /// scales this.
    pub amplitude: R,
    /// The angular frequency, in radians per second.
    pub frequency: R,
}

impl<R: Real> GerstnerTerm<R> {
    /// Gives the amplitude times the sine, and times the cosine, of the phase at a point.
    #[inline(always)]
    pub fn scaled_sin_cos(&self, [x, z]: [R; 2]) -> (R, R) {
        let (sin, cos) = (self.turns[0] * x + self.turns[1] * z + self.phase).sin_cos_turns();
        (self.amplitude * sin, self.amplitude * cos)
    }

    /// The velocity that this wave gives a particle, from its [`scaled_sin_cos`](Self::scaled_sin_cos).
    #[inline(always)]
    pub fn velocity(&self, (sin, cos): (R, R)) -> [R; 3] {
        let forward = self.frequency * cos;
        [self.direction[0] * forward, self.frequency * sin, self.direction[1] * forward]
    }
}

/// The sums over all waves that place one particle and tilt the surface around it.
#[derive(Clone, Copy)]
pub(super) struct Particle<R> {
    /// The particle's displacement from its rest position.
    pub offset: [R; 3],
    /// How the water is squeezed horizontally: the XX, XZ and ZZ terms of the Jacobian, over -2π.
    pub pinch: [R; 3],
    /// The height's gradient with respect to the rest position, over -2π.
    pub tilt: [R; 2],
}

impl<R: Real> Particle<R> {
    #[inline(always)]
    pub fn at_rest(zero: R) -> Self {
        Self { offset: [zero; 3], pinch: [zero; 3], tilt: [zero; 2] }
    }

    #[inline(always)]
    pub fn plus(self, wave: &GerstnerTerm<R>, (sin, cos): (R, R)) -> Self {
        let ([dx, dz], [tx, tz]) = (wave.direction, wave.turns);
        let (cos_x, cos_z) = (dx * cos, dz * cos);
        Self {
            offset: [self.offset[0] - dx * sin, self.offset[1] + cos, self.offset[2] - dz * sin],
            pinch: [self.pinch[0] + tx * cos_x, self.pinch[1] + tz * cos_x, self.pinch[2] + tz * cos_z],
            tilt: [self.tilt[0] + tx * sin, self.tilt[1] + tz * sin],
        }
    }

    /// Multiplies a vector by the inverse of the horizontal Jacobian. The steepness limit keeps that matrix
    /// invertible.
    #[inline(always)]
    fn solve_jacobian(&self, [x, z]: [R; 2]) -> [R; 2] {
        let (one, tau) = (x.constant(1.0), x.constant(TAU));
        let (xx, xz, zz) = (one - tau * self.pinch[0], tau * self.pinch[1], one - tau * self.pinch[2]);
        let scale = one / (xx * zz - xz * xz);
        [(zz * x + xz * z) * scale, (xz * x + xx * z) * scale]
    }

    /// Takes one Newton step. Given the shift from a point to this particle's rest position, it gives a
    /// better shift to the rest position of the particle that is now above that point.
    #[inline(always)]
    pub fn newton_step(&self, shift: [R; 2]) -> [R; 2] {
        let step = self.solve_jacobian([shift[0] + self.offset[0], shift[1] + self.offset[2]]);
        [shift[0] - step[0], shift[1] - step[1]]
    }

    /// The surface's rise per metre along X and Z.
    #[inline(always)]
    pub fn slope(&self) -> [R; 2] {
        let minus_tau = self.tilt[0].constant(-TAU);
        self.solve_jacobian([minus_tau * self.tilt[0], minus_tau * self.tilt[1]])
    }
}

/// The upward unit normal of a surface with this slope.
#[inline(always)]
pub(super) fn normal<R: Real>([x, z]: [R; 2]) -> [R; 3] {
    let (zero, one) = (x.constant(0.0), x.constant(1.0));
    let y = one / (one + x * x + z * z).square_root();
    [zero - x * y, y, zero - z * y]
}

/// The share of their height that waves keep where the bed is `depth` under the level. `reach` is the sum
/// of their amplitudes, and `weight` is how far the depth counts, from 0 to 1.
///
/// The share is 1 at depths of three times the reach and more. In the shallows no trough goes much under the
/// bed, and the crests run a little way up the beach. It scales the height and not the sideways motion, so
/// the damped surface is as easy to invert as the free one.
#[inline(always)]
pub(crate) fn shore_gain<R: Real>(depth: R, reach: R, weight: R) -> R {
    /// Waves reach onto land that is at most this many metres over the level.
    const SWASH: f32 = 0.5;
    let of = |value| depth.constant(value);
    let swash = of(SWASH) * reach / (reach + of(2.0 * SWASH));
    let shallow =
        (of(1.0) - (depth + swash).positive_part() / (of(3.0) * reach + of(1.0e-6))).positive_part();
    of(1.0) - weight * shallow * shallow
}
