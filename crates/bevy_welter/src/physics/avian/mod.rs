//! Floats ordinary Avian bodies, and makes solids of its colliders.

mod backend;
mod ballast;
mod hold;
mod islands;

use bevy::prelude::*;

use self::backend::Avian;
use super::parking::catch_up;
use super::plugin::{PhysicsBackendPlugin, order};
use crate::game::{AddToTick, WelterSystems};

/// Floats every dynamic Avian body, lets the wind push those that opt in, and offers its colliders as solids.
/// It does nothing in an app without Avian's plugins.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias = "XPBD")]
pub struct AvianPlugin;

impl Plugin for AvianPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(PhysicsBackendPlugin::<Avian>::default())
            .add_observer(hold::note_overruled)
            .add_observer(hold::forget_restored)
            .add_to_tick(order::<Avian>(), WelterSystems::Identify, hold::settle.before(catch_up::<Avian>))
            .add_to_tick(order::<Avian>(), WelterSystems::Reconcile, ballast::ballast_hulls);
    }
}
