//! All that the rest of the demo needs to know about one scene.

use bevy::prelude::*;

use super::Scene;
use crate::Args;
use crate::args::TimeOfDay;

/// Declares a scene. Each scene's module has one, which starts from [`SceneDefinition::new`].
#[derive(Clone, Copy)]
pub(crate) struct SceneDefinition {
    /// Gives the scene's sea, bodies and camera position, or says which option is missing.
    pub start: fn(&Args) -> Result<Scene, String>,
    /// Whether the scene reads `--model` and `--density`.
    pub takes_model: bool,
    /// Whether the scene has a physics engine even with no sea.
    pub has_physics: bool,
    /// Adds the level and the systems that play it. The sea and the bodies have been spawned by then.
    pub add_rules: fn(&mut App, &Args),
    /// Starts the effects that the frame bench holds back, so that it can time their first use.
    pub start_effects: fn(&mut World),
    /// Adds a script that takes the player's place in an off-screen run.
    pub add_autopilot: fn(&mut App),
    /// Adds the meshes, the input and the text on screen. It is told whether the app has a window.
    pub add_view: fn(&mut App, &Args, bool),
    pub backdrop: Backdrop,
    /// Whether the mouse orbits the camera, and the common keys change the sea, the tier and the pause.
    pub has_orbit_controls: bool,
    /// Bevy sizes its light clusters from earlier frames, so a scene with point lights must draw those at full size.
    pub has_point_lights: bool,
}

/// What surrounds and lights a scene.
#[derive(Clone, Copy)]
pub(crate) enum Backdrop {
    /// The demo's sky and sun, with its outdoor camera.
    Sky {
        /// The time of day when `--sun` does not say.
        hour: TimeOfDay,
        /// The sun's shadow maps are sized for the camera's distance, or for this many metres if that is more.
        min_shadow_distance: f32,
    },
    /// The scene's view brings its own lights, and this function spawns its camera.
    Own { spawn_camera: fn(&mut World) -> Entity },
}

impl Backdrop {
    /// The sky at a time of day, with shadows that suit a scene some tens of metres across.
    pub const fn sky(hour: TimeOfDay) -> Self {
        Self::Sky { hour, min_shadow_distance: 30.0 }
    }
}

impl SceneDefinition {
    /// A scene at sea at noon, with no rules of its own, an orbiting camera, and the line of figures on screen.
    pub const fn new(start: fn(&Args) -> Result<Scene, String>) -> Self {
        Self {
            start,
            takes_model: false,
            has_physics: false,
            add_rules: |_, _| {},
            start_effects: |_| {},
            add_autopilot: |_| {},
            add_view: |app, _, _| _ = app.add_plugins(crate::hud::plugin),
            backdrop: Backdrop::sky(TimeOfDay::Noon),
            has_orbit_controls: true,
            has_point_lights: false,
        }
    }
}
