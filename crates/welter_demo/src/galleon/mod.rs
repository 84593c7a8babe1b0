//! A galleon under sail, with a hold that can be holed, patched and pumped. A speedboat circles her, and fires the shots.

mod plan;
mod rigging;
mod sailor;
mod script;
mod ship;
mod view;

use bevy::prelude::*;
use bevy_welter::prelude::*;
use welter::Pose;

pub use self::plan::DECK;
pub use self::sailor::Sailor;
pub use self::ship::{Orders, Voyage};
use crate::physics::Bodies;
use crate::saves::{Slot, add_restart};
use crate::scenes::{Body, Look, Scene, SceneDefinition};
use crate::{Args, boat};

pub(crate) const DEFINITION: SceneDefinition = SceneDefinition {
    add_rules,
    add_autopilot: script::plugin,
    add_view: |app, _, is_window| view::plugin(app, is_window),
    has_point_lights: true,
    ..SceneDefinition::new(|_| Ok(scene()))
};

/// She starts on a broad reach in this wind, in m/s.
const WIND: Vec3 = Vec3::new(-6.0, 0.0, -8.0);

/// The galleon is the scene's first body, and the speedboat its second.
fn scene() -> Scene {
    let ship = Body {
        name: "galleon".into(),
        shape: plan::collider(),
        density: 300.0,
        pose: Pose::IDENTITY,
        look: Look::Own,
    };
    let speedboat =
        Body { name: "speedboat".into(), ..boat::body(Pose::at(Vec3::new(ship::CIRCLE, 0.1, 12.0))) };
    let cargo = plan::CARGO.iter().enumerate().map(|(n, &[x, z])| Body {
        name: format!("crate {n}"),
        shape: Shape::cuboid(0.9, 0.9, 0.9),
        density: 220.0 + 25.0 * n as f32,
        pose: Pose::at(Vec3::new(x, plan::FLOOR + 0.46, z)).turned(Vec3::Y * 0.3 * n as f32),
        look: Look::Crate,
    });
    Scene {
        name: "galleon",
        water: Some(welter::Water::ocean(SeaState::from_wind(5.5, WIND.xz()))),
        bodies: [ship, speedboat].into_iter().chain(cargo).collect(),
        camera: view::FROM_OUTSIDE,
    }
}

fn add_rules(app: &mut App, _: &Args) {
    add_restart(app, |world| std::mem::take(&mut world.resource_mut::<Orders>().restart));
    app.insert_resource(Wind::new(WIND)).init_resource::<Orders>().init_resource::<Voyage>().add_systems(
        FixedUpdate,
        (sailor::walk, ship::obey, ship::fire, ship::set_fittings, ship::steer).chain(),
    );
    let world = app.world_mut();
    let [ship, speedboat] = [0, 1].map(|index| world.resource::<Bodies>().0[index]);
    ship::fit_out(world, ship);
    world.entity_mut(speedboat).insert(boat::components());
    world.spawn((Slot(0), Sailor, WaterSensor::default(), Transform::from_translation(sailor::START)));
}
