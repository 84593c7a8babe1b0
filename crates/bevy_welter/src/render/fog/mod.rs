//! The fog of war, and the hiding of actors that are not seen.
//!
//! Each frame a fogged camera's viewers keep a [`Fan`](welter::Fan) of rays. The fans go into one texture, and one full-screen
//! triangle blends the fog over the finished main pass, at world positions taken from its depth buffer.

mod fans;
mod ghosts;
#[cfg(feature = "gizmos")]
mod gizmos;
mod grid;
mod hiding;
mod minimap;
mod overlay;
mod settings;
mod split_screen;
mod uniform;
mod unseen;

use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;

pub use self::fans::FogSystems;
pub use self::ghosts::LastSeen;
#[cfg(feature = "gizmos")]
pub use self::gizmos::{SightGizmoPlugin, SightGizmos};
pub use self::minimap::Minimap;
pub use self::settings::{FogEnabled, FogOfWar};
use crate::game::{AddToTick, SightSettings, TickOrder, WelterSystems};
use crate::metering::AddMetered;
use crate::render::budget::CountUse;
use crate::render::kernel::{AddEffect, FogFans, KernelPlugin, Perceive, add_activity};
use crate::render::setup::{add_once, has_renderer};

/// The cameras' own grids follow a tick once game state has done with it.
const ORDER: TickOrder = TickOrder { rank: 1000, name: "fog" };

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

/// Draws [`FogOfWar`], hides unseen actors and paints each [`Minimap`]. It draws nothing in an app without Bevy's 3D renderer.
#[derive(Clone, Copy, Debug, Default)]
pub struct FogOfWarPlugin;

impl Plugin for FogOfWarPlugin {
    fn build(&self, app: &mut App) {
        let has_fog = any_with_component::<FogFans>;
        let perceive = (
            (fans::follow_viewers, grid::copy_cells).chain().run_if(has_fog),
            ghosts::follow_memories.run_if(ghosts::are_needed),
            unseen::find_unseen.run_if(has_fog),
            hiding::swap_layers.run_if(has_fog.or_else(any_with_component::<hiding::HiddenLayers>)),
        );
        let order = Perceive
            .after(TransformSystems::Propagate)
            .before(CountUse)
            .before(VisibilitySystems::VisibilityPropagate);
        app.init_resource::<FogEnabled>()
            .init_resource::<SightSettings>()
            .init_resource::<ghosts::Ghosts>()
            .configure_sets(
                PostUpdate,
                (order.before(VisibilitySystems::CheckVisibility), FogSystems.in_set(Perceive)),
            )
            .add_effect(PostUpdate, perceive.chain().in_set(FogSystems))
            .add_effect(Update, minimap::paint_minimaps.run_if(any_with_component::<Minimap>))
            .add_to_tick(ORDER, WelterSystems::Publish, grid::step_own_grids.run_if(has_fog))
            .add_plugins(split_screen::plugin);
        add_activity(app, any_with_component::<FogOfWar>);
        if has_renderer(app) {
            add_once(app, KernelPlugin);
            app.add_plugins(overlay::plugin);
        }
    }
}
