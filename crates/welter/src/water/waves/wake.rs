//! The track that one vessel has sailed, from which its wake follows.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::kelvin::{KelvinSource, MOST_GAIN};
use super::sea_state::WAVE_GRAVITY;
use crate::base::{Id, MAX_SAVED_DISTANCE, Result, check_count, check_range, check_vector};
use crate::geometry::Bounds;
use crate::math::{Checksum, Hashable};

/// A wake's slope, in rise per metre, is taken to stay under this.
pub(super) const WAKE_SLOPE: f32 = 0.6;
/// A track gets a new node after the first number of seconds if its vessel has turned or changed its speed, and always after the second.
const NODE_SECONDS: [f32; 2] = [0.5, 3.0];
/// That is once the velocity differs by this share of the speed.
const NODE_CHANGE: f32 = 0.2;
/// A track's ends fade over this many seconds of sailing, and a pause of twice as long breaks it.
const END_SECONDS: f32 = 1.0;
/// This many of the oldest nodes fade out when a track is full.
const FADING_NODES: f32 = 16.0;
/// The waves last this many seconds.
const WAVE_SECONDS: f32 = 40.0;
/// The waves' scale, as a share of the cube root of the displaced volume, behind a vessel that is fast for its length.
const HEIGHT: f32 = 0.2;
/// A vessel starts a wake once its waves are this many metres high. No wake is made at under or over these speeds, in m/s.
const LEAST_RISE: f32 = 0.005;
const SPEEDS: std::ops::RangeInclusive<f32> = 0.5..=100.0;

/// A vessel under way, in one tick. Pairs are world X and Z.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(in crate::water) struct WakeSource {
    /// Its leading end, and its velocity without the current.
    pub position: Vec2,
    pub velocity: Vec2,
    /// The volume that it displaces, in m³.
    pub volume: f32,
    pub length: f32,
    pub beam: f32,
}

impl WakeSource {
    fn kelvin(&self, age: f32, gaps: [f32; 2], fade: f32) -> KelvinSource<f32> {
        let (direction, speed) = self.velocity.normalize_and_length();
        let froude_squared = speed * speed / (WAVE_GRAVITY * self.length);
        let amplitude = fade * HEIGHT * libm::cbrtf(self.volume) * froude_squared / (froude_squared + 0.25);
        KelvinSource {
            direction: direction.to_array(),
            speed,
            age,
            gaps,
            amplitude,
            length: self.length,
            beam: self.beam,
        }
    }

    /// Whether it is sound, and makes waves that can be seen.
    pub fn makes_waves(&self) -> bool {
        let is_high = |it: KelvinSource<f32>| {
            let longest = WAVE_GRAVITY / (it.speed * it.speed);
            it.amplitude * it.response(longest).max(it.response(4.0 * longest)) >= LEAST_RISE
        };
        self.check().is_ok() && is_high(self.kelvin(0.0, [END_SECONDS; 2], 1.0))
    }

    fn check(&self) -> Result<()> {
        check_vector("wake", self.position.extend(0.0), MAX_SAVED_DISTANCE)?;
        check_range("wake", self.velocity.length(), SPEEDS).and(check_range(
            "wake",
            self.volume,
            0.0..=1.0e9,
        ))?;
        [self.length, self.beam].into_iter().try_for_each(|size| check_range("wake", size, 0.01..=1.0e5))
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Node {
    source: WakeSource,
    /// The water's own time when the vessel was there.
    seconds: f64,
    /// Whether the track runs on to it from the node before.
    is_joined: bool,
    /// The scale of its waves when they are new. It follows from the source.
    #[serde(skip)]
    amplitude: f32,
}

impl Node {
    fn new(source: WakeSource, seconds: f64, is_joined: bool) -> Self {
        Self { source, seconds, is_joined, amplitude: source.kelvin(0.0, [END_SECONDS; 2], 1.0).amplitude }
    }
}

/// One place on a [`Wake`]'s track, at one moment. Pairs are world X and Z.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WakeNode {
    /// Where the water is now that the bow passed here, and the same for the node before.
    pub positions: [Vec2; 2],
    /// The vessel's unit direction then.
    pub direction: Vec2,
    /// Its speed through the water then, in m/s.
    pub speed: f32,
    /// The seconds since then.
    pub age: f32,
    /// The seconds between this node and those before and after it.
    pub gaps: [f32; 2],
    /// The scale of its waves, in metres.
    pub amplitude: f32,
    /// The hull's length, in metres.
    pub length: f32,
    /// The hull's beam, in metres.
    pub beam: f32,
    /// What is left of the node, from 1 when it is new to 0 when it goes.
    pub remaining: f32,
}

impl WakeNode {
    #[inline]
    pub(super) fn kelvin(&self) -> KelvinSource<f32> {
        let Self { speed, age, gaps, amplitude, length, beam, .. } = *self;
        KelvinSource { direction: self.direction.to_array(), speed, age, gaps, amplitude, length, beam }
    }

    /// The ring that its waves lie in: the centre, the radius and half the width.
    #[inline]
    pub fn ring(&self) -> (Vec2, f32, f32) {
        let [radius, width] = self.kelvin().ring();
        (self.positions[0] + self.direction * radius, radius, width)
    }
}

/// The wake of one vessel on one water. Its waves are a part of that water's [`Surface`](super::Surface).
#[derive(Clone, Debug)]
#[doc(alias("Kelvin", "bow wave"))]
pub struct Wake {
    pub(super) body: Id,
    /// The oldest comes first. The last follows the vessel.
    nodes: SmallVec<[Node; Self::MAX_NODES]>,
    /// The ground plan of its waves in this tick, and a bound on their height.
    pub(super) footprint: Bounds,
    pub(super) reach: f32,
}

#[derive(Serialize, Deserialize)]
pub(in crate::water) struct SavedWake {
    body: Id,
    nodes: Vec<Node>,
}

impl Wake {
    /// The most nodes that a track has.
    pub const MAX_NODES: usize = 64;
    /// A track lasts this many seconds.
    pub const SECONDS: f32 = 100.0;

    pub(super) fn new(body: Id) -> Self {
        Self { body, nodes: SmallVec::new(), footprint: Bounds::EMPTY, reach: 0.0 }
    }

    /// The vessel that made it, which may have been removed since.
    pub fn body(&self) -> Id {
        self.body
    }

    /// Its nodes at a time of its water's own, the oldest first. They drift with the `current`.
    #[inline]
    pub fn nodes(&self, seconds: f64, current: Vec2) -> impl Iterator<Item = WakeNode> {
        let age = move |node: &Node| (seconds - node.seconds) as f32;
        let place = move |node: &Node| node.source.position + current * age(node);
        let gap = |a: &Node, b: &Node| ((b.seconds - a.seconds) as f32).max(1.0e-3);
        self.nodes.iter().enumerate().map(move |(index, node)| {
            let before = index.checked_sub(1).map(|it| &self.nodes[it]).filter(|_| node.is_joined);
            let after = self.nodes.get(index + 1).filter(|next| next.is_joined);
            let rank = ((Self::MAX_NODES + index - self.nodes.len()) as f32 / FADING_NODES).min(1.0);
            let left = |life: f32| (1.0 - age(node) / life).clamp(0.0, 1.0);
            let (direction, speed) = node.source.velocity.normalize_and_length();
            WakeNode {
                positions: [place(node), place(before.unwrap_or(node))],
                direction,
                speed,
                age: age(node),
                gaps: [
                    before.map_or(END_SECONDS, |it| gap(it, node)),
                    after.map_or(END_SECONDS, |it| gap(node, it)),
                ],
                amplitude: node.amplitude * rank * left(WAVE_SECONDS),
                length: node.source.length,
                beam: node.source.beam,
                remaining: rank * left(Self::SECONDS),
            }
        })
    }

    /// Brings the track's end to where its vessel is.
    pub(super) fn extend(&mut self, source: WakeSource, seconds: f64, current: Vec2) {
        let is_joined = self.nodes.last().is_some_and(|last| {
            let pause = (seconds - last.seconds) as f32;
            let expected = last.source.position + (last.source.velocity + current) * pause;
            pause <= 2.0 * END_SECONDS && expected.distance(source.position) < source.length + 2.0
        });
        if let [.., fixed, last] = &self.nodes[..]
            && is_joined
            && last.is_joined
        {
            let (gap, velocity) = ((last.seconds - fixed.seconds) as f32, fixed.source.velocity);
            let has_changed = velocity.distance(last.source.velocity) > NODE_CHANGE * velocity.length();
            if gap < NODE_SECONDS[usize::from(!has_changed)] {
                self.nodes.pop();
            }
        }
        if self.nodes.len() == Self::MAX_NODES {
            self.nodes.remove(0);
        }
        self.nodes.push(Node::new(source, seconds, is_joined));
    }

    /// Drops the nodes that are gone by a time or lie well after it, and says whether any is left.
    pub(super) fn age_to(&mut self, seconds: f64) -> bool {
        self.nodes.retain(|node| (-END_SECONDS..Self::SECONDS).contains(&((seconds - node.seconds) as f32)));
        !self.nodes.is_empty()
    }

    /// Finds the footprint and the reach at a time.
    pub(super) fn measure(&mut self, seconds: f64, current: Vec2) {
        let (mut footprint, mut highest) = (Bounds::EMPTY, 0.0_f32);
        for node in self.nodes(seconds, current).filter(|node| node.amplitude > 0.0) {
            let (center, radius, width) = node.ring();
            footprint = footprint
                .union(Bounds::around(Vec3::new(center.x, 0.0, center.y), Vec3::splat(radius.abs() + width)));
            highest = highest.max(node.amplitude);
        }
        self.footprint = if highest > 0.0 { footprint.padded().flattened() } else { Bounds::EMPTY };
        self.reach = MOST_GAIN * highest;
    }

    pub(super) fn shift_origin(&mut self, shift: Vec2) {
        self.nodes.iter_mut().for_each(|node| node.source.position -= shift);
    }

    pub(in crate::water) fn saved(&self) -> SavedWake {
        SavedWake { body: self.body, nodes: self.nodes.to_vec() }
    }
}

impl SavedWake {
    pub(super) fn into_live(self) -> Result<Wake> {
        check_count("wake", self.nodes.len(), 1..=Wake::MAX_NODES)?;
        let live = |Node { source, seconds, is_joined, .. }| {
            source.check().and(check_range("seconds", seconds as f32, -1.0e15..=1.0e15))?;
            Ok(Node::new(source, seconds, is_joined))
        };
        Ok(Wake { nodes: self.nodes.into_iter().map(live).collect::<Result<_>>()?, ..Wake::new(self.body) })
    }
}

impl Hashable for Wake {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.body);
        for Node { source, seconds, is_joined, .. } in &self.nodes {
            sum.add((
                ([source.position, source.velocity], [source.volume, source.length, source.beam]),
                (*seconds, *is_joined),
            ));
        }
    }
}
