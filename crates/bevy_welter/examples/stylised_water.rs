//! A water material of the game's own, on Welter's mesh and waves.
//!
//! `cargo run -p bevy_welter --example stylised_water`

use bevy::asset::uuid_handle;
use bevy::pbr::MaterialExtension;
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::shader::ShaderRef;
use bevy_welter::prelude::*;

const SHADER: Handle<Shader> = uuid_handle!("3d0f6a1e-7b52-4e0c-a7c4-91b8e5d2f630");

#[derive(Asset, AsBindGroup, Clone, TypePath)]
struct Cartoon {
    #[uniform(100)]
    trough: LinearRgba,
    #[uniform(101)]
    crest: LinearRgba,
}

impl MaterialExtension for Cartoon {
    fn fragment_shader() -> ShaderRef {
        // A game would give the path of an asset.
        SHADER.into()
    }
}

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, WelterPlugins::default(), WaterStylePlugin::<Cartoon>::default()))
        .insert_resource(ClearColor(Color::srgb(0.75, 0.92, 1.0)))
        .add_systems(Startup, set_up)
        .run();
}

fn set_up(mut commands: Commands, mut shaders: ResMut<Assets<Shader>>) -> Result {
    shaders.insert(&SHADER, Shader::from_wgsl(include_str!("shaders/cartoon.wgsl"), "cartoon.wgsl"))?;
    let style =
        Cartoon { trough: LinearRgba::rgb(0.01, 0.12, 0.42), crest: LinearRgba::rgb(0.06, 0.55, 0.8) };
    commands.spawn((Water::ocean(SeaState::MODERATE), WaterStyle(style)));
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 7.0, 20.0).looking_at(Vec3::Y, Vec3::Y)));
    Ok(())
}
