//! Wounds, the flight of droplets, and what becomes of blood on solids.

use welter::glam::{Vec2, Vec3, Vec3Swizzles};
use welter::{
    BloodSettings, Droplet, Environment, Id, Mark, PoolRules, Pose, Region, Settings, Shape, Solid,
    SolidShape, Stain, Stops, Wound,
};

const WOUND: Id = Id::from_key(1);

fn at_rate(rate: f32) -> Environment {
    Environment::new(Settings::default().with_tick_rate(rate)).unwrap()
}

fn add(env: &mut Environment, shape: &Shape, pose: Pose) -> Id {
    let id = env.new_id();
    env.solids_mut().set(id, &Solid::new(&SolidShape::new(shape).unwrap(), pose)).unwrap();
    id
}

fn block(env: &mut Environment, low: [f32; 3], high: [f32; 3]) -> Id {
    let (low, high) = (Vec3::from(low), Vec3::from(high));
    add(env, &Shape::Cuboid { size: high - low }, Pose::at(low.midpoint(high)))
}

fn place(env: &mut Environment, id: Id, pose: Pose) {
    let mut solid = env.solids().get(id).unwrap().clone();
    solid.pose = pose;
    env.solids_mut().set(id, &solid).unwrap();
}

/// Gives all that lands meanwhile.
fn run(env: &mut Environment, seconds: f32) -> Vec<Stain> {
    let mut stains = Vec::new();
    for _ in 0..(seconds * env.clock().rate()).round() as u32 {
        env.step();
        stains.extend(env.blood().stains());
    }
    stains
}

fn pour(env: &mut Environment, point: [f32; 3], radius: f32) {
    env.blood_mut().pour(point.into(), radius, 0.0).unwrap();
    env.step();
}

fn centers(env: &Environment) -> Vec<Vec3> {
    env.blood().marks().iter().map(|mark| env.blood().center_of(mark).unwrap()).collect()
}

fn thrown(wound: &Wound) -> Vec<Droplet> {
    let mut env = Environment::default();
    env.blood_mut().spatter(wound).unwrap();
    env.blood().droplets().to_vec()
}

/// A wound that moves along a path, which is a function of time, until it has clotted and all has landed.
fn walk(env: &mut Environment, id: Id, wound: Wound, path: impl Fn(f32) -> Vec3) -> Vec<Stain> {
    let step = env.clock().step_seconds();
    let stains = (0..(7.5 / step) as u32).flat_map(|tick| {
        env.blood_mut().set_wound(id, &wound.carried(Pose::at(path(tick as f32 * step)))).unwrap();
        run(env, step)
    });
    let stains = stains.collect();
    env.blood_mut().remove(id).unwrap();
    stains
}

/// So small that it throws no droplet, and only drips.
fn scratch() -> Wound {
    Wound::cut(Vec3::Y, Vec3::X).with_area(1.0e-5)
}

#[test]
fn a_hit_has_the_count_cone_sizes_and_speeds_that_the_settings_say() {
    let shot = Wound::shot(Vec3::Y, Vec3::new(2.0, 0.0, 0.0));
    let counts = [(0.01, 1.0), (0.1, 0.5), (1.0, 1.0), (1.0, 0.0)];
    assert_eq!(
        counts.map(|(area, severity)| thrown(&shot.with_area(area).with_severity(severity)).len()),
        [24, 120, 512, 0]
    );

    let mut droplets = thrown(&shot.with_area(1.0));
    let widest =
        droplets.iter().map(|it| libm::acosf(it.velocity.normalize().x).to_degrees()).fold(0.0, f32::max);
    assert!((31.5..32.01).contains(&widest), "{widest}");
    droplets.sort_by(|a, b| a.diameter.total_cmp(&b.diameter));
    assert!(
        (0.8e-3..0.81e-3).contains(&droplets[0].diameter)
            && (5.8e-3..=6.0e-3).contains(&droplets[511].diameter)
    );
    let speeds = droplets.chunks(64).map(|some| some.iter().map(|it| it.velocity.length()).sum::<f32>());
    assert!(speeds.is_sorted_by(|small, large| small > large));
}

#[test]
fn on_a_bare_plane_every_droplet_lands_within_six_metres_at_its_tick_with_the_sine_of_its_angle() {
    let kinds = [Wound::cut, Wound::shot, Wound::severance];
    let farthest = kinds.map(|kind| {
        let mut env = Environment::default();
        env.blood_mut().spatter(&kind(Vec3::Y * 1.5, Vec3::new(1.0, 0.4, 0.0)).with_area(1.0)).unwrap();
        let (droplets, mut farthest, mut count) = (env.blood().droplets().to_vec(), 0.0_f32, 0);
        for tick in 0..240 {
            let mut last = 0.0;
            for stain in run(&mut env, 1.0 / 60.0) {
                // The same flight, by small steps.
                let droplet = droplets.iter().find(|it| it.seed == stain.seed).unwrap();
                let drag = 9.81 / (9.65 - 10.3 * libm::exp(-600.0 * f64::from(droplet.diameter)));
                let (mut point, mut velocity, mut time) =
                    (droplet.start.as_dvec3(), droplet.velocity.as_dvec3(), droplet.launched);
                while point.y > 0.0 {
                    velocity -= (velocity * drag + welter::glam::DVec3::Y * 9.81) * 1e-4;
                    (point, time) = (point + velocity * 1e-4, time + 1e-4);
                }
                assert!(
                    (60.0 * time - f64::from(tick) - 0.5).abs() < 0.53 && time > last - 3e-4,
                    "{time} in tick {tick}"
                );
                assert!(point.as_vec3().distance(stain.position) < 0.005 && stain.position.y == 0.0);
                let heading = velocity.normalize().as_vec3();
                assert!(
                    (stain.aspect + heading.y).abs() < 0.002
                        && stain.along.xz().dot(heading.xz().normalize()) > 0.999
                );
                assert!(
                    (0.02..=0.12).contains(&stain.radius) && (stain.normal, stain.solid) == (Vec3::Y, None)
                );
                (farthest, count, last) = (farthest.max(stain.position.xz().length()), count + 1, time);
            }
        }
        assert!(count == 512 && env.blood().marks().len() > 100);
        farthest
    });
    assert!(
        (5.0..6.0).contains(&farthest[1]) && farthest[0] < farthest[2] && farthest[2] < farthest[1],
        "{farthest:?}"
    );
}

#[test]
fn it_pulses_96_times_a_minute_at_full_flow_for_three_and_a_half_seconds_and_stops_by_six() {
    let runs = [30.0, 60.0, 144.0].map(|rate| {
        let (mut env, mut pulses) = (at_rate(rate), Vec::<(f64, Vec<Droplet>)>::new());
        env.blood_mut().set_wound(WOUND, &Wound::severance(Vec3::Y * 500.0, Vec3::X).with_area(0.1)).unwrap();
        for _ in 0..8 * rate as u32 {
            let (time, before) = (env.clock().seconds(), env.blood().droplets().len());
            env.step();
            let new = &env.blood().droplets()[before..];
            pulses.extend((!new.is_empty()).then(|| (time, new.to_vec())));
        }
        // 240 × (6 - t) / 2.5 from 3.5 s on.
        let counts: Vec<_> = pulses.iter().map(|pulse| pulse.1.len()).collect();
        assert_eq!(counts, [240, 240, 240, 240, 240, 240, 216, 156, 96, 36]);
        assert!(
            pulses.iter().zip(0..).all(
                |(pulse, n)| (-1e-6..1.0).contains(&((0.625 * f64::from(n) - pulse.0) * f64::from(rate)))
            )
        );
        assert_eq!(env.blood().flow(WOUND), Ok(0.0));
        assert_ne!(pulses[1].1[0].velocity, pulses[2].1[0].velocity);
        pulses
            .iter()
            .flat_map(|pulse| &pulse.1)
            .map(|it| (it.velocity, it.diameter, it.seed))
            .collect::<Vec<_>>()
    });
    assert!(runs[0] == runs[1] && runs[1] == runs[2]);
}

#[test]
fn a_drip_trail_is_the_same_at_every_tick_rate_and_a_teleport_leaves_none() {
    let trails = [20.0, 60.0, 240.0]
        .map(|rate| walk(&mut at_rate(rate), WOUND, scratch(), |time| Vec3::X * 4.0 * time.min(5.0)));
    for trail in &trails {
        assert_eq!(trail.len(), 66);
        for (n, stain) in trail.iter().enumerate() {
            assert!(stain.position.distance(trails[0][n].position) < 0.002);
            assert!(stain.position.distance(Vec3::X * 0.3 * (n + 1) as f32) < 0.1, "{stain:?}");
        }
    }
    assert!(walk(&mut at_rate(60.0), WOUND, scratch(), |time| Vec3::X * 30.0 * time.floor()).is_empty());
}

#[test]
fn it_lands_on_the_first_floor_wall_or_ceiling_at_any_height_and_passes_its_own_body() {
    let mut env = Environment::default();
    // The room straddles the ground plane.
    let floor = block(&mut env, [-9.0, -2.0, -9.0], [9.0, -1.0, 9.0]);
    let ceiling = block(&mut env, [-9.0, 1.4, -9.0], [9.0, 1.41, 9.0]);
    let wall = block(&mut env, [2.5, -1.0, -9.0], [2.502, 1.4, 9.0]);
    let body = block(&mut env, [0.1, -1.0, -1.0], [0.3, 1.2, 1.0]);
    let net = Solid::new(&SolidShape::new(&Shape::cuboid(0.1, 9.0, 9.0)).unwrap(), Pose::at(Vec3::X));
    env.solids_mut().set(Id::from_key(9), &net.with_stops(Stops::ALL.without(Stops::BLOOD))).unwrap();
    env.blood_mut()
        .spatter(&Wound::shot(Vec3::Y * 0.7, Vec3::X).with_area(1.0).with_body(Some(body)))
        .unwrap();
    let stains = run(&mut env, 3.0);
    let faces = [(floor, Vec3::Y, -1.0), (ceiling, Vec3::NEG_Y, -1.4), (wall, Vec3::NEG_X, -2.5)];
    let counts = faces.map(|(solid, normal, distance)| {
        let on = |it: &&Stain| {
            it.solid == Some(solid)
                && it.normal.distance(normal) < 1e-6
                && (it.position.dot(normal) - distance).abs() < 0.001
        };
        stains.iter().filter(on).count()
    });
    assert!(
        counts.iter().all(|&count| count > 10) && counts.iter().sum::<usize>() == stains.len(),
        "{counts:?}"
    );
    assert!(stains.len() >= 512 && stains.iter().all(|stain| stain.position.x < 2.5));
}

#[test]
fn in_one_cell_the_world_runs_the_plain_fold_with_sixty_steps_a_second_at_any_rate() {
    for rate in [20.0, 60.0, 64.0, 240.0] {
        let mut env = at_rate(rate);
        for n in 0..400 {
            env.blood_mut()
                .pour((crate::draw_vector(n, 0) * 0.6).with_y(1.0), 0.07 + 0.05 * crate::draw(n, 0), 0.0)
                .unwrap();
        }
        let (stains, rules, mut pools) = (run(&mut env, 1.0), PoolRules::default(), Vec::new());
        rules.absorb(&mut pools, &stains).unwrap();
        (0..60).for_each(|_| rules.spread(&mut pools).unwrap());
        assert!(
            pools.len() > 50 && env.blood().marks().iter().map(|mark| mark.pool).eq(pools),
            "at {rate} Hz"
        );
    }
}

#[test]
fn pools_never_merge_across_treads_or_either_side_of_a_wall() {
    let mut env = Environment::default();
    let tread = |x: f32, y: f32| (Pose::at(Vec3::new(x, y, 0.0)), Shape::cuboid(1.0, 1.0, 9.0));
    add(&mut env, &Shape::compound([tread(-0.5, 0.0), tread(0.5, 0.04)]), Pose::IDENTITY);
    let sheet = block(&mut env, [-1.0, 0.5, 0.495], [0.0, 3.0, 0.505]);
    for point in [[-0.02, 1.0, 0.0], [0.02, 1.0, 0.0], [-0.5, 1.0, 0.47], [-0.5, 1.0, 0.53]] {
        pour(&mut env, point, 0.05);
    }
    assert_eq!(env.blood().marks().len(), 4);
    pour(&mut env, [-0.5, 1.0, 0.42], 0.05);
    assert_eq!(env.blood().marks().len(), 4);

    for side in [-1.0, 1.0] {
        env.blood_mut()
            .spatter(&Wound::shot(Vec3::new(-0.5, 2.5, 0.5 + 0.02 * side), Vec3::NEG_Z * side))
            .unwrap();
    }
    run(&mut env, 0.2);
    let on_sheet =
        |mark: &&Mark| env.blood().plots()[mark.plot as usize].solid == Some(sheet) && mark.streak.is_none();
    let mut sides: Vec<_> = env.blood().marks().iter().filter(on_sheet).map(|mark| mark.normal.z).collect();
    sides.sort_by(f32::total_cmp);
    assert_eq!(sides, [-1.0, 1.0]);
}

#[test]
fn on_a_slope_it_runs_downhill_in_a_streak_drips_off_the_end_and_pools_where_it_rests() {
    let ends = [30.0, 120.0].map(|rate| {
        let mut env = at_rate(rate);
        // Its top falls toward -X at 30°, and ends over the ground plane at x = -0.89.
        add(
            &mut env,
            &Shape::cuboid(2.0, 0.1, 2.0),
            Pose::at(Vec3::Y * 1.5).turned(Vec3::Z * 30_f32.to_radians()),
        );
        add(
            &mut env,
            &Shape::cuboid(2.0, 0.1, 2.0),
            Pose::at(Vec3::new(0.0, 1.5, 5.0)).turned(Vec3::Z * 0.1),
        );
        [[0.0, 3.0, 0.0], [0.0, 3.0, 5.0]].into_iter().for_each(|point| pour(&mut env, point, 0.1));
        pour(&mut env, [0.7, 3.0, 0.6], 0.036);
        let streak = |env: &Environment| {
            env.blood().marks().iter().find_map(|mark| Some((mark.along, mark.streak?))).unwrap()
        };
        run(&mut env, 1.0);
        let early = streak(&env).1;
        let rested = run(&mut env, 20.0);
        let (along, length) = streak(&env);
        assert!(
            along.distance(Vec3::NEG_X) < 0.01 && early < 0.4 && (length - 1.03).abs() < 0.04,
            "{length}"
        );
        let [fallen, bead] =
            [0.0, 0.6].map(|z| rested.iter().find(|it| (it.position.z - z).abs() < 0.01).unwrap().position);
        assert!(
            rested.len() == 2
                && fallen.y == 0.0
                && (-1.1..-0.89).contains(&fallen.x)
                && (0.1..0.55).contains(&bead.x),
            "{rested:?}"
        );
        assert!(!env.blood().is_moving() && env.blood_at(fallen).unwrap().is_some());
        assert_eq!(centers(&env).iter().filter(|center| center.z > 3.0).count(), 1);
        [fallen, bead]
    });
    assert!((0..2).all(|n| ends[0][n].distance(ends[1][n]) < 0.002), "{ends:?}");
}

#[test]
fn it_runs_down_a_wall_and_pools_at_its_foot() {
    let mut env = Environment::default();
    block(&mut env, [0.5, 0.0, -2.0], [1.0, 3.0, 2.0]);
    env.blood_mut().spatter(&Wound::severance(Vec3::Y * 1.2, Vec3::X)).unwrap();
    assert!(run(&mut env, 0.5).iter().filter(|stain| stain.position.y > 0.5).count() >= 120);
    let later = run(&mut env, 30.0);
    let at_foot =
        later.iter().filter(|it| it.solid.is_none() && (0.47..0.5).contains(&it.position.x)).count();
    let streaks = env
        .blood()
        .marks()
        .iter()
        .filter(|mark| mark.streak > Some(0.5) && mark.along == Vec3::NEG_Y)
        .count();
    assert!(at_foot > 10 && streaks >= at_foot, "{at_foot}, {streaks}");
    assert!(env.blood_at(Vec3::new(0.45, 0.0, 0.0)).unwrap().is_some_and(|contact| contact.radius > 0.08));
}

#[test]
fn a_wall_that_is_cleaned_while_blood_runs_down_it_stays_clean() {
    let mut env = Environment::default();
    block(&mut env, [0.5, 0.0, -2.0], [1.0, 3.0, 2.0]);
    env.blood_mut().spatter(&Wound::severance(Vec3::Y * 1.2, Vec3::X)).unwrap();
    run(&mut env, 1.0);
    assert!(env.blood().is_moving() && env.blood_mut().clean_at(Vec3::Y, 3.0).unwrap() > 20);
    assert!(run(&mut env, 10.0).is_empty() && env.blood().marks().is_empty());
}

#[test]
fn an_actor_s_body_blocks_no_scent_and_the_blood_on_it_leads_nowhere() {
    let mut env = Environment::default();
    let body = SolidShape::new(&Shape::cuboid(1.0, 1.0, 1.0)).unwrap();
    env.solids_mut().set(WOUND, &Solid::new(&body, Pose::at(Vec3::X)).with_owner(Some(WOUND))).unwrap();
    [[0.0, 1.0, 0.0], [1.0, 1.0, 0.0]].into_iter().for_each(|point| pour(&mut env, point, 0.1));
    assert_eq!(env.blood().marks().len(), 2);
    assert_eq!(env.scent(Vec3::new(2.0, 0.6, 0.0)).unwrap().unwrap().source, Vec3::ZERO);
}

#[test]
fn a_rising_lift_catches_every_droplet_carries_its_marks_and_takes_them_with_it() {
    let mut env = Environment::default();
    let lift = add(&mut env, &Shape::cuboid(12.0, 0.02, 12.0), Pose::at(Vec3::Y));
    env.blood_mut().spatter(&Wound::cut(Vec3::Y * 4.0, Vec3::NEG_Y).with_area(0.1)).unwrap();
    let mut stains = Vec::new();
    for tick in 0..60 {
        place(&mut env, lift, Pose::at(Vec3::Y * (1.0 + 0.04 * tick as f32)));
        stains.extend(run(&mut env, 1.0 / 60.0));
    }
    assert!(
        stains.len() == 240
            && stains.iter().all(|stain| stain.solid == Some(lift) && stain.normal.y > 0.9999)
    );

    let (before, old) = (centers(&env), env.solids().get(lift).unwrap().pose);
    let new = Pose::at(Vec3::new(50.0, 7.0, 0.0)).turned(Vec3::Y * 2.0);
    place(&mut env, lift, new);
    env.step();
    let moved = |point: Vec3| new.transform_point(old.inverse().transform_point(point));
    assert!(before.iter().zip(centers(&env)).all(|(&before, after)| moved(before).distance(after) < 1e-4));
    assert!(env.blood_at(moved(before[0])).unwrap().is_some() && env.scent(before[0]).unwrap().is_none());
    env.solids_mut().remove(lift).unwrap();
    env.step();
    assert!(env.blood().marks().is_empty());
}

#[test]
fn it_dries_the_larger_pool_more_slowly_then_fades_and_frees_its_slot_and_never_shrinks() {
    let mut env = at_rate(20.0);
    pour(&mut env, [0.0, 1.0, 0.0], 0.05);
    pour(&mut env, [20.0, 1.0, 0.0], 0.8);
    let wetness = |env: &Environment| {
        [0.049, 20.79].map(|x| env.blood_at(Vec3::X * x).unwrap().map(|it| (10.0 * it.wetness).round()))
    };
    run(&mut env, 32.0);
    assert_eq!(wetness(&env), [Some(2.0), Some(8.0)]);
    assert!(env.blood().marks()[0].pool.radius < 0.04);
    run(&mut env, 188.0);
    assert_eq!(wetness(&env), [Some(0.0); 2]);
    assert!(
        (env.blood().marks()[0].state(env.clock().seconds(), env.blood().settings())[1] - 0.5).abs() < 0.01
    );

    // Fresh blood lies on dry blood, and does not bring it back.
    pour(&mut env, [0.0, 1.0, 0.0], 0.02);
    run(&mut env, 36.0);
    assert_eq!((wetness(&env), env.blood().marks().len()), ([None, Some(0.0)], 2));
}

#[test]
fn the_fiftieth_full_wound_still_leaves_a_trail_and_the_first_can_still_be_followed() {
    let mut env = at_rate(20.0);
    let mut settings = BloodSettings::default();
    settings.lasting_seconds = f32::INFINITY;
    env.blood_mut().set_settings(&settings).unwrap();
    for n in 0..50 {
        let (start, wound) =
            (Vec3::Z * 12.0 * n as f32, Wound::severance(Vec3::Y * 1.3, Vec3::Z).with_area(1.0));
        walk(&mut env, Id::from_key(n), wound, |time| start + Vec3::X * 3.0 * time.min(5.0));
        let trail: Vec<_> = centers(&env).into_iter().filter(|it| (it.z - start.z).abs() < 0.2).collect();
        assert!((1..15).all(|x| trail.iter().any(|it| (it.x - x as f32).abs() < 0.35)), "wound {n}");
    }
    let pool = env.pools().into_iter().find(|pool| pool.setting == "max_marks").unwrap();
    assert!(pool.refused > 10_000 && pool.used <= 16_384, "{pool:?}");
    assert!((0..15).all(|x| env.scent(Vec3::new(x as f32, 0.5, 0.0)).unwrap().is_some()));
}

#[test]
fn after_an_hour_of_bleeding_a_new_hit_still_marks_the_ground() {
    let mut env = Environment::new(Settings::default().with_tick_rate(20.0).with_max_marks(2000)).unwrap();
    for n in 0..120 {
        let point = Vec3::new(0.0, 1.5, 10.0 * n as f32);
        env.blood_mut().spatter(&Wound::shot(point, Vec3::X)).unwrap();
        run(&mut env, 30.0);
        assert!(centers(&env).iter().filter(|it| it.distance(point) < 6.5).count() > 40);
    }
    assert!(env.blood().dropped() == 0 && env.blood().plots().len() < 100);
}

#[test]
fn scent_falls_off_as_stated_ends_at_its_reach_and_is_stopped_by_a_wall() {
    let mut env = Environment::default();
    let wall = block(&mut env, [-1.1, 0.0, -5.0], [-1.0, 2.0, 5.0]);
    pour(&mut env, [0.0, 1.0, 0.0], 0.075);
    let strength =
        |env: &Environment, x: f32| env.scent(Vec3::X * x).unwrap().map(|it| (1000.0 * it.strength).round());
    assert_eq!(
        [0.0, 1.0, 3.0, 4.01, -2.0].map(|x| strength(&env, x)),
        [Some(500.0), Some(281.0), Some(31.0), None, None]
    );
    env.solids_mut().remove(wall).unwrap();
    assert_eq!(strength(&env, -2.0), Some(125.0));
    run(&mut env, 60.0);
    assert_eq!(strength(&env, 0.0), Some(125.0));
}

#[test]
fn its_direction_leads_along_a_trail_past_an_older_pool_whichever_way_the_wound_sprays_until_it_is_cleaned() {
    for spray in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::Y] {
        let mut env = Environment::default();
        block(&mut env, [-5.0, 0.0, 0.6], [8.4, 3.0, 20.0]);
        env.blood_mut().pour(Vec3::new(5.0, 1.0, -1.2), 1.0, 20.0).unwrap();
        let path = |time: f32| Vec3::new((3.0 * time).min(9.0), 0.0, (3.0 * time - 9.0).clamp(0.0, 7.0));
        walk(&mut env, WOUND, Wound::severance(Vec3::Y * 1.2, spray), path);
        let track = |env: &Environment| {
            (0..600).fold(Vec3::Y * 0.4, |nose, _| {
                nose + env.scent(nose).unwrap().map_or(Vec3::ZERO, |it| it.direction.with_y(0.0) * 0.05)
            })
        };
        assert!(track(&env).xz().distance(Vec2::new(9.0, 7.0)) < 0.8, "{spray}: {}", track(&env));
        let region = Region::rectangle(12.0, 12.0).moved(Vec2::new(13.0, -1.0));
        assert_eq!(env.blood_mut().clean_in(&region, [4.0, 9.0]), Ok(0));
        assert!(env.blood_mut().clean_in(&region, [-1.0, 4.0]).unwrap() > 20);
        assert!(track(&env).z < 0.6, "{spray}: {}", track(&env));
        env.blood_mut().clean_at(Vec3::ZERO, 50.0).unwrap();
        assert_eq!((track(&env), env.blood().marks().len()), (Vec3::Y * 0.4, 0));
    }
}

#[test]
fn a_foot_is_in_a_pool_but_not_over_it_past_a_ledge_or_behind_a_wall() {
    let mut env = Environment::default();
    let table = block(&mut env, [-2.0, 0.0, -2.0], [0.3, 1.0, 2.0]);
    block(&mut env, [-0.35, 1.0, -2.0], [-0.3, 2.0, 2.0]);
    pour(&mut env, [0.0, 1.5, 0.0], 0.6);
    let feet = [
        [0.0, 1.0, 0.55],
        [0.25, 1.05, 0.0],
        [0.0, 1.0, 0.65],
        [0.0, 1.3, 0.0],
        [0.4, 1.0, 0.0],
        [-0.45, 1.0, 0.0],
        [0.0; 3],
    ];
    let found = feet.map(|foot| env.blood_at(foot.into()).unwrap().map(|contact| contact.solid.unwrap()));
    assert_eq!(found, [Some(table), Some(table), None, None, None, None, None]);
}

#[test]
fn an_origin_shift_in_mid_flight_disturbs_nothing() {
    let shift = Vec3::new(96.0, 8.0, -40.0);
    let [plain, shifted] = [Vec3::ZERO, shift].map(|shift| {
        let mut env = Environment::default();
        block(&mut env, [2.0, 0.0, -0.5], [3.0, 1.0, 0.5]);
        env.blood_mut().set_wound(WOUND, &Wound::severance(Vec3::Y * 1.5, Vec3::X).with_area(0.005)).unwrap();
        run(&mut env, 1.5);
        env.shift_origin(shift).unwrap();
        run(&mut env, 8.0);
        centers(&env)
    });
    assert!(plain.len() > 50 && plain.len() == shifted.len());
    assert!(plain.iter().zip(shifted).all(|(plain, shifted)| plain.distance(shifted + shift) < 0.001));
}

#[test]
fn bad_input_is_refused_by_name_and_changes_nothing_and_full_pools_count() {
    let mut env = Environment::new(Settings::default().with_max_wounds(1).with_max_droplets(40)).unwrap();
    let good = Wound::cut(Vec3::Y, Vec3::X);
    env.blood_mut().set_wound(WOUND, &good).unwrap();
    let (before, blood) = (env.checksum(), env.blood_mut());
    let mut settings = BloodSettings::default();
    settings.diameters.reverse();
    let refusals = [
        (blood.spatter(&Wound::cut(Vec3::NAN, Vec3::X)), "point"),
        (blood.spatter(&Wound::cut(Vec3::Y, Vec3::ZERO)), "direction"),
        (blood.set_wound(WOUND, &good.with_area(-1.0)), "area"),
        (blood.set_wound(WOUND, &good.with_severity(f32::INFINITY)), "severity"),
        (blood.set_wound(Id::from_key(2), &good), "max_wounds"),
        (blood.remove(Id::from_key(2)), "wound"),
        (blood.pour(Vec3::Y, 0.0, 0.0), "radius"),
        (blood.pour(Vec3::Y, 0.1, -1.0), "age"),
        (blood.clean_at(Vec3::NAN, 1.0).map(drop), "center"),
        (blood.clean_in(&Region::circle(1.0), [1.0, f32::NAN]).map(drop), "heights"),
        (blood.set_settings(&settings), "diameters"),
    ];
    refusals.into_iter().for_each(|(result, field)| assert_eq!(result.unwrap_err().field(), field));
    assert!(
        env.scent(Vec3::NAN).is_err() && env.blood_at(Vec3::INFINITY).is_err() && env.checksum() == before
    );
    env.step();
    // Of 48 droplets, the 41st and the 46th each find the pool full, and have an eighth of it merged away.
    assert_eq!((env.blood().droplets().len(), env.blood().refused()), (38, 1 + 10));
}
