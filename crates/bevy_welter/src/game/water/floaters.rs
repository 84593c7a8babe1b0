//! Keeps the buoyancy batch in step with the bodies and sensors.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use welter::{BodyMotion, Environment, Id, Tick, WaterDrag};

use super::boats::Boat;
use super::components::{Buoyancy, WaterSensor};
use super::displacement::ComputedDisplacement;
use super::fittings::{Fitted, Lent};
use crate::game::kernel::{Changes, EntityMap, ErrorLog, Parked, Placements, WelterId, WelterState};

/// The entity of each body and sensor in the batch.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct FloaterEntities(EntityMap);

/// How the batch stood after the last tick. If it stands otherwise, game state has been replaced, or has dropped, parked or
/// resumed a body.
#[derive(Resource, Default)]
pub(super) struct LastBatch {
    next_tick: Tick,
    count: usize,
    /// Whether every floater was written in this tick, and not only those that had changed.
    was_refilled: bool,
}

impl LastBatch {
    /// After a step, says whether bodies may have come or gone in this tick. That is always so where a server owns the batch.
    pub fn is_all_due(&self, env: &Environment) -> bool {
        self.was_refilled || (self.next_tick, self.count) != (env.tick(), env.buoyancy().active_count())
    }
}

pub(super) fn look_at_all(mut changes: ResMut<Changes<LastBatch>>) {
    changes.flag_all();
}

#[derive(QueryData)]
pub(super) struct FloaterData {
    entity: Entity,
    id: &'static WelterId,
    computed: &'static ComputedDisplacement,
    buoyancy: Fitted<Buoyancy>,
    boat: Fitted<Boat>,
}

impl FloaterDataItem<'_, '_> {
    fn key(&self) -> Option<(Entity, Id)> {
        self.computed.get().map(|_| (self.entity, self.id.0))
    }

    fn write(&self, batch: &mut welter::Buoyancy, placements: &Placements) -> welter::Result<()> {
        let Some(displacement) = self.computed.get() else { return Ok(()) };
        let is_vessel = self.boat.get().is_some() || self.computed.hull().is_some();
        let usual_drag = if is_vessel { WaterDrag::HULL } else { WaterDrag::DEFAULT };
        let boat = self.boat.get().map(|&Boat(mut boat)| {
            boat.propeller *= placements.of(self.entity).scale;
            boat
        });
        batch.set(self.id.0, displacement, self.buoyancy.get().map_or(usual_drag, |it| it.drag))?;
        batch.set_boat(self.id.0, boat.as_ref())
    }
}

/// Writes the floaters that have changed, and the boats, whose scale may have. When any comes or goes, it writes them all.
pub(super) fn reconcile_floaters(
    (mut state, mut by_id, mut last): (ResMut<WelterState>, ResMut<FloaterEntities>, ResMut<LastBatch>),
    floaters: Query<FloaterData, Without<Parked>>,
    boats: Query<Entity, (Or<(With<Boat>, With<Lent<Boat>>)>, With<ComputedDisplacement>, Without<Parked>)>,
    (placements, mut errors): (Placements, ErrorLog),
    (mut changes, mut changed, mut due): (ResMut<Changes<LastBatch>>, Local<Vec<Entity>>, Local<EntityMap>),
) {
    let (tick, batch) = (state.tick(), state.buoyancy_mut());
    let is_known = |&entity: &Entity| {
        floaters
            .get(entity)
            .ok()
            .and_then(|it| it.key())
            .is_some_and(|(_, id)| by_id.entity(id) == Some(entity))
    };
    let is_all = changes.take(&mut changed)
        || (last.next_tick, last.count) != (tick, batch.active_count())
        || !changed.iter().all(is_known);
    if is_all {
        by_id.refill(floaters.iter().filter_map(|floater| floater.key()));
        batch.retain_active(|id| by_id.entity(id).is_some());
    } else {
        due.refill(
            floaters.iter_many(changed.iter().copied().chain(boats)).filter_map(|floater| floater.key()),
        );
    }
    for floater in floaters.iter_many(if is_all { by_id.entities() } else { due.entities() }) {
        // One that is refused is tried again, since there may be room for it in the next tick.
        if errors.check(floater.entity, floater.write(batch, &placements)).is_none() {
            changes.flag(floater.entity);
        }
    }
    *last = LastBatch { next_tick: tick + 1, count: batch.active_count(), was_refilled: is_all };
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
    for (entity, id, computed) in sensors.iter().filter(|(.., computed)| computed.is_sensor()) {
        let pose = placements.of(computed.sensed_body().unwrap_or(entity)).pose;
        report_motion(&mut state, entity, id.0, &BodyMotion::sensor(pose), &mut errors);
    }
}

/// Empties the batch when the last water goes. The water's systems then stop running, so the bodies' poses would go stale.
pub(super) fn forget_without_water(mut state: ResMut<WelterState>) {
    if state.waters().iter().next().is_none() {
        state.buoyancy_mut().retain(|_| false);
    }
}
