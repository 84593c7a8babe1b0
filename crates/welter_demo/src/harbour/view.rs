//! Gives the harbour its meshes, and has the camera follow the player.

use avian3d::prelude::TransformInterpolation;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::missiles::{Kind, Missile};
use super::quay::Prop;
use super::town::House;
use super::{Screen, input, scenery, screens};
use crate::Args;
use crate::actors::Player;
use crate::looks::meshes::{glowing, lump, matte, merged};
use crate::looks::props::{TINTS, crate_mesh, grain_at};
use crate::looks::texture::{grit, paint, stonework};
use crate::looks::{boat, pieces};
use crate::scenes::Orbit;

/// The meshes of a smoke pot and of a torch, and their material.
#[derive(Resource)]
struct MissileMeshes([Mesh3d; 2], MeshMaterial3d<StandardMaterial>);

/// Adds the harbour's view. With `has_title`, the game starts at the menu.
pub(super) fn plugin(args: &Args, has_title: bool) -> impl Plugin + use<> {
    let (style, rays, follows) = (args.fog.style(), args.rays.into(), args.look_at.is_none());
    let fog = move |mut commands: Commands,
                    camera: Single<Entity, With<Orbit>>,
                    player: Single<Entity, With<Player>>| {
        commands.entity(*camera).insert(FogOfWar::of(*player).with_style(style).with_rays(rays));
    };
    move |app: &mut App| {
        app.add_plugins((crate::actors::looks::plugin, screens::plugin))
            .init_resource::<input::Stick>()
            .add_systems(Startup, (add_meshes, fog))
            .add_systems(PreUpdate, input::read.after(bevy::input::InputSystems))
            .add_systems(
                Update,
                (
                    add_missile_meshes,
                    widen_view,
                    follow.run_if(move || follows).before(crate::controls::place_camera),
                ),
            );
        app.world_mut().get_resource_mut::<FireLook>().into_iter().for_each(|mut look| look.light = 2.5);
        if has_title {
            app.world_mut().resource_mut::<NextState<Screen>>().set(Screen::Menu);
            app.add_systems(Update, pause_in_background);
        }
    }
}

fn add_meshes(
    mut commands: Commands,
    props: Query<(Entity, &Prop, &Transform)>,
    (boat, sea): (Single<Entity, With<Boat>>, Single<Entity, With<Water>>),
    (mut meshes, mut materials, mut images): (
        ResMut<Assets<Mesh>>,
        ResMut<Assets<StandardMaterial>>,
        ResMut<Assets<Image>>,
    ),
) {
    let mut material = |color, texture: Option<Image>| {
        let base_color_texture = texture.map(|texture| images.add(texture));
        MeshMaterial3d(materials.add(StandardMaterial {
            base_color_texture,
            double_sided: true,
            cull_mode: None,
            ..matte(color)
        }))
    };
    let (plain, rough) = (material(Color::WHITE, None), material(Color::WHITE, Some(grit())));
    let paved = material(Color::WHITE, Some(stonework(Vec2::new(7.0, 10.0))));
    let wood = material(TINTS[0], Some(paint(256, 1, |_, place| Vec3::splat(grain_at(place)))));
    let mut mesh = |mesh: Mesh| Mesh3d(meshes.add(mesh));

    let (box_of_boards, barrel, brazier) =
        (mesh(crate_mesh()), mesh(scenery::barrel()), mesh(scenery::brazier()));
    for (entity, &prop, at) in &props {
        let mut entity = commands.entity(entity);
        match prop {
            Prop::Wharf(size) => entity
                .insert((mesh(scenery::wharf(size, at.translation)), rough.clone()))
                .with_child((mesh(scenery::paving(size, at.translation)), paved.clone())),
            Prop::Wall(size) => entity.insert((mesh(pieces::masonry(size)), rough.clone())),
            Prop::Crate => entity.insert((box_of_boards.clone(), wood.clone())),
            Prop::Barrel => entity.insert((barrel.clone(), rough.clone())),
            Prop::Pile => entity.insert((
                mesh(pieces::stick(Vec3::Y * -2.5, Vec3::Y * 2.5, 0.18, 1.5 * pieces::BARK)),
                rough.clone(),
            )),
            Prop::Brazier => entity.insert((brazier.clone(), plain.clone(), NotShadowCaster)),
        };
    }
    let (walls, mut panes): (Vec<_>, Vec<_>) = House::all().map(|house| scenery::house(&house)).unzip();
    let (tower, lantern) = scenery::lighthouse();
    panes.push(lantern);
    for part in walls.into_iter().chain([tower, scenery::land(), scenery::moorings()]) {
        commands.spawn((mesh(part), rough.clone()));
    }
    let lamplight = MeshMaterial3d(materials.add(glowing(LinearRgba::rgb(2.6, 1.15, 0.3))));
    commands.spawn((mesh(merged(panes)), lamplight, NotShadowCaster));
    commands.entity(*boat).insert((mesh(boat::mesh()), plain.clone()));
    commands.entity(*sea).insert(WaterLook::new(Color::linear_rgb(0.012, 0.11, 0.14), 4.0));
    let pot = lump(Vec3::ZERO, 0.14, Vec3::new(0.4, 0.18, 0.1), 0.1);
    let torch = pieces::stick(Vec3::ZERO, Vec3::new(-0.6, 0.0, 0.2), 0.04, pieces::BARK);
    commands.insert_resource(MissileMeshes([pot, torch].map(mesh), plain));
}

fn add_missile_meshes(
    mut commands: Commands,
    looks: Res<MissileMeshes>,
    thrown: Query<(Entity, &Missile), Without<Mesh3d>>,
) {
    for (entity, missile) in &thrown {
        let mesh = looks.0[usize::from(missile.kind == Kind::Torch)].clone();
        commands.entity(entity).insert((mesh, looks.1.clone(), TransformInterpolation));
    }
}

fn follow(time: Res<Time>, player: Single<&Transform, With<Player>>, mut orbit: Single<&mut Orbit>) {
    orbit.target.smooth_nudge(
        &(player.translation.with_y(1.0) + Vec3::new(2.5, 0.0, -1.5)),
        4.0,
        time.delta_secs(),
    );
}

fn pause_in_background(
    mut changes: MessageReader<bevy::window::WindowFocused>,
    mut next: ResMut<NextState<Screen>>,
) {
    if changes.read().last().is_some_and(|window| !window.focused) {
        next.as_mut().set_if_neq(Screen::Menu);
    }
}

/// Widens the field of view on an upright screen, which must still show a guard before it takes aim.
fn widen_view(mut projection: Single<&mut Projection, With<Orbit>>) {
    const LEAST_ASPECT: f32 = 1.2;
    if let Projection::Perspective(lens) = &**projection {
        let usual = ops::tan(0.5 * PerspectiveProjection::default().fov);
        let fov = 2.0 * ops::atan(usual * (LEAST_ASPECT / lens.aspect_ratio).max(1.0));
        if (fov - lens.fov).abs() > 1.0e-3 {
            **projection = PerspectiveProjection { fov, ..lens.clone() }.into();
        }
    }
}
