//! What the skirmish looks like.

#![expect(clippy::disallowed_methods, reason = "nothing here is game state")]

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use avian3d::prelude::{PhysicsInterpolationPlugin, TransformInterpolation};
use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::battle::Battle;
use super::input::{self, Selected};
use super::land::{self, DECK, DECK_TOP, NODES, SIDE};
use super::orders::Squad;
use super::units::{Kind, RELOAD_TICKS, Unit};
use crate::actors::PLAYERS;
use crate::hud;
use crate::looks::meshes::{block, matte, merged, shaded, sheet};
use crate::looks::pieces::{masonry, pine};
use crate::looks::{soldier, texture::grit};
use crate::noise::{noise, smoothstep};
use crate::saves::Slot;
use crate::scenes::Orbit;

/// The player's colour and the enemy's.
const COLORS: [Vec3; 2] = [Vec3::new(0.03, 0.25, 0.9), Vec3::new(0.8, 0.04, 0.03)];
/// Soldiers are drawn this many times their size, so that they can be made out from above.
const SOLDIER_SCALE: f32 = 1.5;

#[derive(Resource)]
struct Plain(Handle<StandardMaterial>);

pub(super) fn plugin(app: &mut App, is_window: bool, follows_army: bool) {
    app.add_plugins(PhysicsInterpolationPlugin::default())
        .init_resource::<Selected>()
        .add_systems(Startup, (dress_land, spawn_screen))
        .add_systems(Update, (dress_units, choose_viewer, draw_marks, write_status_line));
    if is_window {
        app.add_systems(PreUpdate, input::read.after(bevy::input::InputSystems));
    } else if follows_army {
        app.add_systems(Update, follow_army.before(crate::controls::place_camera));
    }
}

fn dress_land(
    mut commands: Commands,
    (mut meshes, mut materials, mut images): (
        ResMut<Assets<Mesh>>,
        ResMut<Assets<StandardMaterial>>,
        ResMut<Assets<Image>>,
    ),
) {
    let ground = sheet(UVec2::splat(NODES), |node| {
        let place = (node.as_vec2() / (NODES - 1) as f32 - 0.5) * SIDE;
        let (height, patchy) = (land::height(place), noise(place / 9.0 + 300.0, 1024, 3));
        let slope = Vec2::AXES.map(|axis| land::height(place + axis) - height);
        let grass =
            Vec3::new(0.05, 0.11, 0.03).lerp(Vec3::new(0.14, 0.16, 0.05), smoothstep(0.3, 0.75, patchy));
        let track = smoothstep(3.2, 1.2, place.y.abs() + 3.0 * (patchy - 0.5));
        let rock = smoothstep(0.45, 0.8, Vec2::from(slope).length()).max(smoothstep(2.6, 1.8, height));
        (
            Vec3::new(place.x, height, place.y),
            grass.lerp(Vec3::new(0.2, 0.15, 0.09), track).lerp(Vec3::new(0.22, 0.2, 0.17), rock),
        )
    });
    let trees = merged(land::trees().map(|(foot, tall)| pine(foot, tall, foot.x.rem_euclid(1.0))));
    let piers = [-3.5, 3.5].map(|x| {
        masonry(Vec3::new(1.6, DECK_TOP - 0.1, 6.0)).translated_by(Vec3::new(x, 0.5 * DECK_TOP - 0.1, 0.0))
    });
    let kerbs = [-0.5, 0.5].map(|side| {
        masonry(Vec3::new(DECK.x, 0.9, 0.5)).translated_by(Vec3::new(0.0, DECK_TOP, side * DECK.z))
    });
    let deck = block(DECK, Vec3::Y * (DECK_TOP - 0.5 * DECK.y), Vec3::new(0.17, 0.15, 0.12));
    let gritty = StandardMaterial {
        base_color_texture: Some(images.add(grit())),
        cull_mode: None,
        ..matte(Color::WHITE)
    };
    let gritty = materials.add(gritty);
    for mesh in [ground, trees, merged(piers.into_iter().chain(kerbs).chain([deck]))] {
        commands.spawn((Mesh3d(meshes.add(mesh)), MeshMaterial3d(gritty.clone())));
    }
    commands.insert_resource(Plain(materials.add(matte(Color::WHITE))));
}

fn building(size: Vec3, color: Vec3) -> Mesh {
    let wall = |length: f32| masonry(Vec3::new(length, size.y + 2.0, 0.4) / 2.0).scaled_by(Vec3::splat(2.0));
    let walls = (0..4).map(|side| {
        let [length, out] = if side % 2 == 0 { [size.x, size.z] } else { [size.z, size.x] };
        wall(length)
            .translated_by(Vec3::new(0.0, 0.5 * size.y - 1.0, 0.5 * out - 0.2))
            .rotated_by(Quat::from_rotation_y(side as f32 * FRAC_PI_2))
    });
    let roof = Cone::new(0.8, 0.4)
        .mesh()
        .resolution(4)
        .build()
        .rotated_by(Quat::from_rotation_y(FRAC_PI_4))
        .translated_by(Vec3::Y * 0.2);
    let mut roof = shaded(roof.scaled_by(size.with_y(size.x)).translated_by(Vec3::Y * size.y), 0.5 * color);
    roof = roof.with_duplicated_vertices().with_computed_flat_normals();
    roof.insert_indices(bevy::mesh::Indices::U32((0..roof.count_vertices() as u32).collect()));
    merged(walls.chain([roof, block(Vec3::new(1.4, 3.6, 0.3), Vec3::Z * 0.5 * size.z, Vec3::splat(0.03))]))
}

fn dress_units(
    mut commands: Commands,
    units: Query<(Entity, &Unit, &Team), Added<Unit>>,
    (plain, mut meshes): (Res<Plain>, ResMut<Assets<Mesh>>),
    mut made: Local<Vec<((Kind, Team), Handle<Mesh>)>>,
) {
    for (entity, &Unit { kind, .. }, &team) in &units {
        let color = match (kind, COLORS[usize::from(team != PLAYERS)]) {
            (Kind::Scout, color) => color.lerp(Vec3::ONE, 0.5),
            (Kind::Spy, color) => 0.3 * color + Vec3::Z * 0.3,
            (_, color) => color,
        };
        let make = || {
            kind.size().map_or_else(
                || soldier::mesh(color).scaled_by(Vec3::splat(SOLDIER_SCALE)),
                |size| building(size, color),
            )
        };
        if made.iter().all(|known| known.0 != (kind, team)) {
            made.push(((kind, team), meshes.add(make())));
        }
        let mesh = made
            .iter()
            .find(|known| known.0 == (kind, team))
            .map(|known| known.1.clone())
            .unwrap_or_default();
        commands
            .entity(entity)
            .insert((Mesh3d(mesh), MeshMaterial3d(plain.0.clone())))
            .insert_if(TransformInterpolation, || kind.size().is_none());
    }
}

fn spawn_screen(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    let (minimap, side, margin) = (Minimap::new(PLAYERS, &mut images), Val::VMin(30.0), Val::VMin(2.0));
    let node = Node {
        position_type: PositionType::Absolute,
        top: margin,
        right: margin,
        width: side,
        height: side,
        ..default()
    };
    commands.spawn((
        ImageNode::new(minimap.image.clone()),
        minimap,
        node,
        Outline::new(px(1), Val::ZERO, Color::WHITE),
    ));
    commands.spawn(hud::status_line());
}

/// The camera's viewer is a scout while there is one, so that the scouts' fog is the finest.
fn choose_viewer(
    mut commands: Commands,
    camera: Single<(Entity, Option<&FogOfWar>), With<Orbit>>,
    units: Query<(Entity, &Team, &Unit, &Slot)>,
) {
    let own = units.iter().filter(|unit| *unit.1 == PLAYERS);
    let viewer = own.min_by_key(|(_, _, unit, slot)| (unit.kind != Kind::Scout, **slot)).map(|unit| unit.0);
    if let Some(viewer) = viewer.filter(|&viewer| camera.1.is_none_or(|fog| fog.viewer != viewer)) {
        commands.entity(camera.0).insert(FogOfWar::of(viewer).with_style(FogStyle::MEMORY));
    }
}

/// Off screen, the camera keeps between the player's soldiers and the bridge.
fn follow_army(mut orbit: Single<&mut Orbit>, units: Query<(&Team, &Transform)>) {
    let own = || units.iter().filter(|unit| *unit.0 == PLAYERS).map(|unit| unit.1.translation.x);
    orbit.target.x = 16.0 + 0.6 * own().sum::<f32>() / own().count().max(1) as f32;
}

/// Draws a ring for each blip, and a line for each blow that the player sees struck.
fn draw_marks(mut gizmos: Gizmos, welter: Welter, units: Query<(&Unit, &Transform, &SeenBy)>) {
    for place in welter.blips(PLAYERS) {
        gizmos.circle(
            Isometry3d::new(place + Vec3::Y * 2.0, Quat::from_rotation_x(FRAC_PI_2)),
            0.8,
            LinearRgba::rgb(30.0, 20.0, 2.0),
        );
    }
    for (unit, placed, _) in
        units.iter().filter(|(unit, _, seen)| unit.reload.0 + 6 > RELOAD_TICKS && seen.contains(PLAYERS))
    {
        gizmos.line(
            placed.translation + Vec3::Y * 1.8,
            unit.reload.1 + Vec3::Y * 1.5,
            LinearRgba::rgb(4.0, 3.0, 1.5),
        );
    }
}

fn write_status_line(
    mut line: Single<&mut Text, With<hud::StatusLine>>,
    (battle, selected, state): (Res<Battle>, Res<Selected>, Res<WelterState>),
) {
    let squad = if selected.0 == Squad::Army { "army" } else { "scouts" };
    let scan = if state.tick() >= battle.next_scan { "ready" } else { "charging" };
    let Battle { visible_enemies, blips, remembered, .. } = *battle;
    line.0 = hud::help(input::HELP)
        + &match battle.winner {
            Some(team) if team == PLAYERS.0 => "You have won: the red keep has fallen".into(),
            Some(_) => "You have lost your keep".into(),
            None => format!(
                "Destroy the red keep   {squad}   scan {scan}   seen {visible_enemies}  blips {blips}  remembered {remembered}"
            ),
        };
}
