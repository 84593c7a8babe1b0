//! Updates whose contents are anything at all, behind a sound checksum. The fuzzer uses this too.

use welter::{Environment, FireShape, Flammable, GroundFuel, Id, Pose, Region, Replica, Save, Shape};

/// An update with these contents and a sound checksum.
pub fn sealed_update(contents: &[u8]) -> Vec<u8> {
    let mut crc = crc32fast::Hasher::new_with_initial(1);
    crc.update(contents);
    [&crc.finalize().to_le_bytes(), contents].concat()
}

/// Gives a new client some true updates and then one with these contents, and says whether it took that. Its state must stay sound.
pub fn receive_forged(true_updates: &[Vec<u8>], contents: &[u8]) -> bool {
    let (mut env, mut replica) = (Environment::default(), Replica::default());
    let cube = FireShape::new(&Shape::cuboid(1.0, 1.0, 1.0)).unwrap();
    let (grass, pose) = (GroundFuel::grass(Region::circle(9.0)), Pose::IDENTITY);
    env.fires_mut().set_flammable(Id::from_key(2), &Flammable::WOOD, &cube, pose).unwrap();
    env.fires_mut().set_patch(Id::from_key(3), &grass, pose).unwrap();
    true_updates.iter().for_each(|update| replica.receive(update).unwrap());
    let is_taken = replica.receive(&sealed_update(contents)).is_ok();
    if is_taken {
        (0..3).for_each(|_| replica.step(&mut env));
        Save::from_bytes(&Save::new(&env).to_bytes()).unwrap();
    }
    is_taken
}
