//! The rain as this frame shows it, which is the same for all cameras.

use bevy::math::DVec3;
use bevy::prelude::*;

use super::look::RainLook;
use crate::render::budget::{BudgetUse, Quality};
use crate::render::gpu::make_depth_readable;
use crate::render::kernel::{Frame, rain_heaviness};
use crate::render::particles::Particles;

/// The rules' rain starts and stops at once, and the picture follows over this many seconds.
const EASING_SECONDS: f32 = 0.5;
/// The shares of the tier's particles that the streaks and the splashes of a downpour take.
const SHARES: [f32; 2] = [0.22, 0.03];
/// More streaks than this would only make a veil.
const MOST_STREAKS: f32 = 14_000.0;

#[derive(Resource, Default)]
pub struct Shower {
    /// Whether rain falls, or anything is still wet.
    pub is_drawn: bool,
    /// From 0 for no rain to 1 for a downpour.
    pub heaviness: f32,
    /// How much it dims sight, per metre.
    pub extinction: f32,
    pub streaks: u32,
    pub splashes: u32,
    /// How far the drops have gone.
    pub travel: DVec3,
    /// The game time of the last frame.
    seconds: f64,
}

pub fn update_shower(
    (mut shower, mut used, particles): (ResMut<Shower>, ResMut<BudgetUse>, Option<ResMut<Particles>>),
    (frame, look, quality): (Frame, Res<RainLook>, Res<Quality>),
    cameras: Query<&mut Camera3d>,
) {
    let (weather, shower) = (frame.state.weather(), &mut *shower);
    let passed = frame.seconds() - std::mem::replace(&mut shower.seconds, frame.seconds());
    shower.is_drawn = !weather.is_dry();
    if !shower.is_drawn {
        (shower.heaviness, shower.extinction) = (0.0, 0.0);
        return;
    }
    let follow = |old: f32, new: f32| {
        let eased = new.lerp(old, (-passed.abs() as f32 / EASING_SECONDS).exp());
        if new == 0.0 && eased < 1.0e-4 { 0.0 } else { eased }
    };
    shower.heaviness = follow(shower.heaviness, rain_heaviness(weather.rain()));
    let hides = f32::from(frame.state.couplings().rain_hides);
    shower.extinction = follow(shower.extinction, hides * weather.rain().extinction());
    shower.travel += weather.velocity().as_dvec3() * passed;
    let most = (quality.particles as f32).min(MOST_STREAKS / SHARES[0]) * f32::from(look.drops != 0.0);
    [shower.streaks, shower.splashes] = SHARES.map(|share| (share * most * shower.heaviness) as u32);
    particles.into_iter().for_each(|mut particles| particles.unpooled += shower.streaks + shower.splashes);
    used.shows_effects = true;
    make_depth_readable(cameras);
}
