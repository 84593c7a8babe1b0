//! Levels that are made from meshes.

mod files;
mod lifecycle;
mod outlines;
mod roles;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::welter::SolidFilter;

use crate::harness::{Engine, Game};

/// A game with one level, whose rules are named for their roles.
#[derive(Deref, DerefMut)]
struct Yard {
    #[deref]
    game: Game,
    root: Entity,
}

fn rules() -> LevelFromMeshes {
    LevelFromMeshes::default()
        .with_role_for_name("Water", MeshRole::water())
        .with_role_for_name("Grass", MeshRole::grass())
        .with_role_for_name("Oil", MeshRole::oil())
        .with_role_for_name("Glass", MeshRole::GLASS)
        .with_role_for_name("Crate*", MeshRole::WOOD)
        .without_name("Decor")
}

impl Yard {
    fn new() -> Self {
        let mut game = Game::dry(Engine::Avian);
        // Solids are kept only while something needs them.
        game.spawn((Sight::new(1.0), Transform::from_xyz(0.0, 900.0, 0.0)));
        Self { root: game.spawn(rules()), game }
    }

    fn meshes(&mut self) -> Mut<'_, Assets<Mesh>> {
        self.world_mut().resource_mut()
    }

    fn node(&mut self, parent: Entity, name: &str, extras: impl Bundle) -> Entity {
        let node = self.spawn((ChildOf(parent), Name::new(name.to_owned()), Transform::IDENTITY));
        self.edit(node).insert(extras).id()
    }

    fn mesh_under(
        &mut self,
        parent: Entity,
        name: &str,
        mesh: impl Into<Mesh>,
        transform: Transform,
    ) -> Entity {
        let mesh = Mesh3d(self.meshes().add(mesh));
        self.node(parent, name, (mesh, transform))
    }

    fn mesh(&mut self, name: &str, mesh: impl Into<Mesh>, transform: Transform) -> Entity {
        self.mesh_under(self.root, name, mesh, transform)
    }

    /// Runs the frame in which assets tell of their changes, and the tick that builds them.
    fn settle(&mut self) {
        (0..2).for_each(|_| self.tick());
    }

    /// The height of the highest solid at this X that stops any of `stops`, to a centimetre.
    fn top(&self, x: f32, stops: Stops) -> Option<f32> {
        let [from, to] = [50.0, -50.0].map(|y| Vec3::new(x, y, 0.1));
        let hit = self.state().solids().first_hit(from, to, &SolidFilter::new(stops)).unwrap();
        hit.map(|hit| ((50.0 - hit.distance) * 100.0).round() / 100.0)
    }

    fn is_wet(&self, point: Vec3) -> bool {
        self.state().waters().sample(point).unwrap().is_some_and(|sample| sample.depth > 0.0)
    }

    /// How many solids, waters, flammable things and patches game state has.
    fn counts(&self) -> [usize; 4] {
        let (state, fires) = (self.state(), self.state().fires());
        [
            state.solids().solid_count(),
            state.waters().water_count(),
            fires.thing_count(),
            fires.patches().count(),
        ]
    }

    fn part_of(&self, mesh: Entity) -> Entity {
        self.get::<Children>(mesh)[0]
    }
}

fn at(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

fn cube() -> Mesh {
    Cuboid::from_length(1.0).into()
}

fn sheet(side: f32) -> Mesh {
    Plane3d::default().mesh().size(side, side).build()
}

/// Triangles that share no vertex.
fn soup(corners: impl IntoIterator<Item = Vec3>) -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, Vec::from_iter(corners))
}
