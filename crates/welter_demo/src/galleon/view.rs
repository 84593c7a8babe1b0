//! Dresses the galleon, reads her keys, and puts the camera beside her or in the sailor's eyes.

#![expect(clippy::disallowed_methods, reason = "nothing here is game state")]

use std::f32::consts::FRAC_PI_2;

use avian3d::prelude::{PhysicsInterpolationPlugin, TransformInterpolation};
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::plan::DOOR;
use super::rigging;
use super::sailor::{HALF_HEIGHT, Sailor};
use super::ship::{Fitting, Leaf, Orders, Voyage};
use crate::looks::meshes::{matte, shaded, tiled_box};
use crate::physics::Bodies;
use crate::scenes::Orbit;
use crate::{controls, hud, looks};

const HELP: &str = "V: view   drag: look   WASD: walk   F: jump, climb   E: patch, pump, door   B: bail   C: shot   Z X: helm   Q: anchor   R: restart";
/// The target is in the ship's frame. From nearer than [`EYES`] metres the camera is the sailor's.
pub(super) const FROM_OUTSIDE: Orbit =
    Orbit { target: Vec3::new(0.0, 5.0, 4.0), yaw: 52.0, pitch: 17.0, distance: 52.0 };
const EYES: f32 = 3.0;

/// The yards of the mast that is its parent.
#[derive(Component)]
struct Yards;

/// The sailor's mesh.
#[derive(Component)]
struct Figure;

pub(super) fn plugin(app: &mut App, is_window: bool) {
    if !app.is_plugin_added::<PhysicsInterpolationPlugin>() {
        app.add_plugins(PhysicsInterpolationPlugin::default());
    }
    let follow = follow.after(controls::place_camera);
    app.add_systems(Startup, dress)
        .add_systems(Update, (follow, turn_figure, carry_focus, brace_yards, show_holes, write_status_line));
    if is_window {
        app.add_systems(PreUpdate, read_keys.after(bevy::input::InputSystems));
    }
}

fn dress(
    (mut commands, bodies): (Commands, Res<Bodies>),
    (sailor, leaf, sea): (
        Single<Entity, With<Sailor>>,
        Single<Entity, With<Leaf>>,
        Single<Entity, With<Water>>,
    ),
    (masts, fittings, lanterns): (
        Query<(Entity, &Sail)>,
        Query<(Entity, &Fitting)>,
        Query<Entity, With<Fire>>,
    ),
    (mut meshes, mut materials, mut images): (
        ResMut<Assets<Mesh>>,
        ResMut<Assets<StandardMaterial>>,
        ResMut<Assets<Image>>,
    ),
) {
    let plain = StandardMaterial { double_sided: true, cull_mode: None, ..matte(Color::WHITE) };
    let wood = StandardMaterial {
        base_color_texture: Some(images.add(rigging::planks())),
        perceptual_roughness: 0.7,
        ..plain.clone()
    };
    let canvas = StandardMaterial { diffuse_transmission: 0.3, ..plain.clone() };
    let [plain, wood, canvas] = [plain, wood, canvas].map(|material| MeshMaterial3d(materials.add(material)));
    let mut mesh = |mesh: Mesh| Mesh3d(meshes.add(mesh));
    commands.entity(bodies.0[0]).insert((mesh(rigging::hull()), wood.clone()));
    commands.entity(bodies.0[1]).insert((mesh(looks::boat::mesh()), plain.clone()));
    commands.entity(*leaf).insert((
        mesh(shaded(tiled_box(DOOR.extend(0.08), Vec3::ZERO), Vec3::new(0.3, 0.2, 0.1))),
        wood.clone(),
    ));
    let figure = looks::soldier::mesh(Vec3::new(0.05, 0.12, 0.4)).translated_by(Vec3::NEG_Y * HALF_HEIGHT);
    commands.entity(*sailor).insert((Visibility::default(), TransformInterpolation)).with_child((
        Figure,
        mesh(figure),
        plain.clone(),
    ));
    for (mast, sail) in &masts {
        let yards = (Yards, mesh(rigging::sails(sail.center.y / 0.45)), canvas.clone());
        commands.entity(mast).insert(Visibility::default()).with_child(yards);
    }
    for (entity, fitting) in &fittings {
        match fitting {
            Fitting::Hole(_) => _ = commands.entity(entity).insert((mesh(rigging::hole()), plain.clone())),
            Fitting::Pump => _ = commands.entity(entity).insert((mesh(rigging::pump()), wood.clone())),
            Fitting::Door => {}
        }
    }
    for lantern in &lanterns {
        commands.entity(lantern).insert((mesh(rigging::lantern()), plain.clone(), NotShadowCaster));
    }
    commands.entity(*sea).insert(WaterLook::new(WaterLook::OCEAN.color, 14.0));
    commands.spawn(hud::status_line());
}

fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut orders: ResMut<Orders>, mut orbit: Single<&mut Orbit>) {
    let held = controls::movement_input(&keys);
    orders.walk = gaze(&orbit) * Vec3::new(held.x, 0.0, held.y);
    orders.helm = f32::from(keys.pressed(KeyCode::KeyX)) - f32::from(keys.pressed(KeyCode::KeyZ));
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::KeyV if orbit.distance < EYES => **orbit = FROM_OUTSIDE,
            KeyCode::KeyV => **orbit = Orbit { yaw: 0.0, pitch: 0.0, distance: 1.0, ..FROM_OUTSIDE },
            KeyCode::KeyF => orders.jump = true,
            KeyCode::KeyE => orders.work = true,
            KeyCode::KeyB => orders.bail = true,
            KeyCode::KeyC => orders.shoot = true,
            KeyCode::KeyQ => orders.anchor = true,
            KeyCode::KeyR => orders.restart = true,
            _ => {}
        }
    }
}

fn gaze(orbit: &Orbit) -> Quat {
    Quat::from_euler(EulerRot::YXZ, orbit.yaw.to_radians(), -orbit.pitch.to_radians(), 0.0)
}

fn follow(
    camera: Single<(&Orbit, &mut Transform, &mut Projection)>,
    sailor: Single<(&Transform, &mut Visibility), (With<Sailor>, Without<Orbit>)>,
    (bodies, placed): (Res<Bodies>, Query<&Transform, Without<Orbit>>),
) {
    let ((orbit, mut eye, mut lens), (sailor, mut figure)) = (camera.into_inner(), sailor.into_inner());
    let is_own = orbit.distance < EYES;
    if is_own {
        eye.translation = sailor.translation + Vec3::Y * 0.75;
    } else if let Ok(ship) = placed.get(bodies.0[0]) {
        eye.translation =
            ship.translation.with_y(0.0) + orbit.target + gaze(orbit) * Vec3::Z * orbit.distance;
    }
    figure.set_if_neq(if is_own { Visibility::Hidden } else { Visibility::Inherited });
    if let Projection::Perspective(lens) = &mut *lens {
        (lens.fov, lens.near) = (if is_own { 1.15 } else { 0.785 }, 0.08);
    }
}

fn turn_figure(orders: Res<Orders>, mut figure: Single<&mut Transform, With<Figure>>) {
    if orders.walk.xz() != Vec2::ZERO {
        figure.look_to(orders.walk.with_y(0.0), Vec3::Y);
    }
}

/// An off-screen run puts its focus where the ship began.
fn carry_focus(
    mut commands: Commands,
    bodies: Res<Bodies>,
    foci: Query<Entity, (With<RippleFocus>, Without<ChildOf>)>,
) {
    foci.iter().for_each(|focus| _ = commands.entity(focus).insert(ChildOf(bodies.0[0])));
}

fn brace_yards(
    time: Res<Time>,
    masts: Query<&ComputedWindLoad>,
    yards: Query<(&ChildOf, &mut Transform), With<Yards>>,
) {
    for (mast, mut yards) in yards {
        let Ok(load) = masts.get(mast.parent()) else { continue };
        let braced = Quat::from_rotation_y(load.boom - FRAC_PI_2.copysign(load.boom));
        yards.rotation.smooth_nudge(&braced, 1.0, time.delta_secs());
    }
}

fn show_holes(voyage: Res<Voyage>, fittings: Query<(&Fitting, &mut Visibility)>) {
    for (fitting, mut visibility) in fittings {
        if let &Fitting::Hole(n) = fitting {
            visibility.set_if_neq(if voyage.holes[n] { Visibility::Inherited } else { Visibility::Hidden });
        }
    }
}

fn write_status_line(
    mut text: Single<&mut Text, With<hud::StatusLine>>,
    (voyage, holds): (Res<Voyage>, Query<&Flooding>),
    ship: Single<Option<&InWater>, (With<Hull>, Without<WaterExclusion>)>,
) {
    let (holes, water) =
        (voyage.holes.iter().filter(|&&it| it).count(), holds.iter().map(|it| it.volume).sum::<f32>());
    let speed = ship.map_or(0.0, |wet| wet.velocity.xz().length());
    text.0 = format!(
        "{}{speed:.1} m/s   holes: {holes}   {water:.0} m3 aboard{}",
        hud::help(HELP),
        if voyage.is_pumping { "   pumping" } else { "" }
    );
}
