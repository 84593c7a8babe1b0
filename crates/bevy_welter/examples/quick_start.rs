//! A burning crate on an ocean.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_welter::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), WelterPlugins::default()))
        .insert_resource(ClearColor(Color::srgb(0.5, 0.66, 0.85)))
        .add_systems(Startup, setup)
        .run()
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(Water::ocean(SeaState::SLIGHT));
    // Lighter than water, so it floats. It needs no component of ours for that.
    let body = (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), ColliderDensity(200.0));
    let wood = StandardMaterial::from(Color::srgb(0.5, 0.33, 0.17));
    let looks = (Mesh3d(assets.add(Cuboid::default().into())), MeshMaterial3d(assets.add(wood)));
    let fuel = Flammable::WOOD.with_fuel(600.0);
    commands.spawn((body, looks, fuel, TransformInterpolation, Transform::from_xyz(0.0, 0.6, 0.0))).ignite();
    commands.spawn((DirectionalLight::default(), Transform::default().looking_to(-Vec3::ONE, Vec3::Y)));
    commands.spawn((Camera3d::default(), Transform::from_xyz(3.0, 2.4, 6.0).looking_at(Vec3::Y, Vec3::Y)));
}
