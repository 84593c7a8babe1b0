//! Keeps game state's waters in step with the [`Water`] components.

use bevy::prelude::*;
use welter::{CompartmentKind, Subsystem};

use super::components::Water;
use super::floaters::FloaterEntities;
use super::flooding::Compartment;
use super::shore::BakedDepthMap;
use crate::game::kernel::{EntityMap, ErrorLog, Mirrored, Placements, Told, WelterId, WelterState};

/// The entity of each water, and of each compartment that can hold any.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct WaterEntities(EntityMap);

pub(super) fn reconcile_waters(
    mut state: ResMut<WelterState>,
    mut by_id: ResMut<WaterEntities>,
    waters: Query<(Entity, &WelterId, &Water, Option<&BakedDepthMap>)>,
    (placements, told): (Placements, Told),
    mut errors: ErrorLog,
) {
    by_id.refill(waters.iter().map(|(entity, id, ..)| (entity, id.0)));
    state.waters_mut().retain(|id| by_id.entity(id).is_some() || told.has_made(id));
    for (entity, id, water, baked) in waters.iter_many(by_id.entities()) {
        // A client takes all from the server but the depth map.
        let served = state.waters().get(id.0).ok().filter(|_| told.has_water(id.0)).cloned();
        let (mut carried, sea) = match &served {
            Some(served) => (served.carried(welter::Pose::IDENTITY), &served.sea),
            None => (water.carried(placements.of(entity).pose), &water.sea),
        };
        carried.depth_map = water.depth_map.clone().or_else(|| baked?.map().cloned());
        errors.check(entity, state.waters_mut().set_with_sea(id.0, carried, sea));
    }
}

/// Lists the compartments with the waters. A tub is its own compartment.
pub(super) fn list_all(
    (state, floaters, mut by_id): (Res<WelterState>, Res<FloaterEntities>, ResMut<WaterEntities>),
    own: Query<(Entity, &WelterId), Or<(With<Water>, With<Compartment>)>>,
) {
    let tubs = state
        .waters()
        .compartments()
        .filter(|(id, it)| it.body == Some(*id) && it.kind != CompartmentKind::Dry);
    let tubs = tubs.filter_map(|(id, _)| Some((floaters.entity(id)?, id)));
    by_id.refill(own.iter().map(|(entity, id)| (entity, id.0)).chain(tubs));
}

/// On an entity that Welter made, to draw a server's water for which the game has no entity.
#[derive(Component)]
pub(super) struct ProxyWater;

/// Spawns, updates and despawns the proxies, so that each water from a server has an entity.
pub(super) fn update_proxies(
    mut commands: Commands,
    (state, mirrored, told): (Res<WelterState>, Res<Mirrored>, Told),
    (own, proxies): (
        Query<&WelterId, (With<Water>, Without<ProxyWater>)>,
        Query<(Entity, &WelterId, &mut Water), With<ProxyWater>>,
    ),
) {
    let is_due = |id| {
        (mirrored.0.contains(&Subsystem::Water) || told.has_made(id)) && own.iter().all(|other| other.0 != id)
    };
    for (id, water) in state.waters().iter().filter(|&(id, _)| is_due(id)) {
        if proxies.iter().all(|(_, other, _)| other.0 != id) {
            commands.spawn((ProxyWater, WelterId(id), Water(water.clone())));
        }
    }
    for (entity, id, mut shown) in proxies {
        match state.waters().get(id.0).ok().filter(|_| is_due(id.0)) {
            Some(water) if shown.0 != *water => shown.0.clone_from(water),
            Some(_) => {}
            None => commands.entity(entity).try_despawn(),
        }
    }
}
