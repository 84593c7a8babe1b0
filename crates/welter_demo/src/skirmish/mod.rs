//! A small strategy game on hills. It shows the team grid, radar, scans, cloaks and remembered buildings, and uses no physics engine.

mod battle;
mod input;
mod land;
mod orders;
mod units;
mod view;

use bevy::prelude::*;

pub use self::battle::Battle;
pub(crate) use self::battle::Saved;
pub use self::orders::{Order, Orders, Squad};
pub use self::units::{Kind, Unit};
use crate::args::TimeOfDay;
use crate::saves::add_restart;
use crate::scenes::{Backdrop, Orbit, Scene, SceneDefinition};

pub(crate) const DEFINITION: SceneDefinition = SceneDefinition {
    add_rules: |app, _| add_rules(app),
    add_autopilot: |app| _ = app.add_systems(FixedUpdate, orders::autopilot.before(orders::obey)),
    add_view: |app, args, is_window| view::plugin(app, is_window, args.look_at.is_none()),
    backdrop: Backdrop::sky(TimeOfDay::Noon),
    has_orbit_controls: false,
    ..SceneDefinition::new(|_| Ok(scene()))
};

fn scene() -> Scene {
    let camera = Orbit { target: Vec3::new(-45.0, 5.0, 0.0), yaw: 0.0, pitch: 52.0, distance: 90.0 };
    Scene { name: "skirmish", water: None, bodies: Vec::new(), camera }
}

fn add_rules(app: &mut App) {
    let play = (orders::obey, orders::command_enemy, units::act, battle::judge).chain();
    add_restart(app, |world| std::mem::take(&mut world.resource_mut::<Orders>().restart));
    app.init_resource::<Battle>()
        .init_resource::<Orders>()
        .add_systems(Startup, (land::spawn, units::spawn_armies).chain())
        .add_systems(FixedUpdate, play.run_if(|battle: Res<Battle>| battle.winner.is_none()));
}
