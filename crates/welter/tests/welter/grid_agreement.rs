//! A team's grid says what `sees` does of someone who stands in each cell.

use welter::glam::{Vec2, Vec3};
use welter::{Actor, Environment, Exploration, GridSettings, Id, Pose, Save, Shape, Sight, Smoke};

use crate::draw;
use crate::level::{ENEMIES, Level, PLAYERS, clutter};

/// Puts a viewer at a pose and a man on each of some floors of every cell. It gives the counts of the men who are seen, and of
/// those of whom the grid says otherwise.
fn compare(level: &mut Level, (sight, pose): (Sight, Pose), floors: impl Fn(Vec2) -> Vec<f32>) -> [usize; 2] {
    let settings = GridSettings::new(Vec3::new(-30.0, -10.0, -30.0), Vec3::new(60.0, 30.0, 60.0), 1.0);
    let settings = if level
        .0
        .solids()
        .is_blocked(Vec3::new(29.0, 20.0, 29.0), Vec3::new(29.0, -9.0, 29.0), &level.0.perception().filter())
        .unwrap()
    {
        settings
    } else {
        GridSettings::new(settings.corner.with_y(0.0), Vec3::new(60.0, 20.0, 60.0), 1.0)
    };
    level.0.perception_mut().set_grid(PLAYERS, Some(&settings)).unwrap();
    let mut add = |actor: Actor| {
        let id = level.0.new_id();
        level.0.perception_mut().set(id, &actor).unwrap();
        (id, actor.pose.position)
    };
    let (viewer, _) = add(Actor::new(pose).with_team(PLAYERS).with_sight(sight));
    let places = (0..3600).map(|n| Vec2::new((n % 60) as f32, (n / 60) as f32) - 29.5);
    let feet =
        places.flat_map(|place| floors(place).into_iter().map(move |y| Vec3::new(place.x, y, place.y)));
    let men: Vec<(Id, Vec3)> = feet.map(|feet| add(Actor::new(Pose::at(feet)).with_team(ENEMIES))).collect();
    level.0.step();
    let sight = level.0.perception();
    let answers = men.iter().map(|&(man, feet)| [sight.sees(viewer, man), sight.is_visible(PLAYERS, feet)]);
    answers.fold([0; 2], |[seen, wrong], [is_seen, is_lit]| {
        [seen + usize::from(is_seen), wrong + usize::from(is_seen != is_lit)]
    })
}

fn level() -> Level {
    Level(Environment::new(welter::Settings::default().with_max_actors(12_000)).unwrap())
}

fn flat(_: Vec2) -> Vec<f32> {
    vec![0.0]
}

fn walker(x: f32, y: f32, z: f32) -> (Sight, Pose) {
    (Sight::new(29.0), Pose::at(Vec3::new(x, y, z)))
}

#[track_caller]
fn assert_agree([seen, wrong]: [usize; 2], expected: std::ops::Range<usize>) {
    assert!(expected.contains(&seen) && wrong <= 2 + seen / 100, "{wrong} wrong, and {seen} seen");
}

#[test]
fn under_a_tree_and_under_or_on_a_bridge() {
    let mut wood = level();
    wood.solid(&Shape::sphere(3.0), Pose::at(Vec3::Y * 6.0));
    wood.solid(&Shape::cylinder(0.3, 4.0), Pose::at(Vec3::new(1.5, 2.0, 0.0)));
    assert_agree(compare(&mut wood, walker(0.2, 0.0, 0.1), flat), 2000..2600);

    let floors =
        |place: Vec2| if place.y.abs() < 3.0 && place.x.abs() < 20.0 { vec![0.0, 4.0] } else { vec![0.0] };
    for height in [0.0, 4.0] {
        let mut level = level();
        level.solid(&Shape::cuboid(40.0, 0.5, 6.0), Pose::at(Vec3::Y * 3.75));
        assert_agree(compare(&mut level, walker(0.3, height, -0.4), floors), 1500..2700);
        let grid = level.0.perception().grid(PLAYERS).unwrap();
        let [under, over] = [0.0, 4.0].map(|y| grid.at(Vec3::new(8.0, y, 0.0)) == Exploration::Visible);
        assert_eq!([under, over], [height == 0.0, height == 4.0]);

        let mut loaded = Environment::default();
        loaded.load(&Save::from_bytes(&Save::new(&level.0).to_bytes()).unwrap());
        assert_eq!(loaded.checksum(), level.0.checksum());
        assert_eq!(
            [0.0, 4.0].map(|y| loaded.perception().is_visible(PLAYERS, Vec3::new(8.0, y, 0.0))),
            [under, over]
        );
    }
}

#[test]
fn at_a_window_even_after_a_step_inside_one_cell() {
    let mut level = level();
    for (low, high, height) in [(-28.0, -2.0, 3.0), (2.0, 28.0, 3.0), (-2.0, 2.0, 0.9)] {
        level.block([2.0, low], [2.3, high], height);
    }
    level.solid(&Shape::cuboid(0.3, 0.9, 4.0), Pose::at(Vec3::new(2.15, 2.55, 0.0)));
    let outside = |place: Vec2| if place.x > 3.0 { vec![0.0] } else { vec![] };
    assert_agree(compare(&mut level, walker(0.05, 0.0, 0.3), outside), 500..700);

    let lit = |level: &Level| {
        level.0.perception().grid(PLAYERS).unwrap().cells().filter(|&it| it == Exploration::Visible).count()
    };
    let (before, viewer) = (lit(&level), level.0.perception().sightings()[0].0);
    level.walk(viewer, [0.95, 0.3]);
    level.run(0.25);
    assert!(lit(&level) > before + 100, "{before} and {}", lit(&level));
}

#[test]
fn for_a_pitched_cone_and_a_flyer() {
    let pitched = Pose::at(Vec3::Y * 8.0).turned(Vec3::X * -36_f32.to_radians());
    assert_agree(compare(&mut level(), (Sight::new(29.0).with_cone(0.6), pitched), flat), 300..700);
    assert_eq!(compare(&mut level(), walker(0.0, 40.0, 0.0), flat), [0, 0]);
    assert_agree(compare(&mut level(), walker(0.0, 20.0, 0.0), flat), 1300..1450);
}

fn terrain(level: &mut Level, height: impl Fn(Vec2) -> f32) {
    let heights: Vec<_> =
        (0..121 * 121).map(|n| height(0.5 * Vec2::new((n % 121) as f32, (n / 121) as f32) - 30.0)).collect();
    level.solid(&Shape::height_field(&heights, 121, Vec2::splat(60.0)).unwrap(), Pose::IDENTITY);
}

#[test]
fn with_smoke_down_a_slope() {
    let (mut level, height) = (level(), |place: Vec2| -0.176 * place.x);
    terrain(&mut level, height);
    let id = level.0.new_id();
    level.0.smokes_mut().set_source(id, &Smoke::grenade(), Vec3::new(18.0, -3.0, 0.0)).unwrap();
    level.run(4.0);
    let behind =
        |place: Vec2| if place.x > 12.0 && place.y.abs() < 9.0 { vec![height(place)] } else { vec![] };
    assert_agree(compare(&mut level, walker(0.0, 0.0, 0.0), behind), 100..230);
}

#[test]
fn on_random_hills_and_among_random_clutter() {
    let (mut seen, mut wrong) = ([0; 2], [0; 2]);
    for n in 0..24 {
        let (mut level, kind) = (level(), n % 2);
        let wave = |place: Vec2, k: u32| {
            libm::sinf(0.25 * place.dot(Vec2::new(draw(n, k), draw(n, k + 1))) + 3.0 * draw(n, k + 2))
        };
        let height = |place: Vec2| if kind == 0 { 2.5 * wave(place, 0) + 2.0 * wave(place, 3) } else { 0.0 };
        if kind == 0 {
            terrain(&mut level, height);
        }
        for (shape, mut pose) in (0..30).map(|piece| clutter(100 * n + piece, 25.0)) {
            pose.position.y += 1.0 + height(Vec2::new(pose.position.x, pose.position.z));
            let solid = level.solid(&shape, pose);
            level.change_solid(solid, |solid| {
                solid.transmittance = if pose.position.x > 15.0 { 0.2 } else { 0.0 }
            });
        }
        // Men stand where there is room for them on the ground.
        let (solids, filter) = (level.0.solids().clone(), level.0.perception().filter());
        let floors = |place: Vec2| {
            let [low, high] = [0.05, 1.4].map(|up| Vec3::new(place.x, height(place) + up, place.y));
            if solids.is_blocked(low, high, &filter.with_padding(0.0)).unwrap() {
                vec![]
            } else {
                vec![height(place)]
            }
        };
        let place = 6.0 * Vec2::new(draw(n, 7), draw(n, 8));
        let counts =
            compare(&mut level, walker(place.x, height(place) + 3.0 * draw(n, 9).max(0.0), place.y), floors);
        assert!(counts[1] <= 10 + counts[0] / 25, "level {n}: {counts:?}");
        (seen[kind], wrong[kind]) = (seen[kind] + counts[0], wrong[kind] + counts[1]);
    }
    println!("{wrong:?} wrong, of {seen:?} seen");
    assert!(
        seen[0] > 10_000 && wrong[0] < seen[0] / 50 && wrong[1] < seen[1] / 100,
        "{wrong:?} wrong, of {seen:?} seen"
    );
}
