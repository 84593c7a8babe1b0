//! Walks people over the house's solids, and finds their way from room to room.

use bevy::prelude::*;
use welter::{SolidFilter, Solids, Stops};

use super::house::UPSTAIRS;

/// Half the width of a body, and the highest step that it takes, in metres.
const HALF_WIDTH: f32 = 0.25;
const STEP: f32 = 0.45;
/// A body drops at this many m/s.
const DROP_SPEED: f32 = 5.0;

/// A place in each room, by each door, and at the corners of the hall and of the stairs.
const WAYPOINTS: [[f32; 3]; 18] = [
    [2.7, 0.0, 12.6],
    [2.7, 0.0, 6.8],
    [2.7, 0.0, 9.2],
    [5.8, 0.0, 1.6],
    [8.2, 0.0, 1.6],
    [20.3, 0.0, 1.6],
    [10.6, 0.0, 7.0],
    [19.8, 0.0, 7.0],
    [8.2, 0.0, 12.6],
    [19.8, 0.0, 12.0],
    [22.7, 0.0, 11.8],
    [22.7, UPSTAIRS, 1.6],
    [8.2, UPSTAIRS, 1.6],
    [5.8, UPSTAIRS, 1.6],
    [2.7, UPSTAIRS, 6.8],
    [2.7, UPSTAIRS, 9.2],
    [3.5, UPSTAIRS, 14.0],
    [13.0, 0.0, 1.6],
];

fn filter(padding: f32) -> SolidFilter {
    SolidFilter::new(Stops::ALL).with_padding(padding)
}

/// The floor under a point.
pub fn floor_under(solids: &Solids, point: Vec3) -> Vec3 {
    let top = point + Vec3::Y * STEP;
    let hit = solids.first_hit(top, top - Vec3::Y * 8.0, &filter(0.0)).ok().flatten();
    hit.map_or(point, |hit| top - Vec3::Y * hit.distance)
}

/// Moves someone's feet along the floor for some seconds, sliding along what is in the way.
pub fn walk(solids: &Solids, feet: &mut Vec3, velocity: Vec2, seconds: f32) {
    let is_free =
        |feet: Vec3| solids.touches(feet + Vec3::Y * (STEP + HALF_WIDTH), &filter(HALF_WIDTH)) == Ok(false);
    for step in [Vec3::X * velocity.x, Vec3::Z * velocity.y].map(|it| it * seconds) {
        if is_free(*feet + step) || !is_free(*feet) {
            *feet += step;
        }
    }
    feet.y = floor_under(solids, *feet).y.max(feet.y - DROP_SPEED * seconds);
}

/// Whether one can walk straight from one place on a floor to within a step of another.
fn is_straight_walk(solids: &Solids, from: Vec3, to: Vec3, clearance: f32) -> bool {
    let is_on_stairs = |place: Vec3| place.x > 21.6 && place.y > UPSTAIRS * (8.0 - place.z) / 8.0;
    if (from.y - to.y).abs() > STEP {
        return is_on_stairs(from.with_y(from.y + 1.0)) && is_on_stairs(to.with_y(to.y + 1.0));
    }
    let [from, near] =
        [from, to.move_towards(from, 2.0 * HALF_WIDTH)].map(|it| it + Vec3::Y * (STEP + HALF_WIDTH));
    let is_clear = |to: Vec3, padding: f32| solids.is_blocked(from, to, &filter(padding)) == Ok(false);
    is_clear(near, clearance) && is_clear(to.with_y(near.y), 0.0)
}

/// Gives the place to head for on the shortest way to a goal, if there is a way. It keeps clear of door jambs, unless the walker is
/// already close to something.
pub fn next_place(solids: &Solids, from: Vec3, goal: Vec3) -> Option<Vec3> {
    [1.2, 0.8].into_iter().find_map(|share| search(solids, from, goal, share * HALF_WIDTH))
}

/// Searches back from the goal (Dijkstra, 1959), by lines that have this many metres of room on each side.
fn search(solids: &Solids, from: Vec3, goal: Vec3, clearance: f32) -> Option<Vec3> {
    let mut open = WAYPOINTS.map(|place| Some((f32::INFINITY, Vec3::from(place))));
    let (mut reached, mut best) = (Some((0.0, goal)), None::<(f32, Vec3)>);
    while let Some((length, place)) =
        reached.filter(|&(length, _)| length < best.map_or(f32::INFINITY, |best| best.0))
    {
        let whole = length + from.distance(place);
        // Of two ways that are as long, the one with fewer turns is kept, so that nobody turns back to a place just passed.
        if best.is_none_or(|best| whole < best.0 - 0.1) && is_straight_walk(solids, from, place, clearance) {
            best = Some((whole, place));
        }
        for (known, other) in open.iter_mut().flatten() {
            if length + other.distance(place) < *known && is_straight_walk(solids, *other, place, clearance) {
                *known = length + other.distance(place);
            }
        }
        let nearest =
            open.iter_mut().min_by_key(|entry| entry.map_or(u32::MAX, |(length, _)| length.to_bits()));
        reached = nearest.and_then(Option::take);
    }
    best.map(|(_, place)| place)
}
