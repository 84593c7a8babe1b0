//! Gives each fogged camera the grid that it reads: its team's, or else one of its own for the allies that have no fan.

use bevy::prelude::*;
use welter::{Environment, FogGrid, GridSettings, Id};

use super::settings::FogOfWar;
use crate::game::WelterState;
use crate::render::kernel::{FogCells, FogFans};

/// A camera's own grid has this many cells in the shortest of its viewers' ranges, and at most the second number along a side.
const CELLS_IN_RANGE: f32 = 12.0;
const MAX_CELLS: f32 = 640.0;
/// It is made this share larger on each side than it has to be, so that it lasts while the viewers move.
const MARGIN: f32 = 0.2;
/// It has the upper floors up to this many metres over the highest viewer.
const HEADROOM: f32 = 12.0;

/// The corners of the box that some viewers' ranges cover on the ground, and the shortest range.
fn extent(state: &Environment, viewers: &[Id]) -> Option<([Vec3; 2], f32)> {
    let views = viewers.iter().filter_map(|&id| {
        let actor = state.perception().get(id).ok()?;
        let (feet, range) = (actor.pose.position, actor.sight?.range);
        Some(([-range, range].map(|side| feet + Vec3::new(side, 0.0, side)), range))
    });
    views.reduce(|([low, high], least), ([a, b], range)| ([low.min(a), high.max(b)], least.min(range)))
}

/// Keeps a camera's own grid over its viewers, and gives whether it had to make a new one.
fn cover(own: &mut Option<Box<FogGrid>>, state: &Environment, viewers: &[Id]) -> bool {
    let Some(([low, high], range)) = extent(state, viewers) else { return own.take().is_some() };
    let margin = (MARGIN * (high - low).xz().max_element()).max(range) * Vec3::new(1.0, 0.0, 1.0);
    let size = high - low + 2.0 * margin + Vec3::Y * HEADROOM;
    let cell_size = (range / CELLS_IN_RANGE).max(size.xz().max_element() / MAX_CELLS).clamp(0.1, 100.0);
    let fits = |old: &GridSettings| {
        let far = old.corner + (old.cells.as_vec2() * old.cell_size).extend(old.height).xzy();
        (low + Vec3::Y * HEADROOM).cmpge(old.corner).all()
            && high.cmple(far).all()
            && old.cell_size <= 2.0 * cell_size
    };
    if own.as_ref().is_some_and(|own| fits(own.grid().settings())) {
        return false;
    }
    let settings = GridSettings::new(
        low - margin,
        size.min(Vec3::splat(MAX_CELLS * cell_size)).with_y(size.y),
        cell_size,
    );
    *own = FogGrid::new(&settings).ok().map(Box::new);
    true
}

/// This runs after each tick, since a grid has to be told of each change of the solids.
pub(super) fn step_own_grids(state: Res<WelterState>, cameras: Query<&mut FogFans>) {
    for FogFans { own_grid, others, .. } in cameras.into_iter().map(Mut::into_inner) {
        own_grid.iter_mut().for_each(|grid| state.update_fog_grid(grid, others));
    }
}

pub(super) fn copy_cells(state: Res<WelterState>, cameras: Query<(Ref<FogOfWar>, &mut FogFans)>) {
    for (fog, fans) in cameras {
        let FogFans { team, others, own_grid, cells, shows_explored, .. } = fans.into_inner();
        let teams = team.and_then(|team| state.perception().grid(team.into()));
        let is_new = cover(own_grid, &state, if teams.is_some() { &[] } else { others });
        own_grid.iter_mut().for_each(|grid| state.update_fog_grid(grid, others));
        *shows_explored = fog.shows_grid && teams.is_some();
        match teams
            .filter(|_| fog.shows_grid || !others.is_empty())
            .or(own_grid.as_deref().map(FogGrid::grid))
        {
            Some(grid) if is_new || cells.is_none() || state.is_changed() || fog.is_changed() => {
                FogCells::copy(cells, grid)
            }
            Some(_) => {}
            None => *cells = None,
        }
    }
}
