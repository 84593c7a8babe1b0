//! Lists the game's explosions as this frame shows them, each with the walls that it ends at, and throws their sparks.

use bevy::prelude::*;
use welter::{Explosion, Fireball, SolidFilter, Stops};

use super::look::{FireLook, strength};
use crate::render::kernel::{Fogs, Frame, HiddenFrom, Prober, Walls};
use crate::render::particles::{Burst, Particles};

/// An explosion that is first met older than this many seconds, as after a load, throws no sparks.
const FRESH_SECONDS: f32 = 0.25;
/// Its flames and its scorch stay within this many times the radius of its fireball.
pub const REACH: f32 = 1.7;

pub struct DrawnExplosion {
    pub explosion: Explosion,
    pub age: f32,
    pub walls: Walls,
    /// The cameras that must not show it. Once a team has perceived its scorch, that stays shown.
    pub hidden: HiddenFrom,
}

#[derive(Resource, Default, Deref)]
pub struct DrawnExplosions {
    #[deref]
    list: Vec<DrawnExplosion>,
    /// The last frame's.
    old: Vec<DrawnExplosion>,
}

pub(super) fn list_explosions(
    (mut drawn, mut particles): (ResMut<DrawnExplosions>, Option<ResMut<Particles>>),
    (frame, fogs, look): (Frame, Fogs, Res<FireLook>),
) {
    let DrawnExplosions { list, old } = &mut *drawn;
    std::mem::swap(list, old);
    list.clear();
    for &Fireball { explosion, age, .. } in frame.state.impacts().fireballs() {
        let (center, radius) = (explosion.position, explosion.fireball_radius());
        let known = old.iter().find(|it| it.explosion == explosion && it.age <= age + FRESH_SECONDS);
        let walls = known.map_or_else(
            || {
                let filter = SolidFilter::new(Stops::HEAT).with_ignore([explosion.source, None]);
                Prober::new(frame.state.solids(), 0).find(center, REACH * radius, &filter, &default())
            },
            |it| it.walls,
        );
        let hidden = match known.map(|it| it.hidden) {
            Some(HiddenFrom::NONE) => HiddenFrom::NONE,
            before => HiddenFrom(
                before.map_or(u8::MAX, |it| it.0) & fogs.hide_entity(None, false, (center, radius)).0,
            ),
        };
        if let Some(particles) = particles.as_mut().filter(|_| known.is_none() && age < FRESH_SECONDS) {
            particles
                .emit(Burst { hidden: Some(hidden), ..sparks(&explosion, strength("embers", look.embers)) });
        }
        list.push(DrawnExplosion { explosion, age: (age + frame.lead_seconds()).max(0.0), walls, hidden });
    }
}

fn sparks(explosion: &Explosion, share: f32) -> Burst {
    let (radius, speed) = (explosion.radius, 6.0 * explosion.radius.sqrt());
    Burst {
        seconds: 0.5 + 0.25 * radius.sqrt(),
        size: [0.02 * radius.sqrt(), 0.015],
        gravity: 0.8,
        drag: 1.4,
        streak: 0.035,
        color: LinearRgba::rgb(7.0, 2.6, 0.25),
        glow: 1.0,
        ..Burst::new(explosion.position, (share * 9.0 * radius.min(20.0)) as u32)
            .with_ring(0.0, 0.55 * speed)
            .with_velocity(Vec3::Y * 0.5 * speed, Vec3::new(0.2, 0.6, 0.2) * speed)
    }
}
