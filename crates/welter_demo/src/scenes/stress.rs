//! The scene that the budgets are measured on: the crates, among 25 piles that carry 20 fires and 5 sources of smoke.

use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::{Orbit, Scene, SceneDefinition};
use crate::looks::props::mesh_of;
use crate::{hud, physics};

pub(super) const DEFINITION: SceneDefinition = SceneDefinition {
    add_rules: |app, _| add_rules(app),
    start_effects: |world| {
        light_fires(world);
        raise_smoke(world);
    },
    add_view: |app, _, _| _ = app.add_systems(Startup, add_pile_meshes).add_plugins(hud::plugin),
    has_point_lights: true,
    ..SceneDefinition::new(|_| Ok(scene()))
};

const PILE: Shape = Shape::cylinder(0.3, 12.0);
/// The height of the piles' heads, and the gap between two, in metres.
const HEAD: f32 = 2.6;
const GAP: f32 = 8.5;

/// A pile, with its number from 0 to 24.
#[derive(Component)]
struct Pile(i32);

impl Pile {
    fn all() -> impl Iterator<Item = Self> {
        (0..25).map(Self)
    }

    fn head(&self) -> Vec3 {
        let (column, row) = ((self.0 % 5 - 2) as f32, (self.0 / 5 - 2) as f32);
        Vec3::new(GAP * (column + 0.25 * row), HEAD, GAP * row)
    }

    /// One pile in each row and column carries smoke, and the others carry fires.
    fn smokes(&self) -> bool {
        self.0 % 5 == (2 * (self.0 / 5) + 1) % 5
    }
}

fn scene() -> Scene {
    let camera = Orbit { target: Vec3::Y * 2.0, yaw: 20.0, pitch: 12.0, distance: 33.0 };
    Scene {
        name: "stress",
        camera,
        ..super::crates::among(Pile::all().map(|pile| (pile.head().xz(), 0.5)).collect())
    }
}

fn add_rules(app: &mut App) {
    app.insert_resource(Wind::new(Vec3::new(2.2, 0.0, -0.8)));
    for pile in Pile::all() {
        physics::spawn_static(app.world_mut(), &PILE, pile.head() - Vec3::Y * 6.0).insert(pile);
    }
}

pub(crate) fn light_fires(world: &mut World) {
    for pile in Pile::all().filter(|pile| !pile.smokes()) {
        world.spawn((Fire::campfire(), Transform::from_translation(pile.head() + Vec3::Y * 0.12)));
    }
}

pub(crate) fn raise_smoke(world: &mut World) {
    let mut smoke = Smoke::chimney();
    (smoke.burst, smoke.amount) = (6, 2.5);
    for pile in Pile::all().filter(Pile::smokes) {
        world.spawn((smoke, Transform::from_translation(pile.head() + Vec3::Y * 0.4)));
    }
}

pub(crate) fn spill_blood(world: &mut World) {
    let head = Pile(22).head();
    world.spawn((Wound::cut(Vec3::ZERO, Vec3::NEG_Y), Transform::from_translation(head + Vec3::Y * 0.3)));
}

fn add_pile_meshes(
    mut commands: Commands,
    piles: Query<Entity, With<Pile>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
) {
    let pan = mesh_of(&Shape::cylinder(0.55, 0.12)).translated_by(Vec3::Y * 6.05);
    let mesh = Mesh3d(meshes.add(crate::looks::meshes::merged([mesh_of(&PILE), pan])));
    let tarred = StandardMaterial { perceptual_roughness: 0.8, ..Color::srgb(0.42, 0.33, 0.26).into() };
    let look = (mesh, MeshMaterial3d(materials.add(tarred)));
    piles.iter().for_each(|pile| _ = commands.entity(pile).insert(look.clone()));
}
