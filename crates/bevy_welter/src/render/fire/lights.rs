//! Gives the tier's few point lights to the fires that matter most.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use welter::{Limits, random};

use super::emitters::{EmitterKey, FireEmitter, FireEmitters};
use super::enclosures::heat_filter;
use super::look::{FireLook, strength};
use super::shadows::{OwnLight, ShadowAllowance};
use crate::game::WelterState;
use crate::render::budget::{BudgetUse, Quality};
use crate::render::kernel::{CameraViews, EffectCutoff, Frame, HiddenFrom, Prober, Wall, Walls, layer_bits};

/// A light fades out over this many real seconds before it goes to another fire, and there fades in as slowly.
const FADE_SECONDS: f32 = 0.35;
/// A fire that has a light ranks this many times as high, so that two alike do not pass one back and forth.
const HYSTERESIS: f32 = 1.6;
/// Only this many of the highest-ranked fires compete for a light.
const CANDIDATES: usize = 64;
/// A light's lumens for each m² of flame, at an exposure of 1.
const LUMENS: f32 = 150.0;
/// A wall or a ceiling that is narrower than this many metres, such as a post, is not worth a shadow map.
const LEAST_WALL_WIDTH: f32 = 1.5;
/// A light looks for walls once in this many frames.
const WALL_FRAMES: u32 = 16;
const COLOR: Color = Color::linear_rgb(1.0, 0.4, 0.12);

/// On each of the `PointLight`s that Welter keeps for fires. One that no fire has is hidden.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[require(
    PointLight,
    OwnLight,
    RenderLayers,
    HiddenFrom,
    Visibility::Hidden,
    Name::new("Welter's fire light")
)]
#[doc(alias("flicker", "torch light"))]
pub struct FireLight {
    /// A light that comes from a scene file has no fire, and is free for the next.
    #[reflect(ignore)]
    emitter: Option<EmitterKey>,
    /// How far the light has faded in, from 0 to 1.
    fade: f32,
    /// Whether it is one of those that [`FireLook::shadows`] asks for.
    casts_shadows: bool,
    /// The walls that it would shine through, and the frames until it looks for them again.
    #[reflect(ignore)]
    walls: (Walls, u32),
    /// Where it is over its fire.
    #[reflect(ignore)]
    offset: Vec3,
    /// How far it reaches, in metres.
    #[reflect(ignore)]
    range: f32,
}

impl FireLight {
    fn emitter<'a>(&self, emitters: &'a FireEmitters) -> Option<&'a FireEmitter> {
        emitters.iter().find(|emitter| Some(emitter.key) == self.emitter)
    }

    /// The walls that the light would shine through from this world Y. It shines over the lower ones.
    fn walls(&self, height: f32) -> impl Iterator<Item = &Wall> {
        self.walls.0.iter().filter(move |wall| wall.width() >= LEAST_WALL_WIDTH && wall.top() > height)
    }
}

/// The fires that should have a light in this frame, best first, each with its rank.
struct Winners<'a>([Option<(f32, &'a FireEmitter)>; Limits::MAX_FIRE_LIGHTS]);

impl<'a> Winners<'a> {
    fn choose(
        emitters: impl Iterator<Item = &'a FireEmitter>,
        count: usize,
        has_light: impl Fn(&FireEmitter) -> bool,
    ) -> Self {
        let mut best = [None; Limits::MAX_FIRE_LIGHTS];
        for emitter in emitters.take(CANDIDATES) {
            let rank = emitter.rank * if has_light(emitter) { HYSTERESIS } else { 1.0 };
            let is_beaten = |other: &Option<(f32, _)>| other.is_none_or(|(other, _)| rank > other);
            if let Some(place) = best[..count].iter().position(is_beaten) {
                best[place..count].rotate_right(1);
                best[place] = Some((rank, emitter));
            }
        }
        Self(best)
    }

    /// Where a light's fire stands among the winners, if it is one.
    fn place_of(&self, light: &FireLight) -> Option<usize> {
        self.0.iter().flatten().position(|(_, emitter)| Some(emitter.key) == light.emitter)
    }
}

pub(super) fn spawn_lights(
    mut commands: Commands,
    (emitters, look, quality): (Res<FireEmitters>, Res<FireLook>, Res<Quality>),
    lights: Query<(), With<FireLight>>,
) {
    if strength("light", look.light) > 0.0 && !emitters.is_empty() {
        (lights.count()..quality.fire_lights as usize).for_each(|_| _ = commands.spawn(FireLight::default()));
    }
}

/// Fades each light in while its fire is among the winners, and out otherwise. A light that has gone dark moves to a
/// winner that has none, or is despawned if the tier allows fewer lights than there are.
pub(super) fn assign_lights(
    mut commands: Commands,
    mut lights: Query<(Entity, &mut FireLight)>,
    (emitters, look, quality): (Res<FireEmitters>, Res<FireLook>, Res<Quality>),
    (time, mut used): (Res<Time<Real>>, ResMut<BudgetUse>),
    (cameras, cutoffs): (CameraViews, Query<&EffectCutoff>),
) {
    let allowed = quality.fire_lights as usize;
    let has_light =
        |emitter: &FireEmitter| lights.iter().any(|(_, light)| light.emitter == Some(emitter.key));
    let count = if strength("light", look.light) > 0.0 { allowed } else { 0 };
    let cutoff =
        cameras.main().map(|view| cutoffs.get(view.entity).map_or(f32::MAX, |it| it.height)).reduce(f32::max);
    let shown = emitters.iter().filter(|emitter| !cutoff.is_some_and(|cutoff| emitter.position.y > cutoff));
    let winners = Winners::choose(shown, count, has_light);
    let unlit = winners.0.map(|winner| winner.map(|(_, it)| it).filter(|it| !has_light(it)));
    let (mut unlit, mut surplus) =
        (unlit.into_iter().flatten().peekable(), lights.count().saturating_sub(allowed));

    let step = time.delta_secs() / FADE_SECONDS;
    for (entity, mut light) in &mut lights {
        let has_won = winners.place_of(&light).is_some();
        light.fade = (light.fade + if has_won { step } else { -step }).clamp(0.0, 1.0);
        // A fireball is over in a moment, so it does not wait for a light to fade.
        let is_wanted = unlit.peek().is_some_and(|it| it.is_flash);
        let is_free = light.emitter(&emitters).is_none() || (!has_won && (light.fade == 0.0 || is_wanted));
        if is_free && surplus > 0 {
            surplus -= 1;
            *light = default();
            commands.entity(entity).try_despawn();
        } else if is_free {
            *light =
                FireLight { emitter: unlit.next().map(|it| it.key), fade: is_wanted.into(), ..default() };
        }
        light.casts_shadows = winners.place_of(&light).is_some_and(|place| place < look.shadows);
    }
    used.counts.is_winding_down |= surplus > 0;
}

fn range_of(emitter: &FireEmitter) -> f32 {
    6.0 + 12.0 * emitter.height.sqrt()
}

/// Finds the walls in each light's reach, and keeps the light under any ceiling.
pub(super) fn find_walls(
    lights: Query<&mut FireLight>,
    emitters: Res<FireEmitters>,
    state: Res<WelterState>,
) {
    for (mut light, turn) in lights.into_iter().zip(0..) {
        let Some(emitter) = light.emitter(&emitters) else { continue };
        if let Some(frames) = light.walls.1.checked_sub(1) {
            light.walls.1 = frames;
            continue;
        }
        let (filter, rise) = (heat_filter(emitter), Vec3::Y * 0.6 * emitter.height);
        let ceiling =
            state.solids().first_entry(emitter.center, emitter.position + 1.3 * rise, &filter).ok().flatten();
        light.offset =
            ceiling.map_or(rise, |ceiling| emitter.center.lerp(ceiling.point, 0.7) - emitter.position);
        // Past two thirds of its range a light is too faint to give a wall away.
        let (place, reach) = (emitter.position + light.offset, 0.66 * range_of(emitter));
        let walls =
            Prober::new(state.solids(), 0).without_floors().find(place, reach, &filter, &light.walls.0);
        light.walls = (walls, WALL_FRAMES + turn);
    }
}

/// A factor from about 0.7 to 1.2: one slow and one quick octave of value noise in time.
fn flicker(emitter: &FireEmitter, seconds: f64) -> f32 {
    let wave = |rate: f64| {
        let (time, draw) = (seconds.abs() * rate, |step: u64| random((emitter.key, step)) - 0.5);
        draw(time as u64).lerp(draw(time as u64 + 1), SmoothStepCurve.sample_clamped(time.fract() as f32))
    };
    0.95 + 0.3 * wave(3.1) + 0.22 * wave(11.7)
}

/// Gives each light its fire's place, layers and brightness, and hides the lights that are dark.
pub(super) fn update_lights(
    lights: Query<
        (
            &mut FireLight,
            &mut PointLight,
            &mut Visibility,
            &mut Transform,
            (&mut RenderLayers, &mut HiddenFrom),
        ),
        Without<Camera3d>,
    >,
    (emitters, look, cameras, frame): (Res<FireEmitters>, Res<FireLook>, CameraViews, Frame),
    (mut used, allowance, time): (ResMut<BudgetUse>, Res<ShadowAllowance>, Res<Time<Real>>),
) {
    let exposure = cameras.primary().and_then(|view| view.exposure.copied()).unwrap_or_default().exposure();
    let (gain, mut shadows) = (strength("light", look.light), 0);
    for (mut light, mut point, mut visibility, mut transform, (mut layers, mut hidden)) in lights {
        let Some(emitter) = light.emitter(&emitters).filter(|_| light.fade > 0.0) else {
            visibility.set_if_neq(Visibility::Hidden);
            continue;
        };
        visibility.set_if_neq(Visibility::Inherited);
        hidden.set_if_neq(emitter.hidden);
        transform.set_if_neq(Transform::from_translation(emitter.position + light.offset));
        // A light that has a wall in reach casts shadows. If there is no room for its map, it reaches only just past the nearest
        // wall that a camera can see behind.
        let casts_shadows = light.casts_shadows
            || (light.walls(transform.translation.y).next().is_some() && shadows < allowance.maps);
        let exposed = light
            .walls(transform.translation.y)
            .filter(|wall| !casts_shadows && cameras.main().any(|view| wall.is_seen_past(view.eye())));
        let gap = |wall: &Wall| wall.nearest_point(transform.translation).distance(transform.translation);
        let gaps = exposed.map(gap);
        let wanted = gaps.fold(range_of(emitter), |range, gap| range.min(gap + 0.3));
        let share = if light.range > 0.0 && !casts_shadows {
            (time.delta_secs() / FADE_SECONDS).min(1.0)
        } else {
            1.0
        };
        light.range = light.range.lerp(wanted, share);
        if layer_bits(&layers) != emitter.layers {
            *layers = (0..64).filter(|layer| emitter.layers >> layer & 1 == 1).collect();
        }
        *point = PointLight {
            color: COLOR,
            intensity: LUMENS * gain * emitter.power * light.fade * flicker(emitter, frame.seconds())
                / exposure,
            range: light.range,
            // A light's sphere would gleam on the far side of a wall that it reached through.
            radius: light.walls(transform.translation.y).map(gap).fold(0.6 * emitter.height, f32::min) / 2.0,
            shadow_maps_enabled: casts_shadows,
            shadow_map_near_z: 0.05,
            // Bevy's usual bias lets light under a thin wall.
            shadow_depth_bias: 0.01,
            ..default()
        };
        used.counts.fire_lights += 1;
        shadows += u64::from(casts_shadows);
    }
    used.gpu_memory.set("fire_shadows", shadows * allowance.bytes_each);
}

pub(super) fn despawn_lights(mut commands: Commands, lights: Query<Entity, With<FireLight>>) {
    lights.iter().for_each(|light| commands.entity(light).try_despawn());
}

/// Sets the lights' `GlobalTransform`s, since Bevy has already propagated transforms in this frame.
pub(super) fn propagate_lights(
    lights: Query<(&Transform, &mut GlobalTransform), (With<FireLight>, Changed<Transform>)>,
) {
    lights.into_iter().for_each(|(transform, mut global)| *global = (*transform).into());
}
