//! The wind among walls.

use welter::glam::Vec3;
use welter::{Couplings, Fire, Id, Pose, Shape, Wind};

use crate::level::Level;

fn windy() -> Level {
    Level::default().grounded().blowing(Wind::new(Vec3::X * 8.0).with_gustiness(0.0))
}

impl Level {
    fn air(&self, point: impl Into<Vec3>) -> Vec3 {
        self.0.winds().at(point.into()).unwrap()
    }
}

#[test]
fn a_sealed_room_is_calm_and_its_torch_upright_however_it_is_turned() {
    for turn in [0.0, 0.4, 2.0] {
        let (mut level, frame) = (windy(), Pose::at(Vec3::new(0.3, 0.0, -7.1)).turned(Vec3::Y * turn));
        level.roofed(frame, [9.0, 3.0, 4.0], &[]);
        let place = frame.transform_point(Vec3::new(4.3, 1.5, 1.8));
        level.0.fires_mut().set_source(Id::from_key(1), &Fire::torch(), place).unwrap();
        level.run(1.0);
        let (rise, shelter) =
            (level.0.fires().plumes().next().unwrap().rise, level.0.shelter(place).unwrap());
        assert_eq!(
            (rise.x, rise.z, shelter.share, shelter.is_roofed, shelter.is_indoors),
            (0.0, 0.0, 1.0, true, true)
        );

        let mut couplings = Couplings::default();
        couplings.solids_stop_wind = false;
        level.0.set_couplings(&couplings).unwrap();
        assert!(level.air(place).x > 6.0);
    }
}

#[test]
fn two_openings_make_a_draught_and_one_does_not() {
    let mut level = windy();
    let windows =
        level.roofed(Pose::IDENTITY, [9.0, 3.0, 4.0], &[0, 1].map(|wall| (wall, [-0.6, 0.6], [0.9, 2.1])));
    let (middle, corner) = ([0.0, 1.5, 0.0], [-4.0, 2.7, 1.7]);
    level.open(windows[0]);
    assert_eq!(level.air(middle), Vec3::ZERO);
    level.open(windows[1]);
    let [through, aside] = [middle, corner].map(|point| level.air(point));
    assert!(through.x > 2.0 && through.x < 8.0 && aside.length() < 0.5 * through.x, "{through} {aside}");
    level = level.blowing(Wind::new(Vec3::NEG_X * 8.0).with_gustiness(0.0));
    assert!((level.air(middle).x + through.x).abs() < 0.1);
}

#[test]
fn a_wall_has_a_lee_that_fades_and_a_tree_a_roof_but_no_indoors() {
    let mut level = windy();
    level.wall(0.0);
    let speeds = [-5.0, 2.0, 12.0, 25.0, 70.0].map(|x| level.air([x, 1.0, 0.0]).x);
    assert!(speeds[1] < 0.25 * speeds[0] && speeds[1..].is_sorted() && speeds[4] == speeds[0], "{speeds:?}");
    assert_eq!(level.0.shelter(Vec3::new(2.0, 3.5, 0.0)).unwrap().share, 0.0);

    level.solid(&Shape::sphere(3.0), Pose::at(Vec3::new(-30.0, 6.0, 0.0)));
    let under = level.0.shelter(Vec3::new(-30.0, 1.0, 0.0)).unwrap();
    assert_eq!((under.share, under.is_roofed, under.is_indoors), (0.0, true, false));
    assert!(level.0.shelter(Vec3::NAN).is_err());
}
