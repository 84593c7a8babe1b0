//! Fire that creeps over large things.

use welter::glam::Vec3;
use welter::{Fire, FireChange, Flammable, Id, Pose, Region, Shape, Water, Wind};

use crate::fire::when;
use crate::level::Level;
use crate::saves::loaded;

impl Level {
    /// A fence of 80 m along X, lit at one place.
    fn fence_lit_at(&mut self, x: f32) -> Id {
        let fence = self.thing(Flammable::WOOD, &Shape::cuboid(80.0, 1.5, 0.1), [0.0, 0.75, 0.0]);
        self.0.fires_mut().ignite_at(Vec3::new(x, 0.3, 0.0), 0.05).unwrap();
        fence
    }

    /// The box around the parts that have caught, in the thing's frame.
    fn charred(&self, id: Id) -> [Vec3; 2] {
        let parts = self.0.fires().parts(id).unwrap().filter(|part| part.burn.burnt > 0.0);
        parts.fold([Vec3::MAX, Vec3::MIN], |[low, high], it| [low.min(it.center), high.max(it.center)])
    }
}

#[test]
fn a_fence_burns_from_the_match_and_its_far_end_is_cold_until_the_fire_is_there() {
    let mut level = Level::at_rate(20.0).grounded();
    let (fence, ends) = (level.fence_lit_at(-39.9), [-39.8, 39.8].map(|x| Vec3::new(x, 0.5, 0.3)));
    let heats = |level: &Level| ends.map(|end| level.0.heat(end).unwrap() > 0.0);
    let mut events = level.events(2.0);
    assert_eq!(heats(&level), [true, false]);
    events.extend(level.events(100.0));
    let burnt = ends.map(|end| level.0.fires().burn_at(fence, end).unwrap().burnt);
    let whole = level.0.fires().burn(fence).unwrap();
    assert_eq!((heats(&level), burnt), ([false; 2], [1.0, 0.0]));
    assert!(whole.intensity.is_some() && (0.05..0.2).contains(&whole.burnt), "{whole:?}");
    assert!(level.0.smokes().puffs().iter().all(|puff| puff.position.x < -20.0));
    events.extend(level.events(900.0));
    assert_eq!(events.iter().map(|it| it.1).collect::<Vec<_>>(), [FireChange::Ignited, FireChange::BurntOut]);
    assert_eq!(level.0.fires().burn(fence).unwrap().burnt, 1.0);

    let mut level = Level::default().grounded().without(|it| &mut it.fire_creeps, true);
    level.fence_lit_at(-39.9);
    level.run(2.0);
    assert_eq!(heats(&level), [true; 2]);
}

#[test]
fn it_is_faster_upward_and_downwind_at_any_tick_rate() {
    let [slow, fast] = [20.0, 240.0].map(|rate| {
        let mut level = Level::at_rate(rate).blowing(Wind::new(Vec3::X * 4.0).with_gustiness(0.0));
        let wall = level.thing(Flammable::WOOD, &Shape::cuboid(30.0, 30.0, 0.1), [0.0, 15.0, 0.0]);
        level.0.fires_mut().ignite_at(Vec3::new(0.1, 15.1, 0.0), 0.05).unwrap();
        level.run(25.0);
        let [low, high] = level.charred(wall);
        assert!(high.y > -3.0 * low.y && high.x > -1.8 * low.x && low.max_element() <= 0.0, "{low} {high}");
        level.0.fires().burn(wall).unwrap().burnt
    });
    assert!((slow / fast - 1.0).abs() < 0.05, "{slow} {fast}");
}

#[test]
fn a_campfire_inside_a_palisade_lights_it_only_from_near() {
    let side = |x: f32, z: f32| {
        (Pose::at(Vec3::new(x, 0.0, z)), Shape::cuboid(2.0 * z.abs() + 0.2, 3.0, 2.0 * x.abs() + 0.2))
    };
    let ring = Shape::Compound {
        parts: [side(10.0, 0.0), side(-10.0, 0.0), side(0.0, 10.0), side(0.0, -10.0)].into(),
    };
    for (x, catches) in [(0.0, false), (9.4, true)] {
        let mut level = Level::at_rate(20.0).grounded();
        let palisade = level.thing(Flammable::WOOD, &ring, [0.0, 1.5, 0.0]);
        level.0.fires_mut().set_source(Id::from_key(1), &Fire::campfire(), Vec3::X * x).unwrap();
        level.0.fires_mut().ignite_at(Vec3::Y, 1.0).unwrap();
        level.run(40.0);
        assert_eq!(level.has_caught(palisade), catches);
        assert!(level.charred(palisade)[0].x > 9.0);
    }
}

#[test]
fn water_puts_out_the_part_that_it_reaches_so_a_hull_burns_to_its_waterline() {
    let mut level = Level::at_rate(20.0);
    level.0.waters_mut().set(Id::from_key(1), &Water::lake(Region::circle(60.0), 9.0)).unwrap();
    let hull = level.thing(Flammable::WOOD, &Shape::cuboid(8.0, 3.0, 3.0), [0.0, -0.5, 0.0]);
    level.0.fires_mut().ignite_at(Vec3::Y, 0.3).unwrap();
    level.run(300.0);
    for part in level.0.fires().parts(hull).unwrap() {
        assert_eq!(
            (part.burn.burnt, part.burn.intensity),
            (f32::from(part.center.y > 0.5), None),
            "{}",
            part.center
        );
    }

    let mut level = Level::default().grounded();
    let fence = level.fence_lit_at(0.0);
    level.run(30.0);
    level.0.fires_mut().douse_at(Vec3::new(3.0, 0.7, 0.5), 3.0).unwrap();
    level.run(1.0);
    assert!(level.0.fires().plumes().all(|plume| plume.center().x < 0.3));
    assert!(level.0.fires().burn(fence).unwrap().intensity.is_some());
}

#[test]
fn a_twig_burns_out_sooner_than_a_beam_unless_its_fuel_is_set() {
    let seconds = |flammable, thickness| {
        let mut level = Level::at_rate(20.0);
        let id = level.thing(flammable, &Shape::cuboid(1.0, thickness, thickness), Vec3::ZERO);
        level.0.fires_mut().ignite(id).unwrap();
        when(&level.events(60.0), id, FireChange::BurntOut).unwrap()
    };
    let [twig, beam, cube] = [0.01, 0.3, 1.0].map(|it| seconds(Flammable::WOOD, it));
    assert!(2.0 * twig < beam && beam < cube && (cube - 30.0).abs() < 0.1, "{twig} {beam} {cube}");
    assert!((seconds(Flammable::WOOD.with_fuel(30.0), 0.01) - 30.0).abs() < 0.1);
}

#[test]
fn flames_are_as_high_as_heskestad_says_for_their_power() {
    for side in [0.4, 1.0, 1.9] {
        let mut level = Level::default();
        let id = level.thing(Flammable::WOOD, &Shape::cuboid(side, side, side), Vec3::ZERO);
        level.0.fires_mut().ignite(id).unwrap();
        level.run(5.0);
        let (plume, diameter) =
            (level.0.fires().plumes().next().unwrap(), side * (4.0 / std::f32::consts::PI).sqrt());
        // The power is made a pure number by that of air at 293 K: 1.2 kg/m³ and 1.005 kJ/kg·K.
        let number = plume.power() / (1.2 * 1.005 * 293.0 * (9.81 * diameter).sqrt() * diameter * diameter);
        let expected = diameter * (3.7 * libm::powf(number, 0.4) - 1.02);
        assert!((plume.rise.y / expected - 1.0).abs() < 0.1, "{side}: {} for {expected}", plume.rise.y);
    }
}

#[test]
fn a_half_burnt_fence_runs_on_the_same_from_a_save_and_from_a_rewind() {
    let mut level = Level::default().grounded().blowing(Wind::new(Vec3::X * 3.0));
    level.fence_lit_at(0.0);
    level.run(20.03);
    let (mut saved, start) = (Level(loaded(&welter::Save::new(&level.0).to_bytes())), level.clone());
    let mut rewound = level.clone();
    rewound.run(3.0);
    rewound.0.clone_from(&start.0);
    [&mut level, &mut saved, &mut rewound].into_iter().for_each(|it| it.run(10.0));
    assert_eq!([saved.0.checksum(), rewound.0.checksum()], [level.0.checksum(); 2]);
}
