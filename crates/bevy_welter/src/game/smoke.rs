//! Sources of smoke.

use bevy::prelude::*;

use super::forward::forward;
use super::ids::{EntityMap, WantsId, call_roll};
use super::placement::Placements;
use super::reconnect::AfterLoad;
use super::tick::{Source, TickSchedule};
use super::{ErrorLog, Parked, WelterId, WelterState, WelterSystems};
use crate::metering::AddMetered;

/// Gives off smoke from the entity's position, starting in its first tick. Its puffs outlive it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
pub struct Smoke(pub welter::Smoke);

impl Smoke {
    forward! { Smoke:
        const fn chimney();
        const fn grenade();
    }
}

#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct SmokeEntities(EntityMap);

/// Keeps the sources of smoke in step with [`Smoke`]. Fires smoke without it.
#[derive(Clone, Copy, Debug, Default)]
pub struct SmokePlugin;

impl Plugin for SmokePlugin {
    fn build(&self, app: &mut App) {
        let in_use = |sources: Query<(), With<Smoke>>, state: Res<WelterState>| {
            !sources.is_empty() || state.smokes().source_count() > 0
        };
        let schedule = TickSchedule::of(app).0;
        let reconcile = reconcile_sources.run_if(in_use).in_set(Source::Smoke(WelterSystems::Reconcile));
        app.init_resource::<SmokeEntities>()
            .add_metered(schedule, reconcile)
            .add_systems(AfterLoad, call_roll::<SmokeEntities, With<Smoke>>);
    }
}

fn reconcile_sources(
    (mut state, mut roster): (ResMut<WelterState>, ResMut<SmokeEntities>),
    sources: Query<(Entity, &WelterId, &Smoke), Without<Parked>>,
    (placements, mut errors): (Placements, ErrorLog),
) {
    roster.refill(sources.iter().map(|(entity, id, _)| (entity, id.0)));
    let smokes = state.smokes_mut();
    smokes.retain_active(|id| roster.entity(id).is_some());
    for (entity, id, smoke) in sources.iter_many(roster.entities()) {
        errors.check(entity, smokes.set_source(id.0, smoke, placements.of(entity).pose.position));
    }
}
