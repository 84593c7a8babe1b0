//! Three bodies on a rough sea, with no Bevy and no GPU, as a server would run them.
//!
//! `cargo run -p welter_jolt --example headless`

use welter::{Environment, SeaState, Shape, Water};
use welter_jolt::JoltBuoyancy;
use welter_jolt::oxijolt::{BodySettings, PhysicsWorld, RVec3, WorldSettings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    let mut env = Environment::default();
    let ocean = env.new_id();
    env.waters_mut().set(ocean, &Water::ocean(SeaState::ROUGH))?;

    let mut buoyancy = JoltBuoyancy::default();
    let mut bodies = Vec::new();
    for (name, shape, density, x) in [
        ("crate", Shape::cuboid(1.0, 1.0, 1.0), 600.0, 0.0),
        ("cork", Shape::sphere(0.4), 240.0, 4.0),
        ("anchor", Shape::cone(0.3, 0.8), 7800.0, 8.0),
    ] {
        let settings = BodySettings::new_dynamic().position(RVec3::new(x, 5.0, 0.0));
        let (id, body) = buoyancy.create_body(&mut env, &mut world, &shape, density, settings)?;
        bodies.push((name, id, body));
    }

    for _ in 0..600 {
        buoyancy.apply(&mut env, &mut world)?;
        if !world.step(env.clock().step_seconds())?.is_complete() {
            eprintln!("Jolt dropped contacts in tick {}", env.tick());
        }
        for event in env.buoyancy().events() {
            println!("tick {}: body {} {:?} at {:.1} m/s", event.tick, event.body, event.change, event.speed);
        }
    }

    for (name, id, body) in bodies {
        let submerged = env.buoyancy().in_water(id)?.map_or(0.0, |state| state.submerged);
        println!("{name}: y = {:.2} m, {:.0}% under", world.body(body)?.position().y, 100.0 * submerged);
    }
    println!("checksum {}", env.checksum());
    Ok(())
}
