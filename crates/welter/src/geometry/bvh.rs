//! A bounding volume hierarchy over numbered boxes, which proposes the candidates for an exact test. It is an
//! R-tree (Guttman, 1984) whose nodes test eight boxes at once.
//!
//! The tree's layout depends on the history of its changes, so no result may depend on the order in which it
//! offers boxes.

#![expect(clippy::disallowed_types, reason = "lanes only propose candidates")]

use glam::{Mat3, Vec3, Vec4};

use super::Bounds;
use crate::base::clone_in_place;

const WIDTH: usize = 8;
const NO_NODE: u32 = u32::MAX;
const NO_BOXES: [Bounds4; WIDTH / 4] = [Bounds4 { low: [Vec4::MAX; 3], high: [Vec4::MIN; 3] }; WIDTH / 4];

/// Four boxes, stored by axis so that SIMD tests them together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds4 {
    pub low: [Vec4; 3],
    pub high: [Vec4; 3],
}

impl Bounds4 {
    #[inline]
    pub fn from_fn(bounds_of: impl Fn(usize) -> Bounds) -> Self {
        let boxes = [bounds_of(0), bounds_of(1), bounds_of(2), bounds_of(3)];
        let by_axis = |[a, b, c, d]: [Vec3; 4]| {
            [Vec4::new(a.x, b.x, c.x, d.x), Vec4::new(a.y, b.y, c.y, d.y), Vec4::new(a.z, b.z, c.z, d.z)]
        };
        Self { low: by_axis(boxes.map(|it| it.low)), high: by_axis(boxes.map(|it| it.high)) }
    }

    /// Boxes that hold these after the map `p ↦ basis p + origin`, with room for its rounding.
    #[inline]
    pub fn mapped(&self, basis: &Mat3, origin: Vec3) -> Self {
        let mut boxes = *self;
        for axis in 0..3 {
            let (mut center, mut half) =
                (Vec4::splat(origin[axis]), Vec4::splat(1.0e-6 * origin[axis].abs()));
            for (from, weight) in basis.row(axis).to_array().into_iter().enumerate() {
                let (low, high) = (self.low[from], self.high[from]);
                center += (low + high) * (0.5 * weight);
                half += ((high - low) * 0.5 + (low.abs() + high.abs()) * 1.0e-6) * weight.abs();
            }
            (boxes.low[axis], boxes.high[axis]) = (center - half, center + half);
        }
        boxes
    }

    #[inline]
    fn get(&self, lane: usize) -> Bounds {
        let corner = |[x, y, z]: &[Vec4; 3]| Vec3::new(x[lane], y[lane], z[lane]);
        Bounds { low: corner(&self.low), high: corner(&self.high) }
    }
}

/// A region to search the tree with.
pub(crate) trait BvhQuery {
    /// Gives one bit for each of four boxes, which is set if the region may touch that box.
    fn overlap_mask(&self, boxes: &Bounds4) -> u32;

    /// Offers the number of each box that the region may touch, until `visit` gives true. It returns whether that happened.
    /// There are at most eight boxes, and only those whose bits are set in `lanes` count.
    #[inline]
    fn any_box<const N: usize>(
        &self,
        boxes: &[Bounds4; N],
        lanes: u32,
        mut visit: impl FnMut(usize) -> bool,
    ) -> bool {
        let mut mask = (0..N).fold(0, |mask, n| mask | self.overlap_mask(&boxes[n]) << (4 * n)) & lanes;
        while mask != 0 {
            if visit(mask.trailing_zeros() as usize % WIDTH) {
                return true;
            }
            mask &= mask - 1;
        }
        false
    }
}

impl BvhQuery for Bounds {
    #[inline]
    fn overlap_mask(&self, boxes: &Bounds4) -> u32 {
        let meets = |axis: usize| {
            boxes.low[axis].cmple(Vec4::splat(self.high[axis]))
                & boxes.high[axis].cmpge(Vec4::splat(self.low[axis]))
        };
        (meets(0) & meets(1) & meets(2)).bitmask()
    }
}

impl<F: Fn(Bounds) -> bool> BvhQuery for F {
    #[inline]
    fn overlap_mask(&self, boxes: &Bounds4) -> u32 {
        let is_met = |bounds: Bounds| bounds.low.x <= bounds.high.x && self(bounds);
        (0..4).map(|lane| u32::from(is_met(boxes.get(lane))) << lane).sum()
    }
}

/// An entry of a node, with its box. The number is an item's in a leaf, and a node's otherwise.
pub(crate) type Child = (u32, Bounds);

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Node {
    /// A lane that is not in use has an empty box.
    boxes: [Bounds4; WIDTH / 4],
    children: [u32; WIDTH],
    parent: u32,
    count: u8,
    is_leaf: bool,
}

impl Node {
    #[inline]
    fn get(&self, lane: usize) -> Child {
        (self.children[lane], self.boxes[lane / 4].get(lane % 4))
    }

    #[inline]
    fn set(&mut self, lane: usize, (child, bounds): Child) {
        self.children[lane] = child;
        for axis in 0..3 {
            self.boxes[lane / 4].low[axis][lane % 4] = bounds.low[axis];
            self.boxes[lane / 4].high[axis][lane % 4] = bounds.high[axis];
        }
    }

    fn bounds(&self) -> Bounds {
        let [a, b] = &self.boxes;
        let low = |axis: usize| a.low[axis].min(b.low[axis]).min_element();
        let high = |axis: usize| a.high[axis].max(b.high[axis]).max_element();
        Bounds { low: Vec3::new(low(0), low(1), low(2)), high: Vec3::new(high(0), high(1), high(2)) }
    }

    /// The child that is cheapest for a box to join, with that cost.
    fn child_for(&self, bounds: Bounds) -> (f32, u32) {
        // The cost is how much the sum of the child's sides grows, and a little for its size. Unlike an area, that sum tells a
        // line from a point.
        let mut costs = [0.0; WIDTH];
        for (four, costs) in self.boxes.iter().zip(costs.chunks_mut(4)) {
            let cost = |axis: usize| {
                let (low, high) = (four.low[axis], four.high[axis]);
                let (below, above) = (low - bounds.low[axis], bounds.high[axis] - high);
                below.max(Vec4::ZERO) + above.max(Vec4::ZERO) + 0.01 * (high - low)
            };
            (cost(0) + cost(1) + cost(2)).write_to_slice(costs);
        }
        let best =
            (1..self.count.into()).fold(0, |best, lane| if costs[lane] < costs[best] { lane } else { best });
        (costs[best], self.children[best])
    }

    fn lane_of(&self, child: u32) -> usize {
        self.children.iter().position(|&other| other == child).expect("a child's parent lists it")
    }
}

#[derive(Debug, Default)]
pub(crate) struct Bvh {
    nodes: Vec<Node>,
    root: Option<u32>,
    /// The first unused node. The `parent` of an unused node is the next unused one.
    spare: Option<u32>,
    leaf_of: Vec<u32>,
}

clone_in_place!(Bvh { nodes, root, spare, leaf_of });

impl Bvh {
    pub fn new(boxes: impl Iterator<Item = (usize, Bounds)>) -> Self {
        let mut items: Vec<Child> = boxes.map(|(index, bounds)| (index as u32, bounds)).collect();
        let mut bvh = Self::default();
        bvh.refill(&mut items);
        bvh.shrink_to_fit();
        bvh
    }

    pub fn shrink_to_fit(&mut self) {
        self.nodes.shrink_to_fit();
    }

    /// Builds the tree anew from these boxes, in the memory that it has.
    pub fn refill(&mut self, items: &mut [Child]) {
        self.nodes.clear();
        self.leaf_of.clear();
        self.leaf_of.resize(items.iter().map(|item| item.0 as usize + 1).max().unwrap_or(0), NO_NODE);
        self.spare = None;
        self.root = (!items.is_empty()).then(|| self.build(items).0);
    }

    /// Gives each box new bounds, and leaves the tree's shape as it is.
    pub fn move_all(&mut self, mut bounds_of: impl FnMut(usize) -> Bounds) {
        self.root.into_iter().for_each(|root| _ = self.refit_under(root as usize, &mut bounds_of));
    }

    fn refit_under(&mut self, node: usize, bounds_of: &mut impl FnMut(usize) -> Bounds) -> Bounds {
        let Node { children, count, is_leaf, .. } = self.nodes[node];
        for (lane, &child) in children[..count.into()].iter().enumerate() {
            let bounds =
                if is_leaf { bounds_of(child as usize) } else { self.refit_under(child as usize, bounds_of) };
            self.nodes[node].set(lane, (child, bounds));
        }
        self.nodes[node].bounds()
    }

    /// Makes room for this many boxes.
    pub fn reserve(&mut self, count: usize) {
        self.leaf_of.reserve(count.saturating_sub(self.leaf_of.len()));
        // Nodes are seldom under a third full, so with this much room a moving item causes no allocation.
        self.nodes.reserve((count / 2 + WIDTH).saturating_sub(self.nodes.len()));
    }

    /// The box around all others, unless the tree is empty.
    pub fn bounds(&self) -> Option<Bounds> {
        self.root.map(|root| self.nodes[root as usize].bounds())
    }

    /// The box with this number.
    pub fn get(&self, index: usize) -> Bounds {
        let leaf = &self.nodes[self.leaf_of[index] as usize];
        leaf.get(leaf.lane_of(index as u32)).1
    }

    /// The number of the box that a new one would enlarge least. One descent alone can miss that by far, where nodes overlap.
    pub fn closest(&self, bounds: Bounds) -> Option<usize> {
        let mut best = self.nodes[self.leaf_for(self.root?, bounds) as usize].child_for(bounds);
        self.find_closer(self.root?, bounds, &mut best);
        Some(best.1 as usize)
    }

    fn find_closer(&self, node: u32, bounds: Bounds, best: &mut (f32, u32)) {
        let Node { boxes, children, count, is_leaf, .. } = &self.nodes[node as usize];
        if *is_leaf {
            let own = self.nodes[node as usize].child_for(bounds);
            *best = if own.0 < best.0 { own } else { *best };
        } else {
            // No box grows by less than its distance from the new one.
            bounds.grown(best.0).any_box(boxes, (1 << count) - 1, |lane| {
                self.find_closer(children[lane], bounds, best);
                false
            });
        }
    }

    fn leaf_for(&self, mut node: u32, bounds: Bounds) -> u32 {
        while !self.nodes[node as usize].is_leaf {
            node = self.nodes[node as usize].child_for(bounds).1;
        }
        node
    }

    /// Builds a tree whose items are runs of `run` boxes that lie close together, which takes that many times less memory. It
    /// also gives the boxes' numbers, run after run.
    pub fn of_runs(boxes: impl Iterator<Item = Bounds>, run: usize) -> (Self, Vec<u32>) {
        let mut items: Vec<Child> = (0..).zip(boxes).collect();
        if run > 1 {
            group(&mut items, run);
        }
        let around = |run: &[Child]| run.iter().fold(Bounds::EMPTY, |all, item| all.union(item.1));
        (Self::new(items.chunks(run).map(around).enumerate()), items.iter().map(|item| item.0).collect())
    }

    /// Builds a subtree from the top down, filling every node but the last of each level.
    fn build(&mut self, items: &mut [Child]) -> Child {
        if items.len() <= WIDTH {
            return self.add_node(items, true);
        }
        let share = WIDTH.pow((items.len() - 1).ilog(WIDTH));
        group(items, share);
        let (mut children, count) = ([(0, Bounds::EMPTY); WIDTH], items.len().div_ceil(share));
        children.iter_mut().zip(items.chunks_mut(share)).for_each(|(child, part)| *child = self.build(part));
        self.add_node(&children[..count], false)
    }

    fn add_node(&mut self, children: &[Child], is_leaf: bool) -> Child {
        let empty = Node { boxes: NO_BOXES, children: [0; WIDTH], parent: NO_NODE, count: 0, is_leaf };
        let node = self.spare.unwrap_or(self.nodes.len() as u32);
        match self.nodes.get_mut(node as usize) {
            Some(spare) => {
                self.spare = Some(std::mem::replace(spare, empty).parent).filter(|&next| next != NO_NODE)
            }
            None => self.nodes.push(empty),
        }
        children.iter().for_each(|&child| self.adopt(node, child));
        (node, self.nodes[node as usize].bounds())
    }

    /// Frees a node, and gives its parent.
    fn drop_node(&mut self, node: u32) -> u32 {
        std::mem::replace(&mut self.nodes[node as usize].parent, self.spare.replace(node).unwrap_or(NO_NODE))
    }

    fn adopt(&mut self, node: u32, child: Child) {
        let parent = &mut self.nodes[node as usize];
        parent.set(parent.count.into(), child);
        parent.count += 1;
        if parent.is_leaf {
            self.leaf_of[child.0 as usize] = node;
        } else {
            self.nodes[child.0 as usize].parent = node;
        }
    }

    /// Updates the boxes that a node's ancestors hold, as far up as they change.
    fn refit(&mut self, mut node: u32) {
        while self.root != Some(node) {
            let (parent, bounds) = (self.nodes[node as usize].parent, self.nodes[node as usize].bounds());
            let above = &mut self.nodes[parent as usize];
            let lane = above.lane_of(node);
            if above.get(lane).1 == bounds {
                return;
            }
            above.set(lane, (node, bounds));
            node = parent;
        }
    }

    pub fn insert(&mut self, index: usize, bounds: Bounds) {
        self.leaf_of.resize(self.leaf_of.len().max(index + 1), NO_NODE);
        self.reserve(self.leaf_of.len());
        match self.root {
            Some(root) => self.insert_in(self.leaf_for(root, bounds), (index as u32, bounds)),
            None => self.root = Some(self.add_node(&[(index as u32, bounds)], true).0),
        }
    }

    /// Adds a child to a node. A full node is split in two, and the new half is added to its parent in turn.
    fn insert_in(&mut self, node: u32, child: Child) {
        let old = self.nodes[node as usize];
        if usize::from(old.count) < WIDTH {
            self.adopt(node, child);
            return self.refit(node);
        }
        let mut all: [Child; WIDTH + 1] = std::array::from_fn(|n| if n < WIDTH { old.get(n) } else { child });
        let (kept, moved) = halve(&mut all, WIDTH / 2);
        self.nodes[node as usize] = Node { boxes: NO_BOXES, count: 0, ..old };
        kept.iter().for_each(|&child| self.adopt(node, child));
        self.refit(node);
        let sibling = self.add_node(moved, old.is_leaf);
        if self.root == Some(node) {
            self.root = Some(self.add_node(&[(node, self.nodes[node as usize].bounds()), sibling], false).0);
        } else {
            self.insert_in(old.parent, sibling);
        }
    }

    pub fn remove(&mut self, index: usize) {
        let (mut node, mut child) = (self.leaf_of[index], index as u32);
        // A node that would be left empty is removed from its parent in turn.
        while self.nodes[node as usize].count == 1 {
            if self.root == Some(node) {
                self.nodes.clear();
                (self.root, self.spare) = (None, None);
                return;
            }
            (node, child) = (self.drop_node(node), node);
        }
        let holder = &mut self.nodes[node as usize];
        holder.count -= 1;
        holder.set(holder.lane_of(child), holder.get(holder.count.into()));
        holder.set(holder.count.into(), (NO_NODE, Bounds::EMPTY));
        self.refit(node);
        // A root with only one child is replaced by that child.
        while let Some(root) = self.root
            && let Node { count: 1, is_leaf: false, children: [only, ..], .. } = self.nodes[root as usize]
        {
            self.drop_node(root);
            self.root = Some(only);
        }
    }

    /// Offers each box that `query` may touch, until `visit` gives true. It returns whether that happened.
    #[inline]
    pub fn any(&self, query: &impl BvhQuery, mut visit: impl FnMut(usize) -> bool) -> bool {
        self.root.is_some_and(|root| self.any_under(root, query, &mut visit))
    }

    fn any_under(&self, node: u32, query: &impl BvhQuery, visit: &mut impl FnMut(usize) -> bool) -> bool {
        let Node { boxes, children, count, is_leaf, .. } = &self.nodes[node as usize];
        query.any_box(
            boxes,
            (1 << count) - 1,
            #[inline(always)]
            |lane| {
                if *is_leaf {
                    visit(children[lane] as usize)
                } else {
                    self.any_under(children[lane], query, visit)
                }
            },
        )
    }
}

/// Splits boxes at the `count`th along the axis on which their centres spread most.
fn halve(items: &mut [Child], count: usize) -> (&mut [Child], &mut [Child]) {
    let centers = items.iter().map(|item| Bounds::around(item.1.center(), Vec3::ZERO));
    let axis = centers.fold(Bounds::EMPTY, Bounds::union).half().max_position();
    let place = |(_, bounds): &Child| bounds.low[axis] + bounds.high[axis];
    items.select_nth_unstable_by(count, |a, b| place(a).total_cmp(&place(b)));
    items.split_at_mut(count)
}

/// Orders boxes so that each run of `share` lies close together.
pub(super) fn group(items: &mut [Child], share: usize) {
    if items.len() > share {
        let (low, high) = halve(items, items.len().div_ceil(share) / 2 * share);
        group(low, share);
        group(high, share);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random;

    #[test]
    fn it_offers_what_a_scan_finds_while_boxes_come_move_and_go() {
        let place = |n: u32| Vec3::from([0_u32, 1, 2].map(|axis| 100.0 * random([n, axis])));
        let some_box = |n: u32| Bounds::around(place(n), Vec3::splat(0.3 / (0.02 + random(n))));
        let mut boxes: Vec<_> = (0..700).map(|n| (n % 5 > 0).then(|| some_box(n))).collect();
        let mut bvh = Bvh::new(boxes.iter().enumerate().filter_map(|(n, it)| Some((n, (*it)?))));
        let mut was_empty = false;
        for turn in 1000..60_000_u32 {
            let slot = (700.0 * random([turn, 7])) as usize;
            boxes[slot].take().inspect(|_| bvh.remove(slot));
            if !(20_000..30_000).contains(&turn) {
                bvh.insert(slot, *boxes[slot].insert(some_box(turn)));
            }
            was_empty |= bvh.root.is_none();
            if turn % 20 == 0 {
                let (area, mut found) = (Bounds::around(place(!turn), Vec3::splat(12.0)), Vec::new());
                bvh.any(&area, |slot| (found.push(slot), false).1);
                found.sort_unstable();
                let scanned = (0..700).filter(|&slot| boxes[slot].is_some_and(|it| it.overlaps(area)));
                assert_eq!(found, scanned.collect::<Vec<_>>());
            }
        }
        assert!(was_empty && bvh.nodes.len() < 350, "{} nodes", bvh.nodes.len());
    }
}
