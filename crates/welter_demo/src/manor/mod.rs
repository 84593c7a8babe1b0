//! A first-person stealth level that shows light, hearing and awareness. It uses no physics engine.

mod game;
mod guards;
mod house;
mod input;
mod script;
mod thief;
mod view;
mod walking;

use bevy::prelude::*;
use bevy_welter::prelude::*;

pub(crate) use self::game::Saved;
pub use self::game::{Heist, Outcome};
pub use self::guards::Guard;
pub use self::thief::{Intent, Thief};
use crate::saves::add_restart;
use crate::scenes::{Backdrop, Orbit, Scene, SceneDefinition};

pub(crate) const DEFINITION: SceneDefinition = SceneDefinition {
    add_rules: |app, _| add_rules(app),
    add_autopilot: |app| _ = app.add_systems(FixedUpdate, script::play.before(thief::act)),
    add_view: |app, args, is_window| view::plugin(app, args.sight_lines, is_window),
    backdrop: Backdrop::Own { spawn_camera: view::spawn_camera },
    has_orbit_controls: false,
    has_point_lights: true,
    ..SceneDefinition::new(|_| Ok(scene()))
};

fn scene() -> Scene {
    let camera = Orbit { target: Vec3::ZERO, yaw: 0.0, pitch: 0.0, distance: 1.0 };
    Scene { name: "manor", water: None, bodies: Vec::new(), camera }
}

fn add_rules(app: &mut App) {
    let play =
        (thief::act, guards::act, game::judge).chain().run_if(|heist: Res<Heist>| heist.outcome.is_none());
    add_restart(app, |world| std::mem::take(&mut world.resource_mut::<Intent>().restart));
    app.insert_resource(Lighting::MOONLIGHT.with_sun(1.0, house::MOONLIGHT))
        .init_resource::<Heist>()
        .init_resource::<Intent>()
        .add_systems(Startup, (house::spawn, thief::spawn, guards::spawn).chain())
        .add_systems(FixedUpdate, play);
}
