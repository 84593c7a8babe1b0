//! Leaking ships under way go through saves, rewinds and shifts, and allocate nothing.

use welter::glam::Vec3;
use welter::{Boat, Compartment, Opening, Pump, Save, SeaState};

use crate::counting::ALLOCATIONS;
use crate::engine::World;
use crate::saves::loaded;
use crate::shipyard::at;

fn start() -> World {
    let mut world = World::at_sea(SeaState::MODERATE);
    for x in [0.0, 30.0] {
        let barge = world.barge(at([x, 0.0, 0.0]));
        world.helm(barge, Boat::new(Vec3::new(0.0, -0.9, 6.0)).with_top_speed(4.0).with_helm(1.0, 0.1));
        world.room(Some(barge), Compartment::new, [-2.4, -1.4, -5.9], [2.4, 1.4, -0.1]);
        world.room(Some(barge), Compartment::open, [-2.4, -1.4, 0.1], [2.4, 1.5, 5.9]);
        world.opening(Some(barge), Opening::door(1.0, 2.0), [0.0, -0.4, 0.0]);
        world.opening(Some(barge), Opening::hole(0.02), [2.5, -1.0, -3.0]);
        world.pump(Some(barge), Pump::new(0.03), [0.0, -1.0, 3.0]);
    }
    world.launch(at([12.0, 0.0, -20.0]), |boat| boat.with_anchor(5.0));
    let dock = world.room(None, Compartment::open, [60.0, -3.0, 0.0], [66.0, 3.0, 6.0]);
    world.env.waters_mut().pour(dock, 72.0).unwrap();
    world.opening(None, Opening::hole(0.05), [60.0, -2.0, 3.0]);
    world.add_box(Vec3::ONE, 400.0, at([63.0, -0.9, 3.0]));
    world.add_box(Vec3::new(2.0, 0.5, 2.0), 2.0, at([-30.0, 0.0, 0.0])).load = Vec3::NEG_Y * 3000.0;
    world
}

fn volumes(world: &World) -> Vec<f32> {
    world.env.waters().compartments().map(|(id, _)| world.volume(id)).collect()
}

#[test]
fn it_runs_on_the_same_from_a_save_or_a_snapshot() {
    let (mut world, mut snapshot) = (start(), start());
    for seconds in [0.0, 0.02, 3.0, 12.0] {
        world.run(seconds);
        let bytes = Save::new(&world.env).to_bytes();
        snapshot.env.clone_from(&world.env);
        snapshot.bodies.clone_from(&world.bodies);
        let mut copies = [world.clone(), World { env: loaded(&bytes), ..world.clone() }, snapshot];
        assert!(Save::new(&copies[1].env).to_bytes() == bytes);
        for tick in 0..200 {
            for copy in &copies[1..] {
                assert_eq!(
                    Vec::from_iter(copy.env.checksums().differences(&copies[0].env.checksums())),
                    [],
                    "{seconds} {tick}"
                );
            }
            copies.iter_mut().for_each(World::step);
        }
        [_, _, snapshot] = copies;
    }
    assert!(volumes(&world).iter().filter(|&&volume| volume > 0.5).count() >= 3, "{:?}", volumes(&world));
}

#[test]
fn an_origin_shift_moves_all_of_it_and_disturbs_nothing() {
    let (mut plain, shift) = (start(), Vec3::new(640.0, 16.0, -320.0));
    plain.run(15.0);
    let mut shifted = plain.clone();
    shifted.env.shift_origin(shift).unwrap();
    shifted.bodies.iter_mut().for_each(|body| body.pose.position -= shift);
    [&mut plain, &mut shifted].into_iter().for_each(|world| world.run(5.0));
    for (ours, theirs) in volumes(&plain).into_iter().zip(volumes(&shifted)) {
        assert!((ours - theirs).abs() < 0.01, "{ours} {theirs}");
    }
    for (ours, theirs) in plain.bodies.iter().zip(&shifted.bodies) {
        assert!(
            ours.pose.position.distance(theirs.pose.position + shift) < 0.05,
            "{:?} {:?}",
            ours.pose,
            theirs.pose
        );
    }
}

#[test]
fn once_warm_it_allocates_nothing_and_nor_do_its_snapshots() {
    let mut world = start();
    world.run(10.0);
    let (mut snapshot, mut warm) = (world.env.clone(), 0);
    for second in 0..32 {
        warm = if second == 2 { ALLOCATIONS.get() } else { warm };
        world.run(1.0);
        snapshot.clone_from(&world.env);
        std::hint::black_box((
            world.env.checksum(),
            world.env.waters().waves_after(world.ocean, -0.01).unwrap(),
        ));
    }
    assert_eq!(ALLOCATIONS.get(), warm);
    assert!(world.env.waters().surface(world.ocean).unwrap().wakes().len() >= 2);
}
