//! Gives the water in the nearest compartments an entity each, which is drawn as any other water is.
//!
//! Its mesh is one quad, which the shader cuts to the compartment's shape.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use welter::{CompartmentKind, Id};

use super::clipmap;
use super::drawn::{DrawnWater, InnerWater};
use super::enclosures::Enclosed;
use super::look::WaterLook;
use crate::game::{Flooding, WelterId, WelterState};
use crate::render::budget::Quality;
use crate::render::kernel::CameraViews;
use crate::render::warm_up::Readiness;

/// The most compartments whose water is drawn at once.
const MAX_DRAWN: usize = 12;
/// Water that is shallower than this many metres is not drawn.
const LEAST_DEPTH: f32 = 0.002;

/// On the entity that draws a compartment's water.
#[derive(Component)]
#[require(Transform, Visibility, RenderLayers, Aabb)]
pub(super) struct InnerSurface;

pub(super) fn show_inner_waters(
    mut commands: Commands,
    (state, quality, cameras): (Res<WelterState>, Res<Quality>, CameraViews),
    (mut readiness, mut meshes): (ResMut<Readiness>, ResMut<Assets<Mesh>>),
    compartments: Query<(Enclosed, &WelterId, &Flooding, Option<&WaterLook>), Without<InnerSurface>>,
    outer: Query<(&DrawnWater, &WaterLook), Without<InnerSurface>>,
    mut drawn: Query<
        (Entity, &DrawnWater, &mut WaterLook, &mut RenderLayers),
        (With<InnerSurface>, Without<Camera3d>),
    >,
    (mut due, mut had_any): (Local<Vec<(f32, Id, InnerWater)>>, Local<bool>),
) {
    // Where there is no other water, the shaders are compiled with the first compartment, even if that is dry.
    if !std::mem::replace(&mut *had_any, !compartments.is_empty()) && *had_any && outer.is_empty() {
        readiness.restart();
    }
    due.clear();
    for (shape, &WelterId(id), flooding, _) in &compartments {
        let (Ok(water), Ok(space)) = (state.waters().get(id), state.waters().compartment(id)) else {
            continue;
        };
        if shape.is_shown() && (flooding.depth > LEAST_DEPTH || !readiness.is_ready()) {
            let distance = cameras
                .main_active()
                .map(|view| view.eye().distance(water.position))
                .fold(f32::MAX, f32::min);
            let (is_closed, is_aboard) = (space.kind == CompartmentKind::Closed, space.body.is_some());
            due.push((
                distance - flooding.capacity.cbrt(),
                id,
                InnerWater { entity: shape.entity, is_closed, is_aboard },
            ));
        }
    }
    due.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    due.truncate(MAX_DRAWN);

    // The water looks as its compartment says, or else like the one that it has come from.
    let style = |id: Id, inner: InnerWater| {
        let (shape, .., own) = compartments.get(inner.entity).ok()?;
        let source = state.waters().compartment_origin(id).and_then(|it| it.1);
        let inherited = || outer.iter().find(|it| Some(it.0.id) == source).map(|it| it.1);
        Some((own.or_else(inherited).copied().unwrap_or_default(), shape.layers.unwrap_or_default()))
    };
    let (tier, ripple_size, mut mesh) = (quality.tier, [quality.ripple_grid, quality.simulations], None);
    for (entity, water, mut look, mut layers) in &mut drawn {
        mesh = Some(water.mesh.clone());
        let is_current = (water.tier, water.ripple_size) == (tier, ripple_size);
        let place = due.iter().position(|it| is_current && (it.1, Some(it.2)) == (water.id, water.inner));
        match place.map(|place| due.swap_remove(place)).and_then(|(_, id, inner)| style(id, inner)) {
            Some(wanted) => {
                look.set_if_neq(wanted.0);
                if *layers != *wanted.1 {
                    layers.clone_from(wanted.1);
                }
            }
            None => commands.entity(entity).try_despawn(),
        }
    }
    for &(_, id, inner) in &*due {
        let Some((look, layers)) = style(id, inner) else { continue };
        let mesh = mesh.get_or_insert_with(|| meshes.add(clipmap::quad())).clone();
        let water = DrawnWater {
            id,
            inner: Some(inner),
            tier,
            mesh: mesh.clone(),
            ripple_size,
            map: None,
            river: None,
            pace: 0.0,
        };
        commands.spawn((
            Name::new("Water in a compartment"),
            InnerSurface,
            water,
            Mesh3d(mesh),
            look,
            layers.clone(),
        ));
    }
}
