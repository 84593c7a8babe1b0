//! Petrol that has been poured, as a list of small puddles.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::combustible::CombustibleDesc;
use super::{Flame, Flammable};
use crate::base::{
    Id, OriginShift, Result, Scratch, check_count, check_point, check_range, check_vector, clone_in_place,
    require,
};
use crate::geometry::{Bounds, Crowds};
use crate::math::{Checksum, Hashable, Pose};

/// The most litres in one pour.
pub(super) const MAX_LITRES: f32 = 1000.0;

/// One puddle of poured fuel. Until it has burnt it is also a flammable thing with this id, and makes the events of one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("petrol", "gasoline", "spill", "trail"))]
pub struct Puddle {
    /// Its id, which Welter has given it.
    pub id: Id,
    /// Its middle, on the surface that it lies on, in metres.
    pub position: Vec3,
    /// That surface's unit normal.
    pub normal: Vec3,
    /// How much fuel it holds.
    pub litres: f32,
    /// Whether it floats on a water.
    pub is_afloat: bool,
    /// Whether only its soot is left.
    pub is_burnt: bool,
    /// The game time at which fuel last ran into it or out of it, or at which it burnt out.
    pub stirred_at: f64,
    /// The solid that it lies on, and its place in the frame of that.
    pub(super) carrier: Option<(Id, Vec3)>,
}

impl Puddle {
    /// The radius of every puddle, in metres.
    pub const RADIUS: f32 = 0.26;
    /// A puddle that is left alone is gone after this many seconds, unless it burns. Its soot then lasts as long again.
    pub const SECONDS: f32 = 300.0;

    /// It catches from its neighbour in about a quarter of a second, and burns for 40 s for each litre.
    pub(super) fn desc(&self) -> CombustibleDesc {
        let mut settings =
            Flammable::new(8.0, 1.5, (40.0 * self.litres).clamp(4.0, 120.0), Flame::new(60.0, 2.2, 1.1, 1.5));
        settings.is_waterproof = true;
        let bounds = Bounds::around(Vec3::Y * 0.06, Vec3::new(Self::RADIUS, 0.06, Self::RADIUS));
        let pose = Pose::at(self.position);
        CombustibleDesc {
            settings,
            pose,
            bounds,
            is_source: false,
            endurance: None,
            parts: None,
            is_enclosed: false,
            bearer: None,
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Spills {
    /// They are in id order.
    pub puddles: Vec<Puddle>,
    /// The point and the litres of each pour since the last step.
    pub pours: Vec<(Vec3, f32)>,
    #[serde(skip)]
    pub crowds: Scratch<Crowds>,
}

clone_in_place!(Spills { puddles, pours, crowds });

pub(super) fn check_pour(point: Vec3, litres: f32) -> Result<()> {
    check_point("point", point).and(check_range("litres", litres, 0.0..=MAX_LITRES))
}

impl Spills {
    pub const CAPACITY: usize = 2048;

    pub fn check(&self) -> Result<()> {
        check_count("puddles", self.puddles.len(), 0..=Self::CAPACITY)?;
        require("puddles", self.puddles.is_sorted_by(|a, b| a.id < b.id))?;
        for it in &self.puddles {
            require("puddles", it.id.is_puddle())?;
            check_point("puddle", it.position).and(check_vector("normal", it.normal, 2.0))?;
            check_range("litres", it.litres, 0.0..=1.0e9).and(check_range(
                "puddle",
                it.stirred_at as f32,
                0.0..=1.0e15,
            ))?;
            it.carrier.map_or(Ok(()), |(_, place)| check_vector("puddle", place, 1.0e9))?;
        }
        self.pours.iter().try_for_each(|&(point, litres)| check_pour(point, litres))
    }

    pub fn shift_origin(&mut self, shift: OriginShift) {
        self.puddles.iter_mut().for_each(|puddle| puddle.position -= shift);
        self.pours.iter_mut().for_each(|(point, _)| *point -= shift);
    }
}

impl Hashable for Spills {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.pours.as_slice());
        for it in &self.puddles {
            sum.add((
                ((it.id, it.position), (it.litres, it.stirred_at)),
                ([it.is_afloat, it.is_burnt], it.carrier),
            ));
        }
    }
}
