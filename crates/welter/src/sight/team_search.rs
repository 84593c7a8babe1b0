//! Finds the teams that see each target in a busy place.
//!
//! A target is tried against the viewers of a team that are close by first, and against the others only if those have not found
//! it. The order changes the cost, and never the answer.

use super::actor_state::{ActorState, TeamAnswer};
use super::crowds::{Crowding, Crowds, Turns};
use super::medium::{Medium, Scene};
use super::pair::{FIGURE_MARGIN, Target, Viewer};
use super::team_viewers::TeamViewers;
use super::{Actor, Teams};
use crate::base::{ActiveTable, Threads, clear_and_reserve, parallel_for_each};

/// One batch holds this many targets, and with fewer than two batches other threads would cost more than they save.
const BATCH_SIZE: usize = 32;
/// A team's viewers are searched for one that sees the target within each of these shares of their ranges in turn.
const SHARES: [f32; 2] = [0.25, 1.0];

#[derive(Debug, Default)]
pub(super) struct TeamSearch {
    pub viewers: TeamViewers,
    /// The targets that are looked for in this step: the index of each among the active actors, its answer, and the pairs tried.
    due: Vec<(usize, Option<TeamAnswer>, usize)>,
}

impl TeamSearch {
    pub fn pairs_tried(&self) -> usize {
        self.due.iter().map(|due| due.2).sum()
    }

    /// Gives a new answer to each target in a busy place whose turn it is, and takes those of all others away.
    pub fn run(
        &mut self,
        actors: &mut ActiveTable<ActorState>,
        (scene, crowds, turns): (&Scene<impl Medium>, &Crowds, Turns),
        threads: Option<&dyn Threads>,
    ) {
        let Self { viewers, due } = self;
        clear_and_reserve(due, actors.active_count());
        for index in 0..actors.active_count() {
            let (id, state) = actors.active_mut(index);
            match crowds.of(index) {
                crowding if crowding == Crowding::Quiet || !state.is_target() => state.answer = None,
                Crowding::Crowded if state.answer.is_some() && !turns.is_due(id) => {}
                _ => due.push((index, None, 0)),
            }
        }
        let (all, threads) = (&*actors, threads.filter(|_| due.len() >= 2 * BATCH_SIZE));
        parallel_for_each(threads, due.chunks_mut(BATCH_SIZE), |batch| {
            for (index, answer, tried) in batch {
                let row = all.active_row(*index);
                let (state, target) = (all.row(row), scene.target(all.id_at(row), all.row(row)));
                let seen_by = find(viewers, (&target, &state.actor), state.seen_by, scene, Teams::ALL, tried);
                *answer = Some(TeamAnswer { seen_by, range_factor: target.range_factor });
            }
        });
        due.iter().for_each(|&(index, answer, _)| actors.active_mut(index).1.answer = answer);
    }
}

/// Gives the teams, of those that are `wanted`, that have a target in view, and their allies. For the teams in `before` it stays in
/// view out to their viewers' longer range.
pub(super) fn find(
    viewers: &TeamViewers,
    (target, actor): (&Target, &Actor),
    before: Teams,
    scene: &Scene<impl Medium>,
    wanted: Teams,
    tried: &mut usize,
) -> Teams {
    let (focus, [factor, margin], mut seen_by) =
        (target.figure.focus, [target.range_factor, target.reach], Teams::NONE);
    for side in viewers.near(focus, [factor, margin], wanted.without(target.allies)) {
        let allies = scene.alliances.of(Some(side.team));
        // Each round takes the viewers that the one before left out, and the nearest of them first.
        let finds = |(round, share): (usize, f32)| {
            let square_in_round = |viewer: &Viewer| {
                let square = viewer.eye.position.distance_squared(focus);
                let is_within =
                    |share: f32| square.sqrt() <= viewer.lose_range * factor * share + margin + 0.01;
                (is_within(share) && (round == 0 || !is_within(SHARES[round - 1]))).then_some(square)
            };
            let (reach, mut nearest, mut farthest) =
                ([factor * share, margin + 0.01], (f32::MAX, None), 0.0_f32);
            side.viewers.reaching(focus, reach, |viewer| {
                let Some(square) = square_in_round(viewer) else { return };
                (nearest, farthest) =
                    (if square < nearest.0 { (square, Some(viewer)) } else { nearest }, farthest.max(square));
            });
            let Some(nearest) = nearest.1 else { return false };
            let is_air_clear = !scene.medium.may_dim(focus, farthest.sqrt() + margin + FIGURE_MARGIN);
            let mut sees = |viewer: &Viewer| {
                let air = |point| {
                    if is_air_clear { 1.0 } else { scene.medium.sight_through(viewer.eye.position, point) }
                };
                *tried += 1;
                viewer.sees(
                    (target, || actor),
                    (scene.solids, scene.filter),
                    || before.contains(side.team),
                    air,
                )
            };
            let mut is_found = sees(nearest);
            if !is_found {
                let is_due = |viewer: &Viewer| viewer.id != nearest.id && square_in_round(viewer).is_some();
                side.viewers
                    .reaching(focus, reach, |viewer| is_found = is_found || (is_due(viewer) && sees(viewer)));
            }
            is_found
        };
        if !allies.without(seen_by).is_empty() && SHARES.into_iter().enumerate().any(finds) {
            seen_by |= allies;
        }
    }
    seen_by
}
