//! Finds every pair of a viewer and a target that it sees.
//!
//! The targets go into a spatial index, and each viewer tries those in range: first by team, distance and
//! view cone, and only then with a ray through the solids and the smoke. Viewers are taken from place to place,
//! so that neighbours find the same solids in the cache. Their results are read in id order, so the answer does
//! not depend on the number of threads. The cost grows with the number of pairs in range.

use super::actor_state::ActorState;
use super::eye::Eye;
use super::look::Gaze;
use super::sightings::Sightings;
use super::silhouette::{Block, Figure, Obstacles};
use super::target_index::{Target, TargetIndex};
use super::{Alliances, Medium, Team, Teams};
use crate::base::{ActiveTable, Id, Threads, clear_and_reserve, parallel_for_each};
use crate::geometry::{SolidFilter, Solids};

/// Room is kept for this many sightings per actor, so that a game in steady state does not allocate.
pub(super) const SIGHTINGS_PER_ACTOR: usize = 8;
/// One batch holds this many actors.
const BATCH_SIZE: usize = 64;
/// With fewer active actors than this, other threads would cost more than they save.
const MIN_PARALLEL_ACTORS: usize = 512;

/// A figure's points are at most about this many metres from its focus.
const FIGURE_MARGIN: f32 = 2.5;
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

/// All that a search reads, apart from the actors.
pub(super) struct Scene<'a, M> {
    pub solids: &'a Solids,
    pub filter: SolidFilter,
    pub medium: &'a M,
    pub alliances: &'a Alliances,
    pub last_sightings: &'a Sightings,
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
    /// All of them, while they are being sorted into the two.
    all: Vec<Target>,
}

/// What one run of viewers found.
#[derive(Debug, Default)]
struct Batch {
    sightings: Vec<Sighting>,
    /// Where each viewer's sightings end.
    ends: Vec<usize>,
    pairs_tried: usize,
}

/// An actor with sight, made ready to try many targets.
struct Viewer {
    id: Id,
    /// The actor whose eyes these are, which is most often the viewer itself.
    whole: Id,
    eye: Eye,
    team: Option<Team>,
    /// The range at which a new target is gained, in metres.
    gain_range: f32,
    /// The range at which a target that is in sight is lost, in metres. It is never the lesser.
    lose_range: f32,
}

impl SightSearch {
    /// Has every actor that is not parked look around.
    pub fn run(
        &mut self,
        actors: &ActiveTable<ActorState>,
        scene: &Scene<impl Medium>,
        threads: Option<&dyn Threads>,
    ) {
        self.targets.refill(actors, scene);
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
                    viewer.look_around((targets, actors), scene, batch);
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
        viewers.extend(targets.usual.rows());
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
    fn refill(&mut self, actors: &ActiveTable<ActorState>, scene: &Scene<impl Medium>) {
        let targets = actors
            .active()
            .enumerate()
            .filter(|(_, (_, state))| !state.is_parked && state.actor.part_of.is_none());
        let targets = targets.map(|(row, (id, state))| Target {
            id,
            row,
            figure: Figure::of(&state.actor),
            reach: Block::all_of(id, &state.actor, scene.solids)
                .map(|it| it.reach_from(state.actor.focus()))
                .fold(0.0, f32::max),
            allies: scene.alliances.of(state.actor.team),
            range_factor: scene.medium.range_factor(state.actor.flammable.unwrap_or(id)),
        });
        clear_and_reserve(&mut self.all, actors.active_count());
        self.all.extend(targets);
        let is_usual = |target: &Target| target.range_factor == 1.0 && target.reach <= USUAL_REACH;
        self.usual.refill(self.all.iter().copied().filter(is_usual));
        self.conspicuous.refill(self.all.iter().copied().filter(|target| !is_usual(target)));
    }
}

impl Viewer {
    /// Gives `None` for an actor that is blind or parked.
    #[inline]
    fn new(id: Id, state: &ActorState) -> Option<Self> {
        let sight = state.actor.sight.as_ref().filter(|_| !state.is_parked)?;
        let (eye, team) = (Eye::new(sight, state.actor.viewpoint()), state.actor.team);
        let whole = state.actor.part_of.unwrap_or(id);
        Some(Self { id, whole, eye, team, gain_range: sight.reach(false), lose_range: sight.reach(true) })
    }

    /// Adds the targets that this viewer sees to a batch, in id order.
    fn look_around(
        &self,
        (targets, actors): (&Targets, &ActiveTable<ActorState>),
        scene: &Scene<impl Medium>,
        batch: &mut Batch,
    ) {
        let (first, allies) = (batch.sightings.len(), scene.alliances.of(self.team));
        let (from, reach) = (self.eye.position, targets.conspicuous.search_radius(self.lose_range));
        let is_air_clear = !scene.medium.may_dim(from, reach + FIGURE_MARGIN);
        let mut try_target = |target: &Target| {
            batch.pairs_tried += 1;
            if self.sees((target, actors), scene, is_air_clear) {
                batch.sightings.push(Sighting {
                    viewer: self.id,
                    target: target.id,
                    target_index: target.row,
                    allies,
                });
            }
        };
        targets.usual.around(from, self.lose_range, &mut try_target);
        targets.conspicuous.around(from, self.lose_range, &mut try_target);
        batch.sightings[first..].sort_unstable_by_key(|sighting| sighting.target);
    }

    /// Makes the tests in the order of their cost.
    #[inline]
    fn sees(
        &self,
        (target, actors): (&Target, &ActiveTable<ActorState>),
        scene: &Scene<impl Medium>,
        is_air_clear: bool,
    ) -> bool {
        let distance = self.eye.position.distance(target.figure.focus);
        if distance > self.lose_range * target.range_factor + target.reach || self.is_self_or_ally(target) {
            return false;
        }
        let gaze = Gaze {
            eye: &self.eye,
            range: self.range_for(target, distance, scene.last_sightings),
            // The solids of the viewer and of the target do not count.
            obstacles: Obstacles::new(
                scene.solids,
                scene.filter.with_ignore([Some(self.whole), Some(target.id)]),
            ),
            air: |point| {
                if is_air_clear { 1.0 } else { scene.medium.transmittance(self.eye.position, point) }
            },
        };
        let blocks =
            || Block::all_of(target.id, &actors.row(actors.active_row(target.row)).actor, scene.solids);
        gaze.find_figure(&target.figure).is_some()
            || (target.reach > 0.0 && blocks().any(|block| gaze.find_block(&block).is_some()))
    }

    #[inline]
    fn is_self_or_ally(&self, target: &Target) -> bool {
        target.id == self.whole || self.team.is_some_and(|team| target.allies.contains(team))
    }

    /// A target that the viewer saw in the last step stays in range out to the longer of its two ranges.
    #[inline]
    fn range_for(&self, target: &Target, distance: f32, last_sightings: &Sightings) -> f32 {
        let [gain, lose] = [self.gain_range, self.lose_range].map(|range| range * target.range_factor);
        let matters = lose > gain && (distance > gain || target.reach > 0.0);
        if matters && last_sightings.contains((self.id, target.id)) { lose } else { gain }
    }
}
