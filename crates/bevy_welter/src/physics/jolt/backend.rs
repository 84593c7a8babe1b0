//! Reads and writes Jolt's bodies.

use std::sync::Arc;

use bevy::prelude::*;
use welter::{BodyMotion, Shape, WindLoad};
use welter_jolt::{Error, Hold, exchange};

use super::bodies::LastAttempt;
use super::components::{JoltLink, JoltMotion};
use super::world::JoltWorld;
use crate::physics::Watch;
use crate::physics::backend::{BodyKind, ColliderInfo, PhysicsBackend, Refloat};

/// Jolt has no `push` here, because its step applies the pushes.
pub(super) struct Jolt;

/// On a dynamic body while it is parked. The plugin's systems leave it out.
#[derive(Component)]
pub(super) struct Held(Hold);

impl PhysicsBackend for Jolt {
    const NAME: &'static str = "Jolt";
    // The link says what Jolt really has, which is not what the components ask for while a change is refused.
    type RigidBody = JoltLink;
    type Collider = JoltLink;
    type BodyData = &'static mut JoltLink;
    type ColliderData = ();
    type Engine = ResMut<'static, JoltWorld>;
    type Shape = Arc<Shape>;
    type Held = Held;
    type Error = Error;

    fn watch(watch: &mut Watch<Self>) {
        // The link changes with every pose, but a body's shape and kind only when it is made anew.
        watch.component::<LastAttempt>();
    }

    fn kind(link: &JoltLink) -> BodyKind {
        match link.motion {
            JoltMotion::Dynamic => BodyKind::Dynamic,
            JoltMotion::Kinematic => BodyKind::Kinematic,
            JoltMotion::Static => BodyKind::Static,
        }
    }

    fn collider_info(_: &ResMut<JoltWorld>, entity: Entity, (): ()) -> Option<ColliderInfo> {
        Some(ColliderInfo::new(Some(entity)))
    }

    fn shape(link: &JoltLink) -> &Arc<Shape> {
        &link.shape
    }

    fn is_same_shape(shape: &Arc<Shape>, earlier: &Arc<Shape>) -> bool {
        Arc::ptr_eq(shape, earlier)
    }

    fn convert(shape: &Arc<Shape>) -> welter::Result<Shape> {
        Ok(Shape::clone(shape))
    }

    fn motion(world: &ResMut<JoltWorld>, link: &&JoltLink) -> Option<BodyMotion> {
        Some(exchange::motion(&world.body(link.body).ok()?, link.center_of_mass, world.gravity().into()))
    }

    fn is_sleeping(world: &ResMut<JoltWorld>, link: &&JoltLink) -> bool {
        world.body(link.body).is_ok_and(|body| !body.is_active())
    }

    fn wake(world: &mut ResMut<JoltWorld>, link: Mut<JoltLink>, _: &mut EntityCommands) {
        if let Ok(mut body) = world.body_mut(link.body) {
            body.activate();
        }
    }

    fn apply_wind(
        world: &mut ResMut<JoltWorld>,
        link: Mut<JoltLink>,
        _: &BodyMotion,
        load: &WindLoad,
    ) -> Result<(), Error> {
        exchange::blow(world, link.body, load)
    }

    fn hold(
        world: &mut ResMut<JoltWorld>,
        mut link: Mut<JoltLink>,
        _: &mut EntityCommands,
    ) -> Result<Option<Held>, Error> {
        // Otherwise it would be interpolated from the tick before it was parked, once it is resumed.
        link.previous = link.current;
        Ok(Hold::new(world, link.body)?.map(Held))
    }

    fn release(
        world: &mut ResMut<JoltWorld>,
        link: Mut<JoltLink>,
        Held(hold): &Held,
        refloat: Refloat,
        _: &mut EntityCommands,
    ) -> Result<(), Error> {
        // A `Hold` refloats its body itself, since it also serves games without Bevy.
        hold.release(refloat.env, refloat.id, world, link.body)
    }
}
