//! Keeps the buoyancy batch in step with the bodies and sensors.

use bevy::prelude::*;
use welter::{BodyMotion, Environment, Id, WaterDrag};

use super::boats::Boat;
use super::components::{Buoyancy, WaterSensor};
use super::displacement::ComputedDisplacement;
use crate::game::kernel::{EntityMap, ErrorLog, Parked, Placements, WelterId, WelterState};

/// The entity of each body and sensor in the batch.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct FloaterEntities(EntityMap);

pub(super) fn reconcile_floaters(
    mut state: ResMut<WelterState>,
    mut by_id: ResMut<FloaterEntities>,
    floaters: Query<
        (Entity, &WelterId, &ComputedDisplacement, Option<&Buoyancy>, Option<&Boat>),
        Without<Parked>,
    >,
    placements: Placements,
    mut errors: ErrorLog,
) {
    let measured = floaters.iter().filter(|(_, _, computed, ..)| computed.get().is_some());
    by_id.refill(measured.map(|(entity, id, ..)| (entity, id.0)));
    let batch = state.buoyancy_mut();
    batch.retain_active(|id| by_id.entity(id).is_some());
    for (entity, id, computed, buoyancy, boat) in floaters.iter_many(by_id.entities()) {
        if let Some(displacement) = computed.get() {
            let default_drag = if boat.is_some() || computed.hull().is_some() {
                WaterDrag::HULL
            } else {
                WaterDrag::DEFAULT
            };
            let boat = boat.map(|&Boat(mut boat)| {
                boat.propeller *= placements.of(entity).scale;
                boat
            });
            let set = batch.set(id.0, displacement, buoyancy.map_or(default_drag, |buoyancy| buoyancy.drag));
            errors.check(entity, set.and_then(|()| batch.set_boat(id.0, boat.as_ref())));
        }
    }
}

/// Says where a body or sensor is. One whose motion is refused is taken out of this tick, so that it is not pushed from an old
/// pose.
pub(crate) fn report_motion(
    env: &mut Environment,
    entity: Entity,
    id: Id,
    motion: &BodyMotion,
    errors: &mut ErrorLog,
) {
    let result = env.buoyancy_mut().report(id, motion);
    // If it is not in the batch, the reason for that has been logged already.
    if result.is_err() && env.buoyancy_mut().remove(id).is_ok() {
        errors.check(entity, result);
    }
}

pub(super) fn report_sensors(
    mut state: ResMut<WelterState>,
    sensors: Query<(Entity, &WelterId, &ComputedDisplacement), (With<WaterSensor>, Without<Parked>)>,
    placements: Placements,
    mut errors: ErrorLog,
) {
    for (entity, id, _) in sensors.iter().filter(|(.., computed)| computed.is_sensor()) {
        report_motion(&mut state, entity, id.0, &BodyMotion::sensor(placements.of(entity).pose), &mut errors);
    }
}

/// Empties the batch when the last water goes. The water's systems then stop running, so the bodies' poses would go stale.
pub(super) fn forget_without_water(mut state: ResMut<WelterState>) {
    if state.waters().iter().next().is_none() {
        state.buoyancy_mut().retain(|_| false);
    }
}
