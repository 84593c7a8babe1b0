//! How much of a sound is lost on its way: straight through the walls, or round them.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Vec3};

use super::Noise;
use crate::base::Id;
use crate::geometry::{OpenSpace, Passes, SolidFilter, Solids, Stops};

/// A wall this many metres thick would take nothing. By the mass law, each doubling takes 6 dB more.
const LOSSLESS_WALL: f32 = 0.01;
/// The least and the most that one wall takes, in decibels.
const WALL_LOSS: [f32; 2] = [10.0, 50.0];
/// A wall that is a single sheet of triangles counts as this many metres thick.
const SHEET: f32 = 0.2;
/// A sound loses this many decibels for each right angle that it turns.
const CORNER_LOSS: f32 = 6.0;
/// A noise starts this many metres over its position, since that may lie on the ground.
const LIFT: f32 = 0.06;

pub(super) fn decibels(ratio: f32) -> f32 {
    20.0 * libm::log10f(ratio)
}

/// A sound as it reaches an ear.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub level: f32,
    pub direction: Vec3,
    pub distance: f32,
    pub is_muffled: bool,
}

/// Gives the decibels that the walls between two points take. The solids of those who are `ignored` take none.
pub(crate) fn wall_loss(solids: &Solids, from: Vec3, to: Vec3, ignored: [Option<Id>; 2]) -> f32 {
    let (filter, mut loss) =
        (SolidFilter::new(Stops::SOUND).with_ignore(ignored).passing(Passes::Characters), 0.0);
    solids.visit_walls(from + Vec3::Y * LIFT, to, &filter, |length| {
        let length = if length < 0.5 * LOSSLESS_WALL { SHEET } else { length };
        loss += decibels(length / LOSSLESS_WALL).clamp(WALL_LOSS[0], WALL_LOSS[1]);
    });
    loss
}

/// Gives the louder of the two ways to an ear, unless neither reaches the level `least`.
pub(super) fn arrival(
    noise: &Noise,
    (listener, ear): (Id, Vec3),
    least: f32,
    (solids, origin, space): (&Solids, DVec3, &mut OpenSpace),
) -> Option<Arrival> {
    let (distance, direction) = (noise.position.distance(ear), (noise.position - ear).normalize_or_zero());
    let loss = wall_loss(solids, noise.position, ear, [noise.source, Some(listener)]);
    let level = noise.loudness - decibels(distance.max(1.0)) - loss;
    let mut best = Arrival { level, direction, distance, is_muffled: loss > 0.0 };
    if best.is_muffled {
        // A way round that is longer than this would be no louder.
        let longest = libm::exp10f((noise.loudness - level.max(least)) / 20.0);
        let way = space.route(
            (solids, origin),
            Stops::SOUND,
            [noise.position + Vec3::Y * LIFT, ear],
            longest + 1.0,
        );
        best = way
            .and_then(|corners| along(corners, noise.loudness))
            .filter(|round| round.level > level)
            .unwrap_or(best);
    }
    Some(best).filter(|best| best.level >= least)
}

fn along(corners: &[Vec3], loudness: f32) -> Option<Arrival> {
    let legs = || corners.windows(2).map(|leg| leg[1] - leg[0]);
    let ways = || legs().filter_map(Vec3::try_normalize);
    let turns: f32 = ways().zip(ways().skip(1)).map(|(a, b)| libm::acosf(a.dot(b).clamp(-1.0, 1.0))).sum();
    let distance: f32 = legs().map(Vec3::length).sum();
    let level = loudness - decibels(distance.max(1.0)) - CORNER_LOSS * turns / FRAC_PI_2;
    Some(Arrival { level, direction: -ways().next_back()?, distance, is_muffled: false })
}
