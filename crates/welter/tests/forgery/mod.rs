//! Saves whose contents are anything at all, behind a sound header. The fuzzer uses this too.

use welter::glam::Vec3;
use welter::{Environment, Save};

pub const HEADER: usize = 32;

/// A file with these contents. It is written from the format's description, and not with Welter's code.
pub fn sealed(version: u32, state: &[u8]) -> Vec<u8> {
    let lengths = [state.len() as u64, 0].map(u64::to_le_bytes).concat();
    let header = [&b"\x89WLT\r\n\x1a\n"[..], &version.to_le_bytes(), &lengths].concat();
    let crc = crc32fast::hash(&[&header, state].concat());
    [&header, &crc.to_le_bytes()[..], state].concat()
}

/// Says whether these contents load as this version of the format. If they do, the game must be able to go on from them.
pub fn try_contents(version: u32, state: &[u8]) -> bool {
    let Ok(save) = Save::from_bytes(&sealed(version, state)) else { return false };
    let mut env = Environment::default();
    env.load(&save);
    let again = Save::from_bytes(&Save::new(&env).to_bytes()).expect("what was loaded can be saved");
    let mut other = Environment::default();
    other.load(&again);
    assert_eq!(env.checksums(), other.checksums());
    for _ in 0..2 {
        env.step();
        let point = Vec3::Y;
        std::hint::black_box(
            (env.scent(point), env.blood_at(point), env.heat(point), env.smoke(point)).0.ok(),
        );
        std::hint::black_box((env.waters().sample(point).ok(), env.checksum(), env.pools()));
    }
    true
}

/// An update with these contents and a sound checksum.
pub fn sealed_update(contents: &[u8]) -> Vec<u8> {
    let mut crc = crc32fast::Hasher::new_with_initial(1);
    crc.update(contents);
    [&crc.finalize().to_le_bytes(), contents].concat()
}

/// Gives a new client some true updates and then one with these contents, and says whether it took that. Its state must stay sound.
pub fn receive_forged(true_updates: &[Vec<u8>], contents: &[u8]) -> bool {
    let (mut env, mut replica) = (welter::Environment::default(), welter::Replica::default());
    let cube = welter::FireShape::new(&welter::Shape::cuboid(1.0, 1.0, 1.0)).unwrap();
    let (grass, pose) = (welter::GroundFuel::grass(welter::Region::circle(9.0)), welter::Pose::IDENTITY);
    env.fires_mut().set_flammable(welter::Id::from_key(2), &welter::Flammable::WOOD, &cube, pose).unwrap();
    env.fires_mut().set_patch(welter::Id::from_key(3), &grass, pose).unwrap();
    true_updates.iter().for_each(|update| replica.receive(update).unwrap());
    let is_taken = replica.receive(&sealed_update(contents)).is_ok();
    if is_taken {
        (0..3).for_each(|_| replica.step(&mut env));
        welter::Save::from_bytes(&welter::Save::new(&env).to_bytes()).unwrap();
    }
    is_taken
}
