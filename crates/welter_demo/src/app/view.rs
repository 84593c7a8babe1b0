//! Adds what is only seen: the scene's looks and input, the budget panel, and the camera.

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::prelude::*;

use super::{DEFAULT_SIZE, Output};
use crate::scenes::Backdrop;
use crate::{Args, controls, hud, looks, offscreen};

pub(super) fn add(app: &mut App, args: &Args, output: Output) {
    let definition = args.scene.definition();
    app.add_systems(Update, controls::place_camera);
    (definition.add_view)(app, args, output == Output::Window);
    app.add_plugins(hud::panel(args.panel));
    if definition.has_orbit_controls {
        app.add_plugins(controls::plugin);
    }
    let camera = match definition.backdrop {
        Backdrop::Sky { hour, min_shadow_distance } => {
            app.insert_resource(looks::Sky::at(args.sun.unwrap_or(hour)));
            looks::spawn_camera(app.add_plugins(looks::plugin(min_shadow_distance)).world_mut())
        }
        Backdrop::Own { spawn_camera } => spawn_camera(app.world_mut()),
    };
    if args.taa {
        app.world_mut().entity_mut(camera).insert((Msaa::Off, TemporalAntiAliasing::default()));
    }
    if output != Output::Window {
        offscreen::aim_at_image(app.world_mut(), camera, args.size.unwrap_or(DEFAULT_SIZE));
    }
}
