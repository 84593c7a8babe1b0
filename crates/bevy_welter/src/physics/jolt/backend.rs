//! Reads and writes Jolt's bodies.

use std::sync::Arc;

use bevy::prelude::*;
use welter::{BodyMotion, Shape, WindLoad};
use welter_jolt::oxijolt::{self, AnyConstraintId, BodyId, ConstraintKind, PhysicsWorld};
use welter_jolt::{Error, Hold, exchange};

use super::components::{Held, JoltLink, JoltMotion};
use super::parts::{JoltPart, PartShape};
use super::world::JoltWorld;
use crate::physics::Watch;
use crate::physics::backend::{BodyKind, ColliderInfo, PhysicsBackend, Refloat};

/// Jolt has no `push` here, because its step applies the pushes.
pub(super) struct Jolt;

impl PhysicsBackend for Jolt {
    const NAME: &'static str = "Jolt";
    // These two say what Jolt really has, which is not what the game's components ask for while a change is refused.
    type RigidBody = JoltLink;
    type Collider = JoltPart;
    type BodyData = &'static mut JoltLink;
    type ColliderData = &'static JoltPart;
    type Engine = ResMut<'static, JoltWorld>;
    type Shape = PartShape;
    type Held = Held;
    type Error = Error;

    fn watch(watch: &mut Watch<Self>) {
        // The link changes with every pose. Whenever its kind or its list of parts does, the parts are inserted anew.
        watch.component::<JoltPart>();
    }

    fn kind(link: &JoltLink) -> BodyKind {
        match link.motion {
            JoltMotion::Dynamic => BodyKind::Dynamic,
            JoltMotion::Kinematic => BodyKind::Kinematic,
            JoltMotion::Static => BodyKind::Static,
        }
    }

    fn colliders(_: &ResMut<JoltWorld>, _: Entity, link: &&JoltLink, found: &mut Vec<Entity>) {
        found.extend(&link.parts);
    }

    fn collider_info(_: &ResMut<JoltWorld>, _: Entity, part: &JoltPart) -> Option<ColliderInfo> {
        // A layer past the last that has a bit is taken as all of them, which is what no `LayerStops` maps.
        let memberships = 1_u32.checked_shl(part.filter.layer).unwrap_or(u32::MAX);
        let info = ColliderInfo::new(Some(part.body)).with_pose(part.pose).with_layers(memberships, u32::MAX);
        (!part.filter.is_sensor).then_some(info)
    }

    fn shape(part: &JoltPart) -> &PartShape {
        &part.shape
    }

    fn is_same_shape(shape: &PartShape, earlier: &PartShape) -> bool {
        Arc::ptr_eq(&shape.built, &earlier.built) && shape.weighing == earlier.weighing
    }

    fn convert(shape: &PartShape) -> welter::Result<Shape> {
        Ok(shape.built.solid.clone())
    }

    fn convert_weighed(shape: &PartShape) -> welter::Result<Shape> {
        Ok(shape.weighed().clone())
    }

    fn motion(world: &ResMut<JoltWorld>, link: &&JoltLink) -> Option<BodyMotion> {
        let (body, known) = (world.body(link.body).ok()?, (link.mass, link.locked_translation));
        Some(exchange::motion_with(&body, known, link.center_of_mass, world.gravity().into()))
    }

    fn is_sleeping(world: &ResMut<JoltWorld>, link: &&JoltLink) -> bool {
        !world.is_awake(link.body)
    }

    fn list_awake(world: &ResMut<JoltWorld>, found: &mut Vec<Entity>) -> bool {
        found.extend(world.awake());
        true
    }

    fn wake(world: &mut ResMut<JoltWorld>, link: Mut<JoltLink>, _: &mut EntityCommands) {
        world.wake(link.body);
    }

    fn apply_wind(
        world: &mut ResMut<JoltWorld>,
        link: Mut<JoltLink>,
        _: &BodyMotion,
        load: &WindLoad,
    ) -> Result<(), Error> {
        exchange::blow(&mut world.world, link.body, load)
    }

    fn joints(world: &ResMut<JoltWorld>, found: &mut Vec<[Entity; 2]>) {
        let joined = world.constraint_ids().filter_map(|id| constraint_bodies(world, id));
        found.extend(joined.filter_map(|[a, b]| Some([world.entity_of(a)?, world.entity_of(b)?])));
    }

    fn hold(
        world: &mut ResMut<JoltWorld>,
        mut link: Mut<JoltLink>,
        _: &mut EntityCommands,
    ) -> Result<Option<Held>, Error> {
        // Otherwise it would be interpolated from the tick before it was parked, once it is resumed.
        link.previous = link.current;
        let hold = Hold::new(&mut world.world, link.body)?;
        world.set_held(link.body, true);
        Ok(hold.map(Held))
    }

    fn release(
        world: &mut ResMut<JoltWorld>,
        link: Mut<JoltLink>,
        Held(hold): &Held,
        refloat: Refloat,
        _: &mut EntityCommands,
    ) -> Result<(), Error> {
        world.set_held(link.body, false);
        // A `Hold` refloats its body itself, since it also serves games without Bevy.
        hold.release(refloat.env, refloat.id, &mut world.world, link.body)
    }
}

/// Gives the bodies of a constraint that is enabled. Jolt gives them only to one who names its kind.
fn constraint_bodies(world: &PhysicsWorld, id: AnyConstraintId) -> Option<[BodyId; 2]> {
    fn of_kind<K: ConstraintKind>(world: &PhysicsWorld, id: AnyConstraintId) -> Option<[BodyId; 2]> {
        let constraint = world.constraint(id.downcast::<K>()?).ok()?;
        constraint.is_enabled().then(|| constraint.bodies())
    }
    let kinds = [
        of_kind::<oxijolt::FixedConstraint>,
        of_kind::<oxijolt::PointConstraint>,
        of_kind::<oxijolt::DistanceConstraint>,
        of_kind::<oxijolt::HingeConstraint>,
        of_kind::<oxijolt::SliderConstraint>,
        of_kind::<oxijolt::ConeConstraint>,
        of_kind::<oxijolt::SwingTwistConstraint>,
        of_kind::<oxijolt::SixDofConstraint>,
        of_kind::<oxijolt::GearConstraint>,
        of_kind::<oxijolt::RackAndPinionConstraint>,
        of_kind::<oxijolt::PulleyConstraint>,
        of_kind::<oxijolt::PathConstraint>,
    ];
    kinds.iter().find_map(|of_kind| of_kind(world, id))
}
