//! A random scene is run alone, and beside a random heavy one that overloads every pool that Welter fills by itself.
//! Every system has a part in both.

use std::collections::BTreeSet;

use welter::glam::{Mat3, Vec3};
use welter::{
    Actor, BodyMotion, Displacement, Environment, Explosion, Fire, FireShape, Flammable, GridSettings,
    GroundFuel, Id, MassProperties, Pose, Rain, Region, SeaState, Settings, Shape, Sight, Smoke, Solid,
    SolidShape, Team, Water, WaterDrag, Wind, WindVolume, Wound, ZoneVolume, random, tests_near_origin,
};

use crate::draw_vector;
use crate::level::clutter;

const TICKS: usize = 420;

/// A scene that is told from its twin by its ids, its place and how much is in it.
#[derive(Clone, Copy)]
struct Scene {
    seed: usize,
    center: Vec3,
    /// How many times as many things it has as the local one.
    weight: usize,
}

impl Scene {
    fn is_local(self) -> bool {
        self.weight == 1
    }

    /// The ids of the two scenes lie between each other.
    fn id(self, kind: usize, n: usize) -> Id {
        Id::from_key(2 * (100_000 * kind + n) as u64 + u64::from(self.is_local()))
    }

    fn place(self, kind: usize, n: usize) -> Vec3 {
        let reach = 14.0 * (self.weight as f32).sqrt();
        self.center + draw_vector(self.seed + 977 * n, kind as u32).with_y(0.0) * reach
    }

    fn each(self, kind: usize, count: usize) -> impl Iterator<Item = (Id, Vec3)> {
        (0..count * self.weight).map(move |n| (self.id(kind, n), self.place(kind, n)))
    }

    fn pond(self, n: usize, level: f32) -> Water {
        let sea = if n % 3 == 1 { SeaState::CALM } else { SeaState::STILL };
        Water::lake(Region::circle(4.0), 2.0).with_position(self.place(1, n)).with_level(level).with_sea(sea)
    }

    fn build(self, env: &mut Environment) {
        let cube = Shape::cuboid(1.0, 1.0, 1.0);
        for (n, (id, place)) in self.each(0, 12).enumerate() {
            let (shape, pose) = clutter(self.seed + n, 0.0);
            let solid =
                Solid::new(&SolidShape::new(&shape).unwrap(), Pose::new(place + Vec3::Y, pose.rotation));
            env.solids_mut().set(id, &solid).unwrap();
        }
        for (n, (id, _)) in self.each(1, 2).enumerate() {
            env.waters_mut().set(id, &self.pond(n, -0.2)).unwrap();
        }
        for (id, place) in self.each(2, 2) {
            let draught = WindVolume::updraught(5.0, 6.0, 2.0).carried(Pose::at(place));
            env.winds_mut().set_volume(id, &draught).unwrap();
        }
        for (id, place) in self.each(3, 12) {
            let (shape, pose) = (FireShape::new(&cube).unwrap(), Pose::at(place + Vec3::Y * 0.3));
            env.fires_mut().set_flammable(id, &Flammable::CLOTH, &shape, pose).unwrap();
        }
        self.each(4, 1)
            .for_each(|(id, place)| env.fires_mut().set_source(id, &Fire::campfire(), place).unwrap());
        for (id, place) in self.each(5, 1) {
            let radius = if self.is_local() { 2.5 } else { 6.0 };
            env.fires_mut().set_patch(id, &GroundFuel::oil(Region::circle(radius)), Pose::at(place)).unwrap();
            env.fires_mut().ignite(id).unwrap();
        }
        self.each(6, 1)
            .for_each(|(id, place)| env.smokes_mut().set_source(id, &Smoke::grenade(), place).unwrap());
        let volume = Displacement::new(&cube).unwrap();
        self.each(7, 6).for_each(|(id, _)| env.buoyancy_mut().set(id, &volume, WaterDrag::DEFAULT).unwrap());
        let zone = ZoneVolume::sphere(if self.is_local() { 60.0 } else { 90.0 });
        env.zone_mut().set_anchor(self.id(8, 0), &zone, self.center).unwrap();
        let grid =
            GridSettings::new(self.center - Vec3::new(32.0, 0.0, 32.0), Vec3::new(64.0, 9.0, 64.0), 1.0);
        env.perception_mut().set_grid(self.team(0), Some(&grid)).unwrap();
    }

    fn team(self, n: usize) -> Team {
        Team((n % 2) as u8 + if self.is_local() { 0 } else { 2 })
    }

    fn play(self, env: &mut Environment, tick: usize) {
        let (walk, is_due) = (Vec3::X * 0.02 * tick as f32, |kind: usize, rate: f32| {
            random([self.seed, kind, tick]) < rate * self.weight as f32 / 60.0
        });
        self.each(0, 2)
            .for_each(|(id, place)| env.solids_mut().set_pose(id, Pose::at(place + walk)).unwrap());
        for (n, (id, place)) in self.each(9, 6).enumerate() {
            let actor =
                Actor::new(Pose::at(place + walk)).with_team(self.team(n)).with_sight(Sight::new(14.0));
            env.perception_mut().set(id, &actor).unwrap();
            env.exposures_mut().set(id, place + walk, actor.head()).unwrap();
        }
        // The bodies lie in the ponds, and half of them sleep after the first tick.
        for n in (0..6 * self.weight).filter(|n| tick == 0 || n % 2 == 0) {
            let mass = MassProperties::new(500.0, Vec3::ZERO, Mat3::IDENTITY, Vec3::NEG_Y * 9.81);
            let pose = Pose::at(self.place(1, n / 3) + Vec3::X * (n % 3) as f32);
            env.buoyancy_mut()
                .report(self.id(7, n), &BodyMotion::dynamic(pose, Vec3::ZERO, Vec3::ZERO, mass))
                .unwrap();
        }
        if is_due(1, 0.5) {
            let n = tick % (2 * self.weight);
            env.waters_mut().set(self.id(1, n), &self.pond(n, 0.002 * tick as f32)).unwrap();
        }
        let (here, size) = (self.place(10, tick), if self.is_local() { 0.01 } else { 1.0 });
        let wound = Wound::shot(here + Vec3::Y * 1.4, draw_vector(self.seed + tick, 20)).with_area(size);
        is_due(2, 0.7).then(|| env.blood_mut().spatter(&wound).unwrap());
        is_due(3, 0.2).then(|| env.blood_mut().set_wound(self.id(11, tick), &wound).unwrap());
        is_due(4, 0.3).then(|| env.blood_mut().pour(here + Vec3::Y * 3.0, 0.2, 1.0).unwrap());
        // The heavy scene's floods wash marks away, so its wounds alone need not fill that pool.
        for n in (0..500).filter(|_| !self.is_local() && (100..160).contains(&tick)) {
            env.blood_mut().pour(self.place(40, 500 * tick + n) + Vec3::Y, 0.03, 0.0).unwrap();
        }
        is_due(8, 0.3)
            .then(|| env.impacts_mut().explode(&Explosion::new(here + Vec3::Y * 0.3, 3.0)).unwrap());
        is_due(9, 0.8)
            .then(|| env.fires_mut().pour(self.place(4, tick % self.weight) + Vec3::ONE, 1.0).unwrap());
        is_due(10, 0.3).then(|| env.smokes_mut().burst(&Smoke::muzzle(), here + Vec3::Y, Vec3::X).unwrap());
        is_due(11, 0.5)
            .then(|| env.impacts_mut().splash(self.place(1, 0) + Vec3::Y, Vec3::NEG_Y * 99.0, 0.1).unwrap());
        is_due(5, 0.1).then(|| env.blood_mut().clean_at(here, 2.0).unwrap());
        for n in 0..if self.is_local() { 1 } else { 4 } {
            let here = self.place(12 + n, tick);
            is_due(6, 0.5).then(|| env.blast(here, 3.0).unwrap());
            is_due(7, 0.7).then(|| env.fires_mut().douse_at(here, 0.7).unwrap());
        }
    }

    /// All that a game can read of the local scene, as text.
    fn results(self, env: &Environment) -> String {
        let (is_near, is_own) =
            (|place: Vec3| place.length() < 500.0, |id: Id| id.key().is_some_and(|key| key % 2 == 1));
        let (blood, sight) = (env.blood(), env.perception());
        let puffs = env.smokes().puffs().iter().filter(|it| is_near(it.position));
        let marks = blood
            .marks()
            .iter()
            .filter_map(|it| Some((blood.center_of(it).filter(|&it| is_near(it))?, it.pool)));
        let probes = self.each(30, 25).map(|(_, place)| {
            let eye = place + Vec3::Y;
            let air = (env.heat(eye), env.smoke(eye), env.transmittance(eye, Vec3::Y), env.winds().at(eye));
            (air, env.scent(eye), env.blood_at(place), env.waters().sample(place))
        });
        let burns = [(3, 12), (4, 1), (5, 1)].into_iter().flat_map(|(kind, count)| self.each(kind, count));
        format!(
            "puffs {:?}\nmarks {:?}\ndroplets {:?}\nplumes {:?}\nprobes {:?}\nburns {:?}\npushes {:?}\nsight {:?}\nparked {:?}\nevents {:?}\nelements {:?}",
            Vec::from_iter(puffs.map(|it| (it.position, it.radius, it.density, it.holes.count_ones()))),
            Vec::from_iter(marks),
            Vec::from_iter(blood.droplets().iter().filter(|it| is_near(it.start))),
            Vec::from_iter(blood.plumes().iter().filter(|it| is_near(it.position))),
            Vec::from_iter(probes),
            Vec::from_iter(burns.map(|(id, _)| env.fires().burn(id))),
            Vec::from_iter(env.buoyancy().pushes().iter().filter(|it| is_own(it.body))),
            (
                Vec::from_iter(sight.sightings().iter().filter(|it| is_own(it.0))),
                Vec::from_iter(sight.grid(Team(0)).unwrap().cells())
            ),
            Vec::from_iter(env.zone().parked().filter(|&id| is_own(id))),
            (
                Vec::from_iter(env.fires().events().iter().filter(|it| is_near(it.position))),
                Vec::from_iter(sight.events().iter().filter(|it| is_own(it.target))),
                Vec::from_iter(env.buoyancy().events().iter().filter(|it| is_own(it.body))),
            ),
            (
                Vec::from_iter(env.fires().puddles().iter().filter(|it| is_near(it.position))),
                Vec::from_iter(
                    env.impacts()
                        .hits()
                        .iter()
                        .filter(|it| is_near(it.point))
                        .map(|it| (it.target, it.strength))
                ),
                Vec::from_iter(env.impacts().splashes().iter().filter(|it| is_near(it.position))),
                Vec::from_iter(self.each(9, 6).map(|(id, _)| env.exposures().get(id))),
            ),
        )
    }
}

/// The names of the pools that are full, or have been.
fn overloaded(env: &Environment) -> impl Iterator<Item = &'static str> {
    let small = [
        ("holes", env.smokes().holes().len() == welter::Smokes::MAX_HOLES),
        ("plumes", env.blood().plumes().len() > welter::Blood::MAX_PLUMES * 7 / 8),
    ];
    let pools = env.pools().into_iter().map(|pool| (pool.setting, pool.refused > 0));
    pools.chain(small).filter_map(|(name, is_full)| is_full.then_some(name))
}

#[test]
fn a_scene_has_the_same_results_and_makes_the_same_tests_beside_a_heavy_one_as_alone() {
    for seed in (1..=6).map(|n| 1_000_003 * n) {
        let local = Scene { seed, center: Vec3::ZERO, weight: 1 };
        let way = draw_vector(seed, 99).with_y(0.0).normalize();
        let heavy = Scene { seed: seed + 1, center: 2000.0 * way, weight: 60 };
        let scenes: [&[Scene]; 2] = [&[local], &[heavy, local]];
        let mut worlds = scenes.map(|scenes| {
            let mut env =
                Environment::new(Settings::default().with_tick_rate([60.0, 45.0][seed % 2])).unwrap();
            env.winds_mut().set_wind(&Wind::new(draw_vector(seed, 98).with_y(0.0) * 3.0)).unwrap();
            env.weather_mut().set_rain(&[Rain::NONE, Rain::LIGHT, Rain::HEAVY][seed % 3]).unwrap();
            scenes.iter().for_each(|scene| scene.build(&mut env));
            env
        });
        let mut full = BTreeSet::new();
        for tick in 0..TICKS {
            let [alone, beside] = [0, 1].map(|n| {
                let (env, before) = (&mut worlds[n], tests_near_origin());
                scenes[n].iter().for_each(|scene| scene.play(env, tick));
                env.step();
                (if tick % 7 == 0 { local.results(env) } else { String::new() }, tests_near_origin() - before)
            });
            full.extend(overloaded(&worlds[1]));
            alone
                .0
                .lines()
                .zip(beside.0.lines())
                .for_each(|(a, b)| assert_eq!(a, b, "seed {seed}, tick {tick}"));
            assert!(
                alone.1 > 0 && alone.1 == beside.1,
                "{} and {} tests: seed {seed}, tick {tick}",
                alone.1,
                beside.1
            );
        }
        assert_eq!(overloaded(&worlds[0]).count(), 0);
        let pools = ["holes", "max_burning_cells", "max_droplets", "max_marks", "max_puffs", "plumes"];
        assert_eq!(Vec::from_iter(full), pools, "seed {seed}");
    }
}
