//! Solves for the pressures in a network of bays, whose links are their vents.
//!
//! Outside a vent the wind's pressure is high if that faces it, and low if it faces away. The fall of pressure across a vent is the
//! square of the speed through it, so along one way it is shared out as the inverse squares of the areas. That makes a linear
//! system, which is solved once for all winds.

use glam::{DVec2, Vec3Swizzles};

use super::bay::BayPlace;
use super::plan::Vent;

/// The pressure on a wall that faces the wind, as a share of the square of its speed.
const WALL_PRESSURE: f32 = 0.5;

/// A vent of the bay at one index, and the index of the bay beyond it, which is `None` outdoors.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub from: usize,
    pub vent: usize,
    pub to: Option<usize>,
}

/// Working memory.
#[derive(Debug, Default)]
pub(super) struct Network {
    pub bays: Vec<BayPlace>,
    pub ends: Vec<(BayPlace, usize, Option<BayPlace>)>,
    pub links: Vec<Link>,
    matrix: Vec<f64>,
    pub pressures: Vec<DVec2>,
}

pub(super) fn outside_pressure(vent: &Vent) -> DVec2 {
    (-WALL_PRESSURE * vent.way.xz()).as_dvec2()
}

impl Network {
    pub fn preallocate(&mut self) {
        const BAYS: usize = 32;
        self.bays.reserve(BAYS);
        self.ends.reserve(4 * BAYS);
        self.links.reserve(4 * BAYS);
        self.matrix.reserve(BAYS * BAYS);
        self.pressures.reserve(BAYS);
    }

    /// Finds the pressures at which as much air leaves each bay as enters it, by Gaussian elimination.
    pub fn solve(&mut self, vent_of: impl Fn((BayPlace, usize)) -> Vent) {
        let Self { bays, links, matrix, pressures, .. } = self;
        let count = bays.len();
        matrix.clear();
        matrix.resize(count * count, 0.0);
        pressures.clear();
        pressures.resize(count, DVec2::ZERO);
        if links.iter().all(|link| link.to.is_some()) {
            return;
        }
        for &Link { from, vent, to } in links.iter() {
            let vent = vent_of((bays[from], vent));
            let conductance = f64::from(vent.area() * vent.area()) + 1.0e-6;
            if let Some(to) = to {
                // The same opening is a vent of both bays, so each counts half.
                for (row, column, sign) in
                    [(from, from, 0.5), (to, to, 0.5), (from, to, -0.5), (to, from, -0.5)]
                {
                    matrix[row * count + column] += sign * conductance;
                }
            } else {
                matrix[from * count + from] += conductance;
                pressures[from] += conductance * outside_pressure(&vent);
            }
        }
        // The matrix is symmetric, so only its upper half is kept true.
        for pivot in 0..count {
            let (own, rest) = matrix[pivot * count..].split_at_mut(count);
            for (row, below) in
                (pivot + 1..count).zip(rest.chunks_exact_mut(count)).filter(|&(row, _)| own[row] != 0.0)
            {
                let factor = own[row] / own[pivot];
                below[row..].iter_mut().zip(&own[row..]).for_each(|(value, own)| *value -= factor * own);
                pressures[row] = pressures[row] - factor * pressures[pivot];
            }
        }
        for (row, values) in matrix.chunks_exact(count).enumerate().rev() {
            let known: DVec2 = (row + 1..count).map(|column| values[column] * pressures[column]).sum();
            pressures[row] = (pressures[row] - known) / values[row];
        }
    }
}
