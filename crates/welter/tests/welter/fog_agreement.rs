//! The fog, a team's grid and `sees` give one answer for someone who stands on any floor.

use welter::glam::{Vec2, Vec3};
use welter::{Actor, Fan, FogGrid, FogStyle, GridSettings, Id, Pose, Shape, Sight, Smoke};

use crate::draw;
use crate::level::{ENEMIES, Level, PLAYERS, clutter};

const RANGE: f32 = 36.0;

/// Puts a man on some floors of every cell within the fog's clear radius. It gives the counts of the men who are seen and of those
/// who are not, then those of each that the fog or the grid has wrong.
///
/// The fog's edges are soft on purpose, so it is wrong only if the man's neighbours all round agree with him.
fn compare(
    level: &mut Level,
    (sight, pose): (Sight, Pose),
    floor: impl Fn(Vec2) -> Option<f32>,
) -> [usize; 5] {
    let bottom = if floor(Vec2::ZERO).is_some_and(|it| it.fract() != 0.0) { -10.0 } else { 0.0 };
    let grid = GridSettings::new(Vec3::new(-30.0, bottom, -30.0), Vec3::new(60.0, 30.0, 60.0), 1.0);
    let (viewer, man, mut fan) = (Id::from_key(1), Id::from_key(2), Fan::new(192));
    level.0.perception_mut().set_grid(PLAYERS, Some(&grid)).unwrap();
    level.0.perception_mut().set(viewer, &Actor::new(pose).with_team(PLAYERS).with_sight(sight)).unwrap();
    level.0.step();
    level.0.update_fan(&mut fan, &sight, pose, &level.0.perception().filter(), 0.0).unwrap();
    let feet = |n: usize| {
        let place = Vec2::new((n % 60) as f32, (n / 60) as f32) - 29.5;
        Some(Vec3::new(place.x, floor(place)?, place.y))
    };
    let mut sees = |feet: Vec3| {
        level.0.perception_mut().set(man, &Actor::new(Pose::at(feet)).with_team(ENEMIES)).unwrap();
        let look = level.0.look(viewer, man).unwrap();
        // The fog fades over the last fifth of the range.
        (look.distance < 0.8 * sight.range || !look.within_range).then_some(look.visible)
    };
    let seen: Vec<_> = (0..3600).map(|n| sees(feet(n)?)).collect();
    let mut counts = [0; 5];
    for (n, is_seen) in (61..3539).filter_map(|n| Some((n, seen[n]?))) {
        let (feet, kind) = (feet(n).unwrap(), usize::from(!is_seen));
        let is_inside = [n - 61, n - 60, n - 59, n - 1, n + 1, n + 59, n + 60, n + 61]
            .iter()
            .all(|&other| seen[other] == Some(is_seen));
        counts[kind] += 1;
        counts[2 + kind] +=
            usize::from(is_inside && (FogStyle::DARKNESS.opacity(&fan, feet) < 0.5) != is_seen);
        counts[4] += usize::from(level.0.perception().is_visible(PLAYERS, feet) != is_seen);
    }
    counts
}

#[track_caller]
fn assert_agree(counts @ [seen, hidden, fogged, leaked, in_grid]: [usize; 5], least: [usize; 2]) {
    println!("{counts:?}");
    assert!(seen >= least[0] && hidden >= least[1], "{counts:?}");
    assert!(fogged <= seen / 100 && leaked <= hidden / 100 && in_grid <= 3 + seen / 50, "{counts:?}");
}

fn walker(x: f32, y: f32, z: f32) -> (Sight, Pose) {
    (Sight::new(RANGE), Pose::at(Vec3::new(x, y, z)))
}

fn terrain(level: &mut Level, height: impl Fn(Vec2) -> f32) {
    let heights: Vec<_> =
        (0..121 * 121).map(|n| height(0.5 * Vec2::new((n % 121) as f32, (n / 121) as f32) - 30.0)).collect();
    level.solid(&Shape::height_field(&heights, 121, Vec2::splat(60.0)).unwrap(), Pose::IDENTITY);
}

#[test]
fn an_even_slope_is_clear_up_and_down_and_smoke_on_it_is_not() {
    for slope in [0.2126, 0.5] {
        let (mut level, height) =
            (Level::default(), |place: Vec2| 0.6 * slope * place.x + 0.8 * slope * place.y + 0.5);
        terrain(&mut level, height);
        let floor = |place| Some(height(place)).filter(|&it| it > -9.0);
        assert_agree(compare(&mut level, walker(0.0, 0.5, 0.0), floor), [1500, 0]);
        level
            .0
            .smokes_mut()
            .set_source(Id::from_key(3), &Smoke::grenade(), Vec3::new(-14.0, 0.6 - 8.4 * slope, 0.0))
            .unwrap();
        level.run(4.0);
        assert_agree(compare(&mut level, walker(0.0, 0.5, 0.0), floor), [1200, 100]);
    }
}

#[test]
fn a_bridge_hides_the_other_storey() {
    for (own, other) in [(0.0, 4.0), (4.0, 0.0)] {
        let mut level = Level::default();
        level.solid(&Shape::cuboid(50.0, 0.5, 12.0), Pose::at(Vec3::Y * 3.75));
        let on_bridge =
            |height: f32| move |place: Vec2| (place.y.abs() < 6.0 && place.x.abs() < 25.0).then_some(height);
        assert_agree(compare(&mut level, walker(0.3, own, -0.4), on_bridge(own)), [500, 0]);
        assert_agree(compare(&mut level, walker(0.3, own, -0.4), on_bridge(other)), [0, 500]);
    }
}

#[test]
fn from_a_window_a_tower_and_the_air_and_through_bars_and_bushes() {
    let mut house = Level::default();
    for (low, high, height) in [(-28.0, -2.0, 7.0), (2.0, 28.0, 7.0), (-2.0, 2.0, 4.6)] {
        house.block([2.0, low], [2.3, high], height);
    }
    assert_agree(
        compare(&mut house, walker(1.2, 4.0, 0.3), |place| (place.x > 3.0).then_some(0.0)),
        [300, 200],
    );
    let pitched = Pose::at(Vec3::Y * 8.0).turned(Vec3::X * -36_f32.to_radians());
    assert_agree(
        compare(&mut Level::default(), (Sight::new(RANGE).with_cone(0.6), pitched), |_| Some(0.0)),
        [300, 2000],
    );
    assert_agree(compare(&mut Level::default(), walker(0.0, 20.0, 0.0), |_| Some(0.0)), [1000, 500]);
    assert_agree(compare(&mut Level::default(), walker(0.0, 40.0, 0.0), |_| Some(0.0)), [0, 3400]);

    let mut yard = Level::default();
    (-60..60).for_each(|n| _ = yard.block([3.0, 0.14 * n as f32], [3.02, 0.14 * n as f32 + 0.02], 3.0));
    yard.solid(&Shape::cuboid(20.0, 0.04, 0.04), Pose::at(Vec3::new(0.0, 1.15, 3.0)));
    yard.block([-9.0, -3.3], [2.0, -3.0], 1.12);
    let clear_of_all = |place: Vec2| {
        ((place.x - 3.0).abs() > 1.0
            && (place.y.abs() - 3.0).abs() > 1.0
            && place.y.abs() < 1.5 * place.x.abs().max(9.0))
        .then_some(0.0)
    };
    assert_agree(compare(&mut yard, walker(0.0, 0.0, 0.0), clear_of_all), [1500, 0]);
    for x in [-8.0, -12.0] {
        let hedge = yard.block([x, -2.5], [x + 1.0, 2.5], 4.0);
        yard.change_solid(hedge, |hedge| hedge.transmittance = 0.25);
    }
    assert_agree(
        compare(&mut yard, walker(0.0, 0.0, 0.0), |place| (place.x < -13.0).then_some(0.0)),
        [300, 100],
    );
}

#[test]
fn on_random_hills_and_among_random_clutter() {
    let mut sums = [0; 5];
    for n in 0..16 {
        let mut level = Level::default();
        let wave = |place: Vec2, k: u32| {
            libm::sinf(0.25 * place.dot(Vec2::new(draw(n, k), draw(n, k + 1))) + 3.0 * draw(n, k + 2))
        };
        let height = |place: Vec2| if n % 2 == 0 { 2.5 * wave(place, 0) + 2.0 * wave(place, 3) } else { 0.0 };
        if n % 2 == 0 {
            terrain(&mut level, height);
        }
        for (shape, mut pose) in (0..20).map(|piece| clutter(100 * n + piece, 25.0)) {
            pose.position.y += 1.0 + height(Vec2::new(pose.position.x, pose.position.z));
            level.solid(&shape.scaled(Vec3::splat(1.5)), pose);
        }
        let (solids, filter) = (level.0.solids().clone(), level.0.perception().filter().with_padding(0.0));
        let floor = |place: Vec2| {
            let [low, high] = [0.05, 1.4].map(|up| Vec3::new(place.x, height(place) + up, place.y));
            (!solids.is_blocked(low, high, &filter).unwrap() || place == Vec2::ZERO).then(|| height(place))
        };
        let counts =
            compare(&mut level, walker(0.1, height(Vec2::ZERO) + 3.0 * draw(n, 9).max(0.0), 0.2), floor);
        println!("{n}: {counts:?}");
        sums = std::array::from_fn(|kind| sums[kind] + counts[kind]);
    }
    assert_agree(sums, [15_000, 5000]);
}

#[test]
fn a_character_casts_no_shadow_in_the_fog_and_a_building_does() {
    let (mut level, mut fan) = (Level::default(), Fan::new(192));
    for (x, size) in [(3.0, 1.0), (-9.0, 6.0)] {
        let (owner, solid) =
            (level.enemy([x, 0.0]), level.block([x, -0.5 * size], [x + size, 0.5 * size], 2.0));
        level.change_solid(solid, |solid| solid.owner = Some(owner));
    }
    level
        .0
        .update_fan(&mut fan, &Sight::new(20.0), Pose::IDENTITY, &level.0.perception().filter(), 0.0)
        .unwrap();
    assert_eq!([12.0, -12.0].map(|x| fan.shows(Vec3::new(x, 1.0, 0.0))), [true, false]);
}

#[test]
fn a_fog_grid_follows_its_viewers_and_the_solids() {
    let mut level = Level::default();
    let viewers: Vec<_> = (0..40).map(|n| level.player([5.0 * n as f32, 0.0])).collect();
    let gate = level.block([90.0, 4.0], [160.0, 5.0], 3.0);
    let mut fog =
        FogGrid::new(&GridSettings::new(Vec3::new(0.0, 0.0, -20.0), Vec3::new(220.0, 5.0, 40.0), 1.0))
            .unwrap();
    for is_shut in [true, false, true] {
        level.change_solid(gate, |gate| gate.enabled = is_shut);
        level.0.step();
        level.0.update_fog_grid(&mut fog, &viewers[16..]);
        let lit = [20.0, 125.0, 190.0]
            .map(|x| fog.grid().at(Vec3::new(x, 0.0, 9.0)) == welter::Exploration::Visible);
        assert_eq!(lit, [false, !is_shut, true]);
    }
}
