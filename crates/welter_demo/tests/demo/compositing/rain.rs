//! Rain is drawn where the rules have it, and dims the picture as much as it dims sight.

use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::{stage, watch};
use crate::stage::Stage;

fn set_look(stage: &mut Stage, drops: f32, wetness: f32) {
    let mut look = RainLook::default();
    (look.drops, look.wetness) = (drops, wetness);
    stage.app.insert_resource(look);
}

#[test]
fn a_sealed_room_shows_nothing_of_a_slanting_downpour() {
    let mut stage = stage();
    stage.room(Vec3::new(7.0, 2.6, 7.0));
    stage.look(Vec3::new(2.5, 1.6, 3.0), Vec3::new(-1.0, -0.25, -1.0));
    stage.app.insert_resource(Wind::new(Vec3::new(6.0, 0.0, 3.0)));
    stage.run(0.1);
    let dry = stage.picture();
    stage.app.insert_resource(Rain::DOWNPOUR);
    stage.run(15.0);
    assert_eq!(stage.picture().unlike(&dry, 0.01), 0);
}

#[test]
fn the_ground_is_darker_wherever_the_rules_call_it_wet_and_follows_a_roof_that_goes() {
    let mut stage = stage();
    stage.wall(Vec3::new(60.0, 0.2, 60.0), Vec3::NEG_Y * 0.1);
    let roof = stage.spawn((Solid::new(Shape::cuboid(4.0, 0.1, 4.0)), Transform::from_xyz(0.0, 3.0, 0.0)));
    stage.look(Vec3::new(1.0, 9.0, 8.0), Vec3::new(0.0, -9.0, -8.0));
    stage.run(0.1);
    let dry = stage.picture();
    set_look(&mut stage, 0.0, 1.0);
    stage.app.world_mut().resource_mut::<Couplings>().rain_hides = false;
    stage.app.insert_resource(Rain::HEAVY).insert_resource(Wind::new(Vec3::X * 5.0));
    stage.run(40.0);
    // The drops fall at 7 m/s, so the dry patch lies 2.1 m downwind of the roof.
    let places = [(-1.2, true), (1.0, false), (3.3, false), (5.0, true)];
    for has_roof in [true, false] {
        let wet = stage.picture();
        for (x, is_open) in places {
            let [before, now] = [&dry, &wet].map(|it| it.around(stage.pixel(Vec3::X * x), 1).y);
            let is_wet = is_open || !has_roof;
            assert_eq!(stage.state().wetness_at(Vec3::X * x).unwrap() > 0.5, is_wet, "{x}");
            assert!(if is_wet { now < 0.75 * before } else { now > 0.98 * before }, "{x}: {now} of {before}");
        }
        stage.app.world_mut().try_despawn(roof).ok();
        watch(&mut stage, 2.0);
    }
}

#[test]
fn streaks_fall_and_the_haze_leaves_as_much_of_a_far_wall_as_the_rules_do() {
    let mut stage = stage();
    stage.app.insert_resource(GlobalAmbientLight::NONE).insert_resource(Rain::HEAVY);
    stage.block(Vec3::new(200.0, 200.0, 0.1), Vec3::NEG_Z * 30.0, Stage::unlit(Color::WHITE));
    stage.look(Vec3::ZERO, Vec3::NEG_Z);
    set_look(&mut stage, 0.0, 0.0);
    stage.run(4.0);
    let (hazy, left) = (stage.picture(), stage.state().clarity(Vec3::ZERO, Vec3::NEG_Z * 30.0).unwrap());
    let drawn = hazy.around(Vec2::new(128.0, 96.0), 30).y;
    assert!((0.3..0.45).contains(&left) && (drawn / left - 1.0).abs() < 0.15, "{drawn} and {left}");

    set_look(&mut stage, 1.0, 0.0);
    stage.run(0.1);
    let first = stage.picture();
    stage.run(0.1);
    assert!(first.unlike(&hazy, 0.03) > 300 && first.unlike(&stage.picture(), 0.03) > 300);
    assert!(!stage.used().exceeded.contains(&"particles"));
}

#[test]
fn rings_show_on_open_water_and_not_on_that_under_a_roof() {
    for has_roof in [false, true] {
        let mut stage = Stage::new(default());
        crate::drawn::sun(&mut stage);
        stage.edit(stage.ocean).insert(WaterLook::OCEAN.with_chop(0.0));
        if has_roof {
            stage.wall(Vec3::new(30.0, 0.2, 30.0), Vec3::Y * 3.0);
        }
        stage.block(Vec3::new(40.0, 0.5, 0.1), Vec3::new(0.0, 1.2, -9.0), Stage::unlit(Color::WHITE));
        stage.look(Vec3::Y, Vec3::new(0.0, -0.5, -1.0));
        set_look(&mut stage, 0.0, 0.0);
        stage.app.world_mut().resource_mut::<Couplings>().rain_hides = false;
        watch(&mut stage, 2.0);
        let calm = stage.picture();
        stage.app.insert_resource(Rain::HEAVY);
        stage.run(1.0);
        let changed = stage.picture().unlike(&calm, 0.015);
        assert!(if has_roof { changed == 0 } else { changed > 1000 }, "{has_roof}: {changed}");
    }
}

#[test]
fn a_diver_sees_a_thing_as_far_as_the_waters_visibility_says() {
    for (look, visibility) in [(WaterLook::OCEAN, 3.0), (WaterLook::MURKY, 12.0)] {
        let mut stage = stage();
        stage.spawn((Water::ocean(SeaState::STILL).with_visibility(visibility), look));
        stage.app.insert_resource(GlobalAmbientLight::NONE);
        let (eye, target) = (Vec3::NEG_Y * 0.3, Vec3::new(0.0, -0.3, -0.5 * visibility));
        stage.block(Vec3::new(2.0, 0.5, 0.01), target, Stage::unlit(Color::WHITE));
        stage.look(eye, Vec3::NEG_Z);
        stage.run(0.2);
        let drawn = stage.picture().around(stage.pixel(target), 1).max_element();
        let ruled = stage.state().clarity(eye, target).unwrap();
        assert!((ruled - 0.316).abs() < 0.01 && (0.7..1.1).contains(&(drawn / ruled)), "{drawn} and {ruled}");
    }
}
