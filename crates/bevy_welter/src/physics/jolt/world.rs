//! The resource that holds Jolt's world, and its step.

use bevy::ecs::system::NonSendMarker;
use bevy::prelude::*;
use welter::Id;
use welter_jolt::exchange;
use welter_jolt::oxijolt::{self, BodyId, BodyRef, BodySettings, PhysicsWorld};

use crate::game::WelterState;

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
#[derive(Resource, Debug, Deref, DerefMut)]
#[doc(alias = "PhysicsSystem")]
pub struct JoltWorld {
    #[deref]
    pub(super) world: PhysicsWorld,
    /// The bodies that were made from components, in id order.
    pub(super) owned: Vec<(Id, BodyId, Entity)>,
    collision_steps: u32,
}

impl JoltWorld {
    pub(super) fn new(world: PhysicsWorld, collision_steps: u32) -> Self {
        Self { world, owned: Vec::new(), collision_steps }
    }

    /// The entity that a body was made for, as in a ray hit.
    pub fn entity_of(&self, body: BodyId) -> Option<Entity> {
        self.owned.iter().find(|owned| owned.1 == body).map(|owned| owned.2)
    }

    fn index_of(&self, id: Id) -> Result<usize, usize> {
        self.owned.binary_search_by_key(&id, |owned| owned.0)
    }

    pub(super) fn body_with_id(&self, id: Id) -> Option<BodyRef<'_>> {
        self.world.body(self.owned[self.index_of(id).ok()?].1).ok()
    }

    /// Makes a body in place of the one that has this id, if there is one. A refusal changes nothing.
    pub(super) fn replace_body(
        &mut self,
        id: Id,
        entity: Entity,
        shape: &oxijolt::Shape,
        settings: &BodySettings,
    ) -> welter_jolt::Result<BodyId> {
        let old = self.body_with_id(id).map(|old| old.id());
        let made = self.world.create_body(shape, settings)?;
        if let Some(Err(error)) = old.map(|old| self.world.remove_body(old)) {
            self.world.remove_body(made)?;
            return Err(error.into());
        }
        match self.index_of(id) {
            Ok(index) => self.owned[index] = (id, made, entity),
            Err(index) => self.owned.insert(index, (id, made, entity)),
        }
        Ok(made)
    }
}

/// Pushes the wet bodies and steps the world. The two go together, because with several collision steps a share of each push
/// comes after the step.
pub(super) fn step_world(state: Res<WelterState>, mut jolt: ResMut<JoltWorld>, _main_thread: NonSendMarker) {
    trace!("stepping Jolt to tick {}", state.tick());
    let JoltWorld { world, owned, collision_steps } = &mut *jolt;
    let body_of = |id| owned.binary_search_by_key(&id, |owned| owned.0).ok().map(|index| owned[index].1);
    match exchange::push_and_step(&state, world, *collision_steps, body_of) {
        Ok(report) if report.is_complete() => {}
        Ok(report) => warn_once!("Jolt dropped contacts; raise the limits in `WorldSettings`: {report:?}"),
        Err(error) => error_once!("Jolt's step went wrong: {error}"),
    }
}
