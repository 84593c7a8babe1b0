//! Makes room in a full pool of puffs, by merging those of a crowd that overlap most.
//!
//! Two puffs become one with the same smoke, the same middle and the same spread about it. A puff is dropped only where no two
//! are close enough to merge.

use glam::Vec3;

use super::Puff;
use crate::geometry::{Crowds, Member, Solids, kept_of};

/// A puff looks for its partner among this many that follow it along a space-filling curve.
const NEIGHBOURS: usize = 12;
/// Two puffs are never merged if their middles are farther apart than this many times the sum of their radii.
const MAX_GAP: f32 = 1.0;
/// Puffs of different sources may differ in colour, so merging them counts as this much worse.
const OTHER_SOURCE_COST: f32 = 0.5;

#[derive(Debug, Default)]
pub(super) struct PuffMerger {
    pub crowds: Crowds,
    /// Each puff's best merge: how much it would change the smoke, and the two puffs' indices.
    pairs: Vec<(f32, [usize; 2])>,
}

impl PuffMerger {
    /// Thins a list to leave room in a pool of this capacity, and gives how many puffs it has lost.
    pub fn make_room(
        &mut self,
        puffs: &mut Vec<Puff>,
        capacity: usize,
        solids: &Solids,
        wind: impl Fn(Vec3) -> Vec3,
    ) -> u64 {
        let Self { crowds, pairs } = self;
        let cells = std::cell::Cell::from_mut(&mut puffs[..]).as_slice_of_cells();
        crowds.visit(
            cells.iter().map(|puff| puff.get().position),
            kept_of(capacity),
            |crowd, mut surplus, is_removed| {
                let mut crowd = crowd;
                while surplus > 0 {
                    let puff = |member: &Member| cells[member.index].get();
                    crowd.iter_mut().for_each(|member| member.rank = curve_place(puff(member).position));
                    crowd.sort_unstable_by(|a, b| a.rank.total_cmp(&b.rank).then(a.index.cmp(&b.index)));
                    find_pairs(crowd, puff, pairs);
                    let before = surplus;
                    // Each puff is merged once in a round, since that changes what its other merges would cost.
                    for &(_, [a, b]) in pairs.iter().take(2 * surplus) {
                        let ([older, newer], is_free) = (
                            [crowd[a].index.min(crowd[b].index), crowd[a].index.max(crowd[b].index)],
                            crowd[a].rank >= 0.0 && crowd[b].rank >= 0.0,
                        );
                        if surplus > 0
                            && is_free
                            && let Some(both) = cells[older].get().merged(&cells[newer].get(), solids, &wind)
                        {
                            cells[older].set(both);
                            (is_removed[newer], crowd[a].rank, crowd[b].rank, surplus) =
                                (true, -1.0, -1.0, surplus - 1);
                        }
                    }
                    crowd.sort_unstable_by_key(|member| (is_removed[member.index], member.index));
                    let left = crowd.len() - (before - surplus);
                    crowd = &mut std::mem::take(&mut crowd)[..left];
                    if surplus == before {
                        crowd.sort_unstable_by(|a, b| {
                            puff(a).amount().total_cmp(&puff(b).amount()).then(a.index.cmp(&b.index))
                        });
                        crowd[..surplus].iter().for_each(|thinnest| is_removed[thinnest.index] = true);
                        return;
                    }
                }
            },
        );
        crowds.remove_marked(puffs)
    }
}

/// Lists each puff of a crowd with its best partner, by their places in the crowd and the best pairs first.
fn find_pairs(crowd: &[Member], puff: impl Fn(&Member) -> Puff, pairs: &mut Vec<(f32, [usize; 2])>) {
    pairs.clear();
    for (a, own) in crowd.iter().map(&puff).enumerate() {
        let others = crowd.iter().enumerate().skip(a + 1).take(NEIGHBOURS);
        let costs = others.filter_map(|(b, other)| Some((merge_cost(&own, &puff(other))?, [a, b])));
        pairs.extend(costs.min_by(|a, b| a.0.total_cmp(&b.0)));
    }
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
}

/// How much merging two puffs would change the smoke, or `None` if they must stay apart.
#[inline]
fn merge_cost(a: &Puff, b: &Puff) -> Option<f32> {
    let (gap, size) =
        (a.position.distance_squared(b.position), (a.radius + b.radius) * (a.radius + b.radius));
    let unlike = (a.radius - b.radius) * (a.radius - b.radius);
    (a.kind == b.kind && gap <= MAX_GAP * MAX_GAP * size)
        .then(|| 4.0 * (gap + unlike) / size + if a.source == b.source { 0.0 } else { OTHER_SOURCE_COST })
}

/// A point's place along a Z-order curve through cubes of 2 m, which repeats every 512 m. Near places mostly lie close on it.
fn curve_place(point: Vec3) -> f32 {
    let cube = point.to_array().map(|part| libm::floorf(0.5 * part) as i32);
    (0..24).fold(0, |place, bit| place | (cube[bit % 3] >> (bit / 3) & 1) << bit) as f32
}
