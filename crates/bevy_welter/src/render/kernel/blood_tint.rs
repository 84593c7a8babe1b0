//! The colour of blood, for the effects that it stains.

use bevy::prelude::*;

/// The linear colour of fresh blood, or `None` while blood is not drawn. Blood's plugin sets it.
#[derive(Resource, Default)]
pub struct BloodTint(pub Option<Vec3>);
