//! The floors that a team sees in crowded places and under its scans.
//!
//! A viewshed for each viewer of a crowd would work out the same cells hundreds of times. So there the grid is worked out by square
//! tiles, which take turns, and each counts as one viewer of the floors that are seen in it.

use glam::{IVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::GridSettings;
use super::cells::Cells;
use super::heightfield::{Heightfield, cells_in, clipped};
use super::scene::GridScene;
use super::survey::{Lookout, Survey, TILE, TileBits};
use super::terrains::Terrains;
use super::viewpoint::MAX_RADIUS;
use crate::base::{Result, Scratch, clone_in_place, require};
use crate::math::{Checksum, Hashable};
use crate::sight::crowds::Turns;
use crate::sight::team_viewers::TeamViewers;
use crate::sight::{Medium, Scan, Team, Teams};

/// Those who light one team's tiles.
pub(in crate::sight) struct Crowd<'a> {
    pub team: Team,
    pub allies: Teams,
    /// The viewers of all teams.
    pub viewers: &'a TeamViewers,
    /// The scans of all teams, and the game time by which one that is over has ended.
    pub scans: (&'a [Scan], f64),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Tile {
    /// Its row along Z, and its column along X.
    place: (u16, u16),
    seen: TileBits,
}

impl Tile {
    /// Its first and last cell.
    fn cells(&self, settings: &GridSettings) -> [IVec2; 2] {
        let low = TILE * IVec2::new(self.place.1.into(), self.place.0.into());
        [low, (low + TILE).min(settings.cells.as_ivec2()) - 1]
    }

    /// Gives `visit` the cell and the floor of all that this holds and `other` does not.
    fn for_each_not_in(
        &self,
        other: &TileBits,
        settings: &GridSettings,
        mut visit: impl FnMut(Option<usize>, usize),
    ) {
        let [low, _] = self.cells(settings);
        for (n, (own, other)) in self.seen.as_flattened().iter().zip(other.as_flattened()).enumerate() {
            let mut rest = own & !other;
            while rest != 0 {
                let bit = (n % 4 * 64) as i32 + rest.trailing_zeros() as i32;
                visit(settings.index_of(low + IVec2::new(bit % TILE, bit / TILE)), n / 4);
                rest &= rest - 1;
            }
        }
    }

    fn replace(&mut self, seen: TileBits, settings: &GridSettings, cells: &mut Cells) {
        let old = std::mem::replace(self, Self { seen, ..*self });
        old.for_each_not_in(&seen, settings, |index, floor| {
            index.into_iter().for_each(|it| cells.remove_viewer(it, floor))
        });
        self.for_each_not_in(&old.seen, settings, |index, floor| {
            index.into_iter().for_each(|it| cells.add_viewer(it, floor))
        });
    }
}

#[derive(Debug, Default)]
struct Memory {
    /// The tiles that are needed in this step, each with whether it can wait for its turn.
    wanted: Vec<((u16, u16), bool)>,
    old: Vec<Tile>,
    lookouts: Vec<Lookout>,
    near: Vec<Lookout>,
}

#[derive(Debug, Default)]
pub(super) struct Tiles {
    /// They are sorted by place.
    pub all: Vec<Tile>,
    memory: Scratch<Memory>,
}

clone_in_place!(Tiles { all, memory });

impl Tiles {
    /// Checks the tiles of a save, and adds them to the counts of the cells that they hold.
    pub fn from_saved(all: Vec<Tile>, settings: &GridSettings, cells: &mut Cells) -> Result<Self> {
        let mut is_sound = all.is_sorted_by(|a, b| a.place < b.place);
        for tile in &all {
            tile.for_each_not_in(&TileBits::default(), settings, |index, floor| match index {
                Some(index) => cells.add_viewer(index, floor),
                None => is_sound = false,
            });
        }
        require("tiles", is_sound).map(|()| Self { all, memory: Scratch::default() })
    }

    /// `views` are the rectangles that the crowded viewers can see.
    pub fn step(
        &mut self,
        (settings, cells): (&GridSettings, &mut Cells),
        (scene, terrains): (&GridScene<impl Medium>, &mut Terrains),
        (crowd, views): (&Crowd, impl Iterator<Item = [Vec2; 2]>),
    ) {
        let Memory { wanted, old, lookouts, near } = &mut *self.memory;
        let (scans, deadline) = crowd.scans;
        let scans = || scans.iter().filter(|scan| crowd.allies.contains(scan.team));
        let scanned = scans().map(|scan| (scan.rectangle(), !scan.is_new && scan.until > deadline));
        wanted.clear();
        for (corners, can_wait) in views.map(|view| (view, true)).chain(scanned) {
            let area = clipped(
                corners.map(|it| settings.cell_at(Vec3::new(it.x, 0.0, it.y))),
                settings.cells.as_ivec2(),
            );
            let tiles = area.into_iter().flat_map(|area| cells_in(area.map(|cell| cell / TILE)));
            wanted.extend(tiles.map(|tile| ((tile.y as u16, tile.x as u16), can_wait)));
        }
        wanted.sort_unstable_by_key(|&((row, column), can_wait)| {
            u32::from(row) << 17 | u32::from(column) << 1 | u32::from(can_wait)
        });
        wanted.dedup_by_key(|entry| entry.0);

        std::mem::swap(&mut self.all, old);
        self.all.clear();
        let (turns, mut old) = (Turns::new(scene.clock), old.drain(..).peekable());
        for &(place, can_wait) in wanted.iter() {
            while let Some(mut gone) = old.next_if(|tile| tile.place < place) {
                gone.replace(TileBits::default(), settings, cells);
            }
            let kept = old.next_if(|tile| tile.place == place);
            let mut tile = kept.unwrap_or(Tile { place, seen: TileBits::default() });
            // Neighbouring tiles and teams have their turns in different ticks.
            let number = 4 * u64::from(place.0) + u64::from(place.1) + 7 * u64::from(crowd.team.0);
            if kept.is_none() || !can_wait || turns.is_due_in_order(number) {
                let area = tile.cells(settings);
                let reach = crowd.gather(settings, area, lookouts);
                let heightfield = terrains.of(settings);
                Heightfield::require(
                    heightfield,
                    settings,
                    scene.solids,
                    area[0] + TILE / 2,
                    TILE / 2 + reach + 2,
                );
                let is_scanned = |point| scans().any(|scan| scan.until > deadline && scan.covers(point));
                let seen =
                    Survey { settings, heightfield, scene }.run(area, (lookouts, near), is_scanned, cells);
                tile.replace(seen, settings, cells);
            }
            self.all.push(tile);
        }
        old.for_each(|mut gone| gone.replace(TileBits::default(), settings, cells));
    }
}

impl Crowd<'_> {
    /// Fills `lookouts` with the team's viewers that have some of an area in range, in id order. It gives how many cells the
    /// farthest is outside that.
    fn gather(&self, settings: &GridSettings, area: [IVec2; 2], lookouts: &mut Vec<Lookout>) -> i32 {
        let [low, high] = area.map(|cell| settings.center_of(cell)).map(|it| Vec3::new(it.x, 0.0, it.y));
        let mut farthest = 0.0_f32;
        lookouts.clear();
        let (middle, reach) =
            (low.midpoint(high), [1.0, 0.5 * (high - low).max_element() + settings.cell_size]);
        for side in self.viewers.near(middle, reach, self.allies) {
            side.viewers.reaching(middle, reach, |viewer| {
                let (place, range) = (
                    viewer.eye.position.with_y(0.0),
                    viewer.gain_range.min(MAX_RADIUS as f32 * settings.cell_size),
                );
                let distance = place.clamp(low, high).distance(place);
                if distance <= range + settings.cell_size {
                    farthest = farthest.max(distance);
                    lookouts.push(Lookout { eye: viewer.eye, range, id: viewer.id });
                }
            });
        }
        lookouts.sort_unstable_by_key(|lookout| lookout.id);
        (farthest / settings.cell_size) as i32 + 1
    }
}

impl Hashable for Tiles {
    fn add_to(&self, sum: &mut Checksum) {
        for Tile { place, seen } in &self.all {
            sum.add(([place.0, place.1].map(u32::from), seen));
        }
    }
}
