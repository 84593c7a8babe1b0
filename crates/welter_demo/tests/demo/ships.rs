//! Wakes, and the water in compartments, as they are drawn.

use std::time::Duration;

use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::drawn::{mean, sun};
use crate::stage::Stage;

#[test]
fn a_wake_is_drawn_within_a_centimetre_of_the_game_s_and_its_foam_lasts_for_hundreds_of_metres() {
    let mut stage = Stage::with(default(), |app| _ = app.add_plugins(JoltPlugin::default()));
    stage.set_water(&welter::Water::ocean(SeaState::STILL));
    sun(&mut stage);
    let boat = Boat::new(Vec3::new(0.0, -1.2, 6.0)).with_top_speed(6.0).with_helm(1.0, 0.0);
    let body =
        (JoltBody::DYNAMIC, JoltCollider::new(Shape::cuboid(4.0, 3.0, 12.0)), Hull::new(0.0, 1.5), boat);
    let ship = stage.app.world_mut().spawn(body).id();
    stage.run(60.0);
    let place = stage.edit(ship).get::<JoltLink>().unwrap().pose().position;

    for tier in Tier::ALL {
        stage.app.insert_resource(Budget::pinned(tier));
        let eye = place + Vec3::new(7.0, 8.0, 22.0);
        stage.look(eye, Vec3::new(0.0, -8.0, -4.0));
        stage.frames(2, Duration::ZERO);
        let points = stage.points(Duration::from_millis(7));
        let (world, mut worst, mut highest) = (stage.app.world(), 0.0_f32, 0.0_f32);
        let lead = (world.resource::<Time<Fixed>>().overstep_fraction() - 1.0) / 60.0;
        let surface = stage
            .state()
            .waters()
            .surface_after(world.get::<WelterId>(stage.ocean).unwrap().0, lead)
            .unwrap();
        for point in points.into_iter().filter_map(|it| it.1).filter(|point| point.distance(eye) < 15.0) {
            (worst, highest) =
                (worst.max((point.y - surface.height(point.xz()).unwrap()).abs()), highest.max(point.y));
        }
        println!("{tier:?}: a wake of {highest} m is drawn within {worst} m");
        assert!(highest > 0.15 && worst < 0.01, "{tier:?}: {worst} of {highest}");
    }

    let [trail, beside] = [0.0, 150.0].map(|x| {
        stage.look(place + Vec3::new(x, 14.0, 250.0), Vec3::NEG_Y);
        stage.frames(2, Duration::ZERO);
        mean(&stage.colors()).x
    });
    assert!(trail > 1.3 * beside, "{trail} against {beside}");
}

#[test]
fn the_water_in_a_compartment_is_drawn_level_inside_it_and_in_its_doorway_with_or_without_a_sea() {
    for has_sea in [true, false] {
        let mut stage = Stage::new(default());
        stage.set_water(&welter::Water::ocean(SeaState::STILL));
        if !has_sea {
            stage.edit(stage.ocean).despawn();
        }
        let (half, tilted) = (Vec3::new(2.2, 2.0, 1.5), Transform::from_rotation(Quat::from_rotation_x(0.2)));
        let world = stage.app.world_mut();
        let hull = world.spawn(tilted).id();
        let rooms = [-1.15, 1.15].map(|x| {
            let room = Compartment::open(Shape::cuboid(2.1, 4.0, 3.0)).with_fill(0.3);
            world.spawn((room, Transform::from_xyz(x, 0.0, 0.0), ChildOf(hull))).id()
        });
        world.spawn((
            Opening::door(3.0, 4.0),
            Transform::from_rotation(Quat::from_rotation_y(1.570_796_4)),
            ChildOf(hull),
        ));
        stage.look(Vec3::Y * 7.0, Vec3::NEG_Y);
        stage.run(0.2);

        let (level, mut counts) = (stage.edit(rooms[0]).get::<Flooding>().unwrap().level, [0; 3]);
        assert!((level + 0.8 * 0.2_f32.cos()).abs() < 0.005, "{level}");
        for (ray, point) in stage.points(Duration::from_millis(7)) {
            let at = |height: f32| ray.get_point((height - ray.origin.y) / ray.direction.y);
            let outside = |height: f32| ((tilted.rotation.inverse() * at(height)).abs() - half).max_element();
            let (kind, expected) = match (has_sea && outside(0.0) > 0.0, outside(level) < 0.0) {
                (true, _) => (0, Some(0.0)),
                (false, true) => (1, Some(level)),
                (false, false) => (2, None),
            };
            if outside(0.0).abs() > 0.02 && outside(level).abs() > 0.02 {
                let is_right = point
                    .zip(expected)
                    .map_or(point.is_none() && expected.is_none(), |(point, y)| (point.y - y).abs() < 0.005);
                assert!(is_right, "{point:?} is drawn for {expected:?}, toward {}", at(level));
                counts[kind] += 1;
            }
        }
        assert!(counts[1] > 5000 && (counts[0] > 5000) == has_sea, "{counts:?}");
    }
}

#[test]
fn a_camera_in_a_dry_hold_under_the_sea_is_dry_until_the_hold_floods_over_it() {
    let mut stage = Stage::new(default());
    sun(&mut stage);
    let hold = (Compartment::new(Shape::cuboid(4.0, 3.0, 10.0)), Transform::from_xyz(0.0, -6.0, 0.0));
    let hold = stage.app.world_mut().spawn(hold).id();
    stage.block(Vec3::new(9.0, 9.0, 0.1), Vec3::new(0.0, -6.0, -4.0), Stage::unlit(Color::WHITE));
    stage.look(Vec3::new(0.0, -6.0, 2.0), Vec3::NEG_Z);
    let [dry, flooded] = [0.0, 115.0].map(|volume| {
        stage.app.world_mut().commands().entity(hold).pour_water(volume);
        stage.app.world_mut().flush();
        stage.run(0.2);
        stage.colors()[96 * 256 + 128]
    });
    assert!(
        dry.min_element() > 0.9 * dry.max_element() && flooded.x < 0.5 * dry.x && flooded.z > flooded.x,
        "{dry} {flooded}"
    );
}
