//! Lends a depth prepass to each camera that may see water.

use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::ecs::change_detection::Tick;
use bevy::prelude::*;

use super::surfaces::DrawnWater;
use crate::game::{WelterId, WelterState};
use crate::render::budget::{BudgetUse, ReadsScene};
use crate::render::watcher::Watcher;

/// On a camera that had no prepass: when it got Welter's. One that was inserted at another time is the game's own.
#[derive(Component)]
struct Lent(Option<Tick>);

fn prepass_since(camera: &EntityWorldMut) -> Option<Tick> {
    camera.get_change_ticks::<DepthPrepass>().map(|ticks| ticks.changed)
}

fn lend(mut camera: EntityWorldMut) {
    if prepass_since(&camera).is_none() {
        let since = prepass_since(camera.insert(DepthPrepass));
        camera.insert(Lent(since));
    }
}

/// It stays if something else has come to require it, as TAA does.
fn take_back(mut camera: EntityWorldMut) {
    let is_lent =
        camera.remove::<ReadsScene>().take::<Lent>().is_some_and(|lent| lent.0 == prepass_since(&camera));
    let known = camera.world().components();
    let is_required = (camera.archetype().iter_components().filter_map(|id| known.get_info(id)))
        .flat_map(|info| info.required_components().iter_ids())
        .any(|id| Some(id) == known.component_id::<DepthPrepass>());
    if is_lent && !is_required {
        camera.remove::<DepthPrepass>();
    }
}

pub(super) fn equip(
    mut commands: Commands,
    cameras: Query<(Watcher, Option<&mut ReadsScene>, Has<DepthPrepass>), With<Camera3d>>,
    waters: Query<(&WelterId, &InheritedVisibility, Option<&RenderLayers>), With<DrawnWater>>,
    (state, mut used): (Res<WelterState>, ResMut<BudgetUse>),
) {
    for (watcher, reads, has_prepass) in cameras {
        let shown = || {
            waters.iter().filter(|(_, visible, own)| {
                visible.get() && watcher.layers().intersects(own.unwrap_or_default())
            })
        };
        let is_seen =
            |id: &WelterId| state.waters().surface(id.0).is_ok_and(|surface| watcher.sees_water(surface));
        let new = ReadsScene {
            may: shown().next().is_some(),
            now: watcher.draws() && shown().any(|(id, ..)| is_seen(id)),
        };
        used.shows_effects |= new.now;
        if new.may && !has_prepass {
            commands.entity(watcher.entity).queue_silenced(lend);
        }
        match reads {
            Some(mut reads) => *reads = new,
            None if new.may => _ = commands.entity(watcher.entity).try_insert(new),
            None => {}
        }
    }
}

/// A change of prepass makes Bevy compile every material again, so this waits until the level has gone.
pub(super) fn unequip(mut commands: Commands, cameras: Query<Entity, With<ReadsScene>>) {
    cameras.iter().for_each(|camera| _ = commands.entity(camera).queue_silenced(take_back));
}
