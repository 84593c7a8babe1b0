//! What the manor looks like, through the thief's eyes.

use avian3d::prelude::TransformInterpolation;
use bevy::light::{CascadeShadowConfigBuilder, NotShadowCaster, PointLightShadowMap};
use bevy::post_process::bloom::Bloom;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::render::{SightGizmoPlugin, SightGizmos};

use super::game::{Heist, Outcome};
use super::guards::Guard;
use super::house::{Fabric, GOBLET, HEARTH, MOONLIGHT};
use super::input;
use super::thief::{Intent, Thief};
use crate::hud;
use crate::looks::meshes::{block, glowing, matte, merged, shaded, tiled_box};
use crate::looks::pieces::{BARK, stick};
use crate::looks::props::grain_at;
use crate::looks::texture::{paint, stonework};

/// Drawn light is this many times as bright as the light that the rules count, to suit the camera's exposure.
const BRIGHTNESS: f32 = 900.0;
/// The colour of the mark over a guard at each alertness.
const MARKS: [LinearRgba; 4] = [
    LinearRgba::rgb(1.0, 1.0, 1.0),
    LinearRgba::rgb(3.0, 2.4, 0.2),
    LinearRgba::rgb(4.0, 1.0, 0.05),
    LinearRgba::rgb(5.0, 0.1, 0.05),
];

#[derive(Component)]
struct Goblet;

/// The mark over a guard, which grows with its suspicion. It has a material for each alertness.
#[derive(Component)]
struct Mark([Handle<StandardMaterial>; 4]);

/// The disc on the screen that is as bright as the thief is lit.
#[derive(Component)]
struct LightGem;

#[derive(Component)]
struct Banner;

pub(super) fn plugin(app: &mut App, shows_senses: bool, is_window: bool) {
    let ambient = GlobalAmbientLight { color: Color::srgb(0.55, 0.68, 1.0), brightness: 55.0, ..default() };
    app.add_plugins((avian3d::prelude::PhysicsInterpolationPlugin::default(), SightGizmoPlugin))
        .insert_resource(ambient)
        .insert_resource(ClearColor(Color::srgb(0.06, 0.1, 0.2)))
        .insert_resource(PointLightShadowMap { size: 512 })
        .add_systems(PostStartup, (dress_house, add_fittings, dress_people, spawn_screen))
        .add_systems(Update, (follow_thief, show_lamps, show_marks, write_screen));
    if is_window {
        app.add_systems(
            PreUpdate,
            (input::look_around, input::read_keys).chain().after(bevy::input::InputSystems),
        );
    }
    app.world_mut().resource_mut::<GizmoConfigStore>().config_mut::<SightGizmos>().0.enabled = shows_senses;
}

pub(super) fn spawn_camera(world: &mut World) -> Entity {
    let lens = Projection::from(PerspectiveProjection { fov: 1.1, near: 0.05, ..default() });
    world
        .spawn((Camera3d::default(), lens, Bloom::NATURAL, bevy::camera::ShadowLodOrigin, IsDefaultUiCamera))
        .id()
}

fn dress_house(
    mut commands: Commands,
    solids: Query<(&Fabric, &Solid, &Transform)>,
    (mut meshes, mut materials, mut images): (
        ResMut<Assets<Mesh>>,
        ResMut<Assets<StandardMaterial>>,
        ResMut<Assets<Image>>,
    ),
) {
    let grain = || paint(256, 1, |_, place| Vec3::splat(grain_at(place)));
    for (fabric, color, texture) in [
        (Fabric::Flagstones, Color::srgb(0.66, 0.63, 0.58), stonework(Vec2::splat(2.0))),
        (Fabric::Stone, Color::srgb(0.74, 0.7, 0.62), stonework(Vec2::new(3.0, 6.0))),
        (Fabric::Wood, Color::srgb(0.6, 0.42, 0.27), grain()),
        (Fabric::Cloth, Color::srgb(0.55, 0.12, 0.14), grain()),
    ] {
        let boxes =
            solids.iter().filter(|solid| *solid.0 == fabric).filter_map(|(_, solid, at)| match solid.shape {
                Some(Shape::Cuboid { size }) => Some(tiled_box(size, at.translation)),
                _ => None,
            });
        let material = StandardMaterial { base_color_texture: Some(images.add(texture)), ..matte(color) };
        commands.spawn((Mesh3d(meshes.add(merged(boxes))), MeshMaterial3d(materials.add(material))));
    }
    commands.spawn((
        DirectionalLight {
            color: Color::srgb(0.55, 0.7, 1.0),
            illuminance: BRIGHTNESS,
            shadow_maps_enabled: true,
            ..default()
        },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 26.0, ..default() }.build(),
        Transform::default().looking_to(MOONLIGHT, Vec3::Y),
    ));
}

fn add_fittings(
    mut commands: Commands,
    lamps: Query<(Entity, &Lamp)>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
) {
    let (plain, flame) =
        (materials.add(matte(Color::WHITE)), materials.add(glowing(LinearRgba::rgb(14.0, 6.5, 1.6))));
    let iron = Vec3::splat(0.04);
    let bars = [-0.09, 0.09]
        .into_iter()
        .flat_map(|x| [-0.09, 0.09].map(|z| block(Vec3::new(0.015, 0.3, 0.015), Vec3::new(x, 0.0, z), iron)));
    let ends = [-0.15, 0.15].map(|y| block(Vec3::new(0.22, 0.03, 0.22), Vec3::Y * y, iron));
    let cage =
        meshes.add(merged(bars.chain(ends).chain([stick(Vec3::Y * 0.15, Vec3::Y * 1.3, 0.008, iron)])));
    let wick = meshes.add(Capsule3d::new(0.035, 0.07));
    for (entity, lamp) in &lamps {
        let (intensity, range) = (BRIGHTNESS * lamp.lumens, lamp.range);
        let light = PointLight {
            color: Color::srgb(1.0, 0.72, 0.42),
            intensity,
            range,
            shadow_maps_enabled: true,
            ..default()
        };
        let lit = (light, Mesh3d(wick.clone()), MeshMaterial3d(flame.clone()), NotShadowCaster);
        commands
            .entity(entity)
            .insert((Mesh3d(cage.clone()), MeshMaterial3d(plain.clone()), NotShadowCaster))
            .with_child(lit);
    }
    let logs = [-0.2, 0.0, 0.2]
        .map(|z| stick(Vec3::new(-0.45, 0.07, z), Vec3::new(0.45, 0.07, -0.5 * z), 0.07, BARK));
    commands.spawn((
        Mesh3d(meshes.add(merged(logs))),
        MeshMaterial3d(plain),
        Transform::from_translation(HEARTH),
    ));

    let piece = |radius_bottom, radius_top, height: f32, y: f32| {
        Mesh::from(ConicalFrustum { radius_top, radius_bottom, height })
            .translated_by(Vec3::Y * (y + 0.5 * height))
    };
    let goblet = merged([
        piece(0.08, 0.015, 0.04, 0.0),
        piece(0.015, 0.015, 0.12, 0.04),
        piece(0.03, 0.09, 0.14, 0.16),
    ]);
    let gold = StandardMaterial {
        emissive: LinearRgba::rgb(0.5, 0.3, 0.03),
        perceptual_roughness: 0.3,
        ..matte(Color::srgb(1.0, 0.8, 0.3))
    };
    commands.spawn((
        Goblet,
        Mesh3d(meshes.add(goblet)),
        MeshMaterial3d(materials.add(gold)),
        Transform::from_translation(GOBLET),
    ));
}

fn dress_people(
    mut commands: Commands,
    (guards, thief): (Query<Entity, With<Guard>>, Single<Entity, With<Thief>>),
    camera: Single<Entity, With<Camera3d>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
) {
    commands.entity(*thief).insert(TransformInterpolation);
    commands.entity(*camera).insert(FogOfWar::of(*thief));
    let body = (
        Mesh3d(meshes.add(crate::looks::soldier::mesh(Vec3::new(0.5, 0.04, 0.03)))),
        MeshMaterial3d(materials.add(matte(Color::WHITE))),
    );
    let (mark, colors) = (
        meshes.add(shaded(Sphere::new(0.1).into(), Vec3::ONE)),
        MARKS.map(|color| materials.add(glowing(color))),
    );
    for guard in &guards {
        let look = (
            Mesh3d(mark.clone()),
            MeshMaterial3d(colors[0].clone()),
            NotShadowCaster,
            Transform::from_xyz(0.0, 2.15, 0.0),
        );
        commands
            .entity(guard)
            .insert((body.clone(), TransformInterpolation))
            .with_child((Mark(colors.clone()), look));
    }
}

fn spawn_screen(mut commands: Commands) {
    let centered = |top| Node {
        position_type: PositionType::Absolute,
        top,
        width: percent(100),
        justify_content: JustifyContent::Center,
        ..default()
    };
    let gem = Node { width: vh(5), height: vh(5), border_radius: BorderRadius::MAX, ..default() };
    commands.spawn(hud::status_line());
    commands.spawn((
        centered(percent(86)),
        children![(LightGem, gem, Outline::new(px(2), Val::ZERO, Color::srgb(0.4, 0.35, 0.25)))],
    ));
    commands.spawn((
        centered(percent(30)),
        children![(Banner, Text::default(), TextFont::from_font_size(FontSize::Vw(3.0)))],
    ));
}

fn follow_thief(
    (intent, state, time): (Res<Intent>, Res<WelterState>, Res<Time>),
    thief: Single<(&Transform, &WelterId), With<Thief>>,
    mut camera: Single<&mut Transform, (With<Camera3d>, Without<Thief>)>,
    mut eye_height: Local<Option<f32>>,
) {
    let Ok(actor) = state.perception().get(thief.1.0) else { return };
    // The height is eased, so that the stairs do not jolt the view.
    let height = eye_height.get_or_insert(actor.head().y);
    height.smooth_nudge(&actor.head().y, 14.0, time.delta_secs());
    **camera =
        Transform::from_translation(thief.0.translation.with_y(*height)).looking_to(intent.gaze, Vec3::Y);
}

fn shown_if(is_shown: bool) -> Visibility {
    if is_shown { Visibility::Inherited } else { Visibility::Hidden }
}

fn show_lamps(
    (lamps, heist): (Query<&Lamp>, Res<Heist>),
    flames: Query<(&ChildOf, &mut Visibility), With<PointLight>>,
    mut goblet: Single<&mut Visibility, (With<Goblet>, Without<PointLight>)>,
) {
    for (parent, mut visibility) in flames {
        lamps
            .get(parent.parent())
            .into_iter()
            .for_each(|lamp| _ = visibility.set_if_neq(shown_if(lamp.is_on)));
    }
    goblet.set_if_neq(shown_if(!heist.has_goblet));
}

fn show_marks(
    marks: Query<(&Mark, &ChildOf, &mut Transform, &mut Visibility, &mut MeshMaterial3d<StandardMaterial>)>,
    guards: Query<&Suspicion>,
) {
    for (Mark(colors), parent, mut transform, mut visibility, mut material) in marks {
        let suspicion = guards.get(parent.parent()).ok();
        visibility.set_if_neq(shown_if(suspicion.is_some()));
        if let Some(suspicion) = suspicion {
            transform.scale = Vec3::splat(0.2 + suspicion.value);
            material.set_if_neq(MeshMaterial3d(colors[suspicion.alertness as usize].clone()));
        }
    }
}

fn write_screen(
    (welter, heist, thief): (Welter, Res<Heist>, Single<(Entity, &Thief)>),
    mut gem: Single<&mut BackgroundColor, With<LightGem>>,
    mut line: Single<&mut Text, With<hud::StatusLine>>,
    mut banner: Single<&mut Text, (With<Banner>, Without<hud::StatusLine>)>,
) {
    let level = welter.light_on(thief.0).map_or(0.0, |light| light.level);
    gem.0 = Color::srgb(0.03, 0.04, 0.08).mix(&Color::srgb(1.0, 0.9, 0.55), level);
    let task = if heist.has_goblet {
        "Leave by the bedroom's window"
    } else {
        "Take the goblet from the study upstairs"
    };
    line.0 = format!("{}{task}   coins {}", hud::help(input::HELP), thief.1.coins);
    banner.set_if_neq(Text::new(match heist.outcome {
        Some(Outcome::Won) => "You got away with the goblet",
        Some(Outcome::Lost) => "A guard has seized you",
        None => "",
    }));
}
