//! A sparse octree over the blocks of a grid, which heightfields and voxels keep their cells in.
//!
//! A node never changes. An edit makes new nodes on the path to its block and shares all others with the tree
//! as it was, so it costs what it touches, and so does finding where two versions differ. A branch has at least
//! two children, which makes the layout depend only on which blocks there are.

use std::sync::Arc;

use glam::UVec3;

use super::{Bounds, Bounds4, BvhQuery};

/// What a [`BlockTree`] needs to know of a block. Each is asked once, when the block is put in.
pub(super) trait Block {
    /// The box around the block's contents, in the grid's frame.
    fn bounds(&self) -> Bounds;

    /// A digest of the block's place and contents.
    fn digest(&self) -> u64;
}

pub(super) struct BlockTree<B>(Option<Arc<Node<B>>>);

struct Node<B> {
    /// The Morton code of the node's first block.
    key: u64,
    /// The codes of the node's blocks differ only in this many of their lowest bits.
    shift: u32,
    bounds: Bounds,
    /// The sum of the blocks' digests.
    digest: u64,
    content: Content<B>,
}

enum Content<B> {
    Block(B),
    /// Two to eight children in the order of their codes, and their boxes.
    Branch(Vec<Arc<Node<B>>>, Box<[Bounds4; 2]>),
}

/// Interleaves the lowest 21 bits of each coordinate.
fn morton_code(place: UVec3) -> u64 {
    let bits = |bit: u32| u64::from(((place >> bit) & 1).dot(UVec3::new(1, 2, 4))) << (3 * bit);
    (0..21).map(bits).sum()
}

impl<B> Node<B> {
    fn covers(&self, key: u64) -> bool {
        key >> self.shift == self.key >> self.shift
    }

    fn children(&self) -> &[Arc<Self>] {
        if let Content::Branch(children, _) = &self.content { children } else { &[] }
    }

    fn block(&self) -> Option<&B> {
        if let Content::Block(block) = &self.content { Some(block) } else { None }
    }

    /// Makes one tree of several that do not overlap, and are in the order of their codes.
    fn join(nodes: &[Arc<Self>]) -> Option<Arc<Self>> {
        let [first, .., last] = nodes else { return nodes.first().cloned() };
        let octant_shift = (first.key ^ last.key).ilog2() / 3 * 3;
        let octants = nodes.chunk_by(|a, b| a.key >> octant_shift == b.key >> octant_shift);
        let children: Vec<_> = octants.filter_map(Self::join).collect();
        // A lane with no child repeats the last one's box, and is never visited.
        let bounds_of = |lane: usize| children[lane.min(children.len() - 1)].bounds;
        let boxes = Box::new([0, 4].map(|start| Bounds4::from_fn(|lane| bounds_of(start + lane))));
        Some(Arc::new(Self {
            key: first.key,
            shift: octant_shift + 3,
            bounds: children.iter().fold(Bounds::EMPTY, |all, child| all.union(child.bounds)),
            digest: children.iter().fold(0, |sum, child| child.digest.wrapping_add(sum)),
            content: Content::Branch(children, boxes),
        }))
    }

    /// Gives the tree in which the block at `key` is `new`, or is left out.
    fn with(self: &Arc<Self>, key: u64, new: Option<Arc<Self>>) -> Option<Arc<Self>> {
        let mut nodes = if self.covers(key) { self.children().to_vec() } else { vec![self.clone()] };
        match nodes.iter().position(|node| node.covers(key)) {
            Some(index) => {
                let changed = nodes.remove(index).with(key, new);
                nodes.extend(changed);
            }
            None => nodes.extend(new),
        }
        nodes.sort_unstable_by_key(|node| node.key);
        Self::join(&nodes)
    }

    /// Finds the node that covers `key` and has this `shift`.
    fn find(&self, key: u64, shift: u32) -> Option<&Self> {
        if self.shift <= shift {
            return Some(self).filter(|_| self.shift == shift && self.covers(key));
        }
        self.children().iter().find(|child| child.covers(key))?.find(key, shift)
    }

    fn any(&self, query: &impl BvhQuery, visit: &mut impl FnMut(&B, u64) -> bool) -> bool {
        match &self.content {
            Content::Block(block) => visit(block, self.digest),
            Content::Branch(children, boxes) => {
                let (lanes, visit_child) =
                    ((1 << children.len()) - 1, |lane: usize| children[lane].any(query, visit));
                if children.len() > 4 {
                    query.any_box(boxes, lanes, visit_child)
                } else {
                    query.any_box(std::array::from_ref(&boxes[0]), lanes, visit_child)
                }
            }
        }
    }

    fn visit_changes(&self, other: &BlockTree<B>, visit: &mut impl FnMut(&B, Option<&B>)) {
        let twin = other.0.as_ref().and_then(|root| root.find(self.key, self.shift));
        if twin.is_none_or(|twin| twin.digest != self.digest) {
            self.block().into_iter().for_each(|block| visit(block, twin.and_then(Self::block)));
            self.children().iter().for_each(|child| child.visit_changes(other, visit));
        }
    }
}

impl<B: Block> BlockTree<B> {
    /// Puts each block at its place, or removes the one there for `None`. No place may be given twice, and each
    /// coordinate must be under 2²¹.
    pub fn update(&mut self, blocks: impl IntoIterator<Item = (UVec3, Option<B>)>) {
        let nodes = blocks.into_iter().map(|(place, block)| {
            let key = morton_code(place);
            let node = |block: B| {
                let (bounds, digest) = (block.bounds(), block.digest());
                Arc::new(Node { key, shift: 0, bounds, digest, content: Content::Block(block) })
            };
            (key, block.map(node))
        });
        self.0 = if self.0.is_none() {
            let mut nodes: Vec<_> = nodes.filter_map(|(_, node)| node).collect();
            nodes.sort_unstable_by_key(|node| node.key);
            Node::join(&nodes)
        } else {
            nodes.fold(self.0.take(), |root, (key, new)| match root {
                Some(root) => root.with(key, new),
                None => new,
            })
        };
    }
}

impl<B> BlockTree<B> {
    pub const EMPTY: Self = Self(None);

    pub fn get(&self, place: UVec3) -> Option<&B> {
        self.0.as_ref()?.find(morton_code(place), 0)?.block()
    }

    /// The box around all blocks. With none, it is the origin.
    pub fn bounds(&self) -> Bounds {
        self.0.as_ref().map_or(Bounds::of(&[glam::Vec3::ZERO]), |root| root.bounds)
    }

    pub fn digest(&self) -> u64 {
        self.0.as_ref().map_or(0, |root| root.digest)
    }

    /// A digest of the blocks that `query` touches.
    pub fn digest_within(&self, query: &impl BvhQuery) -> u64 {
        let mut sum = 0_u64;
        let mut add = |_: &B, digest: u64| {
            sum = sum.wrapping_add(digest);
            false
        };
        self.0.iter().for_each(|root| _ = root.any(query, &mut add));
        sum
    }

    /// All blocks, in the order of their codes.
    pub fn blocks(&self) -> impl Iterator<Item = &B> {
        let mut pending: Vec<&Node<B>> = self.0.as_deref().into_iter().collect();
        let nodes = std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children().iter().rev().map(|child| &**child));
            Some(node)
        });
        nodes.filter_map(Node::block)
    }

    /// Offers each block that `query` may touch, until `visit` gives true. It returns whether that happened.
    pub fn any(&self, query: &impl BvhQuery, mut visit: impl FnMut(&B) -> bool) -> bool {
        self.0.as_ref().is_some_and(|root| root.any(query, &mut |block, _| visit(block)))
    }

    /// Visits each of this tree's blocks that `other` lacks or has differently, with the other's if there is one.
    pub fn visit_changes(&self, other: &Self, mut visit: impl FnMut(&B, Option<&B>)) {
        self.0.iter().for_each(|root| root.visit_changes(other, &mut visit));
    }
}

impl<B> Clone for BlockTree<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
