//! Turns a body's components into what Jolt makes it from.

use std::sync::Arc;

use bevy::prelude::*;
use welter::{Hull, Pose};
use welter_jolt::oxijolt::{AllowedDofs, BodyRef, BodySettings, limits};
use welter_jolt::{BodyCollider, BodyMass, Result, StaticSectors, exchange, moving_compound};

use super::components::{JoltBody, JoltMotion};
use super::parts::{Built, PartCollider, PartInput, Weighing};

/// The share of its speed that Jolt takes from a body in a second, unless it is told otherwise. That would stop a ship, so a hull has none.
const USUAL_DAMPING: f32 = 0.05;

/// A collider, and the shapes that are built for it.
pub(super) type BuiltPart<'a> = (&'a PartInput, Arc<Built>);

pub(super) struct BodyDesc<'a> {
    pub settings: BodySettings,
    pub collider: BodyCollider<'a>,
    /// The parts of a static body that are too far out for one Jolt shape, each with its position in the body's frame.
    pub outskirts: Vec<(Vec3, BodyCollider<'a>)>,
    pub center_of_mass: Vec3,
    pub weighing: Weighing,
}

impl<'a> BodyDesc<'a> {
    /// There is at least one part. A hull takes the place of the parts' densities.
    pub fn new(pose: Pose, body: &JoltBody, parts: &'a [BuiltPart], hull: Option<&Hull>) -> Result<Self> {
        pose.check()?;
        let mut desc = match body.motion {
            JoltMotion::Static => Self::fixed(pose, parts)?,
            _ => Self::moving(body, parts, hull)?,
        };
        let material = &parts[0].0.collider;
        desc.settings = desc
            .settings
            .position(exchange::position(pose.position))
            .rotation(exchange::rotation(pose.rotation))
            .friction(material.friction)
            .restitution(material.restitution)
            .allow_sleeping(body.can_sleep);
        Ok(desc)
    }

    fn fixed(pose: Pose, parts: &'a [BuiltPart]) -> Result<Self> {
        let (collider, outskirts) = StaticSectors::join(
            pose,
            parts.iter().filter_map(|(_, built)| match &built.collider {
                PartCollider::Static(_, collider) => Some(collider),
                PartCollider::Moving(_) => None,
            }),
        )?;
        let settings = BodySettings::new_static();
        Ok(Self { settings, collider, outskirts, center_of_mass: Vec3::ZERO, weighing: Weighing::NotFilled })
    }

    fn moving(body: &JoltBody, parts: &'a [BuiltPart], hull: Option<&Hull>) -> Result<Self> {
        let placed: Vec<_> =
            parts.iter().filter_map(|(input, built)| Some((input.placement.pose, built.moving()?))).collect();
        let is_all_flat = !placed.iter().any(|(_, part)| part.has_inside());
        let (mass, weighing) = match hull {
            Some(hull) => (Some(hull.into()), Weighing::NotFilled),
            None => (total_mass(parts, is_all_flat), Weighing::Filled { is_all_flat }),
        };
        // A kinematic body is given its mass too if Jolt can take that, in case the game makes it dynamic.
        let is_dynamic = body.motion == JoltMotion::Dynamic;
        let mass = mass.filter(|it| is_dynamic || (limits::MIN_MASS..=limits::MAX_MASS).contains(&it.mass));
        let settings = if is_dynamic { dynamic_settings(body) } else { BodySettings::new_kinematic() };
        let settings = if hull.is_some() { settings.linear_damping(0.0) } else { settings };
        let settings = mass.iter().fold(settings, |settings, mass| mass.apply(settings));
        let center_of_mass = mass.map_or(placed[0].0.position, |mass| mass.center);
        let collider = moving_compound(&placed, center_of_mass)?;
        Ok(Self { settings, collider, outskirts: Vec::new(), center_of_mass, weighing })
    }

    /// Takes over what the game may have set on the body that this one replaces, which was of the same kind.
    pub fn inherit(&mut self, old: &BodyRef) {
        let mut settings = self.settings.clone().object_layer(old.object_layer()).sensor(old.is_sensor());
        let is_hull = matches!(self.weighing, Weighing::NotFilled);
        if let (Some(factor), Some(linear), Some(angular), Some(quality)) =
            (old.gravity_factor(), old.linear_damping(), old.angular_damping(), old.motion_quality())
        {
            settings = settings
                .gravity_factor(factor)
                .linear_damping(if is_hull && linear == USUAL_DAMPING { 0.0 } else { linear })
                .angular_damping(angular)
                .motion_quality(quality);
        }
        self.settings = settings;
    }
}

/// Sums the parts' masses. A part whose density makes no sense has none.
fn total_mass(parts: &[BuiltPart], is_all_flat: bool) -> Option<BodyMass> {
    let masses = parts.iter().filter_map(|(input, built)| {
        let volume = built.moving()?.weighed(is_all_flat).1?;
        BodyMass::filled(volume, input.collider.density, input.placement.pose).ok()
    });
    masses.reduce(BodyMass::plus)
}

fn dynamic_settings(body: &JoltBody) -> BodySettings {
    use AllowedDofs as Dofs;
    let slides = [Dofs::TRANSLATION_X, Dofs::TRANSLATION_Y, Dofs::TRANSLATION_Z];
    let turns = [Dofs::ROTATION_X, Dofs::ROTATION_Y, Dofs::ROTATION_Z];
    let locks = [body.locked_translation, body.locked_rotation].into_iter().flat_map(<[bool; 3]>::from);
    let free = slides
        .into_iter()
        .chain(turns)
        .zip(locks)
        .filter_map(|(axis, is_locked)| (!is_locked).then_some(axis));
    // With no free axis at all, one that only turns stands in, so that Jolt gives its own reason for refusing.
    let free = free.reduce(|all, axis| all | axis).unwrap_or(Dofs::ROTATION_X);
    BodySettings::new_dynamic()
        .linear_velocity(body.linear_velocity.into())
        .angular_velocity(body.angular_velocity.into())
        .allowed_dofs(free)
}
