//! Keeps a fan for each viewer that a fogged camera shows.

use bevy::prelude::*;
use welter::Fan;

use super::{FogEnabled, FogOfWar};
use crate::game::{ErrorLog, Sight, SightSettings, Team, WelterId, WelterState};
use crate::render::poses::Poses;

/// On a fogged camera: its viewers' fans in this frame. The camera's own viewer always has one, and
/// then its nearest allies.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(opaque, Component, Clone, Debug, Default)]
pub struct FogFans {
    fans: Vec<(Entity, Fan)>,
    /// Outlives the viewer.
    pub(super) team: Option<Team>,
    /// Whether some allied viewers got no fan.
    pub(super) crowded: bool,
    pub(super) drawn: bool,
}

impl FogFans {
    /// Each viewer and its fan.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Entity, &Fan)> {
        self.fans.iter().map(|(viewer, fan)| (*viewer, fan))
    }

    /// The opacity that the fans leave at a point.
    pub(in crate::render) fn opacity(&self, fog: &FogOfWar, point: Vec3) -> f32 {
        if self.drawn { fog.style.team_opacity(self.fans.iter().map(|(_, fan)| fan), point) } else { 0.0 }
    }
}

pub(super) fn follow_viewers(
    (state, settings): (Res<WelterState>, Res<SightSettings>),
    (enabled, time): (Res<FogEnabled>, Res<Time>),
    mut cameras: Query<(Entity, &FogOfWar, &mut FogFans)>,
    viewers: Query<(Entity, &Sight, &GlobalTransform, Option<&Team>, Option<&WelterId>)>,
    (teams, poses): (Query<&Team>, Poses),
    mut errors: ErrorLog,
    mut chosen: Local<Vec<(f32, Entity)>>,
) {
    for (camera, fog, mut view) in &mut cameras {
        view.team =
            teams.get(fog.viewer).ok().copied().or(view.team.filter(|_| !viewers.contains(fog.viewer)));
        view.drawn = enabled.0 && errors.check(camera, fog.style.check()).is_some();
        if !view.drawn {
            continue;
        }
        let allies = settings.alliances.of(view.team.map(Into::into));
        let center = viewers.get(fog.viewer).map_or(Vec3::ZERO, |(_, _, placed, ..)| placed.translation());
        chosen.clear();
        for (viewer, _, placed, team, _) in &viewers {
            if viewer == fog.viewer {
                chosen.push((-1.0, viewer));
            } else if team.is_some_and(|&team| allies.contains(team.into())) {
                chosen.push((placed.translation().distance_squared(center), viewer));
            }
        }
        view.crowded = chosen.len() > FogOfWar::MAX_VIEWERS;
        if view.crowded {
            chosen.select_nth_unstable_by(FogOfWar::MAX_VIEWERS, |a, b| a.0.total_cmp(&b.0));
            chosen.truncate(FogOfWar::MAX_VIEWERS);
        }

        let (fans, blank) = (&mut view.fans, Fan::new(fog.rays));
        fans.retain(|(viewer, fan)| {
            fan.rays() == blank.rays() && chosen.iter().any(|(_, other)| other == viewer)
        });
        for (viewer, sight, _, _, id) in viewers.iter_many(chosen.iter().map(|&(_, viewer)| viewer)) {
            let index = fans.iter().position(|&(other, _)| other == viewer).unwrap_or_else(|| {
                fans.push((viewer, blank.clone()));
                fans.len() - 1
            });
            let filter = state.perception().filter().with_ignore([id.map(|id| id.0), None]);
            let update = |pose| {
                state.update_fan(&mut fans[index].1, sight, pose, &filter, time.elapsed_secs_f64()).ok()
            };
            // The tick has logged what is wrong with this viewer.
            if poses.of(viewer).and_then(update).is_none() {
                fans.remove(index);
            }
        }
    }
}
