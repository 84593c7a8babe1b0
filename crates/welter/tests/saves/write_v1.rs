//! Wrote the files in `v1/`, linked against the library of commit 6d91d26. It takes the folder to write to.

#[path = "../welter/old_saves/coverage.rs"]
mod coverage;
#[path = "../welter/old_saves/facts.rs"]
mod facts;
#[path = "../../src/save/v1/mod.rs"]
mod v1;

use welter::glam::{Mat3, Vec2, Vec3, vec3};
use welter::*;

fn id(key: u64) -> Id {
    Id::from_key(key)
}

fn at(x: f32, y: f32, z: f32) -> Pose {
    Pose::at(vec3(x, y, z))
}

fn tetrahedron() -> Shape {
    Shape::convex_hull([Vec3::NEG_ONE * 0.5, Vec3::X, Vec3::Y, Vec3::Z])
}

fn report(env: &mut Environment, key: u64, pose: Pose, mass: f32) -> Result<()> {
    let mass = MassProperties::new(mass, Vec3::ZERO, Mat3::IDENTITY * (6.0 / mass), Vec3::Y * -9.81);
    env.buoyancy_mut().report(id(key), &BodyMotion::dynamic(pose, Vec3::ZERO, Vec3::ZERO, mass))
}

/// An island of one slab, whose top is 3 m over the sea, and the same things again 300 m off.
fn build() -> Result<Environment> {
    let mut env =
        Environment::new(Settings::default().with_start_tick(1000).with_max_puffs(24).with_max_droplets(96))?;
    (0..3).for_each(|_| _ = env.new_id());
    let map = DepthMap::new(&[9.0, 8.0, 7.0, 6.0], 2, Vec2::splat(50.0))?;
    let ocean = Water::ocean(SeaState::CALM.with_wave_count(2).with_seed(7)).with_current(Vec3::X * 0.2);
    env.waters_mut()
        .set(id(0), &ocean.with_depth_map(map).with_dry([Region::circle(4.0).moved(Vec2::X * 21.0)]))?;
    let outline = Region::polygon([[-9.0, -9.0], [9.0, -9.0], [0.0, 9.0]].map(Vec2::from));
    let pond = Water::lake(outline, 3.0).with_position(vec3(0.0, 20.0, -60.0)).with_density(990.0);
    let ripple = SeaState::from_waves([Wave::new(Vec2::Y, 4.0, 0.05).with_phase(1.0)]);
    env.waters_mut().set(id(1), &pond.with_sea(ripple).with_level(0.25).with_animate(false))?;
    let path = [vec3(0.0, 12.0, 60.0), vec3(30.0, 11.0, 65.0)].map(|point| RiverPoint::new(point, 6.0, 1.5));
    env.waters_mut().set(id(2), &Water::river(path))?;
    env.waters_mut()
        .set(id(3), &Water::lake(Region::rectangle(8.0, 8.0), 2.0).with_position(vec3(-40.0, 9.0, 0.0)))?;

    let cube = Shape::cuboid(1.0, 1.0, 1.0);
    let shapes = [&cube, &Shape::capsule(0.3, 1.2), &tetrahedron(), &cube, &cube, &cube, &cube, &cube];
    for (key, shape) in (10..).zip(shapes) {
        env.buoyancy_mut().set(id(key), &Displacement::new(shape)?, WaterDrag::DEFAULT)?;
    }
    env.buoyancy_mut().set_boat(id(10), Some(&Boat::new(vec3(0.0, -0.4, 0.5)).with_helm(0.4, 0.2)))?;

    let roof = Shape::mesh([vec3(-1.0, 0.0, -1.0), vec3(0.0, 0.5, 2.0), vec3(1.0, 0.0, -1.0)], [[0, 1, 2]]);
    let solid = |shape: Shape, pose| SolidShape::new(&shape).map(|shape| Solid::new(&shape, pose));
    for (key, solid) in (20..).zip([
        solid(Shape::cuboid(24.0, 1.0, 24.0), at(0.0, 2.5, 0.0))?,
        solid(Shape::cuboid(7.0, 3.0, 7.0), at(-7.0, 4.5, -7.0))?,
        solid(Shape::cylinder(0.5, 2.0), at(3.0, 4.0, -8.0))?.with_stops(Stops::GLASS),
        solid(Shape::capsule(0.4, 1.0), at(8.0, 4.0, -3.0))?.with_owner(Some(id(71))),
        solid(tetrahedron(), at(-9.0, 4.0, 9.0))?,
        solid(roof, at(-5.0, 6.0, 9.0))?,
        solid(cube.clone(), at(0.0, 3.5, 10.0))?.with_enabled(false),
    ]) {
        env.solids_mut().set(id(key), &solid)?;
    }

    env.winds_mut().set_wind(&Wind::new(vec3(0.8, 0.0, 0.6)).with_gustiness(0.1))?;
    env.winds_mut().set_volume(id(30), &WindVolume::updraught(2.0, 5.0, 3.0))?;

    let (fires, crate_shape) = (env.fires_mut(), FireShape::new(&cube)?);
    fires.set_source(id(40), &Fire::campfire(), vec3(0.0, 3.0, 3.0))?;
    fires.set_source(id(41), &Fire::campfire(), vec3(300.0, 3.0, 0.0))?;
    let mut oil = Flammable::OIL;
    oil.is_waterproof = true;
    fires.set_flammable(id(42), &oil, &crate_shape, at(10.0, 3.5, -10.0))?;
    fires.set_flammable(id(43), &Flammable::WOOD.with_wetness(0.5), &crate_shape, at(-10.0, 3.5, 3.0))?;
    fires.set_flammable(id(44), &Flammable::CLOTH.with_fuel(1.0), &crate_shape, at(5.0, 3.5, -10.0))?;
    let grass =
        GroundFuel::grass(Region::rectangle(3.0, 3.0)).with_bare([Region::circle(0.3).moved(Vec2::ONE)]);
    fires.set_patch(id(45), &grass, at(-2.0, 3.0, 6.0).turned(Vec3::Y * 0.3))?;
    fires.set_patch(id(46), &GroundFuel::oil(Region::circle(1.0)), at(300.0, 0.0, 20.0))?;
    fires.set_patch(id(47), &GroundFuel::grass(Region::circle(1.0)), at(-10.0, 3.0, 0.0))?;
    [44, 45, 46].into_iter().try_for_each(|key| fires.ignite(id(key)).map(drop))?;

    let mut grenade = Smoke::grenade();
    (grenade.burst, grenade.rate) = (5, 0.0);
    env.smokes_mut().set_source(id(50), &grenade, vec3(6.0, 3.5, 6.0))?;
    env.smokes_mut().set_source(id(51), &Smoke::chimney(), vec3(300.0, 5.0, 0.0))?;
    env.smokes_mut().set_source(id(52), &Smoke::chimney(), vec3(310.0, 5.0, 0.0))?;

    let mut settings = BloodSettings::default();
    (settings.ground, settings.max_pulse_droplets, settings.drying_seconds) = (Some(1.0), 3, 45.0);
    let blood = env.blood_mut();
    blood.set_settings(&settings)?;
    blood.set_wound(id(60), &Wound::severance(vec3(-3.0, 5.0, -7.0), Vec3::NEG_X))?;
    blood.set_wound(id(61), &Wound::cut(vec3(300.0, 4.0, 0.0), Vec3::X))?;
    blood.set_wound(id(62), &Wound::shot(vec3(310.0, 4.0, 0.0), Vec3::X).with_body(Some(id(75))))?;
    blood.pour(vec3(-40.0, 9.5, 0.0), 0.2, 0.0)?;
    blood.pour(vec3(20.0, 2.0, 0.0), 0.2, 0.0)?;
    blood.spatter(&Wound::shot(vec3(7.0, 4.0, -3.0), Vec3::X))?;

    let perception = env.perception_mut();
    let viewer = |pose, team, sight| Actor::new(pose).with_team(Team(team)).with_sight(sight);
    for (key, actor) in (70..).zip([
        viewer(at(2.0, 3.0, 0.0), 0, Sight::new(9.0).with_lose_range(10.0)),
        viewer(at(8.0, 3.0, -3.0), 1, Sight::new(6.0).with_cone(0.8)),
        Actor::new(at(2.0, 3.0, -4.0)),
        viewer(at(-7.0, 3.0, -7.0), 0, Sight::new(3.0)),
        viewer(at(60.0, 3.0, 0.0), 0, Sight::new(3.0)),
        viewer(at(300.0, 3.0, 0.0), 1, Sight::new(3.0)),
        viewer(at(310.0, 3.0, 0.0), 1, Sight::new(3.0)),
        Actor::new(at(40.0, 3.0, 0.0)).with_team(Team(1)),
    ]) {
        perception.set(id(key), &actor)?;
    }
    perception.alliances_mut().set(Team(0), Team(2), true)?;
    let grid = GridSettings::new(vec3(-12.0, 2.0, -12.0), vec3(24.0, 6.0, 24.0), 1.0);
    perception.set_grid(Team(0), Some(&grid))?;
    perception.set_grid(Team(1), Some(&grid))?;
    Ok(env)
}

/// Plays until the cloth burns out, which is the tick of the first file.
fn play(env: &mut Environment) -> Result<()> {
    for tick in 0.. {
        report(env, 10, at(20.0, 0.0, 20.0), 500.0)?;
        report(env, 12, at(-40.0, 9.0, 0.0), 200.0)?;
        report(env, 17, at(0.0, 18.0, -60.0), 3000.0)?;
        let bleeding = Wound::cut(vec3(0.2 * tick as f32 - 5.0, 4.0, 11.0), Vec3::NEG_Y);
        env.blood_mut().set_wound(id(63), &bleeding)?;
        if !env.zone().is_parked(id(14)) {
            report(env, 14, at(300.0, 0.0, 40.0), 500.0)?;
            report(env, 15, at(310.0, 0.0, 40.0), 500.0)?;
        }
        env.buoyancy_mut().report(id(11), &BodyMotion::sensor(at(20.0, 5.0, -20.0)))?;
        match tick {
            10 => env.set_tick_rate(50.0)?,
            20..=22 => {
                let sea = SeaState::from_wind(0.1 * tick as f32, Vec2::X).with_seed(tick);
                let water = env.waters().get(id(3))?.clone().with_blend_seconds(30.0);
                env.waters_mut().set(id(3), &water.with_sea(sea.with_wave_count(16)))?;
            }
            30 => env.fires_mut().set_source(id(48), &Fire::torch(), vec3(-40.0, 8.0, 0.0))?,
            35 => {
                env.perception_mut().lock(id(70), id(71))?;
                env.perception_mut().reveal(id(77), Team(2), 60.0)?;
                env.fires_mut().douse_at(vec3(-10.0, 3.0, 0.0), 0.5)?;
            }
            40 => env.zone_mut().set_anchor(id(80), &ZoneVolume::sphere(100.0), Vec3::ZERO)?,
            45 => env.blast(vec3(9.0, 3.5, 9.0), 1.0)?,
            _ => {}
        }
        let mut next = env.clone();
        next.step();
        if next.fires().events().iter().any(|event| event.change == FireChange::BurntOut) {
            break;
        }
        env.step();
    }
    // These all have their effect in the step in which the cloth burns out.
    env.buoyancy_mut().report(id(11), &BodyMotion::sensor(at(20.0, -1.0, -20.0)))?;
    env.perception_mut().set(id(72), &Actor::new(at(2.0, 3.0, -40.0)))?;
    env.perception_mut().set(id(78), &Actor::new(at(4.0, 3.0, -2.0)))?;
    env.blood_mut().spatter(&Wound::shot(vec3(8.0, 4.0, -3.0), Vec3::Y).with_body(Some(id(23))))?;
    env.blood_mut().spatter(&Wound::severance(vec3(-3.49, 5.5, -6.0), Vec3::NEG_X))?;
    env.blood_mut().pour(vec3(22.0, 1.5, 0.0), 0.1, 0.0)?;
    env.blood_mut().pour(vec3(8.35, 5.0, -3.0), 0.1, 0.0)?;
    env.zone_mut().place(id(81), vec3(500.0, 0.0, 0.0))?;
    env.step();
    Ok(())
}

/// Leaves a call of every kind waiting for the next step.
fn give_orders(env: &mut Environment) -> Result<()> {
    let mut couplings = Couplings::NONE;
    couplings.wind_drives_sea = true;
    env.set_couplings(&couplings)?;
    env.step();
    env.zone_mut().set_anchor(id(82), &ZoneVolume::cuboid(2.0, 2.0, 2.0), vec3(300.0, 0.0, 40.0))?;
    env.resume_parked();
    report(env, 10, at(20.0, 0.0, 20.0), 500.0)?;
    report(env, 16, at(0.0, 30.0, 0.0), 500.0)?;
    report(env, 15, at(315.0, 0.0, 40.0), 500.0)?;
    env.buoyancy_mut().remove(id(15))?;
    let river = env.waters().get(id(2))?.clone();
    env.waters_mut().set(id(2), &river.with_level(0.1))?;
    let door = env.solids().get(id(26))?.clone();
    env.solids_mut().set(id(26), &door.with_enabled(true))?;
    let fires = env.fires_mut();
    fires.order(FireOrder::Ignite(id(43)))?;
    fires.order(FireOrder::Douse(id(40)))?;
    fires.order(FireOrder::IgniteAt(vec3(-10.0, 3.5, 3.0), 1.0))?;
    fires.order(FireOrder::DouseAt(vec3(-2.0, 3.0, 6.0), 0.5))?;
    fires.ignite_at(vec3(-10.0, 3.0, -1.0), 0.2)?;
    fires.ignite(id(47))?;
    fires.ignite(id(42))?;
    fires.set_source(id(41), &Fire::campfire(), vec3(305.0, 3.0, 0.0))?;
    fires.douse(id(41))?;
    env.smokes_mut().set_source(id(51), &Smoke::chimney(), vec3(305.0, 5.0, 0.0))?;
    env.smokes_mut().remove(id(52))?;
    let mut settings = *env.blood().settings();
    settings.ground = None;
    env.blood_mut().set_settings(&settings)?;
    env.blood_mut().set_wound(id(61), &Wound::cut(vec3(305.0, 4.0, 0.0), Vec3::X))?;
    env.blood_mut().remove(id(62))?;
    env.blood_mut().pour(vec3(1.0, 4.0, -1.0), 0.3, 5.0)?;
    env.perception_mut().set(id(75), &Actor::new(at(305.0, 3.0, 0.0)).with_team(Team(1)))?;
    env.perception_mut().remove(id(76))?;
    env.zone_mut().place(id(83), vec3(600.0, 0.0, 0.0))?;
    env.zone_mut().release(id(81));
    env.shift_origin(vec3(64.0, 0.0, -32.0))
}

fn main() -> Result<()> {
    let folder = std::env::args().nth(1).unwrap();
    let mut stepped = build()?;
    play(&mut stepped)?;
    let mut pending = stepped.clone();
    give_orders(&mut pending)?;
    let mut coverage = coverage::Coverage::default();
    for (name, save, game) in [
        ("stepped", Save::new(&stepped), Some(&stepped)),
        ("pending", Save::new(&pending).with_extra(b"the game's own".to_vec()), Some(&pending)),
        ("partial", Save::of(&pending, &[Subsystem::Wind, Subsystem::Fire]), None),
        ("clock", Save::of(&stepped, &[]), None),
    ] {
        let (bytes, mut loaded) = (save.to_bytes(), Environment::default());
        loaded.load(&Save::from_bytes(&bytes).unwrap());
        let env = game.unwrap_or(&loaded);
        let pins = |env| [facts::facts(&save, env), facts::run_on(env)];
        assert_eq!(pins(env), pins(&loaded));
        std::fs::write(format!("{folder}/{name}.welter"), &bytes).unwrap();
        std::fs::write(format!("{folder}/{name}.facts.txt"), &pins(env)[0]).unwrap();
        std::fs::write(format!("{folder}/{name}.run-on.txt"), &pins(env)[1]).unwrap();
        let contents = &bytes[32..bytes.len() - save.extra().len()];
        assert!(v1::Contents::decode(contents).is_some());
        coverage.add::<v1::Contents>(contents);
        println!("{name}: {} bytes", bytes.len());
    }
    println!("made {}, missing {:#?}", coverage.made().count(), coverage.missing());
    Ok(())
}
