//! Sparks that fires throw into the wind.

use bevy::prelude::*;
use welter::random;

use super::hearths::{Hearths, layer_bits};
use super::look::{FireLook, strength};
use crate::render::frame::Frame;
use crate::render::particles::{Burst, Particles};
use crate::render::watcher::Watchers;

/// Only this many fires, of those that matter most, have embers.
const FIRES: usize = 32;
/// Embers in a second for each m² of flame.
const RATE: f32 = 11.0;

pub(super) fn throw_embers(
    particles: Option<ResMut<Particles>>,
    (hearths, look, watchers): (Res<Hearths>, Res<FireLook>, Watchers),
    (frame, time): (Frame, Res<Time>),
) {
    let Some(mut particles) = particles else { return };
    let (rate, layers) =
        (RATE * strength("embers", look.embers) * time.delta_secs(), layer_bits(&particles.layers));
    for hearth in hearths.iter().take(FIRES).filter(|hearth| hearth.layers & layers != 0) {
        let count = (rate * hearth.power + random((hearth.key, frame.seconds()))) as u32;
        if count > 0 {
            let clear =
                watchers.likely().map(|watcher| watcher.clearness(hearth.position)).fold(0.0, f32::max);
            let speed = 2.2 * hearth.height.sqrt();
            particles.emit(Burst {
                seconds: 1.2 + hearth.height.min(2.0),
                size: [0.035 * hearth.height.sqrt().min(1.3), 0.012],
                gravity: -0.09 * speed,
                drag: 1.3,
                swirl: speed,
                streak: 0.022,
                color: LinearRgba::new(6.0, 2.1, 0.1, clear),
                glow: 1.0,
                ..Burst::new(hearth.position + 0.2 * hearth.rise, count)
                    .with_ring(0.6 * hearth.radius, 0.4)
                    .with_velocity(Vec3::Y * speed, Vec3::new(0.3, 0.6, 0.3) * speed)
            });
        }
    }
}
