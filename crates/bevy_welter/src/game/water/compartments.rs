//! Keeps game state's compartments, openings and pumps in step with their components, and tells the game how flooded each is.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Id, Pose};

use super::displacement::ComputedDisplacement;
use super::flooding::{Compartment, Flooding, Opening, Pump, WaterExclusion};
use super::waters::WaterEntities;
use crate::game::kernel::{
    Bodies, EntityMap, ErrorLog, Placement, Placements, WelterId, WelterState, sound_parts, write_component,
};

/// Finds the floating body that carries an entity.
#[derive(SystemParam)]
pub(super) struct Carriers<'w, 's> {
    bodies: Bodies<'w, 's>,
    floaters: Query<'w, 's, (&'static WelterId, &'static ComputedDisplacement)>,
    placements: Placements<'w, 's>,
}

/// The parent that was looked up last, with its carrier and its placement in that one's frame. Most fittings have siblings.
type LastParent = Option<(Entity, Option<(Id, Placement)>)>;

impl Carriers<'_, '_> {
    /// Gives that body, and the entity's placement in its frame.
    fn find(&self, entity: Entity) -> Option<(Id, Placement)> {
        let floater = |it: Entity| Some((it, self.floaters.get(it).ok().filter(|it| it.1.is_carrier())?.0.0));
        // A door that swings on a joint is a body of its own, so the outermost body counts.
        let (body, id) = self.bodies.lineage(entity).filter_map(floater).last()?;
        Some((id, self.placements.within(entity, body)))
    }

    /// The same for a pose in the entity's frame. With no body the placement is in the world.
    fn of(&self, entity: Entity, pose: Pose, last: &mut LastParent) -> (Option<Id>, Placement) {
        let by_parent = self.placements.mount(entity).and_then(|(parent, place_in)| {
            last.take_if(|last| last.0 != parent);
            last.get_or_insert_with(|| (parent, self.find(parent))).1.map(|(id, frame)| (id, place_in(frame)))
        });
        let found = by_parent.or_else(|| self.find(entity));
        let place = found.map_or_else(|| self.placements.of(entity), |it| it.1);
        let own = || Transform::from_translation(pose.position).with_rotation(pose.rotation);
        (found.map(|it| it.0), if pose == Pose::IDENTITY { place } else { place.child(&own(), false) })
    }
}

pub(super) fn reconcile_compartments(
    mut state: ResMut<WelterState>,
    spaces: Query<(Entity, &WelterId, AnyOf<(&Compartment, &WaterExclusion)>)>,
    (carriers, mut errors): (Carriers, ErrorLog),
    mut by_id: Local<EntityMap>,
) {
    let (waters, mut last) = (state.waters_mut(), None);
    by_id.refill(spaces.iter().map(|(entity, id, _)| (entity, id.0)));
    waters.retain_compartments(|id| by_id.entity(id).is_some());
    for (entity, id, (own, dry)) in spaces.iter_many(by_id.entities()) {
        let dry = || dry.map(|it| welter::Compartment::dry(it.0.clone()));
        let Some(mut space) = own.map(|it| it.0.clone()).or_else(dry) else { continue };
        let (body, place) = carriers.of(entity, space.pose, &mut last);
        (space.body, space.pose, space.scale) = (body, place.pose, space.scale * place.scale);
        if let Err(error) = waters.set_compartment(id.0, &space) {
            // A bad part does not void the rest.
            let Some(sound) = errors.check_shape(entity, sound_parts(&space.shape)) else { continue };
            let is_same = std::mem::replace(&mut space.shape, sound) == space.shape;
            errors.check(entity, if is_same { Err(error) } else { waters.set_compartment(id.0, &space) });
        }
    }
}

pub(super) fn reconcile_openings_and_pumps(
    mut state: ResMut<WelterState>,
    fittings: Query<(Entity, &WelterId, AnyOf<(&Opening, &Pump)>)>,
    (carriers, mut errors): (Carriers, ErrorLog),
    mut by_id: Local<EntityMap>,
) {
    let (waters, mut last) = (state.waters_mut(), None);
    by_id.refill(fittings.iter().map(|(entity, id, _)| (entity, id.0)));
    waters.retain_fittings(|id| by_id.entity(id).is_some());
    for (entity, id, (opening, pump)) in fittings.iter_many(by_id.entities()) {
        if let Some(opening) = opening {
            let (body, place) = carriers.of(entity, opening.pose, &mut last);
            errors.check(entity, waters.set_opening(id.0, &opening.0.with_pose(place.pose).with_body(body)));
            if pump.is_some() {
                errors.log(
                    entity,
                    "pump",
                    &"its `Pump` is ignored, since it is an `Opening` too. Put that on a child",
                );
            }
        } else if let Some(&Pump(mut pump)) = pump {
            let (body, place) = carriers.of(entity, pump.pose, &mut last);
            pump.outlet = pump.outlet.map(|outlet| outlet * place.scale);
            errors.check(entity, waters.set_pump(id.0, &pump.with_pose(place.pose).with_body(body)));
        }
    }
}

/// The m³ that were poured into an entity before game state knew of it.
#[derive(Component, Clone, Default)]
pub(super) struct PendingWater(f32);

/// Pours at once if game state knows the entity, and otherwise in the next tick.
pub(crate) fn pour_water<'a, 'c>(
    commands: &'a mut EntityCommands<'c>,
    volume: f32,
) -> &'a mut EntityCommands<'c> {
    commands.queue_silenced(move |mut entity: EntityWorldMut| {
        let id = entity.get::<WelterId>().map(|id| id.0);
        let poured = entity.world_scope(|world| {
            world.get_resource_mut::<WelterState>()?.waters_mut().pour(id?, volume).ok()
        });
        if poured.is_none() {
            entity.entry::<PendingWater>().or_default().get_mut().0 += volume;
        }
    })
}

/// It runs after the step, in which a tub gets its compartment.
pub(super) fn pour_pending(
    (mut commands, mut errors): (Commands, ErrorLog),
    mut state: ResMut<WelterState>,
    pending: Query<(Entity, Option<&WelterId>, &PendingWater)>,
) {
    for (entity, id, &PendingWater(volume)) in &pending {
        commands.entity(entity).try_remove::<PendingWater>();
        match id.filter(|id| state.waters().compartment(id.0).is_ok()) {
            Some(id) => _ = errors.check(entity, state.waters_mut().pour(id.0, volume)),
            None => {
                errors.log(entity, "compartment", &"water was poured into it, and it is no `Compartment`")
            }
        }
    }
}

pub(super) fn write_flooding(
    mut commands: Commands,
    (state, waters): (Res<WelterState>, Res<WaterEntities>),
    mut flooded: Query<(Entity, Option<&WelterId>, &mut Flooding)>,
) {
    let flooding = |id: Id| waters.entity(id).and_then(|_| state.waters().flooding(id).ok()).map(Flooding);
    for (entity, id) in waters.iter().filter(|&(entity, _)| !flooded.contains(entity)) {
        write_component(&mut commands, entity, None, flooding(id));
    }
    for (entity, id, old) in &mut flooded {
        write_component(&mut commands, entity, Some(old), id.and_then(|id| flooding(id.0)));
    }
}

/// Empties the batch and the dry spaces when the last water and the last compartment have gone. The water's systems then stop running,
/// so the poses would go stale.
pub(super) fn forget_without_water(
    mut state: ResMut<WelterState>,
    compartments: Query<(), With<Compartment>>,
) {
    if state.waters().iter().next().is_none() && compartments.is_empty() {
        state.buoyancy_mut().retain(|_| false);
        let waters = state.waters_mut();
        waters.retain_fittings(|_| false);
        while let Some(id) = waters.compartments().last().map(|it| it.0) {
            waters.remove_compartment(id).ok();
        }
    }
}
