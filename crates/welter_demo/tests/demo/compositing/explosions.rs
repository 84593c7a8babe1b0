//! Explosions, poured fuel, splashes, and the scorch of a huge patch.

use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::{Picture, flame_pixels, stage, watch};
use crate::stage::Stage;

fn order(stage: &mut Stage, give: impl FnOnce(&mut Commands)) {
    give(&mut stage.app.world_mut().commands());
    stage.app.world_mut().flush();
}

/// How bright a point is, as a share of what it was.
fn share_left(stage: &Stage, [before, now]: [&Picture; 2], point: Vec3) -> f32 {
    now.around(stage.pixel(point), 2).y / before.around(stage.pixel(point), 2).y
}

#[test]
fn an_explosion_has_a_fireball_and_a_light_and_scorches_only_its_side_of_a_wall() {
    let mut stage = stage();
    stage.wall(Vec3::new(60.0, 0.2, 60.0), Vec3::NEG_Y * 0.1);
    stage.wall(Vec3::new(0.2, 6.0, 14.0), Vec3::new(1.0, 3.0, 0.0));
    stage.look(Vec3::new(1.0, 9.0, 9.0), Vec3::new(0.0, -9.0, -9.0));
    stage.run(0.1);
    let before = stage.picture();
    order(&mut stage, |commands| commands.explode(Explosion::new(Vec3::Y * 0.3, 8.0)));
    watch(&mut stage, 0.27);
    let flames = Vec::from_iter(flame_pixels(&stage.picture()));
    assert!(flames.len() > 1000 && flames.iter().all(|pixel| pixel.x < 129.0), "{}", flames.len());
    assert_eq!(stage.used().line("fire_lights").unwrap().used, 1.0);

    stage.run(20.0);
    let after = stage.picture();
    let [near, behind] = [-0.6, 1.7].map(|x| share_left(&stage, [&before, &after], Vec3::X * x));
    assert!(near < 0.4 && behind > 0.98, "{near} and {behind}");
    stage.run(101.0);
    assert_eq!(stage.picture().unlike(&before, 0.01), 0);
}

#[test]
fn poured_fuel_shows_burns_and_leaves_soot() {
    let mut stage = stage();
    stage.wall(Vec3::new(60.0, 0.2, 60.0), Vec3::NEG_Y * 0.1);
    stage.look(Vec3::new(0.0, 4.0, 4.0), Vec3::new(0.0, -1.0, -1.0));
    stage.run(0.1);
    let clean = stage.picture();
    order(&mut stage, |commands| commands.pour_fuel(Vec3::Y, 3.0));
    let stains = |stage: &mut Stage, seconds: f32| {
        stage.run(seconds);
        let now = stage.picture();
        [0.0, 2.0].map(|x| share_left(stage, [&clean, &now], Vec3::X * x))
    };
    let wet = stains(&mut stage, 3.0);
    order(&mut stage, |commands| commands.ignite_at(Vec3::ZERO, 0.3));
    stage.run(3.0);
    assert!(flame_pixels(&stage.picture()).count() > 300);
    let burnt = stains(&mut stage, 40.0);
    assert!(wet[0] < 0.7 && burnt[0] < 0.4 && wet[1].min(burnt[1]) > 0.98, "{wet:?} and {burnt:?}");
}

#[test]
fn a_cannon_ball_throws_a_column_of_several_metres() {
    let mut stage = stage();
    stage.spawn(Water::ocean(SeaState::STILL));
    stage.app.insert_resource(GlobalAmbientLight { brightness: 1000.0, ..default() });
    stage.look(Vec3::new(0.0, 1.0, 22.0), Vec3::new(0.0, 0.12, -1.0));
    stage.run(0.1);
    order(&mut stage, |commands| commands.splash(Vec3::Y, Vec3::NEG_Y * 150.0, 15.0));
    watch(&mut stage, 1.0);
    let picture = stage.picture();
    let [low, high, above] = [2.0, 4.0, 9.0].map(|y| picture.around(stage.pixel(Vec3::Y * y), 2).y);
    assert!(low > 0.1 && high > 0.1 && above < 0.01, "{low}, {high} and {above}");
}

#[test]
fn scorch_on_four_kilometres_of_grass_is_drawn_near_and_far_in_little_memory_and_grows_back() {
    let mut stage = stage();
    stage.wall(Vec3::new(4000.0, 0.2, 4000.0), Vec3::NEG_Y * 0.1);
    stage.spawn(
        GroundFuel::grass(Region::rectangle(4000.0, 4000.0)).with_allowance(0.0).with_regrow_seconds(60.0),
    );
    // Four pages meet at this place.
    let place = Vec3::new(48.0, 0.0, -976.0);
    let pictures = |stage: &mut Stage| {
        [25.0, 300.0].map(|height| {
            stage.look(place + Vec3::Y * height, Vec3::NEG_Y);
            stage.run(0.1);
            let picture = stage.picture();
            [-0.3, 0.3, 2.0, 0.37 * height]
                .map(|x| picture.around(stage.pixel(place + Vec3::new(x, 0.0, 0.2)), 1).y)
        })
    };
    let green = pictures(&mut stage);
    order(&mut stage, |commands| commands.ignite_at(place, 7.0));
    stage.run(28.0);
    for (before, now) in green.iter().zip(pictures(&mut stage)) {
        let shares = [0, 1, 2, 3].map(|n| now[n] / before[n]);
        assert!(shares[..3].iter().all(|&share| share < 0.6) && shares[3] > 0.98, "{shares:?}");
    }
    let bytes = stage.used().gpu_memory.lines().find(|line| line.0 == "scorch").unwrap().1;
    assert!((1..1_000_000).contains(&bytes), "{bytes}");
    stage.run(45.0);
    assert_eq!(pictures(&mut stage), green);
}
