//! Turns an entity's components into what Jolt makes a body from.

use bevy::prelude::*;
use welter::{Displacement, Hull, Pose};
use welter_jolt::oxijolt::{self, BodySettings};
use welter_jolt::{Result, ballasted, exchange, filled, moving_collider, static_collider};

use super::components::{JoltBody, JoltCollider, JoltMotion};

pub(super) struct BodyDesc {
    pub settings: BodySettings,
    pub shape: oxijolt::Shape,
    pub center_of_mass: Vec3,
}

impl BodyDesc {
    /// The collider's shape has had the entity's scale applied. A hull takes the place of the collider's density.
    pub fn new(pose: Pose, body: &JoltBody, collider: &JoltCollider, hull: Option<&Hull>) -> Result<Self> {
        pose.check()?;
        let mut desc = match body.motion {
            JoltMotion::Static => {
                Self::massless(BodySettings::new_static(), static_collider(&collider.shape)?)
            }
            JoltMotion::Kinematic => {
                Self::massless(BodySettings::new_kinematic(), moving_collider(&collider.shape)?)
            }
            JoltMotion::Dynamic => Self::dynamic(body, collider, hull)?,
        };
        desc.settings = desc
            .settings
            .position(exchange::position(pose.position))
            .rotation(exchange::rotation(pose.rotation))
            .friction(collider.friction)
            .restitution(collider.restitution)
            .allow_sleeping(body.can_sleep);
        Ok(desc)
    }

    fn massless(settings: BodySettings, shape: oxijolt::Shape) -> Self {
        Self { settings, shape, center_of_mass: Vec3::ZERO }
    }

    fn dynamic(body: &JoltBody, collider: &JoltCollider, hull: Option<&Hull>) -> Result<Self> {
        let settings = BodySettings::new_dynamic()
            .linear_velocity(body.linear_velocity.into())
            .angular_velocity(body.angular_velocity.into());
        if let Some(hull) = hull {
            let (settings, shape) = ballasted(settings, &collider.shape, hull)?;
            return Ok(Self { settings, shape, center_of_mass: hull.center_of_mass });
        }
        let volume = Displacement::new(&collider.shape)?;
        let settings = filled(settings, &volume, collider.density)?;
        Ok(Self { settings, shape: moving_collider(&collider.shape)?, center_of_mass: volume.center() })
    }
}
