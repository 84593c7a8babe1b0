//! A team's grid.

use welter::glam::{Vec2, Vec3};
use welter::{Exploration, Exploration::*, GridSettings, Pose, Shape, Sight, Team};

use crate::draw;
use crate::level::{ENEMIES, Level, PLAYERS, clutter};

fn settings(cell_size: f32) -> GridSettings {
    GridSettings::new(Vec3::new(-40.0, 0.0, -40.0), Vec3::new(80.0, 20.0, 80.0), cell_size)
}

fn mapped(cell_size: f32) -> Level {
    let mut level = Level::default();
    level.0.perception_mut().set_grid(PLAYERS, Some(&settings(cell_size))).unwrap();
    level
}

fn at(level: &Level, x: f32, z: f32) -> Exploration {
    let (sight, point) = (level.0.perception(), Vec3::new(x, 0.0, z));
    assert_eq!(sight.is_visible(PLAYERS, point), sight.grid(PLAYERS).unwrap().at(point) == Visible);
    sight.grid(PLAYERS).unwrap().at(point)
}

#[test]
fn ground_is_unexplored_then_visible_then_explored_and_fills_the_disc() {
    let mut level = mapped(0.25);
    let (player, _enemy) = (level.player([0.0, 0.0]), level.enemy([30.0, 30.0]));
    level.0.step();
    let visible = level.0.perception().grid(PLAYERS).unwrap().cells().filter(|&cell| cell == Visible).count();
    assert!((visible as f32 / 16.0 / (std::f32::consts::PI * 196.0) - 1.0).abs() < 0.01, "{visible} cells");
    assert_eq!(
        [at(&level, 13.5, 0.0), at(&level, 15.0, 0.0), at(&level, 30.0, 30.0), at(&level, 99.0, 0.0)],
        [Visible, Unexplored, Unexplored, Unexplored]
    );
    level.walk(player, [-38.0, 0.0]);
    assert_eq!(
        [at(&level, 13.5, 0.0), at(&level, -39.0, 5.0), at(&level, 39.9, 0.0)],
        [Explored, Visible, Unexplored]
    );
    level.0.perception_mut().remove(player).unwrap();
    level.0.perception_mut().alliances_mut().set(PLAYERS, ENEMIES, true).unwrap();
    level.0.step();
    assert_eq!([at(&level, -39.0, 5.0), at(&level, 30.0, 30.0)], [Explored, Visible]);
    assert!(!level.0.perception().is_visible(Team(5), Vec3::ZERO));
}

#[test]
fn a_thin_wall_at_any_angle_hides_what_is_behind_it_even_from_one_who_leans_on_it() {
    for n in 0..60 {
        let (mut level, turn) =
            (mapped(1.0), Pose::at(Vec3::X * draw(n, 0)).turned(Vec3::Y * 3.0 * draw(n, 1)));
        let gate = level.solid(&Shape::cuboid(0.05, 6.0, 70.0), turn);
        let place = |x: f32, z: f32| {
            Vec2::new(
                turn.transform_point(Vec3::new(x, 0.0, z)).x,
                turn.transform_point(Vec3::new(x, 0.0, z)).z,
            )
        };
        level.player(place(if n % 2 == 0 { -0.1 } else { -3.0 }, 0.0).to_array());
        level.0.step();
        let row = |level: &Level, x: f32| {
            (-7..=7).map(|z| place(x, z as f32)).map(|p| at(level, p.x, p.y)).collect::<Vec<_>>()
        };
        assert_eq!(
            (row(&level, -4.0), row(&level, 2.0), row(&level, 6.0)),
            (vec![Visible; 15], vec![Unexplored; 15], vec![Unexplored; 15])
        );
        level.change_solid(gate, |gate| gate.enabled = false);
        level.0.step();
        assert_eq!(row(&level, 6.0), [Visible; 15]);
    }
}

#[test]
fn a_hill_hides_its_far_side_until_it_is_climbed_and_low_cover_hides_nothing() {
    let mut level = mapped(0.5);
    let ridge = [0.0, 0.0, 4.0, 0.0, 0.0];
    level
        .solid(&Shape::height_field(&[ridge; 2].concat(), 5, Vec2::new(16.0, 60.0)).unwrap(), Pose::IDENTITY);
    level.block([-10.0, -5.0], [-9.0, 5.0], 0.8);
    let player = level.player([-7.0, 0.0]);
    level.0.step();
    assert_eq!(
        [-14.0, -2.0, 3.0, 6.0].map(|x| at(&level, x, 0.0)),
        [Visible, Visible, Unexplored, Unexplored]
    );
    let mut climber = *level.0.perception().get(player).unwrap();
    climber.pose.position = Vec3::new(0.1, 3.9, 0.0);
    level.0.perception_mut().set(player, &climber).unwrap();
    level.0.step();
    assert_eq!([-6.0, 3.0, 6.0].map(|x| at(&level, x, 0.0)), [Visible; 3]);
}

#[test]
fn sweeping_only_what_changed_gives_what_a_fresh_grid_does() {
    let mut level = mapped(1.0);
    let solids: Vec<_> =
        (0..80).map(|n| clutter(n, 40.0)).map(|(shape, pose)| level.solid(&shape, pose)).collect();
    let sight =
        |n: usize| if n.is_multiple_of(4) { Sight::new(20.0).with_cone(0.8) } else { Sight::new(9.0) };
    let units: Vec<_> =
        (0..20).map(|n| level.actor(PLAYERS, sight(n), [0, 1].map(|axis| 45.0 * draw(n, axis)))).collect();
    for round in 0..30 {
        level.change_solid(solids[round], |solid| solid.pose.position += 4.0 * crate::draw_vector(round, 0));
        level.walk(units[round % 20], [2, 3].map(|axis| 45.0 * draw(round, axis)));
        let mut fresh = level.clone();
        fresh.0.perception_mut().set_grid(PLAYERS, None).unwrap();
        fresh.0.perception_mut().set_grid(PLAYERS, Some(&settings(1.0))).unwrap();
        fresh.0.step();
        let seen = |level: &Level| {
            level
                .0
                .perception()
                .grid(PLAYERS)
                .unwrap()
                .cells()
                .map(|cell| cell == Visible)
                .collect::<Vec<_>>()
        };
        assert!(seen(&level) == seen(&fresh), "round {round}");
    }
    let sweeps = |level: &Level| level.0.perception().grid(PLAYERS).unwrap().sweeps();
    let before = sweeps(&level);
    level.0.step();
    assert!(sweeps(&level) == before && before < 200, "{before}");
}

#[test]
fn what_is_explored_stays_put_across_an_origin_shift() {
    let mut level = mapped(1.0);
    let player = level.player([0.0, 0.0]);
    level.0.step();
    level.walk(player, [30.0, 0.0]);
    level.0.shift_origin(Vec3::X * 1000.0).unwrap();
    level.0.step();
    assert_eq!([-1000.0, -970.0, -1030.0].map(|x| at(&level, x, 0.0)), [Explored, Visible, Unexplored]);
}
