//! Two storeys, each with a bonfire behind a tinted window. Space hides the upper one, and its fire and smoke with it.
//!
//! `cargo run -p bevy_welter --example cutaway`

use bevy::post_process::bloom::Bloom;
use bevy::prelude::*;
use bevy_welter::prelude::*;

const STOREY: f32 = 2.6;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, WelterPlugins::default()))
        .add_systems(Startup, build_house)
        .add_systems(Update, cut_away)
        .run();
}

fn build_house(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let [plaster, glass] =
        [Color::srgb(0.7, 0.65, 0.6), Color::srgba(0.2, 0.6, 0.7, 0.3)].map(|it| materials.add(it));
    let mut block = |size: Vec3, center: Vec3, material: &Handle<StandardMaterial>| {
        let look = (Mesh3d(meshes.add(Cuboid::from_size(size))), MeshMaterial3d(material.clone()));
        commands.spawn((Solid::new(Shape::Cuboid { size }), look, Transform::from_translation(center)));
    };
    for floor in [0.0, STOREY, 2.0 * STOREY] {
        block(Vec3::new(6.2, 0.2, 5.2), Vec3::Y * (floor - 0.1), &plaster);
    }
    for middle in [0.5 * STOREY - 0.1, 1.5 * STOREY - 0.1] {
        block(Vec3::new(6.0, 2.4, 0.05), Vec3::new(0.0, middle, 2.5), &glass);
        block(Vec3::new(6.0, 2.4, 0.2), Vec3::new(0.0, middle, -2.5), &plaster);
        for x in [-3.0, 3.0] {
            block(Vec3::new(0.2, 2.4, 5.2), Vec3::new(x, middle, 0.0), &plaster);
        }
    }
    for place in [Vec3::X, Vec3::new(-1.0, STOREY, 0.0)] {
        commands.spawn((Fire::bonfire(), Transform::from_translation(place)));
    }

    let sun = DirectionalLight { illuminance: 800.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::default().looking_to(-Vec3::ONE, Vec3::Y)));
    let view = Transform::from_xyz(3.0, 6.0, 12.0).looking_at(Vec3::Y * 2.0, Vec3::Y);
    commands.spawn((Camera3d::default(), Bloom::NATURAL, view));
}

/// The hidden solids still hold the lower fire in.
fn cut_away(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    camera: Single<(Entity, Has<EffectCutoff>), With<Camera3d>>,
    blocks: Query<(&Transform, &mut Visibility), With<Solid>>,
) {
    if keys.just_pressed(KeyCode::Space) {
        let (camera, is_cut) = *camera;
        commands
            .entity(camera)
            .remove::<EffectCutoff>()
            .insert_if(EffectCutoff::above(STOREY - 0.1), || !is_cut);
        let upper = blocks.into_iter().filter(|(transform, _)| transform.translation.y > STOREY - 0.2);
        upper.for_each(|(_, mut visibility)| visibility.toggle_inherited_hidden());
    }
}
