//! The tier's few point lights, given to the fires that matter most.

use bevy::camera::Exposure;
use bevy::camera::visibility::RenderLayers;
use bevy::light::PointLightShadowMap;
use bevy::prelude::*;
use welter::{Id, Limits, random};

use super::hearths::{Hearth, Hearths, layer_bits};
use super::look::{FireLook, strength};
use crate::render::budget::{BudgetUse, Quality};
use crate::render::frame::Frame;
use crate::render::watcher::Watchers;

const MOST: usize = Limits::MAX_FIRE_LIGHTS;
/// A light fades out over this many real seconds before it goes to another fire, and there fades in as slowly.
const FADE: f32 = 0.35;
/// A fire that has a light counts this many times as much, so that two alike do not pass one back and forth.
const TENURE: f32 = 1.6;
/// For each m² of flame, the lumens times the exposure.
const LUMENS: f32 = 150.0;
const COLOR: Color = Color::linear_rgb(1.0, 0.4, 0.12);

/// On each of the `PointLight`s that Welter keeps for fires. One that no fire has is hidden.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(opaque, Component, Clone, Debug)]
#[require(PointLight, RenderLayers, Visibility::Hidden, Name::new("Welter's fire light"))]
pub struct FireLight {
    hearth: Option<(Id, [u32; 2])>,
    fade: f32,
}

/// From about 0.7 to 1.2: a slow breath and a quick flutter.
fn flicker(hearth: &Hearth, seconds: f64) -> f32 {
    let wave = |rate: f64| {
        let (time, draw) = (seconds.abs() * rate, |step: u64| random((hearth.key, step)) - 0.5);
        draw(time as u64).lerp(draw(time as u64 + 1), SmoothStepCurve.sample_clamped(time.fract() as f32))
    };
    0.95 + 0.3 * wave(3.1) + 0.22 * wave(11.7)
}

pub(super) fn place_lights(
    mut commands: Commands,
    mut lights: Query<
        (Entity, &mut FireLight, &mut PointLight, &mut Visibility, &mut Transform, &mut RenderLayers),
        Without<Camera3d>,
    >,
    (hearths, look, watchers): (Res<Hearths>, Res<FireLook>, Watchers),
    (frame, time, quality): (Frame, Res<Time<Real>>, Res<Quality>),
    (mut used, shadow_map): (ResMut<BudgetUse>, Res<PointLightShadowMap>),
) {
    let (allowed, gain) = (quality.fire_lights as usize, strength("light", look.light));
    if !hearths.is_empty() && gain > 0.0 {
        (lights.count()..allowed).for_each(|_| _ = commands.spawn(FireLight::default()));
    }
    let has_light = |hearth: &Hearth| lights.iter().any(|(_, light, ..)| light.hearth == Some(hearth.key));
    let mut wanted: [Option<(f32, &Hearth)>; MOST] = [None; MOST];
    for hearth in hearths.iter().take(64).filter(|_| gain > 0.0) {
        let rank = hearth.rank * if has_light(hearth) { TENURE } else { 1.0 };
        if let Some(place) =
            wanted[..allowed].iter().position(|other| other.is_none_or(|(other, _)| rank > other))
        {
            wanted[place..allowed].rotate_right(1);
            wanted[place] = Some((rank, hearth));
        }
    }
    let mut waiting =
        wanted.map(|wanted| wanted.map(|(_, hearth)| hearth).filter(|hearth| !has_light(hearth)));

    let exposure =
        watchers.first().and_then(|watcher| watcher.exposure.copied()).unwrap_or(Exposure::default());
    let (mut surplus, mut shadows) = (lights.count().saturating_sub(allowed), 0);
    for (entity, mut light, mut point, mut visibility, mut transform, mut layers) in &mut lights {
        let place = |key| wanted.iter().flatten().position(|(_, hearth)| Some(hearth.key) == key);
        let step = time.delta_secs() / FADE;
        light.fade = (light.fade + if place(light.hearth).is_some() { step } else { -step }).clamp(0.0, 1.0);
        let mut hearth = hearths.iter().find(|hearth| Some(hearth.key) == light.hearth);
        if hearth.is_none() || (light.fade == 0.0 && place(light.hearth).is_none()) {
            if surplus > 0 {
                surplus -= 1;
                commands.entity(entity).try_despawn();
                visibility.set_if_neq(Visibility::Hidden);
                continue;
            }
            hearth = waiting.iter_mut().find_map(Option::take);
            *light = FireLight { hearth: hearth.map(|hearth| hearth.key), fade: 0.0 };
        }
        let Some(hearth) = hearth.filter(|_| light.fade > 0.0) else {
            visibility.set_if_neq(Visibility::Hidden);
            continue;
        };
        visibility.set_if_neq(Visibility::Inherited);
        used.counts.fire_lights += 1;
        if layer_bits(&layers) != hearth.layers {
            *layers = (0..64).filter(|layer| hearth.layers >> layer & 1 == 1).collect();
        }
        let shadow_maps_enabled = place(light.hearth).is_some_and(|place| place < look.shadows);
        shadows += u64::from(shadow_maps_enabled);
        *point = PointLight {
            color: COLOR,
            intensity: LUMENS * gain * hearth.power * light.fade * flicker(hearth, frame.seconds())
                / exposure.exposure(),
            range: 6.0 + 12.0 * hearth.height.sqrt(),
            radius: 0.3 * hearth.height,
            shadow_maps_enabled,
            ..default()
        };
        transform.set_if_neq(Transform::from_translation(hearth.position + Vec3::Y * 0.6 * hearth.height));
    }
    used.counts.is_winding_down |= surplus > 0;
    used.gpu_memory.set("fire_shadows", shadows * 6 * 4 * (shadow_map.size as u64).pow(2));
}

pub(super) fn drop_lights(mut commands: Commands, lights: Query<Entity, With<FireLight>>) {
    lights.iter().for_each(|light| commands.entity(light).try_despawn());
}

/// Transforms have been propagated already.
pub(super) fn move_lights(
    lights: Query<(&Transform, &mut GlobalTransform), (With<FireLight>, Changed<Transform>)>,
) {
    lights.into_iter().for_each(|(transform, mut placed)| *placed = (*transform).into());
}

/// Bevy compiles a point light's shadows for each mesh that one reaches, so during the warm-up a dark one reaches all.
pub(super) fn warm_shadows(
    mut commands: Commands,
    (look, readiness, watchers): (Res<FireLook>, Res<crate::render::Readiness>, Watchers),
    mut light: Local<Option<Entity>>,
) {
    match (*light, watchers.first().filter(|_| look.shadows > 0 && !readiness.is_ready())) {
        (None, Some(watcher)) => {
            let dark = PointLight { intensity: 1.0e-6, range: 1.0e3, shadow_maps_enabled: true, ..default() };
            *light = Some(commands.spawn((dark, Transform::from_translation(watcher.eye()))).id());
        }
        (Some(old), None) => {
            commands.entity(old).try_despawn();
            *light = None;
        }
        _ => {}
    }
}
