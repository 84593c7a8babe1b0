//! Answers whether single viewers see single targets: from the last step's list in a quiet place, and by a test in a busy one.

use super::Alliances;
use super::actor_state::ActorState;
use super::medium::Surroundings;
use super::pair::{Target, Viewer};
use super::sightings::Sightings;
use crate::base::{ActiveTable, Id};
use crate::geometry::{ReachIndex, SolidFilter};

pub(super) struct Pairs<'a> {
    pub actors: &'a ActiveTable<ActorState>,
    pub alliances: &'a Alliances,
    pub sightings: &'a Sightings,
    pub surroundings: &'a Surroundings,
    pub filter: SolidFilter,
}

impl<'a> Pairs<'a> {
    /// Gives `None` for an actor that is not in a busy place.
    fn busy_target(&self, id: Id, state: &ActorState) -> Option<Target> {
        Some(Target::new(
            id,
            state,
            state.answer?.range_factor,
            (self.surroundings.solids.as_ref()?, self.alliances),
        ))
    }

    fn test(&self, viewer: &Viewer, target: &Target, state: &ActorState) -> bool {
        self.surroundings.solids.as_ref().is_some_and(|solids| {
            let air = |point| {
                self.surroundings.air().map_or(1.0, |air| air.sight_among(solids, viewer.eye.position, point))
            };
            viewer.sees(
                (target, || &state.actor),
                (solids, self.filter),
                || state.is_held_by(viewer.team),
                air,
            )
        })
    }

    fn viewer(&self, id: Id) -> Option<Viewer> {
        Viewer::new(id, self.actors.get(id)?)
    }

    fn sees_busy(&self, viewer: Id, target: Id) -> Option<bool> {
        self.surroundings.solids.as_ref()?;
        let state = self.actors.get(target)?;
        let target = self.busy_target(target, state)?;
        Some(self.viewer(viewer).is_some_and(|viewer| self.test(&viewer, &target, state)))
    }

    pub fn sees(&self, viewer: Id, target: Id) -> bool {
        self.sees_busy(viewer, target).unwrap_or_else(|| self.sightings.contains((viewer, target)))
    }

    /// Visits every target that a viewer sees.
    pub fn visit_seen_by(&self, viewer: Id, mut visit: impl FnMut(Id)) {
        self.sightings.of(viewer).for_each(&mut visit);
        if let Some(viewer) = self.surroundings.solids.as_ref().and_then(|_| self.viewer(viewer)) {
            let is_seen = |&(id, state): &(Id, &ActorState)| {
                self.busy_target(id, state).is_some_and(|target| self.test(&viewer, &target, state))
            };
            self.actors.active().filter(is_seen).for_each(|(id, _)| visit(id));
        }
    }

    pub fn all(&self) -> &'a [(Id, Id)] {
        let add_busy = |all: &mut Vec<(Id, Id)>| {
            let (mut index, viewers) =
                (ReachIndex::default(), self.actors.active().filter_map(|(id, it)| Viewer::new(id, it)));
            index.refill(0, viewers.map(|it| (it.eye.position, it.lose_range, it)));
            for (id, state) in self.actors.active() {
                let Some(target) = self.busy_target(id, state) else { continue };
                index.reaching(target.figure.focus, [target.range_factor, target.reach], |viewer| {
                    all.extend(self.test(viewer, &target, state).then_some((viewer.id, id)));
                });
            }
        };
        self.sightings.with(self.surroundings.solids.is_some().then_some(add_busy))
    }
}
