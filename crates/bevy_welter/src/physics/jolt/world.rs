//! The resource that holds Jolt's world, and its step.

use std::ops::DerefMut;

use bevy::ecs::system::NonSendMarker;
use bevy::prelude::*;
use welter::{Id, Pose};
use welter_jolt::oxijolt::{
    self, BodyError, BodyId, BodyMut, BodyPose, BodyRef, BodySettings, ConstraintError, ConstraintId,
    ConstraintSettings, PhysicsWorld,
};
use welter_jolt::{Hold, exchange};

use super::settings::BodyDesc;
use crate::game::WelterState;

/// Asking this many bodies whether they are awake costs no more than asking Jolt for a list.
const FEW_BODIES: usize = 64;

/// The Jolt world. It derefs to oxijolt's, for forces, queries, constraints and all else.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// fn paddle(mut world: ResMut<JoltWorld>, rafts: Query<&JoltLink>) -> Result {
///     for raft in &rafts {
///         world.body_mut(raft.body())?.add_force(Vec3::new(200.0, 0.0, 0.0).into())?;
///     }
///     Ok(())
/// }
/// ```
///
/// Welter follows what is changed here, such as a body's motion type, layer, mass or being a sensor. It looks again at a body
/// that [`body_mut`](Self::body_mut) has lent, and at all bodies after any other mutable use of oxijolt's world.
#[derive(Resource, Debug, Deref)]
#[doc(alias = "PhysicsSystem")]
pub struct JoltWorld {
    #[deref]
    pub(super) world: PhysicsWorld,
    /// The bodies that were made from components, in id order.
    pub(super) owned: Vec<(Id, BodyId, Entity)>,
    /// The further bodies of those that are too large for one.
    pub(super) outskirts: Vec<Outskirt>,
    /// The bodies of both kinds, at Jolt's indices.
    slots: Vec<Option<Slot>>,
    /// The bodies that were awake when Jolt was last asked.
    awake: Vec<BodyId>,
    poses: Vec<BodyPose>,
    /// The entities of the bodies that the game may have changed since Welter last looked.
    lent: Vec<Entity>,
    is_all_lent: bool,
    collision_steps: u32,
}

/// A static body that holds the far parts of another, and goes where that goes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outskirt {
    pub main: BodyId,
    pub body: BodyId,
    /// Its position in the main body's frame.
    pub offset: Vec3,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    body: BodyId,
    entity: Entity,
    is_awake: bool,
    is_held: bool,
}

impl DerefMut for JoltWorld {
    fn deref_mut(&mut self) -> &mut PhysicsWorld {
        self.is_all_lent = true;
        &mut self.world
    }
}

impl JoltWorld {
    pub(super) fn new(world: PhysicsWorld, collision_steps: u32) -> Self {
        let (owned, outskirts, slots, awake, poses, lent) = default();
        Self { world, owned, outskirts, slots, awake, poses, lent, is_all_lent: false, collision_steps }
    }

    /// The entity that a body was made for, as in a ray hit.
    pub fn entity_of(&self, body: BodyId) -> Option<Entity> {
        self.slot(body).map(|slot| slot.entity)
    }

    /// Lends a body, as oxijolt's method of this name does.
    pub fn body_mut(&mut self, body: BodyId) -> Result<BodyMut<'_>, BodyError> {
        // The list is emptied in each tick. This bounds it while the game is paused.
        self.is_all_lent |= self.lent.len() > self.owned.len();
        self.lent.extend(self.entity_of(body).filter(|_| !self.is_all_lent));
        self.world.body_mut(body)
    }

    /// Joins two bodies, as oxijolt's method of this name does. This one also serves for [parked](crate::game::Parked) bodies,
    /// which that would leave static for good.
    pub fn create_constraint<S: ConstraintSettings>(
        &mut self,
        body1: BodyId,
        body2: BodyId,
        settings: &S,
    ) -> Result<ConstraintId<S::Kind>, ConstraintError> {
        let held =
            [body1, body2].map(|body| self.slot(body).filter(|slot| slot.is_held).map(|slot| slot.body));
        let keep_held = |world: &mut PhysicsWorld| {
            held.into_iter().flatten().try_for_each(|body| Hold::allow_constraints(world, body))
        };
        keep_held(&mut self.world).map_err(ConstraintError::Body)?;
        let constraint = self.world.create_constraint(body1, body2, settings)?;
        keep_held(&mut self.world).map(|()| constraint).map_err(ConstraintError::Body)
    }

    /// Applies the last tick's pushes, as the step is about to, so that a benchmark can time them apart.
    #[cfg(feature = "test-support")]
    #[doc(hidden)]
    pub fn push_bodies(&mut self, env: &welter::Environment) -> welter_jolt::Result<()> {
        exchange::push(env, &mut self.world, |id| body_of(&self.owned, id))
    }

    fn slot(&self, body: BodyId) -> Option<&Slot> {
        self.slots.get(body.index() as usize)?.as_ref().filter(|slot| slot.body == body)
    }

    fn edit_slot(slots: &mut [Option<Slot>], body: BodyId, edit: impl FnOnce(&mut Slot)) {
        if let Some(Some(slot)) = slots.get_mut(body.index() as usize)
            && slot.body == body
        {
            edit(slot);
        }
    }

    /// The constraints of a body and of its outskirts.
    fn constraints_of(&self, body: BodyId) -> impl Iterator<Item = oxijolt::AnyConstraintId> {
        let outskirts = self.outskirts.iter().filter(move |it| it.main == body).map(|it| it.body);
        outskirts.chain([body]).flat_map(|part| self.world.constraints_of_body(part))
    }

    pub(super) fn has_constraint(&self, body: BodyId) -> bool {
        self.constraints_of(body).next().is_some()
    }

    pub(super) fn set_held(&mut self, body: BodyId, is_held: bool) {
        Self::edit_slot(&mut self.slots, body, |slot| slot.is_held = is_held);
    }

    /// Moves the entities of the bodies that the game may have changed to `found`.
    pub(super) fn take_lent(&mut self, found: &mut Vec<Entity>) {
        found.append(&mut self.lent);
        if std::mem::take(&mut self.is_all_lent) {
            found.extend(self.owned.iter().map(|owned| owned.2));
        }
    }

    /// The entities of the bodies that the game may have changed since [`take_lent`](Self::take_lent).
    pub(super) fn lent(&self) -> impl Iterator<Item = Entity> {
        let all = if self.is_all_lent { &self.owned[..] } else { &[] };
        self.lent.iter().copied().chain(all.iter().map(|owned| owned.2))
    }

    /// Asks Jolt which bodies are awake. Where most are, each is asked. Otherwise Jolt lists them, which costs nothing for
    /// those that sleep or are static, but makes oxijolt allocate once.
    pub(super) fn find_awake(&mut self) {
        let Self { world, owned, slots, awake, poses, .. } = self;
        let are_most_awake = owned.len() <= 2 * awake.len() + FEW_BODIES;
        awake.drain(..).for_each(|body| Self::edit_slot(slots, body, |slot| slot.is_awake = false));
        if are_most_awake {
            awake.extend(
                owned.iter().map(|it| it.1).filter(|&it| world.body(it).is_ok_and(|it| it.is_active())),
            );
        } else {
            world.active_body_poses_into(poses);
            awake.extend(poses.iter().map(|pose| pose.id));
        }
        awake.iter().for_each(|&body| Self::edit_slot(slots, body, |slot| slot.is_awake = true));
    }

    /// The entities of the bodies that [`find_awake`](Self::find_awake) has found.
    pub(super) fn awake(&self) -> impl Iterator<Item = Entity> {
        self.awake.iter().filter_map(|&body| self.entity_of(body))
    }

    pub(super) fn is_awake(&self, body: BodyId) -> bool {
        self.slot(body).is_some_and(|slot| slot.is_awake)
    }

    /// Wakes a body that is not static.
    pub(super) fn wake(&mut self, body: BodyId) {
        if let Ok(mut woken) = self.world.body_mut(body) {
            woken.activate();
        }
    }

    /// Removes the constraints of a body and its outskirts, and those that depend on them, as a gear's does on its hinges.
    pub(super) fn remove_constraints_of(&mut self, body: BodyId) {
        let mut doomed: Vec<_> = self.constraints_of(body).collect();
        while let Some(constraint) = doomed.pop() {
            if let Err(ConstraintError::UsedByConstraint(user)) = self.world.remove_constraint(constraint) {
                doomed.extend([constraint, user]);
            }
        }
    }

    /// Removes the bodies with these ids, which are in order. It tells `report` how that went for each.
    pub(super) fn remove_bodies(
        &mut self,
        ids: impl IntoIterator<Item = Id>,
        mut report: impl FnMut(Entity, Result<(), BodyError>),
    ) {
        let mut gone = Vec::new();
        for id in ids {
            let Ok(index) = self.index_of(id) else { continue };
            let (_, body, entity) = self.owned[index];
            let outcome = self.remove_with_outskirts(body);
            report(entity, outcome);
            gone.extend(outcome.is_ok().then_some(index));
        }
        // The bodies between two that have gone move down together.
        for (count, &index) in gone.iter().enumerate() {
            let end = gone.get(count + 1).copied().unwrap_or(self.owned.len());
            self.owned.copy_within(index + 1..end, index - count);
        }
        self.owned.truncate(self.owned.len() - gone.len());
    }

    fn remove_with_outskirts(&mut self, main: BodyId) -> Result<(), BodyError> {
        if self.world.contains_body(main) {
            self.world.remove_body(main)?;
        }
        self.slots[main.index() as usize].take_if(|slot| slot.body == main);
        while let Some(index) = self.outskirts.iter().position(|it| it.main == main) {
            let body = self.outskirts.remove(index).body;
            self.remove_constraints_of(body);
            self.remove_with_outskirts(body)?;
        }
        Ok(())
    }

    fn create(
        &mut self,
        entity: Entity,
        shape: &oxijolt::Shape,
        settings: &BodySettings,
    ) -> welter_jolt::Result<BodyId> {
        let body = self.world.create_body(shape, settings)?;
        self.slots.resize(self.slots.len().max(body.index() as usize + 1), None);
        self.slots[body.index() as usize] = Some(Slot { body, entity, is_awake: false, is_held: false });
        Ok(body)
    }

    fn index_of(&self, id: Id) -> Result<usize, usize> {
        self.owned.binary_search_by_key(&id, |owned| owned.0)
    }

    pub(super) fn owned_with_id(&self, id: Id) -> Option<(Id, BodyId, Entity)> {
        self.index_of(id).ok().map(|index| self.owned[index])
    }

    pub(super) fn body_with_id(&self, id: Id) -> Option<BodyRef<'_>> {
        self.world.body(self.owned_with_id(id)?.1).ok()
    }

    /// Makes a body in place of the one that has this id, if there is one. A refusal changes nothing.
    pub(super) fn replace_body(
        &mut self,
        id: Id,
        entity: Entity,
        desc: &BodyDesc,
        pose: Pose,
    ) -> welter_jolt::Result<BodyId> {
        let old = self.body_with_id(id).map(|old| old.id());
        let made = self.create(entity, &desc.collider, &desc.settings)?;
        let mut finish = || -> welter_jolt::Result<()> {
            for (offset, collider) in &desc.outskirts {
                let position = pose.transform_point(*offset);
                if position.abs().max_element() > oxijolt::limits::MAX_POSITION {
                    warn_once!("Jolt leaves out the parts of {entity} that lie beyond the edge of its world");
                    continue;
                }
                let settings = desc.settings.clone().position(exchange::position(position));
                let body = self.create(entity, collider, &settings)?;
                self.outskirts.push(Outskirt { main: made, body, offset: *offset });
            }
            Ok(old.map_or(Ok(()), |old| self.remove_with_outskirts(old))?)
        };
        if let Err(error) = finish() {
            self.remove_with_outskirts(made)?;
            return Err(error);
        }
        match self.index_of(id) {
            Ok(index) => self.owned[index] = (id, made, entity),
            Err(index) => self.owned.insert(index, (id, made, entity)),
        }
        Ok(made)
    }
}

fn body_of(owned: &[(Id, BodyId, Entity)], id: Id) -> Option<BodyId> {
    owned.binary_search_by_key(&id, |owned| owned.0).ok().map(|index| owned[index].1)
}

/// Pushes the wet bodies and steps the world. The two go together, because with several collision steps a share of each push
/// comes after the step.
pub(super) fn step_world(state: Res<WelterState>, mut jolt: ResMut<JoltWorld>, _main_thread: NonSendMarker) {
    trace!("stepping Jolt to tick {}", state.tick());
    let JoltWorld { world, owned, collision_steps, .. } = &mut *jolt;
    match exchange::push_and_step(&state, world, *collision_steps, |id| body_of(owned, id)) {
        Ok(report) if report.is_complete() => {}
        Ok(report) => warn_once!("Jolt dropped contacts; raise the limits in `WorldSettings`: {report:?}"),
        Err(error) => error_once!("Jolt's step went wrong: {error}"),
    }
}
