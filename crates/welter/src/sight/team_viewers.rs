//! An index of the viewers of each team, by their places.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::actor_state::ActorState;
use super::pair::Viewer;
use super::{Team, Teams};
use crate::base::ActiveTable;
use crate::geometry::ReachIndex;

#[derive(Debug)]
pub(super) struct Side {
    pub team: Team,
    pub viewers: ReachIndex<Viewer>,
    count: usize,
    /// The corners of the rectangle around the eyes, and the longest range.
    corners: [Vec2; 2],
    range: f32,
}

#[derive(Debug, Default)]
pub(super) struct TeamViewers(Vec<Side>);

impl TeamViewers {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn refill(&mut self, actors: &ActiveTable<ActorState>) {
        let mut places = [u8::MAX; Team::COUNT];
        self.0.retain(|side| side.count > 0);
        for (side, place) in self.0.iter_mut().zip(0..) {
            side.viewers.clear(std::mem::take(&mut side.count));
            (places[usize::from(side.team.0)], side.corners, side.range) =
                (place, [Vec2::MAX, Vec2::MIN], 0.0);
        }
        for (viewer, team) in
            actors.active().filter_map(|(id, state)| Viewer::new(id, state).zip(state.actor.team))
        {
            let (place, eye) = (&mut places[usize::from(team.0)], viewer.eye.position);
            if *place == u8::MAX {
                *place = self.0.len() as u8;
                self.0.push(Side {
                    team,
                    viewers: ReachIndex::default(),
                    count: 0,
                    corners: [eye.xz(); 2],
                    range: 0.0,
                });
            }
            let side = &mut self.0[usize::from(*place)];
            side.viewers.add(eye, viewer.lose_range, viewer);
            side.corners = [side.corners[0].min(eye.xz()), side.corners[1].max(eye.xz())];
            (side.count, side.range) = (side.count + 1, side.range.max(viewer.lose_range));
        }
        self.0.iter_mut().for_each(|side| side.viewers.sort());
    }

    /// Those of some teams that may have a viewer whose range, times `factor`, comes within `margin` of a point along both axes.
    #[inline]
    pub fn near(&self, point: Vec3, [factor, margin]: [f32; 2], teams: Teams) -> impl Iterator<Item = &Side> {
        let gap = move |[low, high]: [Vec2; 2]| (low - point.xz()).max(point.xz() - high).max_element();
        self.0.iter().filter(move |side| {
            teams.contains(side.team) && gap(side.corners) <= side.range * factor + margin + 2.0
        })
    }
}
