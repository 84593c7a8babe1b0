//! Systems that a client takes from a server.

use bevy::prelude::*;
use welter::Subsystem;

/// On a client: the systems whose state comes from a server, through [`load_state`](crate::game::StateCommands::load_state).
///
/// The client's components do not change these. They run on between two updates, so that they move smoothly, and each
/// update overrules that. They are drawn with no entities; one that has the server's [`WelterId`](crate::game::WelterId) lends
/// its look, and gets the computed components.
#[derive(Resource, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_welter::game::mirrored"]
#[doc(alias("Replicated", "Authority"))]
pub struct Mirrored(pub Vec<Subsystem>);

/// A run condition: whether this app's components decide a system's state, which they do unless it is [`Mirrored`].
pub(crate) fn owns(system: Subsystem) -> impl Fn(Res<Mirrored>) -> bool + Clone {
    move |mirrored| !mirrored.0.contains(&system)
}
