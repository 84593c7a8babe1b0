//! Lets the wind push the bodies that have [`Windage`] or a [`Sail`], on their own entity or on a descendant. Such an entity
//! is called a rig here.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{BodyMotion, Id, WindLoad};

use super::backend::{BodyKind, EngineParam, PhysicsBackend, ReadBody};
use crate::game::{
    Boat, ComputedWindLoad, ErrorLog, Fitted, Placement, Placements, Sail, WelterId, WelterState, Windage,
};

/// A rig on its body. Rigs are sorted by these ids, so that their forces add up to the same bits on every machine.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mount {
    /// The body's id, and then the rig's.
    ids: [Id; 2],
    body: Entity,
    rig: Entity,
}

/// Finds the rigs that are on this engine's bodies.
#[derive(SystemParam)]
pub(super) struct Rigs<'w, 's, B: PhysicsBackend> {
    rigs: Query<
        'w,
        's,
        (
            Entity,
            &'static WelterId,
            Option<&'static Windage>,
            Option<&'static Sail>,
            &'static mut ComputedWindLoad,
        ),
        Without<<B as PhysicsBackend>::Held>,
    >,
    /// These are the rigs that still exist, disabled or not.
    existing: Query<'w, 's, (), (With<ComputedWindLoad>, Allow<Disabled>)>,
    bodies: Query<
        'w,
        's,
        (Entity, &'static WelterId, Has<<B as PhysicsBackend>::Held>),
        With<<B as PhysicsBackend>::RigidBody>,
    >,
    parents: Query<'w, 's, &'static ChildOf>,
    /// The rigs whose load this engine has written. It clears no other, since that may be another engine's.
    written: Local<'s, EntityHashSet>,
}

impl<B: PhysicsBackend> Rigs<'_, '_, B> {
    /// Lists the rigs on bodies that are not held, in order, and clears the load of those that have lost their body.
    fn find(&mut self, mounts: &mut Vec<Mount>) {
        mounts.clear();
        if self.written.len() > 2 * self.existing.count() {
            self.written.retain(|&rig| self.existing.contains(rig));
        }
        for (rig, id, _, _, mut load) in &mut self.rigs {
            let lineage = std::iter::once(rig).chain(self.parents.iter_ancestors(rig));
            match self.bodies.iter_many(lineage).next() {
                Some((body, body_id, false)) => {
                    self.written.insert(rig);
                    mounts.push(Mount { ids: [body_id.0, id.0], body, rig });
                }
                None if self.written.remove(&rig) => _ = load.set_if_neq(default()),
                _ => {}
            }
        }
        mounts.sort_unstable();
    }
}

/// Moves a descendant's windage and sail into its body's frame. A sail is still trimmed by the body's axes.
fn carried(
    place: Option<Placement>,
    windage: Option<&Windage>,
    sail: Option<&Sail>,
) -> (Option<welter::Windage>, Option<welter::Sail>) {
    let (mut windage, mut sail) = (windage.map(|it| it.0), sail.map(|it| it.0));
    if let Some(place) = place {
        let carry = |point: Vec3| place.pose.transform_point(place.mirror(point));
        windage.iter_mut().for_each(|it| it.center = Some(carry(it.center.unwrap_or_default())));
        sail.iter_mut().for_each(|it| it.center = carry(it.center));
    }
    (windage, sail)
}

/// Gives a body the velocities that a load would leave it with. Its next rig then feels that, so that many of them together
/// cannot blow a light body faster than the wind.
fn accelerate(motion: &mut BodyMotion, load: &WindLoad, tick_seconds: f32) {
    if let Some(mass) = motion.mass {
        let seconds = tick_seconds * motion.time_scale;
        let slide = load.force * (seconds / mass.mass);
        motion.linear_velocity += Vec3::select(mass.locked_translation, Vec3::ZERO, slide);
        motion.angular_velocity += mass.inverse_inertia * load.torque * seconds;
    }
}

pub(super) fn blow_bodies<B: PhysicsBackend>(
    mut commands: Commands,
    (state, mut engine): (Res<WelterState>, EngineParam<B>),
    mut rigs: Rigs<B>,
    mut bodies: ParamSet<(Query<(&B::RigidBody, ReadBody<B>)>, Query<B::BodyData>, Placements)>,
    (boats, mut errors): (Query<Fitted<Boat>>, ErrorLog),
    mut mounts: Local<Vec<Mount>>,
) {
    rigs.find(&mut mounts);
    for mounts in mounts.chunk_by(|a, b| a.body == b.body) {
        let entity = mounts[0].body;
        let (motion, is_sleeping) = match bodies.p0().get(entity) {
            Ok((kind, body)) if B::kind(kind) == BodyKind::Dynamic && B::is_enabled(&body) => {
                (B::motion(&engine, &body), B::is_sleeping(&engine, &body))
            }
            _ => (None, false),
        };
        let (mut total, mut blown) = (WindLoad::default(), motion);
        let bow = boats
            .get(entity)
            .ok()
            .and_then(|boat| boat.get().map(|boat| boat.bow))
            .filter(|&bow| bow != Vec3::NEG_Z);
        let bow = bow.map(|bow| bodies.p2().of(entity).mirror(bow));
        for &Mount { rig, .. } in mounts {
            let Ok((_, _, windage, sail, mut computed)) = rigs.rigs.get_mut(rig) else { continue };
            let (windage, sail) =
                carried((rig != entity).then(|| bodies.p2().within(rig, entity)), windage, sail);
            let sail = sail.map(|sail| sail.with_bow(bow.unwrap_or(sail.bow)));
            let load = blown.map(|blown| state.winds().load(&blown, windage.as_ref(), sail.as_ref()));
            let load = load.and_then(|load| errors.check(rig, load)).unwrap_or_default();
            computed.set_if_neq(ComputedWindLoad(load));
            blown.iter_mut().for_each(|blown| accelerate(blown, &load, state.clock().step_seconds()));
            (total.force, total.torque) = (total.force + load.force, total.torque + load.torque);
        }

        // In calm air a body is left alone, so that it can sleep.
        let Some(motion) = motion.filter(|_| total != WindLoad::default()) else { continue };
        let mut bodies = bodies.p1();
        if is_sleeping && let Ok(body) = bodies.get_mut(entity) {
            B::wake(&mut engine, body, &mut commands.entity(entity));
        }
        if let Ok(body) = bodies.get_mut(entity)
            && let Err(error) = B::apply_wind(&mut engine, body, &motion, &total)
        {
            errors.log(entity, "wind", &error);
        }
    }
}
