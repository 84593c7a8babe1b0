//! Finds every pair of a viewer and a target that it sees, for the targets in quiet places.
//!
//! The targets go into a spatial index, and each viewer tries those in range. Viewers are taken from place to place,
//! so that neighbours find the same solids in the cache. Their results are read in id order, so the answer does
//! not depend on the number of threads. The cost grows with the number of pairs in range.

use glam::Vec3;

use super::Teams;
use super::actor_state::ActorState;
use super::crowds::{Crowding, Crowds};
use super::medium::{Medium, Scene};
use super::pair::{FIGURE_MARGIN, Target, Viewer};
use super::sightings::Sightings;
use crate::base::{ActiveTable, Id, Threads, clear_and_reserve, parallel_for_each};
use crate::geometry::StripIndex;

/// Room is kept for this many sightings per actor, so that a game in steady state does not allocate.
pub(super) const SIGHTINGS_PER_ACTOR: usize = 8;
/// One batch holds this many actors.
const BATCH_SIZE: usize = 64;
/// With fewer active actors than this, other threads would cost more than they save.
const MIN_PARALLEL_ACTORS: usize = 512;

/// A target whose blocks reach farther than this many metres is searched for among the conspicuous ones.
const USUAL_REACH: f32 = 6.0;

/// A viewer has a target in view.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sighting {
    pub viewer: Id,
    pub target: Id,
    /// The target's index among the active actors.
    pub target_index: usize,
    /// The teams that share the viewer's sight.
    pub allies: Teams,
}

/// The working memory of the search, and its results until they are taken.
#[derive(Debug, Default)]
pub(super) struct SightSearch {
    targets: Targets,
    /// The indices of the active actors, in the order in which they look.
    viewers: Vec<usize>,
    /// Each active actor's place in that order.
    turns: Vec<Option<usize>>,
    batches: Vec<Batch>,
    /// How many pairs of a viewer and a target the last search tried.
    pub pairs_tried: usize,
}

/// The targets that are seen from farther than usual have an index of their own, so that one burning actor or fort
/// does not widen every viewer's search among all the others.
#[derive(Debug, Default)]
struct Targets {
    usual: TargetIndex,
    conspicuous: TargetIndex,
}

#[derive(Debug, Default)]
struct TargetIndex {
    /// Each target, with its index among the active actors.
    index: StripIndex<(Target, usize)>,
    /// The greatest reach and the greatest range factor of any target.
    most: [f32; 2],
}

impl TargetIndex {
    /// The farthest from a viewer with this range that the focus of a target which it sees can be.
    #[inline]
    fn search_radius(&self, range: f32) -> f32 {
        range * self.most[1] + self.most[0]
    }
}

/// What one run of viewers found.
#[derive(Debug, Default)]
struct Batch {
    sightings: Vec<Sighting>,
    /// Where each viewer's sightings end.
    ends: Vec<usize>,
    pairs_tried: usize,
}

impl SightSearch {
    /// Has every actor that is not parked look around.
    pub fn run(
        &mut self,
        actors: &ActiveTable<ActorState>,
        (scene, crowds, last): (&Scene<impl Medium>, &Crowds, &Sightings),
        threads: Option<&dyn Threads>,
    ) {
        self.targets.refill(actors, scene, crowds);
        if [&self.targets.usual, &self.targets.conspicuous].iter().all(|it| it.index.items().is_empty()) {
            self.turns.clear();
            self.pairs_tried = 0;
            return;
        }
        self.order_viewers(actors);
        let Self { targets, viewers, batches, .. } = self;
        // Some are kept in hand, so that actors which come and go cause no allocation.
        let needed = actors.active_count().div_ceil(BATCH_SIZE);
        batches.resize_with(batches.len().clamp(needed, 4 * needed + 32), Batch::default);
        let threads = threads.filter(|_| viewers.len() >= MIN_PARALLEL_ACTORS);
        parallel_for_each(threads, viewers.chunks(BATCH_SIZE).zip(batches), |(viewers, batch)| {
            clear_and_reserve(&mut batch.sightings, SIGHTINGS_PER_ACTOR * BATCH_SIZE);
            clear_and_reserve(&mut batch.ends, BATCH_SIZE);
            for row in viewers.iter().map(|&index| actors.active_row(index)) {
                if let Some(viewer) = Viewer::new(actors.id_at(row), actors.row(row)) {
                    look_around(&viewer, (targets, actors), (scene, last), batch);
                }
                batch.ends.push(batch.sightings.len());
            }
        });
        self.pairs_tried = self.batches.iter_mut().map(|batch| std::mem::take(&mut batch.pairs_tried)).sum();
    }

    /// Puts the usual targets first, which their index has sorted by place already, and then all other actors.
    fn order_viewers(&mut self, actors: &ActiveTable<ActorState>) {
        let Self { targets, viewers, turns, .. } = self;
        clear_and_reserve(viewers, actors.active_count());
        viewers.extend(targets.usual.index.items().iter().map(|&(_, index)| index));
        clear_and_reserve(turns, actors.active_count());
        turns.resize(actors.active_count(), None);
        viewers.iter().enumerate().for_each(|(turn, &index)| turns[index] = Some(turn));
        for (index, turn) in turns.iter_mut().enumerate().filter(|(_, turn)| turn.is_none()) {
            *turn = Some(viewers.len());
            viewers.push(index);
        }
    }

    /// Hands over what the last search found, in the order of viewers and then of targets.
    pub fn visit_sightings(&self, mut visit: impl FnMut(Sighting)) {
        for &turn in self.turns.iter().flatten() {
            let (Batch { sightings, ends, .. }, place) =
                (&self.batches[turn / BATCH_SIZE], turn % BATCH_SIZE);
            let start = place.checked_sub(1).map_or(0, |before| ends[before]);
            sightings[start..ends[place]].iter().copied().for_each(&mut visit);
        }
    }
}

impl Targets {
    fn refill(&mut self, actors: &ActiveTable<ActorState>, scene: &Scene<impl Medium>, crowds: &Crowds) {
        for class in [&mut self.usual, &mut self.conspicuous] {
            class.index.clear(actors.active_count());
            class.most = [0.0, 1.0];
        }
        for (index, (id, state)) in actors.active().enumerate() {
            if state.is_target() && crowds.of(index) == Crowding::Quiet {
                let target = scene.target(id, state);
                let is_usual = target.range_factor <= 1.0 && target.reach <= USUAL_REACH;
                let class = if is_usual { &mut self.usual } else { &mut self.conspicuous };
                class.index.add(target.figure.focus, (target, index));
                class.most = [class.most[0].max(target.reach), class.most[1].max(target.range_factor)];
            }
        }
        self.usual.index.sort();
        self.conspicuous.index.sort();
    }
}

/// Adds the targets that a viewer sees to a batch, in id order.
fn look_around(
    viewer: &Viewer,
    (targets, actors): (&Targets, &ActiveTable<ActorState>),
    (scene, last): (&Scene<impl Medium>, &Sightings),
    batch: &mut Batch,
) {
    let (first, eye) = (batch.sightings.len(), viewer.eye.position);
    let reach = targets.conspicuous.search_radius(viewer.lose_range) + FIGURE_MARGIN + USUAL_REACH;
    let is_air_clear = std::cell::LazyCell::new(|| !scene.medium.may_dim(eye, reach));
    let air = |point: Vec3| if *is_air_clear { 1.0 } else { scene.medium.sight_through(eye, point) };
    let mut try_target = |&(ref target, target_index): &(Target, usize)| {
        batch.pairs_tried += 1;
        let state = || actors.row(actors.active_row(target_index));
        let was_seen = || last.contains((viewer.id, target.id)) || state().is_held_by(viewer.team);
        if viewer.sees((target, || &state().actor), (scene.solids, scene.filter), was_seen, air) {
            let allies = scene.alliances.of(viewer.team);
            batch.sightings.push(Sighting { viewer: viewer.id, target: target.id, target_index, allies });
        }
    };
    for class in [&targets.usual, &targets.conspicuous] {
        class.index.around(eye, class.search_radius(viewer.lose_range), &mut try_target);
    }
    batch.sightings[first..].sort_unstable_by_key(|sighting| sighting.target);
}
