//! Adds a depth prepass to each camera that may see water.

use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::ecs::change_detection::Tick;
use bevy::prelude::*;

use super::drawn::DrawnWater;
use crate::game::{WelterId, WelterState};
use crate::render::budget::{BudgetUse, ReadsScene};
use crate::render::kernel::CameraView;

/// On a camera that had no prepass: when it got Welter's. One that was inserted at another time is the game's own.
#[derive(Component)]
struct AddedPrepass(Option<Tick>);

fn prepass_since(camera: &EntityWorldMut) -> Option<Tick> {
    camera.get_change_ticks::<DepthPrepass>().map(|ticks| ticks.changed)
}

fn add_prepass(mut camera: EntityWorldMut) {
    if prepass_since(&camera).is_none() {
        let since = prepass_since(camera.insert(DepthPrepass));
        camera.insert(AddedPrepass(since));
    }
}

/// The prepass stays if the game has inserted its own, or if something else has come to require it, as TAA does.
fn remove_prepass(mut camera: EntityWorldMut) {
    let is_ours = camera
        .remove::<ReadsScene>()
        .take::<AddedPrepass>()
        .is_some_and(|added| added.0 == prepass_since(&camera));
    let known = camera.world().components();
    let is_required = (camera.archetype().iter_components().filter_map(|id| known.get_info(id)))
        .flat_map(|info| info.required_components().iter_ids())
        .any(|id| Some(id) == known.component_id::<DepthPrepass>());
    if is_ours && !is_required {
        camera.remove::<DepthPrepass>();
    }
}

pub(super) fn equip(
    mut commands: Commands,
    cameras: Query<(CameraView, Option<&mut ReadsScene>, Has<DepthPrepass>), With<Camera3d>>,
    waters: Query<(&WelterId, &InheritedVisibility, Option<&RenderLayers>), With<DrawnWater>>,
    (state, mut used): (Res<WelterState>, ResMut<BudgetUse>),
) {
    for (view, reads, has_prepass) in cameras {
        let shown = || {
            waters.iter().filter(|(_, visible, own)| {
                visible.get() && view.layers().intersects(own.unwrap_or_default())
            })
        };
        let is_seen =
            |id: &WelterId| state.waters().surface(id.0).is_ok_and(|surface| view.sees_water(surface));
        let new = ReadsScene {
            is_on_layers: shown().next().is_some(),
            is_in_view: view.is_drawing() && shown().any(|(id, ..)| is_seen(id)),
        };
        used.shows_effects |= new.is_in_view;
        if new.is_on_layers && !has_prepass {
            commands.entity(view.entity).queue_silenced(add_prepass);
        }
        match reads {
            Some(mut reads) => *reads = new,
            None if new.is_on_layers => _ = commands.entity(view.entity).try_insert(new),
            None => {}
        }
    }
}

/// A change of prepass makes Bevy compile every material again, so this waits until the level has gone.
pub(super) fn unequip(mut commands: Commands, cameras: Query<Entity, With<ReadsScene>>) {
    cameras.iter().for_each(|camera| _ = commands.entity(camera).queue_silenced(remove_prepass));
}
