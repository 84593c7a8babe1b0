//! Wounds, and the blood that they leave.

mod bodies;
mod components;
mod orders;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use welter::{Id, Subsystem};

use self::bodies::WoundedBodies;
pub use self::components::{BloodSettings, Stained, Wound, WoundCarrier};
pub(super) use self::orders::{attach_wound, spatter, spatter_from};
use super::kernel::{
    AddToTick, EntityMap, ErrorLog, Group, Parked, Placements, Registry, SolidEntities, TickOrder, Told,
    WelterId, WelterState, WelterSystems, owns,
};

const ORDER: TickOrder = TickOrder { rank: 600, name: "blood" };

pub(super) fn register(registry: &mut Registry) {
    registry.settings(Subsystem::Blood, |env| BloodSettings(*env.blood().settings()));
    registry.component::<Wound>().rolled_back().in_group(Group::NeedsSolids);
    registry.component::<WoundCarrier>().rolled_back().spawned_by_welter().despawned_if::<With<Disabled>>();
}

/// Keeps blood in step with [`Wound`]s and [`BloodSettings`]. While nothing bleeds, none of its systems run.
#[derive(Clone, Copy, Debug, Default)]
pub struct BloodPlugin;

impl Plugin for BloodPlugin {
    fn build(&self, app: &mut App) {
        let bleeds = |wounds: Query<(), With<Wound>>,
                      state: Res<WelterState>,
                      settings: Res<BloodSettings>| {
            !wounds.is_empty() || state.blood().wound_count() > 0 || *state.blood().settings() != settings.0
        };
        let has_news =
            |state: Res<WelterState>| state.blood().wound_count() + state.blood().stains().len() > 0;
        let reconcile = reconcile_wounds.run_if(owns(Subsystem::Blood)).run_if(bleeds);
        app.init_resource::<BloodSettings>()
            .add_message::<Stained>()
            .add_to_tick(ORDER, WelterSystems::Reconcile, reconcile)
            .add_to_tick(ORDER, WelterSystems::Publish, publish.run_if(has_news));
    }
}

fn reconcile_wounds(
    mut commands: Commands,
    (mut state, settings): (ResMut<WelterState>, Res<BloodSettings>),
    (wounds, bodies): (Query<(Entity, &WelterId, &Wound), Without<Parked>>, WoundedBodies),
    (placements, told, mut errors): (Placements, Told, ErrorLog),
    mut by_id: Local<EntityMap>,
) {
    let blood = state.blood_mut();
    if let Err(error) = blood.set_settings(&settings) {
        error_once!("Welter keeps the old `BloodSettings`: {error}");
    }
    by_id.refill(wounds.iter().map(|(entity, id, _)| (entity, id.0)));
    blood.retain_active(|id| by_id.entity(id).is_some() || told.has_made(id));
    for (entity, id, wound) in wounds.iter_many(by_id.entities()) {
        let (placement, mut wound) = (placements.of(entity), bodies.attach(entity, wound));
        wound.point *= placement.scale;
        wound.direction = placement.mirror(wound.direction);
        errors.check(entity, blood.set_wound(id.0, &wound.carried(placement.pose)));
        // The game knows nothing of a carrier, so Welter has to despawn one that was refused or whose body is disabled.
        if let Some(body) = bodies.carried_by(entity)
            && (blood.flow(id.0).is_err() || bodies.is_disabled(body))
        {
            blood.remove(id.0).ok();
            commands.entity(entity).try_despawn();
        }
    }
}

/// Sends the new stains, and removes the wounds that have clotted.
fn publish(
    mut commands: Commands,
    (mut state, solids): (ResMut<WelterState>, Res<SolidEntities>),
    wounds: Query<(Entity, &WelterId, Has<WoundCarrier>), (With<Wound>, Without<Parked>)>,
    mut stained: MessageWriter<Stained>,
) {
    let entity_of = |solid: Option<Id>| solids.entity(solid?);
    stained.write_batch(
        state.blood().stains().iter().map(|&stain| Stained { entity: entity_of(stain.solid), stain }),
    );
    for (entity, id, is_carrier) in &wounds {
        if state.blood().flow(id.0) == Ok(0.0) {
            state.blood_mut().remove(id.0).ok();
            let mut entity = commands.entity(entity);
            if is_carrier { entity.try_despawn() } else { _ = entity.try_remove::<Wound>() }
        }
    }
}
