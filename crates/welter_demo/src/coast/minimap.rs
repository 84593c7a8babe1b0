//! A second camera, which shows the boat from above in a corner of the screen.

use bevy::camera::{Exposure, RenderTarget, ScalingMode};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy_welter::prelude::*;

use crate::looks::Sky;

const PIXELS: u32 = 192;
/// The side of the square that the map shows, and the camera's height, in metres.
const SPAN: f32 = 90.0;
const HEIGHT: f32 = 60.0;

#[derive(Component)]
struct Minimap;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, follow_boat);
}

fn spawn(mut commands: Commands, mut images: ResMut<Assets<Image>>, sky: Res<Sky>) {
    let image = images.add(Image::new_target_texture(PIXELS, PIXELS, TextureFormat::Rgba8UnormSrgb, None));
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: SPAN };
    commands.spawn((
        (Minimap, Camera3d::default(), Camera { order: -1, ..default() }, RenderTarget::from(image.clone())),
        Projection::from(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() }),
        (Msaa::Off, Tonemapping::AcesFitted, Exposure { ev100: 8.9 }, sky.ambient_light()),
        Transform::default().looking_to(Vec3::NEG_Y, Vec3::NEG_Z),
    ));
    let (side, margin) = (Val::VMin(26.0), Val::VMin(2.0));
    commands.spawn((
        ImageNode::new(image),
        Node {
            position_type: PositionType::Absolute,
            top: margin,
            right: margin,
            width: side,
            height: side,
            ..default()
        },
        Outline::new(px(1), Val::ZERO, Color::WHITE),
    ));
}

fn follow_boat(
    boat: Single<&Transform, (With<Boat>, Without<Minimap>)>,
    mut camera: Single<&mut Transform, With<Minimap>>,
) {
    camera.translation = boat.translation.with_y(HEIGHT);
}
