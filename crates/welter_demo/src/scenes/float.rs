//! The user's model, dropped on still water.

use bevy::math::Vec3;
use welter::{Displacement, Pose, SeaState, Shape, Water};

use super::{Backdrop, Body, Look, Orbit, Scene, SceneDefinition};
use crate::Args;
use crate::args::TimeOfDay;
use crate::model::Model;

pub(super) const DEFINITION: SceneDefinition = SceneDefinition {
    takes_model: true,
    // A model may be of any size, so its shadows are sized by the camera's distance alone.
    backdrop: Backdrop::Sky { hour: TimeOfDay::Noon, min_shadow_distance: 0.0 },
    ..SceneDefinition::new(scene)
};

const TILT_DEGREES: f32 = 5.0;
/// The model's lowest point starts this far over the water, as a share of the model's size.
const DROP: f32 = 0.005;

fn scene(args: &Args) -> Result<Scene, String> {
    let path = args.model.as_deref().ok_or("the scene `float` needs --model FILE.glb")?;
    let density = args.density.ok_or("the scene `float` needs --density KG_PER_M3")?;
    let model = Model::read(path)?;
    let shape = Shape::mesh(model.vertices.iter().copied(), model.triangles);
    let displacement =
        Displacement::new(&shape).map_err(|error| format!("cannot float {}: {error}", path.display()))?;
    displacement.mass(density).map_err(|error| error.to_string())?;

    let tilt = TILT_DEGREES.to_radians();
    let mut pose = Pose::IDENTITY.turned(Vec3::Z * tilt).turned(Vec3::X * tilt);
    let corners = model.vertices.iter().map(|&vertex| pose.transform_point(vertex));
    let (low, high) =
        corners.fold((Vec3::MAX, Vec3::MIN), |(low, high), corner| (low.min(corner), high.max(corner)));
    let size = low.distance(high);
    pose.position.y = DROP * size - low.y;

    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let target = pose.transform_point(displacement.center()).with_y(0.1 * size);
    Ok(Scene {
        name: "float",
        water: Some(Water::ocean(SeaState::STILL)),
        bodies: vec![Body { name, shape, density, pose, look: Look::Model(path.to_owned(), model.scene) }],
        camera: Orbit { target, yaw: 35.0, pitch: 18.0, distance: 1.7 * size },
    })
}
