//! Lists the scenes, and describes what each starts with as plain data.
//!
//! A new scene is a module with a `SceneDefinition`, and a variant of [`SceneName`] that leads to it.

mod crates;
mod definition;
mod float;
pub mod stress;

use std::ops::RangeInclusive;
use std::path::PathBuf;

use bevy::prelude::{Component, Resource, Vec3};
use clap::ValueEnum;
use welter::{Pose, Shape, Water};

pub use crates::crates;
pub(crate) use definition::{Backdrop, SceneDefinition};
pub use welter::random as draw;

use crate::Args;

/// A scene that the command line can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum SceneName {
    /// A stealth level at dusk: get past the guards and their hound, and escape by boat
    Harbour,
    /// A hundred crates, planks, rafts and corks on a moderate sea
    Crates,
    /// An island with a beach, a pond, a river, a swimmer and a boat to steer
    Coast,
    /// Your glTF model on still water: needs --model and --density
    Float,
    /// Sneak past guards in the fog of war
    Dungeon,
    /// A camp at dusk, where fire jumps along crates and through the grass
    Wildfire,
    /// What the budgets are measured on: the crates, 20 fires and 5 smoke volumes
    Stress,
    /// Steal a goblet in first person, past guards who see by lamplight and hear your steps
    Manor,
    /// A small strategy game on hills, with a bridge, a minimap, radar and remembered buildings
    Skirmish,
    /// A dropped candle sets a house on fire, whose rooms fill with smoke
    House,
    /// Walk the deck of a ship under sail, go below, and patch and pump her when she is holed
    Galleon,
}

impl SceneName {
    pub(crate) fn definition(self) -> SceneDefinition {
        match self {
            Self::Harbour => crate::harbour::DEFINITION,
            Self::Crates => crates::DEFINITION,
            Self::Coast => crate::coast::DEFINITION,
            Self::Float => float::DEFINITION,
            Self::Dungeon => crate::dungeon::DEFINITION,
            Self::Wildfire => crate::wildfire::DEFINITION,
            Self::Stress => stress::DEFINITION,
            Self::Manor => crate::manor::DEFINITION,
            Self::Skirmish => crate::skirmish::DEFINITION,
            Self::House => crate::house::DEFINITION,
            Self::Galleon => crate::galleon::DEFINITION,
        }
    }
}

/// Everything that a scene starts with.
#[derive(Resource, Clone, Debug)]
pub struct Scene {
    /// The scene's name on the command line.
    pub name: &'static str,
    /// The scene's ocean. A scene with no ocean brings its own level and rules.
    pub water: Option<Water>,
    /// The dynamic bodies, in the order of the report.
    pub bodies: Vec<Body>,
    /// Where the camera starts.
    pub camera: Orbit,
}

/// One dynamic body.
#[derive(Clone, Debug)]
pub struct Body {
    /// The body's name in the report.
    pub name: String,
    /// The shape of the body's collider.
    pub shape: Shape,
    /// The body's density, in kg/m³.
    pub density: f32,
    /// The pose that the body starts in.
    pub pose: Pose,
    /// What the body is drawn as.
    pub look: Look,
}

/// What a body is drawn as.
#[derive(Clone, Debug, PartialEq)]
pub enum Look {
    /// A box of boards in a frame.
    Crate,
    /// Sawn timber.
    Plank,
    /// Logs, lashed together.
    Raft,
    /// A cork ball.
    Cork,
    /// The scene's own view gives it a mesh.
    Own,
    /// The scene of a glTF file, by its index.
    Model(PathBuf, usize),
}

/// A camera that circles a point.
#[derive(Component, Clone, Copy, Debug)]
pub struct Orbit {
    /// What it looks at.
    pub target: Vec3,
    /// Degrees round from the +Z side.
    pub yaw: f32,
    /// Degrees above the horizon.
    pub pitch: f32,
    /// Metres from the target.
    pub distance: f32,
}

impl Orbit {
    /// How near and how far it may be, in metres.
    pub const DISTANCES: RangeInclusive<f32> = 0.01..=1.0e5;
}

/// Gives the scene that the command line names, with the sea and the camera as its options change them.
pub(crate) fn build(args: &Args) -> Result<Scene, String> {
    let definition = args.scene.definition();
    if !definition.takes_model && (args.model.is_some() || args.density.is_some()) {
        return Err("--model and --density belong to the scene `float`".into());
    }
    let mut scene = (definition.start)(args)?;
    if let Some(count) = args.waves {
        let water = scene.water.as_mut().ok_or("--waves belongs to a scene with a sea")?;
        water.sea = water.sea.clone().with_wave_count(count.into());
    }
    if let Some(camera) = args.camera {
        scene.camera = Orbit { target: scene.camera.target, ..camera };
    }
    scene.camera.target = args.look_at.unwrap_or(scene.camera.target);
    Ok(scene)
}
