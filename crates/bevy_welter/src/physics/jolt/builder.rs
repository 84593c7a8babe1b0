//! Makes one Jolt body from its components, in place of the one that it had.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Pose, Shape};
use welter_jolt::oxijolt::{Activation, BodyId};
use welter_jolt::{Error, Result};

use super::backend::Jolt;
use super::components::{JoltBody, JoltLink, JoltMotion};
use super::parts::{Filter, JoltPart, PartInput, PartShape, Parts, Use, disown};
use super::settings::{BodyDesc, BuiltPart};
use super::transforms::local_pose;
use super::world::JoltWorld;
use crate::game::{ErrorLog, Hull, WelterId};
use crate::physics::bodies::BodyDescription;

/// All that a body is made from, but for its pose.
pub(super) struct BodyInput {
    pub id: WelterId,
    pub body: JoltBody,
    /// The scale is kept as bits, so that NaN equals itself.
    pub scale: [u32; 3],
    pub hull: Option<HullInput>,
    pub parts: Vec<PartInput>,
}

/// A body's [`Hull`], and the shape of the [`Buoyancy`](crate::game::Buoyancy) that it is fitted to.
pub(super) struct HullInput(pub Hull, pub Option<Shape>);

impl PartialEq for HullInput {
    fn eq(&self, other: &Self) -> bool {
        let is_equal = |a: &Self, b: &Self| a.0 == b.0 && a.1 == b.1;
        // One that holds a NaN is not equal to itself, and is told from another such by its text.
        let text = |it: &Self| format!("{:?}", (it.0, &it.1));
        is_equal(self, other) || (!is_equal(self, self) && text(self) == text(other))
    }
}

impl BodyInput {
    /// Whether the two are the same, but for the [`JoltBody`], any change of which makes the body anew.
    pub fn has_same_parts(&self, other: &Self, body: Entity) -> bool {
        self.has_same_root(other, body) && self.parts == other.parts
    }

    /// As [`has_same_parts`](Self::has_same_parts), for what is on the body's own entity.
    pub fn has_same_root(&self, other: &Self, body: Entity) -> bool {
        let [mine, theirs] = [self, other]
            .map(|it| (it.id, it.scale, &it.hull, it.parts.first().filter(|part| part.entity == body)));
        mine == theirs
    }

    /// Fits the [`Hull`] to the shape of the `Buoyancy`, or else to the parts.
    fn measure_hull(&self, parts: &[BuiltPart]) -> Option<welter::Result<welter::Hull>> {
        let (HullInput(hull, own), scale) = (self.hull.as_ref()?, Vec3::from(self.scale.map(f32::from_bits)));
        let placed = parts.iter().map(|(input, built)| (input.placement.pose, built.shape.clone()));
        let model = own.clone().map_or_else(|| Shape::compound(placed), |own| own.scaled(scale));
        Some(hull.measure(&[], &model, scale))
    }
}

#[derive(SystemParam)]
pub(super) struct BodyBuilder<'w, 's> {
    pub commands: Commands<'w, 's>,
    pub jolt: ResMut<'w, JoltWorld>,
    pub parts: Parts<'w, 's>,
    pub errors: ErrorLog<'w, 's>,
    transforms: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>,
}

impl BodyBuilder<'_, '_> {
    pub fn scale_bits(&self, entity: Entity) -> [u32; 3] {
        self.parts.placements.of(entity).scale.to_array().map(f32::to_bits)
    }

    /// Makes the body, or removes it if it has no collider. It gives false if that is refused, and the old body then stays.
    pub fn make(
        &mut self,
        entity: Entity,
        input: &BodyInput,
        old: Option<&JoltLink>,
        is_reset: bool,
    ) -> bool {
        if input.parts.is_empty() {
            if old.is_some() {
                self.jolt.remove_bodies([input.id.0], |_, _| {});
                self.commands.entity(entity).try_remove::<(JoltLink, BodyDescription<Jolt>)>();
            }
            return true;
        }
        let parts = self.build_parts(entity, input);
        let made = (!parts.is_empty()).then(|| self.replace(entity, input, &parts, is_reset));
        let Some(link) = made.and_then(|made| self.check(entity, made)) else { return false };
        let lost = old.into_iter().flat_map(|old| &old.parts).filter(|part| !link.parts.contains(part));
        lost.for_each(|&part| disown(&mut self.commands, entity, part));
        let previous = old.map_or(link.current, |old| old.previous);
        self.commands.entity(entity).try_insert(JoltLink { previous, ..link });
        true
    }

    fn check<T>(&mut self, entity: Entity, result: Result<T>) -> Option<T> {
        let log = |error| match error {
            Error::Welter(error) => self.errors.log(entity, error.field(), &error),
            error => self.errors.log(entity, "Jolt body", &error),
        };
        result.map_err(log).ok()
    }

    /// Builds the colliders that make sense. The others are logged, and the body goes on without them.
    fn build_parts<'a>(&mut self, entity: Entity, input: &'a BodyInput) -> Vec<BuiltPart<'a>> {
        let is_alone = matches!(&input.parts[..], [only] if only.entity == entity);
        let needs_density = input.body.motion == JoltMotion::Dynamic && input.hull.is_none();
        let build = |part: &'a PartInput| {
            let used = match input.body.motion {
                JoltMotion::Static => Use::Static((!is_alone).then_some(part.placement.pose)),
                _ => Use::Moving,
            };
            let built = self.parts.build(part, used, &mut self.errors).and_then(|built| {
                if let Some(moving) = built.moving().filter(|_| needs_density) {
                    moving.displacement().mass(part.collider.density)?;
                }
                Ok(built)
            });
            Some((part, self.check(part.entity, built)?))
        };
        input.parts.iter().filter_map(build).collect()
    }

    /// Makes the body and marks its parts. Unless it `is_reset`, it keeps the old body's motion type.
    fn replace(
        &mut self,
        entity: Entity,
        input: &BodyInput,
        parts: &[BuiltPart],
        is_reset: bool,
    ) -> Result<JoltLink> {
        let hull = input.measure_hull(parts).and_then(|hull| self.errors.check(entity, hull));
        let (pose, old) = (self.parts.placements.of(entity).pose, self.jolt.body_with_id(input.id.0));
        // A body that is made anew goes on as it was moving.
        let velocities =
            old.as_ref().map(|old| (old.linear_velocity().into(), old.angular_velocity().into()));
        let body =
            velocities.map_or(input.body, |(linear, angular)| input.body.with_velocity(linear, angular));
        let mut desc = BodyDesc::new(pose, &body, parts, hull.as_ref())?;
        // A layer or a gravity factor that suits a static body need not suit a moving one.
        let old = old.filter(|old| old.can_be_kinematic_or_dynamic() == (body.motion != JoltMotion::Static));
        old.iter().for_each(|old| desc.inherit(old));
        let motion = old.filter(|_| !is_reset).map(|old| old.motion_type());

        let made = self.jolt.replace_body(input.id.0, entity, &desc, pose)?;
        if let Some(motion) = motion
            && let Err(error) = self.jolt.world.body_mut(made)?.set_motion_type(motion, Activation::Activate)
        {
            self.errors.log(entity, "Jolt motion type", &error);
        }
        let filter = Filter::of(&self.jolt.body(made)?);
        for (part, built) in parts {
            let shape = PartShape { built: built.clone(), weighing: desc.weighing };
            let pose = part.placement.pose;
            self.commands.entity(part.entity).try_insert(JoltPart { body: entity, pose, shape, filter });
        }
        self.link(entity, made, parts, (pose, desc.center_of_mass))
    }

    fn link(
        &self,
        entity: Entity,
        body: BodyId,
        parts: &[BuiltPart],
        (pose, center_of_mass): (Pose, Vec3),
    ) -> Result<JoltLink> {
        let (transform, parent) = self.transforms.get(entity).unwrap_or((&Transform::IDENTITY, None));
        let (made, current) = (self.jolt.body(body)?, local_pose(transform));
        let reaches =
            parts.iter().map(|(input, built)| input.placement.pose.position.length() + built.radius);
        Ok(JoltLink {
            body,
            motion: JoltMotion::of(made.motion_type()),
            parts: parts.iter().map(|(input, _)| input.entity).collect(),
            mass: made.mass(),
            locked_translation: welter_jolt::exchange::locked_translation(&made),
            center_of_mass,
            radius: reaches.fold(0.0, f32::max),
            pose,
            previous: current,
            current,
            written: current,
            frame: self.parts.placements.under(parent),
        })
    }
}
