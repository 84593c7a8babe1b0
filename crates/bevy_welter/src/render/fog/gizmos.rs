//! Lines that show what the senses are doing.

use bevy::color::palettes::css::{CORNFLOWER_BLUE, GOLD, GRAY, LIME, ORANGE, ORANGE_RED, ORCHID, RED, WHITE};
use bevy::prelude::*;
use welter::{Actor, Cue, HearingEvent, Suspicion};

use super::fans::FogSystems;
use super::settings::FogOfWar;
use crate::game::{Heard, WelterState};
use crate::render::kernel::FogFans;

/// The colours of a suspicion, by its alertness.
const ALERTNESS: [Srgba; 4] = [WHITE, GOLD, ORANGE, RED];
/// The colours of a glimpse's distance, light, exposure, movement and gaze.
const FACTORS: [Srgba; 5] = [WHITE, GOLD, LIME, ORANGE_RED, ORCHID];
/// A noise that was heard is drawn for this many seconds.
const NOISE_SECONDS: f32 = 1.0;

/// The gizmo group of [`SightGizmoPlugin`]. Switch it in Bevy's `GizmoConfigStore`.
#[derive(Clone, Copy, Debug, Default, Reflect, GizmoConfigGroup)]
pub struct SightGizmos;

/// Draws the fogged cameras' fans, a line from each viewer to each target that it sees, the way that each noise came to a listener, and
/// each suspicion with what feeds it.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias("debug draw", "vision cone"))]
pub struct SightGizmoPlugin;

impl Plugin for SightGizmoPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<SightGizmos>().add_message::<Heard>().add_systems(
            PostUpdate,
            (draw_sight, draw_noises, draw_suspicions)
                .after(FogSystems)
                .before(bevy::gizmos::GizmoMeshSystems),
        );
    }
}

fn draw_sight(
    mut gizmos: Gizmos<SightGizmos>,
    state: Res<WelterState>,
    cameras: Query<&FogFans, With<FogOfWar>>,
) {
    for (_, fan) in cameras.iter().flat_map(FogFans::iter) {
        let end = |ray: usize| {
            fan.eye() + Vec3::new(fan.direction(ray).x, 0.0, fan.direction(ray).y) * fan.hit(ray)
        };
        (0..fan.rays()).for_each(|ray| gizmos.line(fan.eye(), end(ray), GOLD.with_alpha(0.08)));
        gizmos.linestrip((0..=fan.rays()).map(end), GOLD);
    }
    let perception = state.perception();
    for &(viewer, target) in perception.sightings() {
        if let (Ok(viewer), Ok(target)) = (perception.get(viewer), perception.get(target))
            && let Some(sight) = viewer.sight
        {
            gizmos
                .arrow(sight.eye(viewer.viewpoint().position), target.focus(), ORANGE_RED)
                .with_tip_length(0.6);
        }
    }
}

/// Draws a ball at each noise, and an arrow into the ear from where it arrived. A muffled one is grey.
fn draw_noises(
    mut gizmos: Gizmos<SightGizmos>,
    (mut heard, time): (MessageReader<Heard>, Res<Time>),
    (state, places): (Res<WelterState>, Query<&GlobalTransform>),
    mut recent: Local<Vec<(Entity, HearingEvent, f32)>>,
) {
    recent.extend(heard.read().map(|heard| (heard.listener, heard.event, NOISE_SECONDS)));
    recent.retain_mut(|(listener, event, left)| {
        let head = state.perception().get(event.listener).ok().map(Actor::head);
        let Some(ear) = head.or(places.get(*listener).ok().map(GlobalTransform::translation)) else {
            return false;
        };
        let color = if event.is_muffled { GRAY } else { CORNFLOWER_BLUE }.with_alpha(*left / NOISE_SECONDS);
        gizmos.arrow(ear + event.direction * (0.6 + 0.05 * event.margin).min(3.0), ear, color);
        gizmos.sphere(event.noise.position, 0.2, color);
        *left -= time.delta_secs();
        *left > 0.0
    });
}

/// Draws a post over each suspicious viewer's head, which is as high as it is sure, and a line to the place that it would search.
/// Beside the post stand the five factors of a glimpse.
fn draw_suspicions(mut gizmos: Gizmos<SightGizmos>, state: Res<WelterState>) {
    let suspicions = state.suspicions();
    for (actor, suspicion) in
        suspicions.viewers().filter_map(|id| state.perception().get(id).ok().zip(suspicions.strongest(id)))
    {
        let (foot, Suspicion { value, alertness, place, cue, .. }) =
            (actor.head() + Vec3::Y * 0.7, *suspicion);
        let mut post = |number: f32, share: f32, color: Srgba| {
            let foot = foot + Vec3::X * 0.1 * number;
            gizmos.line(foot, foot + Vec3::Y * share, color);
            gizmos.line(foot + Vec3::Y * share, foot + Vec3::Y, GRAY.with_alpha(0.3));
        };
        (0..4).for_each(|n| post(-0.2 * n as f32, value, ALERTNESS[alertness as usize]));
        if let Cue::Sight(it) = cue {
            let factors = [it.distance, it.light, it.exposure, it.movement, it.gaze];
            factors
                .into_iter()
                .zip(FACTORS)
                .zip(1..)
                .for_each(|((share, color), n)| post(n as f32, share, color));
        }
        let color = match cue {
            Cue::Sound(_) => CORNFLOWER_BLUE,
            Cue::Scent(_) => ORCHID,
            _ => ORANGE_RED,
        };
        gizmos.line(foot, place, color.with_alpha(0.4));
        gizmos.circle(
            Isometry3d::new(place + Vec3::Y * 0.05, Quat::from_rotation_arc(Vec3::Z, Vec3::Y)),
            0.5,
            color,
        );
    }
}
