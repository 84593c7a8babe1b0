//! Takes the floors that smoke hides out of a sweep.

use glam::Vec3;

use crate::sight::{LEAST_TRANSMITTANCE, Medium};

/// The smoke is read for one in this many of a ray's cells, and for all those between two that differ.
const STRIDE: usize = 8;

/// A floor that no solid hides.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    /// Its floor, its ray and its step along that.
    pub place: [u16; 3],
    /// Its bit in its floor's square of a viewshed.
    pub bit: u32,
    /// The point that is seen, and the share of its light that foliage lets through.
    pub point: Vec3,
    pub dimming: f32,
}

/// Gives `see` those of the candidates that smoke does not hide.
pub(super) fn look_through(
    medium: &impl Medium,
    eye: Vec3,
    candidates: &mut [Candidate],
    mut see: impl FnMut(&Candidate),
) {
    let is_seen = |it: &Candidate| it.dimming * medium.sight_of_ground(eye, it.point) >= LEAST_TRANSMITTANCE;
    candidates.sort_unstable_by_key(|it| it.place);
    for ray in candidates.chunk_by(|a, b| a.place[..2] == b.place[..2]) {
        let mut before = None;
        for stretch in ray.chunks(STRIDE) {
            let (first, last) =
                (before.unwrap_or_else(|| is_seen(&stretch[0])), is_seen(&stretch[stretch.len() - 1]));
            before = Some(last);
            stretch.iter().filter(|it| if first == last { last } else { is_seen(it) }).for_each(&mut see);
        }
    }
}
