//! Assembles the Bevy app for a scene: Bevy's plugins, Welter's, the scene's rules, and then its view.

mod bevy_plugins;
mod view;
mod welter_plugins;

use bevy::prelude::*;

use crate::scenes::Scene;
use crate::{Args, physics};

/// The size of the window or picture, in pixels, when `--size` does not say.
const DEFAULT_SIZE: UVec2 = UVec2::new(1280, 720);

/// Where the picture goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Window,
    /// An off-screen image. Each pipeline is compiled at its first use.
    Image,
    /// An off-screen image. Pipelines are warmed up first, as they are in a window.
    WarmImage,
    /// An off-screen image on which none of Welter's effects is drawn.
    BareImage,
    /// The app has no renderer.
    None,
}

/// Builds the app that plays a scene.
pub fn build(args: &Args, scene: Scene, output: Output) -> Result<App, String> {
    let mut app = build_without_effects(args, scene, output)?;
    (args.scene.definition().start_effects)(app.world_mut());
    Ok(app)
}

/// Builds the app as [`build`] does, but leaves it to the caller to start the scene's effects.
pub fn build_without_effects(args: &Args, scene: Scene, output: Output) -> Result<App, String> {
    let mut app = App::new();
    bevy_plugins::add(&mut app, args, &scene, output)?;
    welter_plugins::add(&mut app, args, output);
    add_rules(&mut app, args, scene)?;
    if output != Output::None {
        view::add(&mut app, args, output);
    }
    Ok(app)
}

/// Adds the scene's game state and the systems that play it. These are the same with a renderer and without.
fn add_rules(app: &mut App, args: &Args, scene: Scene) -> Result<(), String> {
    // A load comes before Avian's interpolation records the poses, which would otherwise put the old ones back.
    app.configure_sets(
        FixedLast,
        crate::saves::Loading.before(avian3d::interpolation::TransformEasingSystems::UpdateEnd),
    );
    if scene.water.is_some() || args.scene.definition().has_physics {
        physics::spawn(app, &scene, args.physics, args.thread_count())?;
    }
    (args.scene.definition().add_rules)(app, args);
    app.insert_resource(scene);
    Ok(())
}
