//! The eyes of all teams, for asking which of them could see a place where there is no actor.

use glam::Vec3;

use super::pair::Viewer;
use super::{Perception, Scan, Team, Teams};
use crate::base::Id;
use crate::geometry::{Bounds, ReachIndex};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lookout {
    viewer: Viewer,
    /// The teams that share its sight.
    teams: Teams,
}

impl Lookout {
    pub fn eye(&self) -> Vec3 {
        self.viewer.eye.position
    }

    /// The actor whose eye it is.
    pub fn actor(&self) -> Id {
        self.viewer.whole
    }

    pub fn range(&self) -> f32 {
        self.viewer.gain_range
    }

    /// Whether a point is in its cone and within `reach` metres, or within `around` on any side.
    pub fn covers(&self, point: Vec3, [reach, around]: [f32; 2]) -> bool {
        self.viewer.eye.covers(point, reach) || self.eye().distance(point) < around.min(reach)
    }
}

#[derive(Default)]
pub(crate) struct Lookouts {
    index: ReachIndex<Lookout>,
    scans: Vec<(Scan, Teams)>,
}

impl Lookouts {
    /// Lists the eyes whose sight any of some teams shares.
    pub fn refill(&mut self, perception: &Perception, wanted: Teams) {
        let allies = |team| perception.alliances.of(team);
        let viewers = perception.actors.active().filter_map(|(id, state)| Viewer::new(id, state));
        let all = viewers.map(|viewer| Lookout { viewer, teams: allies(viewer.team) });
        let all = all.filter(|it| it.teams.intersects(wanted)).map(|it| (it.eye(), it.range(), it));
        self.index.refill(perception.actors.active_count(), all);
        self.scans.clear();
        self.scans.extend(perception.scans.iter().map(|scan| (*scan, allies(Some(scan.team)))));
    }

    /// Visits each lookout that has some of a box within its range and within `reach` metres, with its teams and that distance.
    #[inline]
    pub fn visit_near(&self, bounds: Bounds, reach: f32, mut visit: impl FnMut(&Lookout, Teams, f32)) {
        self.index.reaching(bounds.center(), [1.0, bounds.half().length()], |lookout| {
            let distance = lookout.eye().distance(lookout.eye().max(bounds.low).min(bounds.high));
            if distance <= lookout.range().min(reach) {
                visit(lookout, lookout.teams, distance);
            }
        });
    }

    /// The teams that a scan shows a point to.
    pub fn scanning(&self, point: Vec3) -> Teams {
        self.scans
            .iter()
            .filter(|(scan, _)| scan.covers(point))
            .fold(Teams::NONE, |all, &(_, teams)| all | teams)
    }
}

impl Perception {
    /// Visits each enemy that some teams have on radar and do not see, with each of those teams.
    pub(crate) fn visit_blips(&self, mut visit: impl FnMut(Team, Id, Vec3)) {
        for (id, state) in self.actors.active() {
            let teams = state.on_radar.without(state.seen_by).iter();
            teams
                .filter(|&team| self.are_enemies(Some(team), state.actor.team))
                .for_each(|team| visit(team, id, state.last_position));
        }
    }
}
