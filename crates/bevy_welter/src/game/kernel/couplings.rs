//! What the systems do to each other.

use bevy::prelude::*;

use super::state::WelterState;

/// Which systems act on each other. It starts as the plugins' settings have it.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_welter::game::couplings"]
#[doc(alias = "Interactions")]
pub struct Couplings(pub welter::Couplings);

pub(super) fn reconcile_couplings(mut state: ResMut<WelterState>, couplings: Res<Couplings>) {
    if let Err(error) = state.set_couplings(&couplings) {
        error_once!("Welter keeps the old `Couplings`: {error}");
    }
}
