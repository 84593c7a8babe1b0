//! The whole buoyancy step of the scene `crates`: read, waves, volumes and apply. Each side runs a
//! Jolt world of its own, whose steps are not timed.

use welter::Environment;
use welter::glam::{Vec2, Vec3};
use welter_jolt::oxijolt::{BodyId, BodySettings, BuoyancySettings, PhysicsWorld, RVec3, WorldSettings};
use welter_jolt::{JoltBuoyancy, exchange};

use crate::scalar_waves::ScalarWaves;
use crate::{Row, Samples};

/// Ticks before the timing starts, in which every body reaches the water.
const WARM_UP: usize = 300;
const STEP: f32 = (1.0 / welter_demo::TICK_RATE) as f32;

pub fn run(rounds: usize) -> Vec<Row> {
    let scene = welter_demo::scenes::crates();
    let water = scene.water.as_ref().expect("the scene is at sea");
    let build = || {
        let (mut env, mut buoyancy) = (Environment::default(), JoltBuoyancy::default());
        let mut world = PhysicsWorld::new(WorldSettings::default().single_threaded()).unwrap();
        let ocean = env.new_id();
        env.waters_mut().set(ocean, water).unwrap();
        let bodies = scene.bodies.iter().map(|body| {
            let settings = BodySettings::new_dynamic().position(exchange::position(body.pose.position));
            let settings = settings.rotation(exchange::rotation(body.pose.rotation));
            let (_, id) =
                buoyancy.create_body(&mut env, &mut world, &body.shape, body.density, settings).unwrap();
            (id, water.density / body.density)
        });
        let bodies: Vec<(BodyId, f32)> = bodies.collect();
        (env, buoyancy, world, bodies)
    };
    let (mut env, mut buoyancy, mut our_world, our_bodies) = build();
    let (_, _, mut their_world, their_bodies) = build();
    let mut waves = ScalarWaves::new(&water.sea);

    let (mut our_times, mut their_times) = (Samples::default(), Samples::default());
    // Each side's mean height of the bodies over the water shows that both float them alike.
    let (ticks, mut freeboards) = (2 * rounds, [0.0; 2]);
    for tick in 0..WARM_UP + ticks {
        if tick == WARM_UP {
            (our_times, their_times) = Default::default();
        }
        our_times.time(|| buoyancy.apply(&mut env, &mut our_world)).unwrap();
        assert!(our_world.step(STEP).unwrap().is_complete());
        let wet = their_times.time(|| float_one_by_one(&mut their_world, &their_bodies, &mut waves));
        assert!(their_world.step(STEP).unwrap().is_complete());
        assert!(
            tick < WARM_UP || wet.min(env.buoyancy().pushes().len()) >= 80,
            "too few bodies are wet to compare"
        );
        for (sum, (world, bodies)) in
            freeboards.iter_mut().zip([(&our_world, &our_bodies), (&their_world, &their_bodies)])
        {
            let places =
                bodies.iter().filter(|_| tick >= WARM_UP).map(|body| world.body(body.0).unwrap().position());
            *sum += places.map(|at| at.y - waves.height(Vec2::new(at.x, at.z))).sum::<f32>()
                / (ticks * bodies.len()) as f32;
        }
    }
    assert!(
        (freeboards[0] - freeboards[1]).abs() < 0.05,
        "the bodies float at other heights: {freeboards:?}"
    );
    let work = "Buoyancy for `crates` on Jolt: read, waves, volumes and apply";
    let peer = "a scalar height and oxijolt's own call per body";
    vec![
        Row::new("buoyancy_jolt", (work, &our_times), (peer, &their_times))
            .with_goal_ratio(1.5)
            .with_goal_ns(3.0e5),
    ]
}

/// The peer does the least that floats a body: one height, a level plane and still water.
fn float_one_by_one(world: &mut PhysicsWorld, bodies: &[(BodyId, f32)], waves: &mut ScalarWaves) -> usize {
    let (gravity, mut wet) = (world.gravity(), 0);
    for &(id, buoyancy) in bodies {
        let mut body = world.body_mut(id).unwrap();
        let RVec3 { x, z, .. } = body.position();
        let surface = RVec3::new(x, waves.height(Vec2::new(x, z)), z);
        let water = BuoyancySettings::default().surface(surface, Vec3::Y.into()).buoyancy(buoyancy);
        wet += usize::from(body.apply_buoyancy_impulse(&water, gravity, STEP).unwrap());
    }
    waves.advance(STEP);
    wet
}
