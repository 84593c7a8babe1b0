//! Keeps the buoyancy batch in step with the bodies and sensors.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use welter::{BodyMotion, Environment, Id, Tick, WaterDrag};

use super::boats::Boat;
use super::components::Buoyancy;
use super::displacement::{ComputedDisplacement, Sensing};
use super::fittings::{Fitted, Lent};
use crate::game::kernel::{
    Changes, EntityMap, ErrorLog, Members, Parked, Placements, Refill, WelterId, WelterState,
};

/// The entity of each body and sensor in the batch.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct FloaterEntities(Members);

/// How the batch stood after the last tick. If it stands otherwise, game state has been replaced, or has dropped a body.
#[derive(Resource, Default)]
pub(super) struct LastBatch {
    next_tick: Tick,
    count: usize,
    /// Whether every floater was written in this tick, and not only those that had changed.
    was_refilled: bool,
    /// The entities that may have come, gone or changed in this tick.
    pub changed: Vec<Entity>,
}

impl LastBatch {
    /// After a step, says whether more than the `changed` bodies may have come or gone. That is always so where a server owns the batch.
    pub fn is_all_due(&self, env: &Environment) -> bool {
        self.was_refilled || (self.next_tick, self.count) != (env.tick(), env.buoyancy().body_count())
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
            let place = placements.of(self.entity);
            (boat.propeller, boat.bow) = (boat.propeller * place.scale, place.mirror(boat.bow));
            boat
        });
        batch.set(self.id.0, displacement, self.buoyancy.get().map_or(usual_drag, |it| it.drag))?;
        batch.set_boat(self.id.0, boat.as_ref())
    }
}

/// Writes the floaters that have changed, and the boats, whose scale may have.
pub(super) fn reconcile_floaters(
    (mut state, mut by_id, last): (ResMut<WelterState>, ResMut<FloaterEntities>, ResMut<LastBatch>),
    floaters: Query<FloaterData, Without<Parked>>,
    boats: Query<Entity, (Or<(With<Boat>, With<Lent<Boat>>)>, With<ComputedDisplacement>, Without<Parked>)>,
    (placements, mut errors): (Placements, ErrorLog),
    (mut changes, mut due): (ResMut<Changes<LastBatch>>, Local<EntityMap>),
) {
    let (tick, batch, last) = (state.tick(), state.buoyancy_mut(), last.into_inner());
    let mut is_all =
        changes.take(&mut last.changed) || (last.next_tick, last.count) != (tick, batch.body_count());
    if !is_all {
        due.refill(floaters.iter_many(last.changed.iter().copied().chain(boats)).filter_map(|it| it.key()));
        by_id.update(&last.changed, &due, |id| {
            if !batch.is_parked(id) {
                batch.remove(id).ok();
            }
        });
        // A body whose entity went while it was parked has been resumed, and shows only in the count.
        let new = due.iter().filter(|&(_, id)| batch.in_water(id).is_err()).count();
        is_all = batch.active_count() + new != by_id.len();
    }
    if is_all {
        due.refill(floaters.iter().filter_map(|floater| floater.key()));
        by_id.refill(due.iter());
        batch.retain_active(|id| by_id.entity(id).is_some());
    }
    for floater in floaters.iter_many(due.entities()) {
        // One that is refused is tried again, since there may be room for it in the next tick.
        if errors.check(floater.entity, floater.write(batch, &placements)).is_none() {
            changes.flag(floater.entity);
        }
    }
    (last.next_tick, last.count, last.was_refilled) = (tick + 1, batch.body_count(), is_all);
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
    sensors: Query<(Entity, &WelterId, &ComputedDisplacement), (Sensing, Without<Parked>)>,
    placements: Placements,
    mut errors: ErrorLog,
) {
    for (entity, id, computed) in sensors.iter().filter(|(.., computed)| computed.is_sensor()) {
        let pose = placements.of(computed.sensed_body().unwrap_or(entity)).pose;
        report_motion(&mut state, entity, id.0, &BodyMotion::sensor(pose), &mut errors);
    }
}
