//! The height query as one would write it plainly: scalar, with the platform's sine, and with the
//! same four Newton steps.

use std::f32::consts::TAU;

use welter::SeaState;
use welter::glam::{Vec2, Vec3};

struct Wave {
    direction: Vec2,
    wavenumber: f32,
    amplitude: f32,
    frequency: f32,
    phase: f32,
}

pub struct ScalarWaves(Vec<Wave>);

impl ScalarWaves {
    pub fn new(sea: &SeaState) -> Self {
        let prepare = |wave: &welter::Wave| Wave {
            direction: wave.direction.normalize(),
            wavenumber: TAU / wave.wavelength,
            amplitude: wave.amplitude,
            frequency: (9.81 * TAU / wave.wavelength).sqrt(),
            phase: TAU * wave.phase,
        };
        Self(sea.waves().expect("the sea is valid").iter().map(prepare).collect())
    }

    pub fn advance(&mut self, seconds: f32) {
        for wave in &mut self.0 {
            wave.phase = (wave.phase - wave.frequency * seconds) % TAU;
        }
    }

    #[inline]
    fn angle(wave: &Wave, rest: Vec2) -> f32 {
        wave.wavenumber * wave.direction.dot(rest) + wave.phase
    }

    #[inline]
    fn rest_under(&self, point: Vec2) -> Vec2 {
        let mut rest = point;
        for _ in 0..4 {
            let (mut miss, mut jacobian) = (rest - point, Vec3::new(1.0, 0.0, 1.0));
            for wave in &self.0 {
                let ((sin, cos), d) = (Self::angle(wave, rest).sin_cos(), wave.direction);
                miss -= d * (wave.amplitude * sin);
                jacobian -=
                    Vec3::new(d.x * d.x, d.x * d.y, d.y * d.y) * (wave.amplitude * wave.wavenumber * cos);
            }
            let [xx, xz, zz] = jacobian.to_array();
            rest -= Vec2::new(zz * miss.x - xz * miss.y, xx * miss.y - xz * miss.x) / (xx * zz - xz * xz);
        }
        rest
    }

    pub fn height(&self, point: Vec2) -> f32 {
        let rest = self.rest_under(point);
        self.0.iter().map(|wave| wave.amplitude * Self::angle(wave, rest).cos()).sum()
    }
}
