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
