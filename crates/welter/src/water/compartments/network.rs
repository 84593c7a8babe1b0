//! Moves water through the gaps between compartments for one tick.
//!
//! A gap passes water by Torricelli's law, summed over its height. A wide door would level two rooms many times over in one tick, and a
//! full compartment has no level to give. So each flow is made linear in its heads, and the heads at the end of the tick are solved for.
//! What leaves one compartment is added to the other, so no water is lost or made.

use super::space::Space;
use crate::base::clear_and_reserve;

/// The discharge coefficient of a sharp-edged hole.
const DISCHARGE: f32 = 0.6;
const GRAVITY: f32 = 9.81;
/// A flow is made linear over at least this many metres of head, or the second number out of a full compartment.
const LEAST_HEAD: [f32; 2] = [1.0e-4, 0.01];
/// A surface counts as at least this share of its compartment's mean section, and that of a full one as the second.
const LEAST_AREA: [f64; 2] = [0.05, 1.0e-7];
const MAX_ITERATIONS: usize = 96;
/// No head is more than this many metres over its compartment.
const MAX_HEAD: f32 = 1.0e5;

/// One side of a gap.
#[derive(Clone, Copy, Debug)]
pub(super) enum Side {
    /// The compartment in this row.
    Inside(usize),
    /// An outer water that stands at this world Y, or the open air at `f32::MIN`.
    Outside(f32),
}

/// An upright rectangle that water can pass.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    pub row: usize,
    pub beyond: Side,
    pub width: f32,
    /// The world Y of its sill and of its lintel.
    pub edges: [f32; 2],
    /// The row of its opening, unless it is a part of a rim.
    pub fitting: Option<usize>,
    /// What it has let into `row`, in m³.
    pub passed: f32,
}

impl Gap {
    /// The flow from a higher level to a lower, in m³/s. Under the lower level it is an orifice, and over that a weir.
    fn flow(&self, high: f32, low: f32) -> f32 {
        let [sill, lintel] = self.edges;
        let (drowned, top) = (low.clamp(sill, lintel), high.clamp(sill, lintel));
        let [deep, shallow] = [drowned, top].map(|height| (high - height).max(0.0));
        // This is 2/3 (deep^1.5 - shallow^1.5), in a form that stays precise far under water.
        let mean = (deep + (deep * shallow).sqrt() + shallow) / (deep.sqrt() + shallow.sqrt()).max(1.0e-9);
        let orifice = (drowned - sill) * (high - low.max(sill)).max(0.0).sqrt();
        DISCHARGE * self.width * (2.0 * GRAVITY).sqrt() * (orifice + (top - drowned) * mean * (2.0 / 3.0))
    }
}

/// A gap through which water runs, from its first end to its second.
#[derive(Clone, Copy, Debug)]
struct Link {
    gap: usize,
    ends: [Option<usize>; 2],
    /// The flow for each metre of head, and the head now.
    conductance: f64,
    head: f64,
    /// Whether the water falls freely, so that the level at the second end does not matter.
    is_free: bool,
    group: usize,
}

impl Link {
    /// How much the flow grows if each compartment's head changes by `change`.
    fn gain(&self, change: impl Fn(usize) -> f64) -> f64 {
        let [from, to] = self.ends.map(|end| end.map_or(0.0, &change));
        self.conductance * if self.is_free { from } else { from - to }
    }
}

/// One compartment in the solve, whose unknown is the `rise` of its head.
#[derive(Clone, Copy, Debug, Default)]
struct Node {
    /// A node of the same group, or itself.
    parent: usize,
    storage: f64,
    diagonal: f64,
    rise: f64,
    /// The vectors of the conjugate gradient method.
    residual: f64,
    direction: f64,
    product: f64,
}

#[derive(Debug, Default)]
pub(super) struct Network {
    pub gaps: Vec<Gap>,
    links: Vec<Link>,
    nodes: Vec<Node>,
    members: Vec<usize>,
}

impl Network {
    /// Moves the water through the gaps for `step` seconds. Compartments that no running water joins are solved apart.
    pub fn flow(&mut self, spaces: &mut [Space], step: f32) {
        clear_and_reserve(&mut self.links, self.gaps.capacity());
        clear_and_reserve(&mut self.members, 2 * self.gaps.capacity());
        self.links.extend((0..self.gaps.len()).filter_map(|gap| link(&self.gaps, gap, spaces)));
        self.nodes.resize(spaces.len(), Node::default());
        let mut links = std::mem::take(&mut self.links);
        for row in links.iter().flat_map(|link| link.ends).flatten() {
            self.nodes[row].parent = row;
        }
        for link in &links {
            if let [Some(a), Some(b)] = link.ends.map(|end| end.map(|row| self.root(row))) {
                self.nodes[a.max(b)].parent = a.min(b);
            }
        }
        links.iter_mut().for_each(|link| link.group = self.root(self.gaps[link.gap].row));
        links.sort_unstable_by_key(|link| (link.group, link.gap));
        for group in links.chunk_by(|a, b| a.group == b.group) {
            self.members.clear();
            self.members.extend(group.iter().flat_map(|link| link.ends).flatten());
            self.members.sort_unstable();
            self.members.dedup();
            self.solve(group, spaces, f64::from(step));
            self.transfer(group, spaces, f64::from(step));
        }
        self.links = links;
    }

    fn root(&mut self, mut row: usize) -> usize {
        while self.nodes[row].parent != row {
            self.nodes[row].parent = self.nodes[self.nodes[row].parent].parent;
            row = self.nodes[row].parent;
        }
        row
    }

    /// Finds each member's rise, at which what it stores equals what flows in. The matrix is symmetric and positive definite, so the
    /// conjugate gradient method solves it, here with Jacobi's preconditioner.
    fn solve(&mut self, links: &[Link], spaces: &[Space], step: f64) {
        let (nodes, members) = (&mut self.nodes, &self.members);
        for &row in members {
            let (space, flood) = (&spaces[row], &spaces[row].flood);
            let section = f64::from(space.capacity() / (space.span[1] - space.span[0]));
            let storage =
                f64::from(flood.area).max(LEAST_AREA[usize::from(flood.is_pressed)] * section) / step;
            let residual = if flood.is_pressed { -space.room() / step } else { 0.0 };
            nodes[row] =
                Node { parent: nodes[row].parent, storage, diagonal: storage, residual, ..Node::default() };
        }
        for link in links {
            for (end, sign) in link.ends.into_iter().zip([-1.0, 1.0]) {
                let Some(node) = end.map(|row| &mut nodes[row]) else { continue };
                node.residual += sign * link.conductance * link.head;
                node.diagonal += if link.is_free && sign > 0.0 { 0.0 } else { link.conductance };
            }
        }
        let measure = |nodes: &[Node]| {
            members
                .iter()
                .map(|&row| &nodes[row])
                .map(|it| it.residual * it.residual / it.diagonal)
                .sum::<f64>()
        };
        let (first, mut last) = (measure(nodes), f64::INFINITY);
        for _ in 0..MAX_ITERATIONS.min(2 * members.len()) {
            let error = measure(nodes);
            if error <= 1.0e-14 * first {
                break;
            }
            for &row in members {
                let node = &mut nodes[row];
                node.direction = node.residual / node.diagonal + node.direction * (error / last);
                node.product = node.storage * node.direction;
            }
            for link in links {
                let gain = link.gain(|row| nodes[row].direction);
                link.ends[0].into_iter().for_each(|row| nodes[row].product += gain);
                link.ends[1].into_iter().filter(|_| !link.is_free).for_each(|row| nodes[row].product -= gain);
            }
            let length = error
                / members
                    .iter()
                    .map(|&row| nodes[row].direction * nodes[row].product)
                    .sum::<f64>()
                    .max(1.0e-300);
            for &row in members {
                let node = &mut nodes[row];
                (node.rise, node.residual) =
                    (node.rise + length * node.direction, node.residual - length * node.product);
            }
            last = error;
        }
    }

    fn transfer(&mut self, links: &[Link], spaces: &mut [Space], step: f64) {
        for link in links {
            let flow = link.conductance * link.head + link.gain(|row| self.nodes[row].rise);
            let [from, to] = if flow < 0.0 { [link.ends[1], link.ends[0]] } else { link.ends };
            let mut volume = if flow < 0.0 && link.is_free { 0.0 } else { flow.abs() * step };
            volume = from.map_or(volume, |row| volume.min(spaces[row].flood.volume));
            // A compartment that fills up in this tick takes only what fits, and is under pressure from the next.
            if let Some(space) = to.map(|row| &spaces[row]).filter(|space| !space.flood.is_pressed) {
                volume = volume.min(space.room().max(0.0));
            }
            from.into_iter().for_each(|row| spaces[row].add(-volume));
            to.into_iter().for_each(|row| spaces[row].add(volume));
            let gap = &mut self.gaps[link.gap];
            gap.passed = (if to == Some(gap.row) { volume } else { -volume }) as f32;
        }
        for &row in &self.members {
            let (rise, space) = (self.nodes[row].rise as f32, &mut spaces[row]);
            let is_full = space.room() <= 1.0e-9 * f64::from(space.capacity());
            if space.flood.is_pressed {
                space.flood.height = (space.flood.height + rise).min(MAX_HEAD);
                space.flood.is_pressed = space.flood.height >= space.span[1];
            } else if is_full && rise > 0.0 {
                (space.flood.is_pressed, space.flood.height) = (true, space.span[1]);
            }
        }
    }
}

/// Makes a gap's flow linear in its heads, unless no water reaches it.
fn link(gaps: &[Gap], index: usize, spaces: &[Space]) -> Option<Link> {
    let gap = &gaps[index];
    let inside = |row: usize| (Some(row), spaces[row].head());
    let other = match gap.beyond {
        Side::Inside(row) => inside(row),
        Side::Outside(level) => (None, level),
    };
    let [(from, high), (to, low)] =
        if other.1 > spaces[gap.row].head() { [other, inside(gap.row)] } else { [inside(gap.row), other] };
    let is_pressed = from.is_some_and(|row| spaces[row].flood.is_pressed);
    let (sill, least) = (gap.edges[0], LEAST_HEAD[usize::from(is_pressed && low <= gap.edges[0])]);
    if from.is_some_and(|row| spaces[row].flood.volume <= 0.0)
        || high <= sill - if is_pressed { least } else { 0.0 }
    {
        return None;
    }
    // The gap's own heights count from its sill, which keeps a small head precise high up in the world.
    let (base, local) = ((low - sill).max(0.0), Gap { edges: [0.0, gap.edges[1] - sill], ..*gap });
    let head = high - low.max(sill);
    let span = head.max(least.max(1.0e-5 * base));
    let conductance = f64::from(local.flow(base + span, base) / span);
    // A full compartment backs water up to a gap that is over its top, so there the fall is not free.
    if low <= sill && to.is_some_and(|row| spaces[row].flood.is_pressed) {
        let (drop, fall) = (f64::from(high - low), f64::from(span + sill - low));
        let conductance = conductance * f64::from(span) / fall;
        return Some(Link {
            gap: index,
            ends: [from, to],
            conductance,
            head: drop,
            is_free: false,
            group: 0,
        });
    }
    Some(Link {
        gap: index,
        ends: [from, to],
        conductance,
        head: f64::from(head),
        is_free: low <= sill,
        group: 0,
    })
}
