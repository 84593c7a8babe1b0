//! Targets have a size, and cover is partial.

use welter::glam::Vec3;
use welter::{Environment, Id, Pose, Save, Shape, Sight, Unseen};

use crate::level::{Level, PLAYERS};

/// How many of a row of men 20 m along X a viewer at the origin sees.
fn seen_of_a_row(level: &mut Level) -> usize {
    let viewer = level.actor(PLAYERS, Sight::new(30.0), [0.0, 0.0]);
    let row: Vec<_> = (-50..50).map(|n| level.enemy([20.0, 0.093 * n as f32])).collect();
    level.0.step();
    row.iter().filter(|&&man| level.0.perception().sees(viewer, man)).count()
}

fn mesh_of_boxes(boxes: impl Iterator<Item = (Vec3, Vec3)>) -> Shape {
    let corners = |(center, size): (Vec3, Vec3)| {
        (0..8).map(move |n| {
            center + size * (Vec3::new((n & 1) as f32, (n >> 1 & 1) as f32, (n >> 2) as f32) - 0.5)
        })
    };
    let vertices: Vec<_> = boxes.flat_map(corners).collect();
    let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let firsts = (0..vertices.len() as u32).step_by(8);
    let triangles = firsts
        .flat_map(|first| quads.map(|[a, b, c, d]| [[a, b, c], [a, c, d]].map(|it| it.map(|n| first + n))));
    Shape::mesh(vertices, triangles.flatten())
}

#[test]
fn rails_and_bars_hide_nobody_wherever_they_stand_and_whatever_they_are_made_of() {
    for x in [0.4, 1.0, 2.5, 10.0, 14.0, 19.5] {
        let bar = Vec3::new(0.02, 3.0, 0.02);
        let places = || (-40..=40).map(move |n| Vec3::new(x, 1.5, 0.14 * n as f32));
        let rail = Pose::at(Vec3::new(x, 1.1, 0.0));
        for (shape, pose) in [
            (Shape::cuboid(0.04, 0.04, 12.0), rail),
            (Shape::cylinder(0.02, 12.0), rail.turned(Vec3::X * std::f32::consts::FRAC_PI_2)),
            (
                Shape::compound(places().map(|place| (Pose::at(place), Shape::Cuboid { size: bar }))),
                Pose::IDENTITY,
            ),
            (
                Shape::compound(places().map(|place| (Pose::at(place), Shape::cylinder(0.01, 3.0)))),
                Pose::IDENTITY,
            ),
            (mesh_of_boxes(places().map(|place| (place, bar))), Pose::IDENTITY),
        ] {
            let mut level = Level::default();
            level.solid(&shape, pose);
            assert_eq!(seen_of_a_row(&mut level), 100, "at {x} m");
        }
    }
}

#[test]
fn sight_slips_through_no_seam_between_walls_or_planks() {
    for (x, width, seam) in [(10.0, 2.0, 0.15), (1.0, 2.0, 0.1), (10.0, 0.15, 0.03), (19.0, 0.02, 0.0)] {
        let mut level = Level::default();
        let count = (6.0 / (width + seam)) as i32 + 1;
        for z in (-count..count).map(|n| n as f32 * (width + seam) + 0.5 * seam) {
            level.block([x, z], [x + 0.02, z + width], 3.0);
        }
        assert_eq!(seen_of_a_row(&mut level), 0, "{width} m wide at {x} m");
    }
}

#[test]
fn a_head_shows_over_a_low_wall_until_its_owner_crouches() {
    let mut level = Level::default();
    let (player, enemy) = (level.player([0.0, 0.0]), level.enemy([10.0, 0.0]));
    assert_eq!(level.look(player, enemy).exposure, 1.0);
    level.block([9.0, -3.0], [9.3, 3.0], 1.12);
    // A third of a man of 1.8 m is over the wall and its padding.
    let look = level.look(player, enemy);
    assert!(look.visible && (look.exposure - 0.33).abs() < 0.08, "{look:?}");
    level.change_actor(enemy, |actor| *actor = actor.with_size(Vec3::new(0.5, 1.0, 0.5)));
    assert_eq!((level.look(player, enemy).visible, level.look(player, enemy).exposure), (false, 0.0));
    level.change_actor(enemy, |actor| (actor.size, actor.height) = (None, 0.9));
    assert!(!level.look(player, enemy).visible);
}

#[test]
fn half_a_man_shows_round_a_corner_and_none_through_the_wall_that_he_leans_on() {
    let mut level = Level::default();
    level.0.perception_mut().set_padding(0.0).unwrap();
    let (player, enemy) = (level.player([0.0, 0.0]), level.enemy([10.0, 0.0]));
    let corner = level.block([9.0, -3.0], [9.3, 0.01], 3.0);
    let look = level.look(player, enemy);
    assert!(look.visible && (look.exposure - 0.5).abs() < 0.1, "{look:?}");

    level.0.solids_mut().remove(corner).unwrap();
    level.block([-5.0, 0.05], [30.0, 0.06], 3.0);
    level.walk(player, [0.0, 1.0]);
    assert!(!level.look(player, enemy).visible);
    level.walk(player, [0.0, 0.07]);
    assert!(!level.look(player, enemy).visible);
}

/// A fort whose near wall is at X = 2, and whose middle is 20 m behind that.
fn fort(level: &mut Level, kind: usize) -> Id {
    let fort = level.enemy([22.0, 0.0]);
    let walls = match kind {
        0 => vec![level.block([2.0, -20.0], [42.0, 20.0], 6.0)],
        1 => (-10..10).map(|n| 2.0 * n as f32).map(|z| level.block([2.0, z], [4.0, z + 2.0], 2.0)).collect(),
        _ => {
            level.change_actor(fort, |actor| *actor = actor.with_size(Vec3::new(40.0, 6.0, 40.0)));
            vec![]
        }
    };
    walls.into_iter().for_each(|wall| level.change_solid(wall, |wall| wall.owner = Some(fort)));
    fort
}

#[test]
fn a_fort_is_seen_by_its_nearest_wall() {
    for kind in 0..3 {
        let mut level = Level::default();
        let (fort, viewer) = (fort(&mut level, kind), level.actor(PLAYERS, Sight::new(20.0), [0.0, 0.0]));
        let look = level.look(viewer, fort);
        assert!(look.visible && (look.distance - 2.0).abs() < 0.01, "{kind}: {look:?}");
        for (x, is_seen) in [(-17.9, true), (-18.1, false)] {
            level.walk(viewer, [x, 0.0]);
            assert_eq!(level.look(viewer, fort).visible, is_seen, "{kind} from {x}");
        }

        // A hut hides the nearest part of it, and then a long wall hides it all.
        level.walk(viewer, [-6.0, 0.0]);
        level.block([-3.0, -1.0], [-2.0, 1.0], 9.0);
        assert!(level.look(viewer, fort).visible, "{kind}");
        let wall = level.block([-1.0, -40.0], [0.0, 40.0], 9.0);
        assert!(matches!(level.look(viewer, fort).reason, Some(Unseen::Blocked(_))), "{kind}");

        // A narrow cone sees the wall aslant, and not with its back to it.
        level.0.solids_mut().remove(wall).unwrap();
        for (turn, reason) in [(-0.7, None), (1.5, Some(Unseen::OutsideCone))] {
            level.change_actor(viewer, |actor| {
                (actor.sight, actor.pose) = (
                    Some(Sight::new(20.0).with_cone(0.1)),
                    Pose::at(actor.pose.position).turned(Vec3::Y * turn),
                );
            });
            assert_eq!(level.look(viewer, fort).reason, reason, "{kind}");
        }
    }
}

#[test]
fn each_bush_dims_sight_until_too_little_light_is_left() {
    let mut level = Level::default();
    let (player, enemy) = (level.player([0.0, 0.0]), level.enemy([10.0, 0.0]));
    for (x, light, reason) in [(2.0, 0.4, None), (5.0, 0.16, None), (8.0, 0.064, Some(Unseen::Obscured))] {
        let bush =
            level.solid(&mesh_of_boxes([(Vec3::Y, Vec3::splat(2.0))].into_iter()), Pose::at(Vec3::X * x));
        level.change_solid(bush, |bush| bush.transmittance = 0.4);
        let look = level.look(player, enemy);
        assert!(
            (look.transmittance - light).abs() < 1.0e-3 && look.exposure == 1.0 && look.reason == reason,
            "{look:?}"
        );
    }
    let mut loaded = Environment::default();
    loaded.load(&Save::from_bytes(&Save::new(&level.0).to_bytes()).unwrap());
    assert_eq!(
        (loaded.checksum(), loaded.look(player, enemy).unwrap()),
        (level.0.checksum(), level.0.look(player, enemy).unwrap())
    );

    let bush = level.wall(1.0);
    let bad = level.0.solids().get(bush).unwrap().clone().with_transmittance(f32::NAN);
    assert!(level.0.solids_mut().set(bush, &bad).unwrap_err().to_string().contains("transmittance"));
    let huge = level.0.perception().get(enemy).unwrap().with_size(Vec3::new(-1.0, 1.0, 1.0));
    assert!(level.0.perception_mut().set(enemy, &huge).unwrap_err().to_string().contains("size"));
}

#[test]
fn a_wall_that_is_lower_than_the_eye_hides_no_head_wherever_it_stands() {
    for x in [0.3, 1.0, 5.0, 12.0] {
        let mut level = Level::default();
        level.block([x, -9.0], [x + 0.3, 9.0], 1.12);
        let (viewer, man) = (level.player([0.0, 0.0]), level.enemy([13.5, 0.0]));
        assert!(level.look(viewer, man).visible, "{x}");
    }
}
