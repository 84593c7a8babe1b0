//! Gives the tier's few point lights to the fires that matter most.

use bevy::camera::visibility::RenderLayers;
use bevy::light::PointLightShadowMap;
use bevy::prelude::*;
use welter::{Limits, random};

use super::emitters::{EmitterKey, FireEmitter, FireEmitters};
use super::look::{FireLook, strength};
use crate::render::budget::{BudgetUse, Quality};
use crate::render::kernel::{CameraViews, Frame, layer_bits};
use crate::render::warm_up::Readiness;

/// A light fades out over this many real seconds before it goes to another fire, and there fades in as slowly.
const FADE_SECONDS: f32 = 0.35;
/// A fire that has a light ranks this many times as high, so that two alike do not pass one back and forth.
const HYSTERESIS: f32 = 1.6;
/// Only this many of the highest-ranked fires compete for a light.
const CANDIDATES: usize = 64;
/// A light's lumens for each m² of flame, at an exposure of 1.
const LUMENS: f32 = 150.0;
const COLOR: Color = Color::linear_rgb(1.0, 0.4, 0.12);

/// On each of the `PointLight`s that Welter keeps for fires. One that no fire has is hidden.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[require(PointLight, RenderLayers, Visibility::Hidden, Name::new("Welter's fire light"))]
#[doc(alias("flicker", "torch light"))]
pub struct FireLight {
    /// A light that comes from a scene file has no fire, and is free for the next.
    #[reflect(ignore)]
    emitter: Option<EmitterKey>,
    /// How far the light has faded in, from 0 to 1.
    fade: f32,
    casts_shadows: bool,
}

impl FireLight {
    fn emitter<'a>(&self, emitters: &'a FireEmitters) -> Option<&'a FireEmitter> {
        emitters.iter().find(|emitter| Some(emitter.key) == self.emitter)
    }
}

/// The fires that should have a light in this frame, best first, each with its rank.
struct Winners<'a>([Option<(f32, &'a FireEmitter)>; Limits::MAX_FIRE_LIGHTS]);

impl<'a> Winners<'a> {
    fn choose(emitters: &'a [FireEmitter], count: usize, has_light: impl Fn(&FireEmitter) -> bool) -> Self {
        let mut best = [None; Limits::MAX_FIRE_LIGHTS];
        for emitter in emitters.iter().take(CANDIDATES) {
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
) {
    let allowed = quality.fire_lights as usize;
    let has_light =
        |emitter: &FireEmitter| lights.iter().any(|(_, light)| light.emitter == Some(emitter.key));
    let count = if strength("light", look.light) > 0.0 { allowed } else { 0 };
    let winners = Winners::choose(&emitters, count, has_light);
    let unlit = winners.0.map(|winner| winner.map(|(_, it)| it).filter(|it| !has_light(it)));
    let (mut unlit, mut surplus) = (unlit.into_iter().flatten(), lights.count().saturating_sub(allowed));

    let step = time.delta_secs() / FADE_SECONDS;
    for (entity, mut light) in &mut lights {
        let has_won = winners.place_of(&light).is_some();
        light.fade = (light.fade + if has_won { step } else { -step }).clamp(0.0, 1.0);
        let is_free = light.emitter(&emitters).is_none() || (light.fade == 0.0 && !has_won);
        if is_free && surplus > 0 {
            surplus -= 1;
            *light = default();
            commands.entity(entity).try_despawn();
        } else if is_free {
            *light = FireLight { emitter: unlit.next().map(|emitter| emitter.key), ..default() };
        }
        light.casts_shadows = winners.place_of(&light).is_some_and(|place| place < look.shadows);
    }
    used.counts.is_winding_down |= surplus > 0;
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
        (&FireLight, &mut PointLight, &mut Visibility, &mut Transform, &mut RenderLayers),
        Without<Camera3d>,
    >,
    (emitters, look, cameras, frame): (Res<FireEmitters>, Res<FireLook>, CameraViews, Frame),
    (mut used, shadow_map): (ResMut<BudgetUse>, Res<PointLightShadowMap>),
) {
    let exposure = cameras.primary().and_then(|view| view.exposure.copied()).unwrap_or_default().exposure();
    let (gain, mut shadows) = (strength("light", look.light), 0);
    for (light, mut point, mut visibility, mut transform, mut layers) in lights {
        let Some(emitter) = light.emitter(&emitters).filter(|_| light.fade > 0.0) else {
            visibility.set_if_neq(Visibility::Hidden);
            continue;
        };
        visibility.set_if_neq(Visibility::Inherited);
        transform.set_if_neq(Transform::from_translation(emitter.position + Vec3::Y * 0.6 * emitter.height));
        if layer_bits(&layers) != emitter.layers {
            *layers = (0..64).filter(|layer| emitter.layers >> layer & 1 == 1).collect();
        }
        *point = PointLight {
            color: COLOR,
            intensity: LUMENS * gain * emitter.power * light.fade * flicker(emitter, frame.seconds())
                / exposure,
            range: 6.0 + 12.0 * emitter.height.sqrt(),
            radius: 0.3 * emitter.height,
            shadow_maps_enabled: light.casts_shadows,
            ..default()
        };
        used.counts.fire_lights += 1;
        shadows += u64::from(light.casts_shadows);
    }
    // A point light's shadow map is six faces of four-byte depths.
    used.gpu_memory.set("fire_shadows", shadows * 6 * 4 * (shadow_map.size as u64).pow(2));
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

/// Bevy compiles a mesh's shadow pipeline when a point light with shadows first reaches it. So during the warm-up, a
/// light that is too dim to see reaches every mesh.
pub(super) fn warm_shadows(
    mut commands: Commands,
    (look, readiness, cameras): (Res<FireLook>, Res<Readiness>, CameraViews),
    mut light: Local<Option<Entity>>,
) {
    match (*light, cameras.primary().filter(|_| look.shadows > 0 && !readiness.is_ready())) {
        (None, Some(view)) => {
            let dark = PointLight { intensity: 1.0e-6, range: 1.0e3, shadow_maps_enabled: true, ..default() };
            *light = Some(commands.spawn((dark, Transform::from_translation(view.eye()))).id());
        }
        (Some(old), None) => {
            commands.entity(old).try_despawn();
            *light = None;
        }
        _ => {}
    }
}
