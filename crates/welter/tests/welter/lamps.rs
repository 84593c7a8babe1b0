//! Fires that start unlit, are lit by a flame, are refuelled and are carried.

use welter::glam::Vec3;
use welter::{
    Fire, FireChange, FireOrder, FireShape, Flammable, GroundFuel, Pose, Rain, Region, Shape, Wind,
};

use crate::elements::on_and_off;
use crate::fire::when;
use crate::level::Level;

#[test]
fn an_unlit_lamp_tells_nothing_until_a_flame_lights_it() {
    for lamp in [Fire::candle(), Fire::lantern(), Fire::torch(), Fire::campfire()] {
        for flame in [Fire::candle(), Fire::torch()] {
            let mut level = Level::default();
            let id = level.fire(lamp.unlit(), Vec3::Y);
            assert_eq!(level.events(2.0), []);
            assert_eq!(
                (level.heat(Vec3::Y), level.0.light(Vec3::X).unwrap().lux, level.smoke_amount()),
                (0.0, 0.0, 0.0)
            );
            let other = level.fire(flame, [0.015, 1.0, 0.0]);
            assert!(when(&level.events(4.0), id, FireChange::Ignited).is_some(), "{lamp:?} {flame:?}");
            level.0.fires_mut().remove(other).unwrap();
            level.0.fires_mut().set_source(id, &lamp.unlit(), Vec3::Y * 2.0).unwrap();
            assert!(level.events(2.0).is_empty() && level.burns(id));
        }
    }
}

#[test]
fn a_doused_torch_dries_and_catches_in_a_campfire_and_not_beside_it() {
    let mut level = Level::default();
    level.fire(Fire::campfire(), Vec3::ZERO);
    let torches = [[0.0, 0.5, 0.0], [1.5, 0.5, 0.0]].map(|place| level.fire(Fire::torch(), place));
    torches.into_iter().for_each(|torch| level.0.fires_mut().douse(torch).unwrap());
    let seconds = level.seconds_until(60.0, |level| level.burns(torches[0]));
    level.run(120.0);
    assert!((3.0..60.0).contains(&seconds) && !level.burns(torches[1]), "{seconds}");
}

#[test]
fn a_lamp_burns_for_as_long_as_it_is_refuelled_up_to_what_it_holds() {
    let mut level = Level::default();
    let lamp = level.fire(Fire::lantern().with_fuel(10.0), Vec3::Y);
    level.run(6.0);
    level.0.fires_mut().refuel(lamp, 3.0).unwrap();
    assert!((level.seconds_until(20.0, |level| !level.burns(lamp)) - 7.0).abs() < 0.05);
    assert_eq!(level.0.fires_mut().ignite(lamp), Ok(false));
    level.0.fires_mut().order(FireOrder::Refuel(lamp, f32::INFINITY)).unwrap();
    assert_eq!(level.events(1.0), []);
    assert_eq!(level.0.fires_mut().ignite(lamp), Ok(true));
    assert!((level.seconds_until(20.0, |level| !level.burns(lamp)) - 10.0).abs() < 0.05);
    assert!(level.0.fires_mut().refuel(lamp, f32::NAN).unwrap_err().to_string().contains("`seconds`"));
}

#[test]
fn a_burnt_fence_can_be_mended_and_burnt_again() {
    let mut level = Level::default();
    let fence = level.thing(Flammable::WOOD.with_fuel(5.0), &Shape::cuboid(12.0, 2.0, 0.2), Vec3::Y);
    for _ in 0..2 {
        assert_eq!(level.0.fires_mut().ignite(fence), Ok(true));
        assert!(
            level.seconds_until(9.0, |level| !level.burns(fence)) < 6.0
                && level.0.fires().burn(fence).unwrap().burnt > 0.99
        );
        level.0.fires_mut().refuel(fence, f32::INFINITY).unwrap();
        assert_eq!(level.0.fires().burn(fence).unwrap().burnt, 0.0);
    }
}

#[test]
fn a_lantern_outshines_a_candle_stands_upright_in_a_storm_and_lights_nothing() {
    let lux = [Fire::candle(), Fire::lantern(), Fire::torch()].map(|fire| {
        let mut level = Level::default();
        level.fire(fire, Vec3::ZERO);
        level.0.light(Vec3::X).unwrap().lux
    });
    assert!(lux[0] > 0.0 && lux.is_sorted(), "{lux:?}");

    let mut level = Level::default().blowing(Wind::new(Vec3::X * 15.0));
    let patches = [GroundFuel::grass(Region::circle(3.0)), GroundFuel::oil(Region::circle(3.0))]
        .map(|fuel| level.patch(&fuel, Vec3::ZERO));
    let (lantern, cloth) =
        (level.fire(Fire::lantern(), [0.0, 0.05, 0.0]), level.cube(Flammable::CLOTH, [0.5, 0.0]));
    level.pour(Vec3::ZERO, 0.2);
    level.run(20.0);
    assert!(
        level.flames().len() == 1
            && !level.has_caught(cloth)
            && patches.map(|id| level.scorched_area(id)) == [0.0; 2]
    );
    level.rain(Rain::DOWNPOUR);
    level.run(20.0);
    assert!(level.burns(lantern) && level.0.fires().plumes().all(|plume| plume.rise.x == 0.0));
    level.flood(1.0);
    level.run(0.5);
    assert!(!level.burns(lantern));
}

#[test]
fn a_torch_lights_neither_its_bearer_nor_his_cloak_but_does_light_another_man() {
    for ahead in [0.6, 0.3] {
        let caught = on_and_off(|it| &mut it.bearers_are_spared).map(|level| {
            // The wind blows the flame back at him.
            let mut level = level.blowing(Wind::new(Vec3::NEG_X * 3.0).with_gustiness(0.0));
            let mut add = |shape: Shape, place: [f32; 3]| {
                let id = level.0.new_id();
                level
                    .0
                    .fires_mut()
                    .set_flammable(
                        id,
                        &Flammable::CLOTH,
                        &FireShape::new(&shape).unwrap(),
                        Pose::at(place.into()),
                    )
                    .map(|()| id)
                    .unwrap()
            };
            let ([man, stranger], cloak) = (
                [0.0, 20.0].map(|z| add(Shape::capsule(0.3, 1.2), [0.0, 0.9, z])),
                add(Shape::cuboid(0.7, 0.5, 0.7), [0.0, 1.3, 0.0]),
            );
            let torches = [0.0, 20.0].map(|z| level.fire(Fire::torch(), [ahead, 1.2, z]));
            torches
                .into_iter()
                .chain([cloak])
                .for_each(|id| level.0.fires_mut().set_bearer(id, Some(man)).unwrap());
            level.0.fires_mut().set_source(torches[0], &Fire::torch(), Vec3::new(ahead, 1.21, 0.0)).unwrap();
            level.put_character(man, [0.2, 0.0, 0.0]);
            level.run(30.0);
            [
                level.has_caught(man),
                level.has_caught(cloak),
                level.exposure(man).heat_taken > 0.0,
                level.has_caught(stranger),
            ]
        });
        assert_eq!(caught, [[false, false, false, true], [true; 4]], "{ahead}");
    }
}

#[test]
fn a_dropped_torch_lights_its_bearer_and_a_brazier_lights_the_ship_that_carries_it() {
    let mut level = Level::default();
    let (man, ship) = (
        level.cube(Flammable::CLOTH, [0.0, 0.0]),
        level.thing(Flammable::WOOD, &Shape::cuboid(12.0, 1.0, 4.0), [40.0, 0.5, 0.0]),
    );
    let [torch, brazier] = [(Fire::torch(), [0.55, 0.3, 0.0]), (Fire::campfire(), [40.0, 1.0, 0.0])]
        .map(|(fire, place)| level.fire(fire, place));
    [(torch, man), (brazier, ship)]
        .into_iter()
        .for_each(|(fire, bearer)| level.0.fires_mut().set_bearer(fire, Some(bearer)).unwrap());
    level.run(20.0);
    assert_eq!([man, ship].map(|id| level.has_caught(id)), [false, true]);
    level.0.fires_mut().set_bearer(torch, None).unwrap();
    level.run(10.0);
    assert!(level.has_caught(man));
}

#[test]
fn a_man_lights_his_lantern_from_his_torch_and_a_burning_stick_in_his_hand_does_not_hurt_him() {
    let mut level = Level::default();
    let man = level.character(Vec3::ZERO);
    let [torch, lantern] = [Fire::torch(), Fire::lantern().unlit()].map(|it| level.fire(it, [0.5, 1.2, 0.0]));
    let (stick, shape) = (level.0.new_id(), FireShape::new(&Shape::cuboid(0.05, 0.6, 0.05)).unwrap());
    let hand = Pose::at(Vec3::new(-0.4, 1.2, 0.0));
    level.0.fires_mut().set_flammable(stick, &Flammable::WOOD, &shape, hand).unwrap();
    for id in [torch, lantern, stick] {
        level.0.fires_mut().set_bearer(id, Some(man)).unwrap();
    }
    level.0.fires_mut().ignite(stick).unwrap();
    level.run(4.0);
    assert!(level.burns(lantern) && level.burns(stick) && level.exposure(man).heat_taken == 0.0);
    level.0.fires_mut().set_bearer(stick, None).unwrap();
    level.run(0.5);
    assert!(level.exposure(man).heat_taken > 0.0);
}
