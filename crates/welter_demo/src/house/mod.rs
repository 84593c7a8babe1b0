//! A house of two storeys, in which a dropped candle lights a curtain. It is built of plain colliders, and nothing marks its rooms.

mod plan;
mod play;
mod view;

use bevy::prelude::*;
use bevy_welter::prelude::*;

pub use self::plan::{CANDLE, Fabric, Opening, Piece, UPSTAIRS, garden, pieces};
pub(crate) use self::play::Saved;
pub use self::play::{Deed, Deeds, Leaf};
use crate::Args;
use crate::args::TimeOfDay;
use crate::saves::add_restart;
use crate::scenes::{Backdrop, Orbit, Scene, SceneDefinition};

pub(crate) const DEFINITION: SceneDefinition = SceneDefinition {
    add_rules,
    add_view: |app, _, _| view::plugin(app),
    backdrop: Backdrop::Sky { hour: TimeOfDay::Dusk, min_shadow_distance: 16.0 },
    has_point_lights: true,
    has_physics: true,
    ..SceneDefinition::new(|_| Ok(Scene { name: "house", water: None, bodies: Vec::new(), camera: VIEWS[0] }))
};

/// The parlour, the stair, the bedroom and the garden.
const VIEWS: [Orbit; 4] = [
    Orbit { target: Vec3::new(-2.9, 1.45, 2.0), yaw: 146.0, pitch: -2.0, distance: 5.8 },
    Orbit { target: Vec3::new(3.6, 2.0, -0.4), yaw: -24.0, pitch: -10.0, distance: 4.0 },
    Orbit { target: Vec3::new(-0.5, 4.4, 2.2), yaw: -140.0, pitch: -3.0, distance: 6.0 },
    Orbit { target: Vec3::new(-3.0, 3.4, 2.0), yaw: -22.0, pitch: 3.0, distance: 19.0 },
];

fn add_rules(app: &mut App, _: &Args) {
    add_restart(app, |world| world.resource_mut::<Deeds>().take(Deed::Restart));
    app.insert_resource(Wind::new(Vec3::new(2.0, 0.0, 0.5)))
        .init_resource::<Deeds>()
        .add_systems(Startup, play::spawn)
        .add_systems(FixedUpdate, (play::act, play::move_leaves, play::drop_candle).chain());
}
