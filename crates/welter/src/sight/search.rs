//! Finds every pair of a viewer and a target that it sees.
//!
//! The targets go into a spatial index, and each viewer tries those in range: first by team, distance and
//! view cone, and only then with a ray through the solids and the smoke. Viewers are taken from place to place,
//! so that neighbours find the same solids in the cache. Their results are read in id order, so the answer does
//! not depend on the number of threads. The cost grows with the number of pairs in range.

use super::actor_state::ActorState;
use super::look::Eye;
use super::sightings::Sightings;
use super::target_index::{Target, TargetIndex};
use super::{Alliances, LEAST_TRANSMITTANCE, Medium, Team, Teams};
use crate::base::{ActiveTable, Id, Threads, clear_and_reserve, parallel_for_each};
use crate::geometry::{SolidFilter, Solids};

/// Room is kept for this many sightings per actor, so that a game in steady state does not allocate.
pub(super) const SIGHTINGS_PER_ACTOR: usize = 8;
/// One batch holds this many actors.
const BATCH_SIZE: usize = 64;
/// With fewer active actors than this, other threads would cost more than they save.
const MIN_PARALLEL_ACTORS: usize = 512;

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

/// The targets that are seen from farther than usual have an index of their own, so that one burning actor
/// does not widen every viewer's search among all the others.
#[derive(Debug, Default)]
struct Targets {
    usual: TargetIndex,
    conspicuous: TargetIndex,
    max_range_factor: f32,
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
                    viewer.look_around(targets, scene, batch);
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
            focus: state.actor.focus(),
            allies: scene.alliances.of(state.actor.team),
            range_factor: scene.medium.range_factor(state.actor.flammable.unwrap_or(id)),
        });
        self.usual.refill(targets.clone().filter(|target| target.range_factor == 1.0));
        self.max_range_factor = 1.0;
        let conspicuous = targets.filter(|target| target.range_factor != 1.0);
        self.conspicuous.refill(
            conspicuous.inspect(|it| self.max_range_factor = self.max_range_factor.max(it.range_factor)),
        );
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
    fn look_around(&self, targets: &Targets, scene: &Scene<impl Medium>, batch: &mut Batch) {
        let (first, allies) = (batch.sightings.len(), scene.alliances.of(self.team));
        let (from, reach) = (self.eye.position, self.lose_range * targets.max_range_factor);
        let is_air_clear = !scene.medium.may_dim(from, reach);
        let mut try_target = |target: &Target| {
            batch.pairs_tried += 1;
            if self.sees(target, scene, is_air_clear) {
                batch.sightings.push(Sighting {
                    viewer: self.id,
                    target: target.id,
                    target_index: target.row,
                    allies,
                });
            }
        };
        targets.usual.around(from, self.lose_range, &mut try_target);
        targets.conspicuous.around(from, reach, &mut try_target);
        batch.sightings[first..].sort_unstable_by_key(|sighting| sighting.target);
    }

    /// Makes the tests in the order of their cost.
    #[inline]
    fn sees(&self, target: &Target, scene: &Scene<impl Medium>, is_air_clear: bool) -> bool {
        if self.is_self_or_ally(target) {
            return false;
        }
        let distance = self.eye.position.distance(target.focus);
        self.is_in_range(target, distance, scene.last_sightings)
            && self.eye.faces(target.focus, distance)
            && (distance == 0.0 || !self.is_line_blocked(target, scene, is_air_clear))
    }

    #[inline]
    fn is_self_or_ally(&self, target: &Target) -> bool {
        target.id == self.whole || self.team.is_some_and(|team| target.allies.contains(team))
    }

    /// A target that the viewer saw in the last step stays in range out to the longer of its two ranges.
    #[inline]
    fn is_in_range(&self, target: &Target, distance: f32, last_sightings: &Sightings) -> bool {
        distance <= self.gain_range * target.range_factor
            || (distance <= self.lose_range * target.range_factor
                && last_sightings.contains((self.id, target.id)))
    }

    /// Whether a solid or thick smoke is in the way. The solids of the viewer and of the target do not count.
    #[inline]
    fn is_line_blocked(&self, target: &Target, scene: &Scene<impl Medium>, is_air_clear: bool) -> bool {
        let filter = scene.filter.with_ignore([Some(self.whole), Some(target.id)]);
        scene.solids.blocks(self.eye.position, target.focus, &filter)
            || (!is_air_clear
                && scene.medium.transmittance(self.eye.position, target.focus) < LEAST_TRANSMITTANCE)
    }
}
