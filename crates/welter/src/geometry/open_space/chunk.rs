//! A cube of the lattice: which of its lines are open, and the pockets of air that those join.

use glam::{IVec3, UVec3, Vec3};

use crate::geometry::{SolidFilter, Solids};

/// The distance between two points of the lattice, in metres. Any opening that is this wide, and the padding more, has a line
/// through it.
pub(super) const SPACING: f32 = 0.5;
/// A chunk has this many points along each side.
pub(super) const SIDE: i32 = 8;
/// The points at the greatest X of each row, in one layer.
const LAST_COLUMN: u64 = 0x8080_8080_8080_8080;

/// A set of a chunk's points: a word for each layer along Y, with a byte for each row along Z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Points([u64; SIDE as usize]);

impl Points {
    const ALL: Self = Self([u64::MAX; _]);

    pub fn only(point: IVec3) -> Self {
        let mut points = Self::default();
        points.0[point.y as usize] = 1 << (point.z * SIDE + point.x);
        points
    }

    #[inline]
    pub fn contains(&self, point: IVec3) -> bool {
        self.0[point.y as usize] >> (point.z * SIDE + point.x) & 1 == 1
    }

    fn iter(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(layer, word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| 64 * layer + rest.trailing_zeros() as usize)
        })
    }
}

#[derive(Debug)]
pub(super) struct Chunk {
    /// For each axis, the points from which the line to the next one is open. The last lead into the next chunk.
    pub open: [Points; 3],
    /// The number of each point's pocket, counted from 1. It is 0 for a point that no line leaves.
    pockets: [u8; (SIDE * SIDE * SIDE) as usize],
}

impl Chunk {
    /// `corner` is where its first point is.
    pub fn sample(solids: &Solids, corner: Vec3, filter: &SolidFilter) -> Self {
        let mut chunk = Self { open: [Points::ALL; 3], pockets: [1; _] };
        solids.cut_lattice((corner, SPACING, UVec3::splat(SIDE as u32)), filter, |axis, start, lines, _| {
            for UVec3 { x, y, z } in lines.map(|line| start + UVec3::AXES[axis] * line) {
                chunk.open[axis].0[y as usize] &= !(1 << (z * SIDE as u32 + x));
            }
        });
        if chunk.open != [Points::ALL; 3] {
            chunk.find_pockets();
        }
        chunk
    }

    fn find_pockets(&mut self) {
        self.pockets.fill(0);
        let [x, y, z] = self.open.map(|points| points.0);
        let mut left = Points(std::array::from_fn(|layer| x[layer] | y[layer] | z[layer]));
        for number in 1..=u8::MAX {
            let Some(seed) = left.iter().next() else { break };
            let mut pocket = Points::default();
            pocket.0[seed / 64] = 1 << (seed % 64);
            while let Some(grown) = Some(self.spread(&pocket)).filter(|grown| *grown != pocket) {
                pocket = grown;
            }
            pocket.iter().for_each(|index| self.pockets[index] = number);
            left.0.iter_mut().zip(pocket.0).for_each(|(left, taken)| *left &= !taken);
        }
    }

    /// Gives some points, and all in the chunk that an open line joins to them.
    pub fn spread(&self, Points(old): &Points) -> Points {
        let [x, y, z] = self.open.each_ref().map(|points| &points.0);
        Points(std::array::from_fn(|n| {
            let (own, along_x) = (old[n], x[n] & !LAST_COLUMN);
            let from_below = n.checked_sub(1).map_or(0, |below| old[below] & y[below]);
            let from_above = old.get(n + 1).map_or(0, |above| above & y[n]);
            own | (own & along_x) << 1
                | (own >> 1) & along_x
                | (own & z[n]) << SIDE
                | (own >> SIDE) & z[n]
                | from_below
                | from_above
        }))
    }

    #[inline]
    pub fn pocket(&self, point: IVec3) -> u8 {
        self.pockets[((point.y * SIDE + point.z) * SIDE + point.x) as usize]
    }

    /// Gives `visit` the points of a shortest way between two of one pocket, from the first to the last. `layers` is working memory.
    pub fn walk(&self, [from, to]: [IVec3; 2], layers: &mut Vec<Points>, mut visit: impl FnMut(IVec3)) {
        layers.clear();
        let mut reached = Points::only(to);
        while !reached.contains(from) && layers.last() != Some(&reached) {
            layers.push(reached);
            reached = self.spread(&reached);
        }
        let mut here = from;
        visit(here);
        for nearer in layers.iter().rev() {
            let steps = (0..3).flat_map(|axis| [(axis, here, 1), (axis, here - IVec3::AXES[axis], -1)]);
            let open = steps.filter_map(|(axis, start, way)| {
                let next = here + IVec3::AXES[axis] * way;
                ((0..SIDE).contains(&next[axis]) && self.open[axis].contains(start) && nearer.contains(next))
                    .then_some(next)
            });
            // Of equally short ways, it takes the one that keeps nearest to the straight line.
            here = open.min_by_key(|&next| (next - from).cross(to - from).length_squared()).unwrap_or(here);
            visit(here);
        }
    }
}
