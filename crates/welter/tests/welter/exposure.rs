//! What characters suffer.

use welter::ExposureChange::{self, Breathing, Choking, Cooled, Dried, Hot, Soaked, Submerged, Surfaced};
use welter::glam::Vec3;
use welter::{Explosion, Fire, Flammable, Id, Pose, Rain, Shape, Smoke, ZoneVolume};

use crate::level::Level;

impl Level {
    fn changes(&mut self, seconds: f32) -> Vec<ExposureChange> {
        let mut changes = Vec::new();
        for _ in 0..(seconds * self.0.clock().rate()).round() as u32 {
            self.0.step();
            changes.extend(self.0.exposures().events().iter().map(|event| event.change));
        }
        changes
    }
}

#[test]
fn the_heat_taken_is_the_heat_times_the_seconds_at_every_tick_rate() {
    for hertz in [20.0, 60.0, 240.0] {
        let mut level = Level::at_rate(hertz);
        level.fire(Fire::campfire(), Vec3::ZERO);
        let man = level.character([0.8, 0.0, 0.0]);
        assert_eq!(level.changes(5.0), [Hot]);
        let (heat, exposure) = (level.heat([0.8, 0.24, 0.0]), level.exposure(man));
        assert!(
            heat > 10.0 && (exposure.heat_taken / (5.0 * heat) - 1.0).abs() < 0.02,
            "{heat} {exposure:?}"
        );
        level.put_character(man, [9.0, 0.0, 0.0]);
        assert_eq!(level.changes(5.0), [Cooled]);
        assert_eq!((level.exposure(man).heat, level.exposure(man).heat_taken), (0.0, exposure.heat_taken));
    }
}

#[test]
fn his_own_solid_does_not_shield_him_but_a_wall_and_water_do() {
    let mut level = Level::default().with_lake(4.0);
    level.fire(Fire::bonfire(), [0.0, 0.1, 0.0]);
    level.block([1.5, -3.0], [1.7, 3.0], 4.0);
    let men = [[-2.5, 0.1, 0.0], [2.5, 0.1, 0.0], [0.0, -1.8, 0.0]].map(|feet| level.character(feet));
    let body = level.solid(&Shape::capsule(0.3, 1.2), Pose::at(Vec3::new(-2.5, 1.0, 0.0)));
    level.change_solid(body, |solid| (solid.owner, solid.body) = (Some(men[0]), Some(men[0])));
    level.rain(Rain::LIGHT);
    level.run(1.0);
    level.explode(Explosion::new(Vec3::Y * 0.5, 8.0));
    assert_eq!(men.map(|man| level.exposure(man).heat_taken > 0.0), [true, false, false]);
    assert!(level.exposure(men[0]).wetness > 0.0);
}

#[test]
fn his_own_burning_clothes_hurt_him() {
    let mut level = Level::default();
    let man = level.cube(Flammable::CLOTH, [0.0, 0.0]);
    level.put_character(man, Vec3::ZERO);
    level.0.fires_mut().ignite(man).unwrap();
    level.run(2.0);
    assert!(level.exposure(man).heat > 20.0);
}

#[test]
fn he_chokes_in_a_grenades_smoke_until_it_clears_and_breathes_none_when_he_dives() {
    let mut level = Level::default().at_sea();
    level.0.smokes_mut().set_source(Id::from_key(1), &Smoke::grenade(), Vec3::Y * 0.1).unwrap();
    let men = [0.01, -1.7].map(|y| level.character([0.5, y, 0.0]));
    let changes = level.changes(40.0);
    assert_eq!(changes, [Soaked, Submerged, Choking, Breathing]);
    let breathed = men.map(|man| level.exposure(man).smoke_breathed);
    assert!(breathed[0] > 3.0 && breathed[1] == 0.0, "{breathed:?}");
}

#[test]
fn he_wades_dives_holds_his_breath_and_dries_faster_by_a_fire() {
    let mut level = Level::at_rate(20.0).at_sea();
    let man = level.character([0.0, -0.4, 0.0]);
    assert!(level.changes(1.0).is_empty() && (level.exposure(man).wetness - 0.25).abs() < 0.01);
    level.put_character(man, [0.0, -2.0, 0.0]);
    assert_eq!(level.changes(12.0), [Soaked, Submerged]);
    let under = level.exposure(man);
    assert!(under.is_head_under && under.wetness == 1.0 && (under.seconds_under - 12.0).abs() < 0.01);
    level.put_character(man, [0.0, 1.0, 0.0]);
    assert!(level.changes(1.0) == [Surfaced] && level.exposure(man).seconds_under == 0.0);
    let mut warmed = level.clone();
    warmed.fire(Fire::campfire(), [1.4, 1.0, 0.0]);
    let dries = |level: &Level| level.0.exposures().events().iter().any(|event| event.change == Dried);
    let [cold, warm] = [level, warmed].map(|mut level| level.seconds_until(600.0, dries));
    assert!((60.0..300.0).contains(&cold) && warm < 0.5 * cold, "{cold} {warm}");
}

#[test]
fn rain_soaks_him_but_not_under_a_roof() {
    let mut level = Level::default().raining(Rain::HEAVY);
    level.canopy(20.0);
    let men = [0.0, 20.0].map(|x| level.character([x, 0.0, 0.0]));
    assert_eq!(level.changes(30.0), [Soaked]);
    assert!(level.exposure(men[0]).wetness > 0.8 && level.exposure(men[1]).wetness == 0.0);
}

#[test]
fn a_parked_character_suffers_nothing_and_bad_input_changes_nothing() {
    let mut level = Level::default().at_sea();
    let diver = level.lookout(0, [0.0, -9.0, 0.0]);
    level.put_character(diver, [0.0, -9.0, 0.0]);
    level.run(1.0);
    level.0.zone_mut().set_anchor(Id::from_key(1), &ZoneVolume::sphere(50.0), Vec3::X * 900.0).unwrap();
    level.run(9.0);
    assert!((level.exposure(diver).seconds_under - 1.0).abs() < 0.05);
    let before = level.0.checksum();
    assert!(
        level.0.exposures_mut().set(diver, Vec3::ZERO, Vec3::NAN).unwrap_err().to_string().contains("`head`")
    );
    assert!(level.0.exposures_mut().remove(Id::from_key(1)).is_err() && level.0.checksum() == before);
}
