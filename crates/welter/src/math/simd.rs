//! Runs a kernel on the widest instructions that the CPU has, chosen at run time.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use super::{Lanes, Real};

/// An instruction set for batched work. Every level gives the same bits; only speed differs.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel {
    name: &'static str,
    level: Option<Level>,
}

impl SimdLevel {
    /// The level that works on one float at a time.
    pub const SCALAR: Self = Self { name: "scalar", level: None };

    /// The fastest level that this CPU runs.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::SCALAR)
    }

    /// Every level that this CPU runs, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let detected = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("sse2", detected.as_sse2().map(Level::Sse2)),
            ("sse4.2", detected.as_sse4_2().map(Level::Sse4_2)),
            ("avx2", detected.as_avx2().map(Level::Avx2)),
            ("avx512", detected.as_avx512().map(Level::Avx512)),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [(
            if cfg!(target_arch = "aarch64") { "neon" } else { "simd128" },
            (!detected.is_fallback()).then_some(detected),
        )];
        let vector = levels.into_iter().filter_map(|(name, level)| level.map(|_| Self { name, level }));
        std::iter::once(Self::SCALAR).chain(vector)
    }

    /// The level's short name, such as `avx2`.
    pub fn name(self) -> &'static str {
        self.name
    }

    pub(crate) fn run(self, kernel: impl Kernel) {
        match self.level {
            Some(level) => dispatch!(level, simd => kernel.run(f32x8::splat(simd, 0.0))),
            None => kernel.run(0.0_f32),
        }
    }
}

impl Default for SimdLevel {
    fn default() -> Self {
        Self::best()
    }
}

/// A loop written once for any number of lanes. `run` and all that it calls must be
/// `#[inline(always)]`, or they are compiled without the chosen instructions.
pub(crate) trait Kernel {
    fn run<L: Lanes>(self, zero: L);
}

impl<S: Simd> Real for f32x8<S> {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn square_root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn positive_part(self) -> Self {
        let zero = self.constant(0.0);
        self.simd_gt(zero).select(self, zero)
    }
}

impl<S: Simd> Lanes for f32x8<S> {
    const WIDTH: usize = 8;

    #[inline(always)]
    fn gather(self, lane: impl FnMut(usize) -> f32) -> Self {
        Self::from_fn(self.simd, lane)
    }

    #[inline(always)]
    fn lane(&self, index: usize) -> f32 {
        self[index]
    }
}
