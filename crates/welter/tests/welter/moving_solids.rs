//! Solids that are parts of moving bodies.

use welter::glam::Vec3;
use welter::{
    Environment, Error, Fan, GridSettings, Id, Pose, Save, Settings, Shape, Sight, Solid, SolidFilter,
    SolidShape, Stops,
};

use crate::level::{Level, PLAYERS};
use crate::{draw, draw_vector};

fn part(size: Vec3, place: Vec3, body: Option<Id>) -> Solid {
    Solid::new(&SolidShape::new(&Shape::Cuboid { size }).unwrap(), Pose::at(place)).with_body(body)
}

#[test]
fn moving_and_fixed_solids_share_one_capacity_one_order_and_one_save() {
    let mut env = Environment::new(Settings::default().with_max_solids(2)).unwrap();
    let [a, b, c] = [(); 3].map(|()| env.new_id());
    env.solids_mut().set(a, &part(Vec3::ONE, Vec3::X * 5.0, Some(c))).unwrap();
    env.solids_mut().set(b, &part(Vec3::ONE, Vec3::X * 5.0, None)).unwrap();
    assert!(matches!(
        env.solids_mut().set(c, &part(Vec3::ONE, Vec3::ZERO, Some(c))),
        Err(Error::Full { .. })
    ));
    let first = |env: &Environment, ignored| {
        let filter = SolidFilter::new(Stops::ALL).with_ignore([ignored, None]);
        env.solids().first_hit(Vec3::ZERO, Vec3::X * 9.0, &filter).unwrap().map(|hit| hit.solid)
    };
    let mut loaded = Environment::default();
    loaded.load(&Save::from_bytes(&Save::new(&env).to_bytes()).unwrap());
    assert_eq!((loaded.checksum(), loaded.solids().refused()), (env.checksum(), 1));
    assert_eq!([first(&loaded, None), first(&loaded, Some(c))], [Some(a), Some(b)]);

    loaded.solids_mut().set(b, &part(Vec3::ONE, Vec3::X * 5.0, Some(c))).unwrap();
    assert_eq!((first(&loaded, Some(c)), loaded.solids().solid_count()), (None, 2));
    assert_ne!(loaded.checksum(), env.checksum());

    let mut moved = env.clone();
    env.solids_mut().set(a, &part(Vec3::ONE, Vec3::X * 8.0, Some(c))).unwrap();
    moved.solids_mut().set_pose(a, Pose::at(Vec3::X * 8.0)).unwrap();
    assert_eq!(
        (moved.checksum(), first(&moved, None), first(&moved, Some(b))),
        (env.checksum(), Some(b), Some(a))
    );
}

#[test]
fn the_fan_and_the_grid_end_at_a_lorry_but_not_at_the_one_that_holds_the_eye_or_at_a_hanging_load() {
    for (place, hides) in
        [(Vec3::new(5.0, 1.5, 0.0), true), (Vec3::Y * 1.5, false), (Vec3::new(5.0, 4.5, 0.0), false)]
    {
        let mut level = Level::default();
        let grid = GridSettings::new(Vec3::new(-20.0, 0.0, -20.0), Vec3::new(40.0, 10.0, 40.0), 1.0);
        level.0.perception_mut().set_grid(PLAYERS, Some(&grid)).unwrap();
        let (player, enemy, lorry) = (level.player([0.0, 0.0]), level.enemy([10.0, 0.0]), level.0.new_id());
        level.0.solids_mut().set(lorry, &part(Vec3::new(2.5, 3.0, 7.0), place, Some(lorry))).unwrap();
        level.0.step();
        let (mut fan, sight) = (Fan::new(96), level.0.perception());
        level.0.update_fan(&mut fan, &Sight::new(14.0), Pose::IDENTITY, &sight.filter(), 0.0).unwrap();
        assert_eq!([sight.sees(player, enemy), fan.hit(0) > 10.0], [!hides; 2], "{place}");
        assert_eq!([10.0, -10.0].map(|x| sight.is_visible(PLAYERS, Vec3::X * x)), [!hides, true], "{place}");
    }
}

#[test]
fn a_shape_reaches_as_far_as_the_farthest_point_of_its_outline() {
    let turned = Pose::at(Vec3::new(1.0, -2.0, 0.5)).turned(Vec3::new(0.3, 0.9, -0.4));
    let shapes = [
        Shape::cuboid(1.0, 2.0, 3.0),
        Shape::sphere(0.7),
        Shape::capsule(0.5, 2.0),
        Shape::cylinder(0.5, 2.0),
        Shape::cone(1.0, 2.0),
        Shape::cuboid(1.0, 2.0, 1.0).rounded(0.3),
        Shape::convex_hull((0..9).map(|n| draw_vector(n, 1))),
    ];
    for (shape, n) in shapes.iter().flat_map(|shape| (0..20).map(move |n| (shape, n))) {
        let whole =
            Shape::compound([(turned, shape.clone().scaled(Vec3::new(-1.0, 1.5 + 0.5 * draw(n, 2), 1.5)))]);
        let direction = draw_vector(n, 3).normalize();
        let outline = whole.leaves().unwrap()[0].outline();
        let farthest = outline.iter().map(|point| point.dot(direction)).fold(f32::MIN, f32::max);
        // An outline is faceted, so it lies a little inside a round shape.
        assert!((-1e-5..0.05).contains(&(whole.reach(direction) - farthest)), "{shape:?} along {direction}");
    }
}
