//! Sparks that fires throw into the wind.

use bevy::prelude::*;
use welter::random;

use super::emitters::FireEmitters;
use super::look::{FireLook, strength};
use crate::render::kernel::{CameraViews, Frame, layer_bits};
use crate::render::particles::{Burst, Particles};

/// Only this many fires, of those that matter most, have embers.
const FIRES: usize = 32;
/// A fire throws this many embers a second for each m² of flame.
const RATE: f32 = 11.0;

pub(super) fn throw_embers(
    particles: Option<ResMut<Particles>>,
    (emitters, look, cameras): (Res<FireEmitters>, Res<FireLook>, CameraViews),
    (frame, time): (Frame, Res<Time>),
) {
    let Some(mut particles) = particles else { return };
    let (rate, layers) =
        (RATE * strength("embers", look.embers) * time.delta_secs(), layer_bits(&particles.layers));
    for emitter in emitters.iter().take(FIRES).filter(|emitter| emitter.layers & layers != 0) {
        let count = (rate * emitter.power + random((emitter.key, frame.seconds()))) as u32;
        if count > 0 {
            let opacity =
                cameras.active_or_all().map(|view| view.fog_visibility(emitter.position)).fold(0.0, f32::max);
            let speed = 2.2 * emitter.height.sqrt();
            particles.emit(Burst {
                seconds: 1.2 + emitter.height.min(2.0),
                size: [0.035 * emitter.height.sqrt().min(1.3), 0.012],
                gravity: -0.09 * speed,
                drag: 1.3,
                swirl: speed,
                streak: 0.022,
                color: LinearRgba::new(6.0, 2.1, 0.1, opacity),
                glow: 1.0,
                hidden: Some(emitter.hidden),
                ..Burst::new(emitter.position + 0.2 * emitter.rise, count)
                    .with_ring(0.6 * emitter.radius, 0.4)
                    .with_velocity(Vec3::Y * speed, Vec3::new(0.3, 0.6, 0.3) * speed)
            });
        }
    }
}
