//! Finds a way from pocket to pocket with A* (Hart, Nilsson and Raphael, 1968).

#![expect(clippy::disallowed_types, reason = "the set is only looked up in, so its order counts for nothing")]

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use glam::IVec3;
use smallvec::SmallVec;

use super::chunk::{Points, SIDE, SPACING};
use super::lattice::Lattice;
use crate::geometry::Solids;

/// The distance that is left counts this many times, which finds a way sooner and at most so much longer.
const HASTE: f32 = 1.1;

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outcome {
    Found,
    /// There is no way that is short enough.
    Sealed,
    GaveUp,
}

/// How far a search may go.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// The most pockets that it goes through.
    pub pockets: usize,
    /// The longest way, in metres.
    pub longest: f32,
    /// The lowest layer of chunks.
    pub lowest: i32,
}

/// A step into a pocket.
#[derive(Clone, Copy, Debug)]
struct Step {
    /// The last point in the pocket before, and the first in this one.
    exit: IVec3,
    entry: IVec3,
    /// The length of the way so far, in the lattice's spacings.
    length: f32,
    before: Option<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Search {
    steps: Vec<Step>,
    /// The steps that are yet to be followed, by the bits of their least whole length.
    open: BinaryHeap<Reverse<(u32, usize)>>,
    /// Each chunk and pocket that has been gone through.
    done: HashSet<(IVec3, u8)>,
    layers: Vec<Points>,
}

fn distance(a: IVec3, b: IVec3) -> f32 {
    (a - b).as_vec3().length()
}

/// A point's chunk, and its place in that.
pub(super) fn split(point: IVec3) -> (IVec3, IVec3) {
    (point.div_euclid(IVec3::splat(SIDE)), point.rem_euclid(IVec3::splat(SIDE)))
}

impl Search {
    /// If it finds a way, `way` is given its points from the last to the first.
    pub fn run(
        &mut self,
        (lattice, solids): (&mut Lattice, &Solids),
        [from, to]: [IVec3; 2],
        limits: Limits,
        mut way: impl FnMut(IVec3),
    ) -> Outcome {
        let pocket_of = |lattice: &mut Lattice, point: IVec3| {
            let (place, inside) = split(point);
            let slot = lattice.require(solids, place);
            (place, lattice.chunk(slot).pocket(inside))
        };
        let goal = pocket_of(lattice, to);
        self.steps.clear();
        self.open.clear();
        self.done.clear();
        self.steps.push(Step { exit: from, entry: from, length: 0.0, before: None });
        self.open.push(Reverse((0, 0)));
        while let Some(Reverse((_, index))) = self.open.pop() {
            let pocket = pocket_of(lattice, self.steps[index].entry);
            if pocket == goal {
                let (mut next, mut end) = (Some(index), to);
                while let Some(Step { exit, entry, before, .. }) = next.map(|index| self.steps[index]) {
                    let (place, ends) = (split(entry).0, [end, entry].map(|it| split(it).1));
                    let slot = lattice.require(solids, place);
                    lattice.chunk(slot).walk(ends, &mut self.layers, |point| way(place * SIDE + point));
                    (next, end) = (before, exit);
                }
                return Outcome::Found;
            } else if self.done.len() == limits.pockets {
                return Outcome::GaveUp;
            } else if self.done.insert(pocket) {
                self.leave((lattice, solids), (index, pocket), (to, limits));
            }
        }
        Outcome::Sealed
    }

    /// Adds a step into each pocket that this one opens on, through the line that makes the least detour.
    fn leave(
        &mut self,
        (lattice, solids): (&mut Lattice, &Solids),
        (index, (place, pocket)): (usize, (IVec3, u8)),
        (goal, Limits { longest, lowest, .. }): (IVec3, Limits),
    ) {
        let (Step { entry: start, length, .. }, own) = (self.steps[index], lattice.require(solids, place));
        for (axis, way) in (0..3).flat_map(|axis| [(axis, 1), (axis, -1)]) {
            let [ahead, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
            let [near, far] = if way > 0 { [SIDE - 1, 0] } else { [0, SIDE - 1] }.map(|side| ahead * side);
            let face = || (0..SIDE * SIDE).map(|n| u * (n % SIDE) + v * (n / SIDE));
            let may_leave = |it: IVec3| {
                let chunk = lattice.chunk(own);
                chunk.pocket(near + it) == pocket && (way < 0 || chunk.open[axis].contains(near + it))
            };
            if (place + ahead * way).y < lowest || !face().any(may_leave) {
                continue;
            }
            let (beyond, mut best) = (place + ahead * way, SmallVec::<[(u8, f32, IVec3); 8]>::new());
            let other = lattice.require(solids, beyond);
            let [own, other] = [own, other].map(|slot| lattice.chunk(slot));
            for point in face().filter(|&it| own.pocket(near + it) == pocket && other.pocket(far + it) != 0) {
                if if way > 0 {
                    own.open[axis].contains(near + point)
                } else {
                    other.open[axis].contains(far + point)
                } {
                    let (number, entry) = (other.pocket(far + point), beyond * SIDE + far + point);
                    let detour = distance(start, entry) + distance(entry, goal);
                    match best.iter_mut().find(|it| it.0 == number) {
                        Some(old) if detour < old.1 => *old = (number, detour, entry),
                        Some(_) => {}
                        None => best.push((number, detour, entry)),
                    }
                }
            }
            for (number, detour, entry) in best {
                if length + detour <= longest / SPACING && !self.done.contains(&(beyond, number)) {
                    let length = length + distance(start, entry);
                    self.open.push(Reverse((
                        (length + HASTE * distance(entry, goal)).to_bits(),
                        self.steps.len(),
                    )));
                    self.steps.push(Step { exit: entry - ahead * way, entry, length, before: Some(index) });
                }
            }
        }
    }
}
