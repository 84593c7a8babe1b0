//! Number-like types, so that one formula serves a float, a SIMD vector and a shader expression.

use std::ops::{Add, Div, Mul, Sub};

/// A type that a formula can do arithmetic on.
pub(crate) trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// Gives `value` as this type. `self` supplies what the type needs to make one, such as a SIMD level, and
    /// its value is not read.
    fn constant(self, value: f32) -> Self;

    fn square_root(self) -> Self;

    /// The value where it is above zero, and zero elsewhere.
    fn positive_part(self) -> Self;

    /// Rounds to the nearest whole number, for magnitudes under 2²². Adding 1.5 × 2²³ pushes the fraction out
    /// of the float.
    #[inline(always)]
    fn nearest(self) -> Self {
        let shift = self.constant(12_582_912.0);
        (self + shift) - shift
    }

    /// Gives the sine and cosine of an angle in turns, within 2 × 10⁻⁶, from minimax polynomials over one
    /// turn.
    #[inline(always)]
    fn sin_cos_turns(self) -> (Self, Self) {
        const SIN: [f32; 6] = [6.283_182_6, -41.341_423, 81.596_18, -76.580_09, 41.205_353, -12.271_193_5];
        const COS: [f32; 6] = [0.999_999_2, -19.738_983, 64.928_73, -85.272_385, 58.793_957, -21.076_633];
        let turns = self - self.nearest();
        let square = turns * turns;
        (square.polynomial(SIN) * turns, square.polynomial(COS))
    }

    /// Evaluates a polynomial by Horner's rule. The constant term comes first.
    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: [f32; N]) -> Self {
        let mut sum = self.constant(coefficients[N - 1]);
        for index in (0..N - 1).rev() {
            sum = sum * self + self.constant(coefficients[index]);
        }
        sum
    }
}

/// One or more floats, each of which gets exactly the result that it would get alone.
pub(crate) trait Lanes: Real {
    const WIDTH: usize;

    /// Fills the lanes from a function of the lane's number.
    fn gather(self, lane: impl FnMut(usize) -> f32) -> Self;

    fn lane(&self, index: usize) -> f32;
}

impl Real for f32 {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn square_root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn positive_part(self) -> Self {
        if self > 0.0 { self } else { 0.0 }
    }
}

impl Lanes for f32 {
    const WIDTH: usize = 1;

    #[inline(always)]
    fn gather(self, mut lane: impl FnMut(usize) -> f32) -> Self {
        lane(0)
    }

    #[inline(always)]
    fn lane(&self, _: usize) -> f32 {
        *self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sine_and_cosine_agree_with_libm_over_many_turns() {
        for step in -40_000..40_000 {
            let turns = step as f32 / 4_099.0;
            let (sin, cos) = turns.sin_cos_turns();
            let (true_sin, true_cos) = libm::sincos(f64::from(turns) * std::f64::consts::TAU);
            assert!((f64::from(sin) - true_sin).abs() < 2e-6, "sine of {turns} turns");
            assert!((f64::from(cos) - true_cos).abs() < 2e-6, "cosine of {turns} turns");
        }
    }
}
