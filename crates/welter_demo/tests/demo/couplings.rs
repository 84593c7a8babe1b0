//! What the systems do to each other, as drawn. With `WELTER_PICTURES` set, each test saves its picture in that folder.

use bevy::camera::Hdr;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use welter_demo::offscreen;

use crate::drawn::{mean, sun};
use crate::fog::{assert_matches_cpu, opacities, yard};
use crate::stage::Stage;

fn keep(stage: &mut Stage, name: &str) {
    if let Some(folder) = std::env::var_os("WELTER_PICTURES") {
        offscreen::aim_at_image(stage.app.world_mut(), stage.camera, UVec2::new(640, 400));
        let path = std::path::Path::new(&folder).join(format!("{name}.png"));
        offscreen::save(offscreen::capture(&mut stage.app).unwrap(), &path).unwrap();
        offscreen::aim_at_image(stage.app.world_mut(), stage.camera, Stage::SIZE);
    }
}

/// A stone pier on a calm sea, whose top is 1 m up and ends at an X of 0.
fn pier() -> Stage {
    let mut stage = Stage::new(default());
    stage
        .app
        .insert_resource(Budget::pinned(Tier::Balanced))
        .insert_resource(ClearColor(Color::srgb(0.45, 0.6, 0.8)));
    stage.set_water(&welter::Water::ocean(SeaState::CALM).with_current(Vec3::X * 0.6));
    sun(&mut stage);
    let size = Vec3::new(8.0, 4.0, 4.0);
    let stone = stage.block(size, Vec3::new(-4.0, -1.0, 0.0), Color::srgb(0.42, 0.4, 0.37).into());
    stage.edit(stone).insert(Solid::new(Shape::Cuboid { size }));
    stage.edit(stage.camera).insert(Hdr);
    stage.look(Vec3::new(2.0, 5.0, 8.0), Vec3::new(-0.5, -4.4, -8.0));
    stage
}

fn count(stage: &mut Stage, matches: impl Fn(Vec3) -> bool) -> usize {
    stage.colors().into_iter().filter(|&color| matches(color)).count()
}

pub fn is_flame(color: Vec3) -> bool {
    color.x > 0.7 && color.x > 1.5 * color.z
}

fn is_blood(color: Vec3) -> bool {
    color.x > 0.12 && color.x > 1.4 * color.y && color.x > 1.2 * color.z
}

#[test]
fn a_crate_that_goes_into_the_sea_shows_steam_in_place_of_its_flames() {
    let mut stage = pier();
    let cargo = stage.block(Vec3::ONE, Vec3::new(-0.7, 1.5, 0.0), Color::srgb(0.35, 0.25, 0.17).into());
    stage
        .edit(cargo)
        .insert(Flammable::WOOD)
        .world_scope(|world| _ = world.commands().entity(cargo).ignite());
    stage.run(3.0);
    let is_white = |color: Vec3| color.min_element() > 0.6;
    let (flames, white) = (count(&mut stage, is_flame), count(&mut stage, is_white));
    keep(&mut stage, "burning");
    stage.edit(cargo).insert(Transform::from_xyz(2.0, -0.2, 0.0));
    stage.run(0.9);
    let (later, steam) = (count(&mut stage, is_flame), count(&mut stage, is_white));
    keep(&mut stage, "steam");
    assert!(flames > 300 && later < flames / 10 && steam > white + 500, "{flames} {later} {white} {steam}");
}

#[test]
fn blood_tints_the_sea_where_the_current_has_taken_it_unless_blood_is_not_drawn() {
    let mut stage = pier();
    let middle = |stage: &mut Stage| {
        let red: Vec<_> = stage
            .colors()
            .into_iter()
            .enumerate()
            .filter(|it| is_blood(it.1))
            .map(|it| Stage::place(it.0).x)
            .collect();
        (red.len(), red.iter().sum::<f32>() / red.len() as f32)
    };
    assert_eq!(middle(&mut stage).0, 0);
    stage.app.world_mut().spawn((
        Wound::severance(Vec3::ZERO, Vec3::NEG_Y).with_area(0.015),
        Transform::from_xyz(1.2, 0.6, 1.0),
    ));
    stage.run(2.5);
    let early = middle(&mut stage);
    stage.run(4.0);
    let late = middle(&mut stage);
    keep(&mut stage, "plume");
    assert!(early.0 > 300 && late.0 > early.0 && late.1 > early.1 + 0.8, "{early:?} {late:?}");
    stage.app.world_mut().resource_mut::<BloodLook>().enabled = false;
    assert_eq!(middle(&mut stage).0, 0);
}

#[test]
fn a_tide_takes_a_pool_off_the_pier() {
    let mut stage = pier();
    stage.app.world_mut().commands().pour_blood(Vec3::new(-1.5, 2.0, 0.5), 0.9, 0.0);
    stage.run(1.0);
    let before = count(&mut stage, is_blood);
    for (level, seconds) in [(1.4, 2.0), (0.0, 45.0)] {
        stage.edit(stage.ocean).get_mut::<Water>().unwrap().level = level;
        stage.run(seconds);
        keep(&mut stage, if level > 0.0 { "flooded" } else { "washed" });
    }
    assert!(before > 150 && count(&mut stage, is_blood) == 0, "{before}");
}

#[test]
fn a_rising_wind_whitens_the_sea_that_it_drives() {
    let mut stage = pier();
    stage.look(Vec3::new(9.0, 9.0, 14.0), Vec3::new(0.3, -0.45, -1.0));
    let is_foam = |color: Vec3| color.min_element() > 0.6;
    stage.app.insert_resource(Wind::new(Vec3::NEG_X * 17.0));
    stage.run(6.0);
    let calm = count(&mut stage, is_foam);
    stage.app.world_mut().resource_mut::<Couplings>().wind_drives_sea = true;
    stage.run(6.0);
    let driven = count(&mut stage, is_foam);
    keep(&mut stage, "gale");
    assert!(driven > 3 * calm + 200, "{calm} {driven}");
}

#[test]
fn the_fog_closes_behind_smoke_and_a_burning_enemy_shows_from_beyond_the_range() {
    let (mut stage, _) = yard(false);
    stage.app.world_mut().resource_mut::<Particles>().layers = bevy::camera::visibility::RenderLayers::none();
    stage.edit(stage.camera).get_mut::<FogOfWar>().unwrap().style = FogStyle::MEMORY;
    let at = |stage: &mut Stage, point: Vec3| {
        let (fog, camera) = (opacities(stage), stage.app.world().entity(stage.camera));
        let pixel = camera.get::<Camera>().unwrap().world_to_viewport(camera.get().unwrap(), point).unwrap();
        fog[pixel.y as usize * 256 + pixel.x as usize]
    };
    let (behind, beside) = (Vec3::new(-3.0, 0.0, -10.0), Vec3::new(3.0, 0.0, 9.0));
    assert!(at(&mut stage, behind) < 0.02);
    stage.app.world_mut().spawn((Smoke::grenade(), Transform::from_xyz(-2.0, 0.0, -6.5)));
    stage.run(3.0);
    assert!(at(&mut stage, behind) > 0.75 && at(&mut stage, beside) < 0.02);
    assert_matches_cpu(&mut stage);

    stage.app.world_mut().resource_mut::<Particles>().layers = default();
    let enemy = stage.block(
        Vec3::new(1.2, 2.0, 1.2),
        Vec3::new(16.0, 1.0, 3.0),
        Stage::unlit(Color::srgb(0.0, 1.0, 0.0)),
    );
    stage.app.world_mut().resource_mut::<FireLook>().charring = false;
    stage.edit(enemy).insert((Team(1), Flammable::CLOTH));
    stage.run(0.1);
    let is_green = |color: Vec3| color.y > 0.3 && color.y > 2.0 * color.x;
    assert_eq!(count(&mut stage, is_green), 0);
    stage.app.world_mut().commands().entity(enemy).ignite();
    stage.run(0.7);
    keep(&mut stage, "screen");
    assert!(count(&mut stage, is_green) > 10 && mean(&stage.colors()).x > 0.3);
}
