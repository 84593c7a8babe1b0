//! Lets the water's components on a child act for the body that it is on.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Id, Shape};

use super::boats::{Boat, Hull};
use super::components::{Buoyancy, NoBuoyancy, WaterSensor};
use crate::game::kernel::{Bodies, ColliderBox, PhysicsBody, Placement, Placements, WelterId};

/// A component that a child can lend to its body.
pub(crate) trait Fitting: Component + Clone + PartialEq {
    /// Gives the component as it would be on the body. `place` is the child's in the body's frame, with the body's `scale` applied.
    fn carried(&self, _place: Placement, _scale: Vec3) -> Self {
        self.clone()
    }
}

impl Fitting for NoBuoyancy {}

impl Fitting for WaterSensor {}

impl Fitting for Buoyancy {
    fn carried(&self, place: Placement, scale: Vec3) -> Self {
        let carry =
            |shape: Shape| Shape::compound([(place.pose, shape.scaled(place.scale))]).scaled(scale.recip());
        Self { shape: self.shape.clone().map(carry), ..*self }
    }
}

impl Fitting for Hull {
    fn carried(&self, place: Placement, scale: Vec3) -> Self {
        let [waterline, deck] =
            [self.waterline, self.deck].map(|y| (place.pose.position.y + y * place.scale.y) / scale.y);
        Self { waterline, deck, ..*self }
    }
}

impl Fitting for Boat {
    fn carried(&self, place: Placement, scale: Vec3) -> Self {
        let mut boat = *self;
        boat.propeller = place.pose.transform_point(boat.propeller * place.scale) / scale;
        boat
    }
}

/// On a body: a child's component, in the body's frame.
#[derive(Component)]
#[component(immutable)]
pub(crate) struct Lent<T: Fitting> {
    value: T,
    /// The child's id, if it has one.
    pub lender: Option<Id>,
    /// What the value was made from.
    source: (T, Placement, Vec3),
}

/// Reads a body's own component, or else the one that a child lends it.
#[derive(QueryData)]
pub(crate) struct Fitted<T: Fitting> {
    own: Option<Ref<'static, T>>,
    lent: Option<Ref<'static, Lent<T>>>,
}

impl<T: Fitting> FittedItem<'_, '_, T> {
    pub fn get(&self) -> Option<&T> {
        self.own.as_deref().or(self.lent.as_ref().map(|lent| &lent.value))
    }

    pub fn is_changed(&self) -> bool {
        self.own.as_ref().is_some_and(Ref::is_changed) || self.lent.as_ref().is_some_and(Ref::is_changed)
    }
}

#[derive(SystemParam)]
pub(super) struct Lenders<'w, 's, T: Fitting> {
    children:
        Query<'w, 's, (Entity, &'static T, Option<&'static WelterId>), (With<ChildOf>, Without<PhysicsBody>)>,
    borrowers: Query<'w, 's, (Entity, &'static Lent<T>)>,
    families: Query<'w, 's, &'static Children>,
    bodies_seen: Local<'s, Vec<Entity>>,
}

impl<T: Fitting> Lenders<'_, '_, T> {
    /// Keeps each body's [`Lent`] up to date. Of several children, the first in the hierarchy counts.
    fn lend(
        &mut self,
        commands: &mut Commands,
        placements: &Placements,
        body_of: impl Fn(Entity, &T) -> Option<Entity>,
    ) {
        let Self { children, borrowers, families, bodies_seen } = self;
        bodies_seen.clear();
        bodies_seen.extend(children.iter().filter_map(|(child, value, _)| body_of(child, value)));
        bodies_seen.sort_unstable();
        for (body, _) in borrowers.iter().filter(|(body, _)| bodies_seen.binary_search(body).is_err()) {
            commands.entity(body).try_remove::<Lent<T>>();
        }
        for (child, value, id) in &*children {
            let Some(body) = body_of(child, value) else { continue };
            let lends =
                |&it: &Entity| children.get(it).is_ok_and(|(_, value, _)| body_of(it, value) == Some(body));
            let is_alone = bodies_seen.get(bodies_seen.partition_point(|&it| it < body) + 1) != Some(&body);
            if !is_alone && families.iter_descendants(body).find(lends) != Some(child) {
                continue;
            }
            let (place, scale, lender) =
                (placements.within(child, body), placements.of(body).scale, id.map(|id| id.0));
            let is_same = |(_, old): (Entity, &Lent<T>)| {
                old.lender == lender && (&old.source.0, old.source.1, old.source.2) == (value, place, scale)
            };
            if !borrowers.get(body).is_ok_and(is_same) {
                let source = (value.clone(), place, scale);
                commands.entity(body).try_insert(Lent { value: value.carried(place, scale), lender, source });
            }
        }
    }
}

/// The body whose colliders a sensor takes for its shape, if it has none of its own. Someone who stands on a boat is not
/// that boat, so a child takes only those of an upright body, or of one whose origin it shares.
pub(super) fn sensed_body(
    entity: Entity,
    sensor: &WaterSensor,
    bodies: &Bodies,
    placements: &Placements,
) -> Option<Entity> {
    let body = sensor.fits_body().then(|| bodies.moving(entity))??;
    let is_upright =
        |boxes: &[ColliderBox]| Some(ColliderBox::size(boxes)).is_some_and(|it| it.y >= it.x.max(it.z));
    bodies.shape(body)?;
    (body == entity
        || bodies.measure(body, is_upright)?
        || placements.within(entity, body).pose.position == Vec3::ZERO)
        .then_some(body)
}

pub(super) fn lend_fittings(
    mut commands: Commands,
    (bodies, placements): (Bodies, Placements),
    (mut shapes, mut opt_outs, mut sensors): (Lenders<Buoyancy>, Lenders<NoBuoyancy>, Lenders<WaterSensor>),
    (mut hulls, mut boats): (Lenders<Hull>, Lenders<Boat>),
) {
    shapes.lend(&mut commands, &placements, |child, _| bodies.moving(child));
    opt_outs.lend(&mut commands, &placements, |child, _| bodies.moving(child));
    hulls.lend(&mut commands, &placements, |child, _| bodies.moving(child));
    boats.lend(&mut commands, &placements, |child, _| bodies.moving(child));
    sensors
        .lend(&mut commands, &placements, |child, sensor| sensed_body(child, sensor, &bodies, &placements));
}
