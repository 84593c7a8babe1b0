//! Sources of smoke.

use bevy::prelude::*;
use welter::Subsystem;

use super::kernel::{
    AddToTick, AfterLoad, EntityMap, ErrorLog, Group, Parked, Placements, Registry, TickOrder, WantsId,
    WelterId, WelterState, WelterSystems, forward, owns, refill_entity_map,
};

const ORDER: TickOrder = TickOrder { rank: 500, name: "smoke" };

/// Gives off smoke from the entity's position, starting in its first tick. Its puffs outlive it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
#[doc(alias("SmokeEmitter", "SmokeGrenade"))]
pub struct Smoke(pub welter::Smoke);

impl Smoke {
    forward! { Smoke:
        const fn chimney();
        const fn grenade();
        const fn cannon();
        const fn muzzle();
    }
}

/// The entity of each source of smoke.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct SmokeEntities(EntityMap);

pub(super) fn register(registry: &mut Registry) {
    registry.component::<Smoke>().rolled_back().in_group(Group::NeedsSolids);
}

/// Keeps the sources of smoke in step with [`Smoke`]. Fires smoke without it.
#[derive(Clone, Copy, Debug, Default)]
pub struct SmokePlugin;

impl Plugin for SmokePlugin {
    fn build(&self, app: &mut App) {
        let in_use = |sources: Query<(), With<Smoke>>, state: Res<WelterState>| {
            !sources.is_empty() || state.smokes().source_count() > 0
        };
        let reconcile = reconcile_sources.run_if(owns(Subsystem::Smoke)).run_if(in_use);
        app.init_resource::<SmokeEntities>()
            .add_to_tick(ORDER, WelterSystems::Reconcile, reconcile)
            .add_systems(AfterLoad, refill_entity_map::<SmokeEntities, With<Smoke>>);
    }
}

fn reconcile_sources(
    (mut state, mut by_id): (ResMut<WelterState>, ResMut<SmokeEntities>),
    sources: Query<(Entity, &WelterId, &Smoke), Without<Parked>>,
    (placements, mut errors): (Placements, ErrorLog),
) {
    by_id.refill(sources.iter().map(|(entity, id, _)| (entity, id.0)));
    let smokes = state.smokes_mut();
    smokes.retain_active(|id| by_id.entity(id).is_some());
    for (entity, id, smoke) in sources.iter_many(by_id.entities()) {
        errors.check(entity, smokes.set_source(id.0, smoke, placements.of(entity).pose.position));
    }
}
