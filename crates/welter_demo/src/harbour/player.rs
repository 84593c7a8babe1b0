//! The player, on foot and in the boat.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use welter::Pose;

use super::quay::BERTH;
use super::{Intent, Progress};
use crate::actors::{Floor, Health, Player, face, heading};
use crate::physics::{self, Bodies};

/// The player walks at this many m/s.
const SPEED: f32 = 4.5;
/// The player steps aboard from this near to the berth, in metres.
const REACH: f32 = 2.6;
/// This is a heat in kW/m² and a number of ticks. Above that heat, the player takes one hit in each such number of ticks.
const FIRE_DAMAGE: (f32, u64) = (20.0, 45);

pub fn walk(
    (intent, floor, time): (Res<Intent>, Res<Floor>, Res<Time>),
    mut progress: ResMut<Progress>,
    mut player: Single<&mut Transform, With<Player>>,
    solids: Query<&Solid>,
) {
    if !progress.is_aboard {
        floor.slide(&mut player, intent.walk * SPEED * time.delta_secs(), &solids);
        face(&mut player, intent.walk);
        progress.is_aboard = player.translation.xz().distance(BERTH.xz()) < REACH;
    }
}

/// The boat heads the way that the player would walk.
pub fn sail(
    (intent, progress): (Res<Intent>, Res<Progress>),
    player: Single<&Transform, With<Player>>,
    mut boat: Single<&mut Boat>,
) {
    let (ahead, wanted) = (heading(&player), intent.walk * f32::from(progress.is_aboard));
    let throttle = if wanted.dot(ahead) < -0.8 * wanted.length() { -1.0 } else { 0.8 } * wanted.length();
    **boat = boat.with_helm(throttle, (2.0 * ahead.perp_dot(wanted)).clamp(-1.0, 1.0));
}

pub fn ride(
    (progress, bodies): (Res<Progress>, Res<Bodies>),
    boats: Query<EntityRef, (With<Boat>, Without<Player>)>,
    mut player: Single<&mut Transform, With<Player>>,
) {
    if let Some(boat) = boats.get(bodies.0[0]).ok().and_then(physics::pose).filter(|_| progress.is_aboard) {
        let Pose { position, rotation } = boat.transform_pose(Pose::at(Vec3::new(0.0, 0.0, 1.0)));
        (player.translation, player.rotation) = (position, rotation);
    }
}

pub fn take_fire_damage(welter: Welter, mut player: Single<(&Transform, &mut Health), With<Player>>) {
    if welter.environment().tick().is_multiple_of(FIRE_DAMAGE.1)
        && welter.heat(player.0.translation + Vec3::Y * 0.5) > FIRE_DAMAGE.0
    {
        player.1.0 -= 1;
    }
}
