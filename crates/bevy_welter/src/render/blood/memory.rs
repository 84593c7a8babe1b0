//! The marks as a fogged camera's team last saw them.

use bevy::math::DVec3;
use bevy::prelude::*;
use welter::{Environment, Mark, Plot, Pose, Tick};

use super::layout::{GpuMark, GpuPlot};
use crate::game::Team;
use crate::render::kernel::FogFans;

/// If game time goes back by more than this many seconds, it is a load and not a rollback, and all is forgotten.
const LONGEST_REPLAY: f32 = 2.0;

#[derive(Clone, Copy)]
struct SeenMark {
    number: u64,
    gpu: GpuMark,
    normal: Vec3,
    along: Vec3,
    /// Its plot, which follows its solid for as long as the mark lasts.
    plot: Plot,
    /// The game time at which it was last seen.
    seconds: f64,
}

impl SeenMark {
    fn is_perceived(&self, fog: &FogFans) -> bool {
        let (pose, across) = (self.plot.pose, self.normal.cross(self.along));
        let is_seen = |place: Vec2| {
            let point = self.gpu.center + self.along * place.x + across * place.y;
            fog.perceives_surface(pose.transform_point(point), pose.rotation * self.normal)
        };
        self.gpu.sample_places().any(is_seen)
    }
}

#[derive(Default)]
pub struct MarkMemory {
    /// They are in the order of their numbers. The second list is only kept for its memory.
    marks: Vec<SeenMark>,
    old: Vec<SeenMark>,
    /// The team, the tick and the origin of the last update.
    last: (Option<Team>, Tick, DVec3),
}

impl MarkMemory {
    /// Takes in the marks that the team perceives, and drops those whose place it sees bare. `live` has each mark of the game's as it is
    /// drawn, and `is_on_unseen` says whether a plot is on an actor that the team does not see.
    pub fn update(
        &mut self,
        (state, seconds): (&Environment, f64),
        fog: &FogFans,
        live: impl Iterator<Item = GpuMark>,
        is_on_unseen: impl Fn(&Plot) -> bool,
    ) {
        let (team, tick, origin) =
            std::mem::replace(&mut self.last, (fog.team, state.tick(), state.origin()));
        if team != fog.team
            || tick.saturating_sub(state.tick()) as f32 > LONGEST_REPLAY * state.clock().rate()
        {
            self.marks.clear();
        }
        let (Self { marks, old, .. }, blood) = (self, state.blood());
        let (shift, capacity) = ((state.origin() - origin).as_vec3(), blood.capacities()[1]);
        std::mem::swap(marks, old);
        marks.reserve(2 * capacity);
        old.iter_mut().for_each(|it| it.plot.pose.position -= shift);
        let mut old = old.drain(..).peekable();
        for (&Mark { number, normal, along, plot, .. }, gpu) in blood.marks().iter().zip(live) {
            marks.extend(
                std::iter::from_fn(|| old.next_if(|it| it.number < number))
                    .filter(|gone| !gone.is_perceived(fog)),
            );
            let now = SeenMark { number, gpu, normal, along, plot: blood.plots()[plot as usize], seconds };
            let before = old.next_if(|it| it.number == number).filter(|it| it.gpu.center == gpu.center);
            marks.extend(match (is_on_unseen(&now.plot), now.is_perceived(fog)) {
                (true, _) => before,
                (false, true) => Some(now),
                (false, false) => before.map(|it| SeenMark { plot: now.plot, ..it }),
            });
        }
        marks.extend(old.filter(|gone| !gone.is_perceived(fog)));
        marks.drain(..marks.len().saturating_sub(capacity));
    }

    /// The marks to draw at a game time, for the [`plots`](Self::plots). One that is out of sight dries no further.
    pub fn marks(&self, seconds: f64) -> impl Iterator<Item = GpuMark> {
        self.marks
            .iter()
            .zip(0..)
            .map(move |(it, plot)| it.gpu.as_remembered(plot, (seconds - it.seconds) as f32))
    }

    /// A plot for each mark. `solid_pose` gives where a plot's solid is drawn in this frame.
    pub fn plots(&self, solid_pose: impl Fn(&Plot) -> Option<Pose>) -> impl Iterator<Item = GpuPlot> {
        self.marks.iter().map(move |it| GpuPlot::new(&it.plot, solid_pose(&it.plot)))
    }

    /// A ball around each mark.
    pub fn balls(&self) -> impl Iterator<Item = (Vec3, f32)> {
        self.marks.iter().map(|it| (it.plot.pose.position, it.plot.reach()))
    }
}
