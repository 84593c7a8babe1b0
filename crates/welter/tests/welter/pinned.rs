//! A scenario that uses all of the core, and whose outcome is recorded in `pinned.txt`.

use welter::glam::{Vec2, Vec3};
use welter::{
    Actor, Awareness, Boat, BodyMotion, Checksum, Compartment, DepthMap, Displacement, Environment,
    Explosion, Fire, FireShape, Flammable, GridSettings, GroundFuel, Hearing, Id, Lamp, Lighting, Noise,
    Opening, Pose, Pump, Rain, Region, RiverPoint, Sail, Save, SeaState, Settings, Shape, Sight, SimdLevel,
    Smoke, Solid, SolidShape, Team, Water, WaterDrag, Wind, WindVolume, Wound, ZoneVolume,
};

use super::engine::World;

pub const START: u64 = 30 * 86_400 * 60;

pub fn start(simd: SimdLevel) -> World {
    let water = Water::ocean(SeaState::MODERATE.with_direction(Vec2::new(2.0, 1.0)));
    let settings = Settings::default().with_simd(simd).with_start_tick(START);
    let mut world = World::new(settings, &water.with_current(Vec3::new(0.2, 0.0, -0.1)));

    let on_ball = |n: u32| {
        Pose::IDENTITY.turned(Vec3::new(n as f32, (n * n % 97) as f32, 1.0)).transform_point(Vec3::Y)
    };
    let lattice =
        (0..27).map(|n| Vec3::new((n % 3) as f32 * 5.0 - 5.0, (n / 3 % 3) as f32 * 0.4, (n / 9) as f32));
    let log = |z| (Pose::at(Vec3::Z * z).turned(Vec3::Z * 1.570_796_4), Shape::cylinder(0.3, 5.0));
    let shapes = [
        Shape::cuboid(1.0, 1.0, 1.0),
        Shape::cuboid(10.0, 0.2, 0.6),
        Shape::sphere(0.5).scaled(Vec3::new(1.0, -0.6, 1.5)),
        Shape::capsule(0.4, 6.0),
        Shape::cone(0.7, 1.2),
        Shape::compound([log(-0.6), log(0.0), log(0.6)]),
        Shape::convex_hull(lattice),
        Shape::mesh((0..300).map(on_ball), (0..100).map(|n| [3 * n, 3 * n + 1, 3 * n + 2])),
    ];
    for (index, shape) in shapes.iter().cycle().take(19).enumerate() {
        let n = index as f32;
        let pose =
            Pose::at(Vec3::new(7.0 * n - 60.0, 1.0 + 0.1 * n, 3.0 * n)).turned(Vec3::new(0.3, n, 0.1 * n));
        world.add(shape, Vec3::new(3.0, 2.0, 2.5), 5.0 + 60.0 * n, pose);
    }
    add_level(&mut world.env, &shapes);
    add_waters(&mut world);
    add_ship(&mut world);
    add_fires(&mut world.env, &shapes);
    let wound = Wound::severance(Vec3::new(-14.5, 2.5, -10.5), Vec3::new(1.0, 0.3, 1.0));
    world.env.blood_mut().set_wound(Id::from_key(400), &wound).unwrap();
    world
}

/// A shore for the ocean, and a pond and a river that each hold a boat.
fn add_waters(world: &mut World) {
    let ocean = world.env.waters().get(world.ocean).unwrap().clone();
    let map = DepthMap::bake(world.env.solids(), &ocean, Vec2::splat(80.0), 2.5).unwrap();
    let ocean = ocean
        .with_depth_map(map)
        .with_dry([Region::circle(3.0).moved(Vec2::X * 300.0), Region::circle(16.0)]);
    let outline = Region::polygon([[-30.0, -20.0], [30.0, -30.0], [0.0, 40.0]].map(Vec2::from));
    let pond = Water::lake(outline, 3.0).with_position(Vec3::new(0.0, 20.0, -200.0)).with_sea(SeaState::CALM);
    let path = [[0.0, 24.0, 205.0], [5.0, 22.0, 180.0], [-6.0, 21.0, 150.0]];
    let river = Water::river(path.map(|point| RiverPoint::new(point.into(), 12.0, 1.5)));
    for (id, water) in [(world.ocean, ocean), (Id::from_key(200), pond), (Id::from_key(201), river)] {
        world.env.waters_mut().set(id, &water).unwrap();
    }
    for place in [Vec3::new(0.0, 20.0, -200.0), Vec3::new(1.0, 24.0, 200.0)] {
        let id = world.add_box(Vec3::new(2.0, 1.0, 4.0), 300.0, Pose::at(place)).id;
        let boat = Boat::new(Vec3::new(0.0, -0.5, 2.0)).with_helm(0.4, 0.2);
        world.env.buoyancy_mut().set_boat(id, Some(&boat)).unwrap();
    }
}

/// A catamaran under sail and way, with a float that leaks into the next room, and a pump.
fn add_ship(world: &mut World) {
    let part = |x: f32, size: Vec3| (Pose::at(Vec3::X * x), Shape::Cuboid { size });
    let (float, beam) = (Vec3::new(1.5, 2.0, 9.0), Vec3::new(5.0, 0.3, 1.0));
    let ship = world.add_hull(
        &Shape::compound([part(-2.0, float), part(2.0, float), part(0.0, beam)]),
        1.0,
        Pose::at(Vec3::Z * -42.0),
    );
    (ship.sail, ship.velocity) = (Some(Sail::square(30.0, Vec3::Y * 3.0)), Vec3::NEG_Z * 4.0);
    let (id, place) = (ship.id, |y: f32, z: f32| Pose::at(Vec3::new(2.0, y, z)));
    world
        .env
        .buoyancy_mut()
        .set_boat(id, Some(&Boat::new(Vec3::new(0.0, -1.0, 4.0)).with_helm(0.3, 0.4)))
        .unwrap();
    let waters = world.env.waters_mut();
    for (key, z) in [(600, -2.2), (601, 2.2)] {
        let room = Compartment::open(Shape::cuboid(1.4, 1.9, 4.3)).with_pose(place(0.05, z));
        waters.set_compartment(Id::from_key(key), &room.with_body(Some(id))).unwrap();
    }
    for (key, opening) in [
        (602, Opening::hole(0.05).with_pose(place(-0.9, -3.0))),
        (603, Opening::door(0.6, 1.8).with_pose(place(0.0, 0.0))),
    ] {
        waters.set_opening(Id::from_key(key), &opening.with_body(Some(id))).unwrap();
    }
    waters
        .set_pump(Id::from_key(604), &Pump::new(0.01).with_pose(place(0.0, 2.0)).with_body(Some(id)))
        .unwrap();
}

/// A meadow on the terrain with things in it, a bonfire that lights it, and smoke, all in a wind.
fn add_fires(env: &mut Environment, shapes: &[Shape]) {
    env.winds_mut().set_wind(&Wind::new(Vec3::new(5.0, 0.0, 2.0))).unwrap();
    env.winds_mut().set_volume(Id::from_key(300), &WindVolume::updraught(3.0, 8.0, 4.0)).unwrap();
    let meadow = GroundFuel::grass(Region::circle(25.0)).with_bare([Region::rectangle(40.0, 1.0)]);
    env.fires_mut().set_patch(Id::from_key(301), &meadow, Pose::IDENTITY.turned(Vec3::Y * 0.3)).unwrap();
    for (n, shape) in shapes.iter().enumerate() {
        let (id, pose) = (Id::from_key(310 + n as u64), Pose::at(Vec3::new(2.0 * n as f32 - 8.0, 1.5, 4.0)));
        let flammable = [Flammable::CLOTH.with_fuel(3.0), Flammable::WOOD.with_wetness(0.1)][n % 2];
        env.fires_mut().set_flammable(id, &flammable, &FireShape::new(shape).unwrap(), pose).unwrap();
    }
    env.fires_mut().set_source(Id::from_key(302), &Fire::bonfire(), Vec3::new(-9.0, 0.8, 4.0)).unwrap();
    env.smokes_mut().set_source(Id::from_key(303), &Smoke::grenade(), Vec3::Y * 2.0).unwrap();
}

fn add_level(env: &mut Environment, shapes: &[Shape]) {
    let heights: Vec<f32> = (0..81).map(|n| (n * n % 7) as f32 * 0.3).collect();
    let terrain = Shape::height_field(&heights, 9, Vec2::splat(60.0)).unwrap();
    for (index, shape) in shapes.iter().cycle().take(24).chain([&terrain]).enumerate() {
        let n = index as f32;
        let pose = Pose::at(Vec3::new(1.5 * n - 18.0, 2.0, (n * n) % 31.0 - 15.0)).turned(Vec3::new(
            0.1 * n,
            n,
            0.0,
        ));
        let solid =
            Solid::new(&SolidShape::new(shape).unwrap(), if index == 24 { Pose::IDENTITY } else { pose });
        env.solids_mut().set(Id::from_key(index as u64), &solid).unwrap();
    }
    let grid = GridSettings::new(Vec3::new(-30.0, -1.0, -30.0), Vec3::new(60.0, 10.0, 60.0), 1.0);
    env.perception_mut().set_grid(Team(0), Some(&grid)).unwrap();
}

/// Walks twelve actors of three teams in circles, one of them bleeding, and swings one solid.
pub fn move_actors(env: &mut Environment, tick: u32) {
    let origin = env.origin().as_vec3();
    let circling = |n: u32| {
        let turn = Pose::at(-origin).turned(Vec3::Y * (n as f32 + 0.002 * (tick * (1 + n % 5)) as f32));
        turn.transform_pose(Pose::at(Vec3::new(4.0 + 1.5 * n as f32, 1.5, 0.0)))
    };
    for n in 0..12 {
        let sight = Sight::new(10.0 + n as f32).with_lose_range(20.0);
        let actor = Actor::new(circling(n)).with_team(Team(n as u8 % 3));
        let actor = actor.with_sight(if n % 2 == 0 { sight } else { sight.with_cone(1.0) });
        env.perception_mut().set(Id::from_key(u64::from(100 + n)), &actor).unwrap();
    }
    use_senses(env, tick, circling(7));
    env.blood_mut().set_wound(Id::from_key(401), &Wound::cut(Vec3::Y, Vec3::X).carried(circling(9))).unwrap();
    let mut swinging = env.solids().get(Id::from_key(0)).unwrap().clone();
    swinging.pose = circling(4);
    env.solids_mut().set(Id::from_key(0), &swinging).unwrap();
}

/// Has one actor carry a lamp through the night and make noises, and two guards listen and grow suspicious.
fn use_senses(env: &mut Environment, tick: u32, carrier: Pose) {
    env.lights_mut().set_lighting(Some(&Lighting::MOONLIGHT)).unwrap();
    env.lights_mut().set_lamp(Id::from_key(107), &Lamp::new(900.0), carrier).unwrap();
    for guard in [102, 105].map(Id::from_key) {
        let ear = env.perception().get(guard).unwrap().head();
        env.sounds_mut().set_listener(guard, &Hearing::default(), ear).unwrap();
        env.suspicions_mut().set(guard, &Awareness::default()).unwrap();
    }
    if tick.is_multiple_of(7) {
        env.sounds_mut().make(&Noise::new(carrier.position, 95.0).with_source(Id::from_key(107))).unwrap();
    }
}

/// Has it rain, and one actor who suffers it all lay a trail of petrol, which an explosion lights. A gun fires into the pond.
fn use_elements(env: &mut Environment, tick: u32) {
    let (man, origin) = (Id::from_key(104), env.origin().as_vec3());
    let actor = *env.perception().get(man).unwrap();
    env.exposures_mut().set(man, actor.pose.position, actor.head()).unwrap();
    match tick {
        10 => env.weather_mut().set_rain(&Rain::MODERATE).unwrap(),
        20..100 => env.fires_mut().pour(actor.head(), 0.03).unwrap(),
        110 | 440 => {
            env.impacts_mut().explode(&Explosion::new(actor.pose.position + Vec3::X * 0.5, 7.0)).unwrap();
            let muzzle = Vec3::new(0.0, 23.0, -190.0) - origin;
            env.smokes_mut().burst(&Smoke::cannon(), muzzle, Vec3::NEG_Z).unwrap();
            env.impacts_mut().splash(muzzle, Vec3::new(0.0, -50.0, -140.0), 15.0).unwrap();
        }
        _ => {}
    }
}

/// One tick of the story, which changes the sea, parks and resumes, and shifts the origin.
pub fn play(world: &mut World) {
    let (tick, env) = ((world.env.tick() - START) as u32, &mut world.env);
    let (swimmer, origin) = (Id::from_key(500), env.origin().as_vec3());
    match tick {
        0 => {
            let capsule = Displacement::new(&Shape::capsule(0.3, 1.2)).unwrap();
            env.buoyancy_mut().set(swimmer, &capsule, WaterDrag::DEFAULT).unwrap();
            env.fires_mut().set_source(Id::from_key(103), &Fire::torch(), Vec3::Y * 9.0).unwrap();
        }
        100 => env
            .blood_mut()
            .set_wound(swimmer, &Wound::severance(Vec3::new(2.0, 24.5, 198.0), Vec3::X))
            .unwrap(),
        200 => {
            let ocean = env.waters().get(world.ocean).unwrap().clone();
            env.waters_mut()
                .set(world.ocean, &ocean.with_sea(SeaState::ROUGH).with_blend_seconds(10.0))
                .unwrap();
        }
        250 => env
            .fires_mut()
            .set_source(Id::from_key(304), &Fire::campfire(), Vec3::new(45.0, -2.0, 0.0))
            .unwrap(),
        300 => {
            env.blast(Vec3::Y * 2.0, 3.0).unwrap();
            env.fires_mut().douse_at(Vec3::Z * 4.0, 2.0).unwrap();
        }
        350 => env.zone_mut().set_anchor(Id::from_key(501), &ZoneVolume::sphere(50.0), Vec3::ZERO).unwrap(),
        400 => {
            let shift = Vec3::new(512.0, 0.0, -64.0);
            env.shift_origin(shift).unwrap();
            world.bodies.iter_mut().for_each(|body| body.pose.position -= shift);
        }
        430 => {
            let mut couplings = *env.couplings();
            couplings.wind_drives_sea = true;
            env.set_couplings(&couplings).unwrap();
        }
        500 => env.zone_mut().set_anchor(Id::from_key(501), &ZoneVolume::sphere(90.0), -origin).unwrap(),
        _ => {}
    }
    move_actors(env, tick);
    use_elements(env, tick);
    let pose = Pose::at(Vec3::X * 0.02 * tick as f32 - env.origin().as_vec3());
    env.buoyancy_mut().report(swimmer, &BodyMotion::sensor(pose)).unwrap();
    world.step();
}

/// The checksum after 600 ticks, with a save and a load among them, and the first body's height in millimetres.
pub fn run(simd: SimdLevel) -> (Checksum, i32) {
    let mut world = start(simd);
    for tick in 0..600 {
        if tick == 450 {
            let bytes = Save::new(&world.env).to_bytes();
            world.env.load(&Save::from_bytes(&bytes).unwrap());
        }
        play(&mut world);
    }
    let mut sum = world.env.checksum();
    world.bodies.iter().for_each(|body| sum.add(body.pose));
    let [low, high] = [1.5, 4.0].map(|y| Vec3::new(-8.0, y, 4.0) - world.env.origin().as_vec3());
    sum.add([world.env.heat(low).unwrap(), world.env.transmittance(high, high + Vec3::X * 9.0).unwrap()]);
    let nose = Vec3::new(-12.0, 2.5, -10.0) - world.env.origin().as_vec3();
    sum.add(world.env.scent(nose).unwrap().map(|scent| (scent.strength, scent.direction)).unwrap());
    (sum, (world.bodies[0].pose.position.y * 1000.0) as i32)
}
