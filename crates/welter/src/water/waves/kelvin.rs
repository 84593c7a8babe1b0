//! Kelvin's wake behind a vessel at a steady speed, written once for floats and WGSL.
//!
//! By the method of stationary phase, two waves reach each point of a wedge with a half-angle of 19.47°: a transverse one and a divergent
//! one. At `x` behind the bow and `y` to one side, they run at the angles whose tangents are `(x ∓ √(x² - 8y²)) / 4y` to the track, and
//! they left it `(3x ± √(x² - 8y²)) / 2` behind the bow. Each node of a track gives the waves that left near it, so a wake bends with
//! its track and stays when its vessel has gone.

use std::f32::consts::TAU;

use super::sea_state::WAVE_GRAVITY;
use crate::math::Real;

/// The tangent of the wedge's half-angle, which is 1 / √8, and its cosine.
const WEDGE: f32 = 0.353_553_4;
const WEDGE_COSINE: f32 = 0.942_809;
/// A hull makes the highest waves where their wavenumber times this share of its length is 0.7, which is at about its own length.
const HULL_SHARE: f32 = 0.12;
/// A wake has no waves that are shorter than this many metres, since the mesh that draws it could not follow them.
const SHORTEST: f32 = 0.75;
/// The ridge along the wedge's edge widens for about this many metres behind the bow, and then keeps its width.
const RIDGE_LENGTH: f32 = 16.0;
/// No wave is more than this many times as high as its node's amplitude.
pub(super) const MOST_GAIN: f32 = 3.0;

/// One node of a track at one moment. Pairs are world X and Z.
#[derive(Clone, Copy, Debug)]
pub(super) struct KelvinSource<R> {
    /// The vessel's unit direction, and its speed through the water in m/s.
    pub direction: [R; 2],
    pub speed: R,
    /// The seconds since the bow passed the node, and those between that and the nodes before and after it.
    pub age: R,
    pub gaps: [R; 2],
    /// The scale of the waves, and the hull's length and beam, in metres.
    pub amplitude: R,
    pub length: R,
    pub beam: R,
}

#[inline(always)]
fn least<R: Real>(a: R, b: R) -> R {
    a - (a - b).positive_part()
}

impl KelvinSource<f32> {
    /// The same source in every lane.
    #[inline(always)]
    pub fn splat<R: Real>(&self, zero: R) -> KelvinSource<R> {
        let of = |value| zero.constant(value);
        KelvinSource {
            direction: [of(self.direction[0]), of(self.direction[1])],
            speed: of(self.speed),
            age: of(self.age),
            gaps: [of(self.gaps[0]), of(self.gaps[1])],
            amplitude: of(self.amplitude),
            length: of(self.length),
            beam: of(self.beam),
        }
    }
}

impl<R: Real> KelvinSource<R> {
    /// The waves fade out over this many metres outside the wedge.
    #[inline(always)]
    fn margin(&self) -> R {
        let of = |value| self.speed.constant(value);
        of(0.25) * self.beam
            + least(of(0.1 * TAU / WAVE_GRAVITY) * self.speed * self.speed, of(0.15) * self.length)
    }

    /// The node's waves lie on a ring that passes through the node, and whose centre is ahead of it. This gives the ring's radius and
    /// half its width.
    #[inline(always)]
    pub fn ring(&self) -> [R; 2] {
        let of = |value| self.speed.constant(value);
        let gap = self.gaps[0] + (self.gaps[1] - self.gaps[0]).positive_part();
        [of(0.25) * self.speed * self.age, of(1.15) * self.speed * gap + of(2.0) * self.margin()]
    }

    /// How strongly the hull makes waves of a wavenumber, from 0 to 1.
    #[inline(always)]
    pub fn response(&self, wavenumber: R) -> R {
        let of = |value| self.speed.constant(value);
        let scaled = wavenumber * of(HULL_SHARE) * self.length;
        let spread = of(1.0) + scaled * scaled;
        of(2.59) * scaled / (spread * spread.square_root())
    }

    /// Gives the rise of the surface at an offset from the node, and its slope along X and Z. Waves that are shorter than `blur` metres
    /// average out.
    #[inline(always)]
    pub fn rise(&self, offset: [R; 2], blur: R) -> [R; 3] {
        let of = |value| self.speed.constant(value);
        let (zero, one, [dx, dz], [radius, width]) = (of(0.0), of(1.0), self.direction, self.ring());
        let size = |value: R| value.positive_part() + (zero - value).positive_part();
        let (ahead, beside) = (offset[0] * dx + offset[1] * dz, offset[1] * dx - offset[0] * dz);
        let from_ring = size(((ahead - radius) * (ahead - radius) + beside * beside).square_root() - radius);
        let window = least(one, (of(8.0) - of(8.0) * from_ring / width).positive_part());

        // A point outside the wedge has the waves of its edge, which fade with the distance from that.
        let (behind, y) = (self.speed * self.age - ahead, size(beside));
        let x = behind.positive_part() + of(1.0e-3);
        let inner = least(y, of(WEDGE) * x) + of(1.0e-5);
        let root = (x * x - of(8.0) * inner * inner).positive_part().square_root();
        let (out, front) = ((y - inner) * of(WEDGE_COSINE), x - behind);
        let edge = (one - (out * out + front * front) / (self.margin() * self.margin())).positive_part();
        // Kelvin's pattern has a point at the stem and a crease along its edge, which no mesh could follow. So near the stem a point has
        // the waves of one that is farther out, and `core`, which is 0 on the edge and 1 on the track, stands in for the root's square.
        let (beam_squared, ridge) = (self.beam * self.beam, x * of(1.0 / RIDGE_LENGTH));
        let blunting = self.beam * beam_squared / (beam_squared + x * x);
        let (far, wide) = (x + blunting * of(1.0 / WEDGE), inner + blunting);
        let core = (one - of(8.0) * wide * wide / (far * far)).positive_part();
        let sum = far + far * core * (of(1.5) - of(0.5) * core);
        // The waves are highest along the edge, where the two kinds merge, and fade toward the middle of the hull.
        let merging = (one - core * core * (one + ridge * ridge)).positive_part();
        let (along, across) = (of(2.0) * behind / self.length - one, of(2.0) * y / self.beam);
        let clear =
            least(one, ((along * along + across * across).square_root() - of(0.3)).positive_part() / of(1.2));
        let envelope = self.amplitude
            * window
            * edge
            * edge
            * clear
            * clear
            * (of(3.0) - of(2.0) * clear)
            * (one + merging * merging * merging)
            / (one + x / self.length).square_root();
        let rounded_y = y * y / (y * y + of(0.0225) * beam_squared).square_root();

        let base = of(WAVE_GRAVITY) / (self.speed * self.speed);
        let blur = of(SHORTEST) + (blur - of(SHORTEST)).positive_part();
        // Each wave has the tangent of its angle to the track, the distance behind the bow at which it left that, and its lead in turns.
        let transverse = (of(2.0) * wide / sum, of(1.5) * x + of(0.5) * root, 0.0);
        let divergent = (least(sum / (of(4.0) * wide), of(30.0)), of(1.5) * x - of(0.5) * root, -0.25);
        let (mut rise, mut forward, mut outward) = (zero, zero, zero);
        for (tangent, left, lead) in [transverse, divergent] {
            let secant = (one + tangent * tangent).square_root();
            let wavenumber = base * secant * secant;
            // `late` is the seconds by which this wave left after the bow passed the node.
            let late = self.age - left / self.speed;
            let share =
                (one - late.positive_part() / self.gaps[1] - (zero - late).positive_part() / self.gaps[0])
                    .positive_part();
            let span = wavenumber * blur * of(1.0 / TAU);
            let lobe = (one - span * span).positive_part();
            let height = envelope * share * self.response(wavenumber) * lobe * lobe;
            let (sin, cos) =
                (base * secant * (behind - rounded_y * tangent) * of(1.0 / TAU) + of(lead)).sin_cos_turns();
            let steepness = height * sin * base * secant;
            (rise, forward, outward) =
                (rise + height * cos, forward + steepness, outward + steepness * tangent);
        }
        let sideways = outward * beside / (y + of(0.05) * self.beam);
        [rise, forward * dx - sideways * dz, forward * dz + sideways * dx]
    }
}
