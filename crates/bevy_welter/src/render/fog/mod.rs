//! The fog of war, and the hiding of actors that are not seen.
//!
//! Each frame a fogged camera's viewers keep a [`Fan`] of rays. The fans go into one small texture,
//! and one full-screen triangle blends the fog over the finished main pass, at world positions taken
//! from its depth buffer.

mod fans;
#[cfg(feature = "gizmos")]
mod gizmos;
mod hiding;
mod overlay;
mod pass;

use bevy::prelude::*;
use welter::{Fan, FogStyle};

pub use self::fans::FogFans;
#[cfg(feature = "gizmos")]
pub use self::gizmos::{SightGizmoPlugin, SightGizmos};
use super::budget::CountUse;
use crate::game::SightSettings;
use crate::metering::AddMetered;
use crate::render::idle::AddEffect;

/// Shows a 3D camera the world as a viewer's team knows it: under fog, and without the actors that
/// the team does not see.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(FogFans)]
#[component(on_remove = super::take_along::<FogFans>)]
#[non_exhaustive]
pub struct FogOfWar {
    /// An entity with [`Sight`](crate::game::Sight). If it is despawned, its team's view goes on.
    #[entities]
    pub viewer: Entity,
    /// How the fog looks.
    pub style: FogStyle,
    /// Rays in each viewer's fan: 96 to 256. The default is 192, or 128 on Android and iOS.
    pub rays: usize,
    /// Whether the team's [`TeamGrid`](crate::game::TeamGrid) is drawn, if it has one.
    pub shows_grid: bool,
}

impl FogOfWar {
    /// The most viewers that get a fan. Others clear the fog only through the team's grid.
    pub const MAX_VIEWERS: usize = 16;

    /// The restrained fog of this viewer's team.
    pub const fn of(viewer: Entity) -> Self {
        let mobile = cfg!(any(target_os = "android", target_os = "ios"));
        let rays = if mobile { Fan::MOBILE_RAYS } else { Fan::DESKTOP_RAYS };
        Self { viewer, style: FogStyle::RESTRAINED, rays, shows_grid: true }
    }

    /// Sets [`style`](Self::style).
    #[must_use]
    pub const fn with_style(self, style: FogStyle) -> Self {
        Self { style, ..self }
    }

    /// Sets [`rays`](Self::rays).
    #[must_use]
    pub const fn with_rays(self, rays: usize) -> Self {
        Self { rays, ..self }
    }
}

/// The one switch for drawing fog. Unseen actors stay hidden while it is off, so a menu gives nothing away.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
pub struct FogEnabled(pub bool);

impl Default for FogEnabled {
    fn default() -> Self {
        Self(true)
    }
}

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

/// In `PostUpdate`: follows the viewers and casts their fans.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FogSystems;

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
        if super::has_renderer(app) {
            app.add_plugins(overlay::plugin);
        }
    }
}
