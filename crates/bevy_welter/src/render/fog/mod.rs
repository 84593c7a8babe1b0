//! The fog of war, and the hiding of actors that are not seen.
//!
//! Each frame a fogged camera's viewers keep a [`Fan`](welter::Fan) of rays. The fans go into one small texture,
//! and one full-screen triangle blends the fog over the finished main pass, at world positions taken
//! from its depth buffer.

mod fans;
#[cfg(feature = "gizmos")]
mod gizmos;
mod hiding;
mod overlay;
mod settings;
mod uniform;

use bevy::prelude::*;

pub use self::fans::FogSystems;
#[cfg(feature = "gizmos")]
pub use self::gizmos::{SightGizmoPlugin, SightGizmos};
pub use self::settings::{FogEnabled, FogOfWar};
use crate::game::SightSettings;
use crate::metering::AddMetered;
use crate::render::budget::CountUse;
use crate::render::kernel::{AddEffect, KernelPlugin, add_activity};
use crate::render::setup::{add_once, has_renderer};

/// A plugin that keeps [`FogEnabled`] on in this state, and off in every other from its first frame.
#[derive(Clone, Debug)]
pub struct FogInState<S>(pub S);

impl<S: States> Plugin for FogInState<S> {
    fn build(&self, app: &mut App) {
        let playing = self.0.clone();
        let follow = move |state: Option<Res<State<S>>>, mut enabled: ResMut<FogEnabled>| {
            enabled.set_if_neq(FogEnabled(state.is_some_and(|state| *state.get() == playing)));
        };
        app.init_resource::<FogEnabled>().add_metered(PostUpdate, follow.before(FogSystems));
    }
}

/// Draws [`FogOfWar`] and hides unseen actors. It draws nothing in an app without Bevy's 3D renderer.
#[derive(Clone, Copy, Debug, Default)]
pub struct FogOfWarPlugin;

impl Plugin for FogOfWarPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<FogEnabled>()
            .init_resource::<SightSettings>()
            .configure_sets(PostUpdate, FogSystems.after(TransformSystems::Propagate).in_set(CountUse))
            .add_effect(PostUpdate, fans::follow_viewers.in_set(FogSystems))
            .add_plugins(hiding::plugin);
        add_activity(app, any_with_component::<FogOfWar>);
        if has_renderer(app) {
            add_once(app, KernelPlugin);
            app.add_plugins(overlay::plugin);
        }
    }
}
