//! Makes the queries on the waters meet the compartments.
//!
//! The rows of the waters are followed by those of the compartments, so one number stands for either kind of water.

use glam::Vec3;

use super::Waters;
use crate::base::Id;
use crate::geometry::Bounds;
use crate::water::compartments::{FloodLoad, InnerWater, Space};
use crate::water::{Surface, Water};

impl Waters {
    /// The row of the water that a point is in or over.
    #[inline(always)]
    pub(in crate::water) fn row_at(&self, point: Vec3) -> Option<usize> {
        let Some(all) = &self.compartments else { return self.outer_row_at(point) };
        match all.holder_of(point, |_, _| true).or_else(|| all.basin_under(point)) {
            Some(row) => self.row_of_space(row),
            None => self.outer_row_at(point),
        }
    }

    /// The row of the water in the compartment that has a row among the compartments, unless that is dry.
    pub(in crate::water) fn row_of_space(&self, row: usize) -> Option<usize> {
        self.compartments.as_ref()?.row(row).1.water().map(|_| self.entries.len() + row)
    }

    #[inline(always)]
    fn inner_in(&self, row: usize) -> Option<(Id, &InnerWater)> {
        let inner = row.checked_sub(self.entries.len())?;
        let (id, space) = self.compartments.as_ref()?.row(inner);
        Some((id, space.last_water()?))
    }

    #[inline(always)]
    pub(in crate::water) fn is_inner(&self, row: usize) -> bool {
        row >= self.entries.len()
    }

    #[inline(always)]
    pub(in crate::water) fn id_in(&self, row: usize) -> Id {
        self.inner_in(row).map_or_else(|| self.entries.id_at(row), |(id, _)| id)
    }

    #[inline(always)]
    pub(in crate::water) fn surface_in(&self, row: usize) -> &Surface {
        self.inner_in(row).map_or_else(|| &self.entries.row(row).surface, |(_, water)| &water.surface)
    }

    #[inline(always)]
    pub(in crate::water) fn settings_in(&self, row: usize) -> &Water {
        self.inner_in(row).map_or_else(|| &self.entries.row(row).settings, |(_, water)| &water.settings)
    }

    /// The water of a compartment, which may have run dry.
    #[inline]
    pub(in crate::water) fn inner_water(&self, id: Id) -> Option<&InnerWater> {
        self.compartments.as_ref()?.find(id)?.last_water()
    }

    /// The compartment that a point is in.
    #[inline]
    pub(in crate::water) fn space_at(&self, point: Vec3) -> Option<&Space> {
        let all = self.compartments.as_ref()?;
        Some(all.row(all.holder_of(point, |_, _| true)?).1)
    }

    /// Whether any compartment that holds water and touches a box passes a test, which is given its id and its level.
    #[inline]
    pub(in crate::water) fn any_flooded(&self, area: Bounds, mut test: impl FnMut(Id, f32) -> bool) -> bool {
        self.compartments.as_ref().is_some_and(|all| {
            all.any(area, |row, space| space.level().is_some_and(|level| test(all.row(row).0, level)))
        })
    }

    /// The box around each compartment that holds water.
    pub(super) fn flooded(&self) -> impl Iterator<Item = (Id, Bounds)> {
        let all = self.compartments.iter().flat_map(|all| all.iter());
        all.filter(|(_, space)| space.water().is_some()).map(|(id, space)| (id, space.bounds()))
    }

    /// The box around each compartment whose water has moved in this tick.
    pub(in crate::water) fn stirred(&self) -> impl Iterator<Item = Bounds> {
        self.compartments
            .iter()
            .flat_map(|all| all.stirred().iter().filter_map(|&id| Some(all.find(id)?.bounds())))
    }

    #[inline]
    pub(super) fn is_stirred_in(&self, area: Bounds) -> bool {
        self.compartments
            .as_ref()
            .is_some_and(|all| all.any(area, |row, _| all.stirred().binary_search(&all.row(row).0).is_ok()))
    }

    /// The weight of the water in each body's compartments in this tick, in the order of the bodies.
    #[inline]
    pub(in crate::water) fn flood_loads(&self) -> &[(Id, FloodLoad)] {
        self.compartments.as_ref().map_or(&[], |all| all.loads())
    }
}
