//! What a game says about compartments, and about the openings and pumps between them.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::{Id, Result, check_range, check_vector};
use crate::geometry::Shape;
use crate::math::{Checksum, Hashable, Pose};

/// How water can get into a [`Compartment`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum CompartmentKind {
    /// Only through its openings and pumps, as into a hold, a tank or a cellar.
    Closed,
    /// Also over its rim, as into a rowing boat, a bath or a lock.
    Open,
    /// Not at all.
    Dry,
}

/// A space that keeps the waters around it out, and holds a water of its own.
///
/// ```
/// # use welter::{Compartment, Environment, Pump, Shape};
/// let mut env = Environment::default();
/// let (bath, tap) = (env.new_id(), env.new_id());
/// env.waters_mut().set_compartment(bath, &Compartment::open(Shape::cuboid(0.7, 0.5, 1.6)))?;
/// env.waters_mut().set_pump(tap, &Pump::tap(0.002))?;
/// (0..600).for_each(|_| env.step());
/// assert!((env.waters().flooding(bath)?.volume - 0.02).abs() < 1e-4);
/// # Ok::<(), welter::Error>(())
/// ```
#[doc(alias("hold", "tank", "room", "flooding", "bilge"))]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub struct Compartment {
    /// The space inside it. Each part counts as its convex hull.
    pub shape: Shape,
    /// A factor on the shape, along its axes.
    pub scale: Vec3,
    /// How water can get in.
    pub kind: CompartmentKind,
    /// The share of it that holds water when it is added, from 0 to 1.
    pub fill: f32,
    /// Where it is: in the frame of its body, or else in the world.
    pub pose: Pose,
    /// The [floating body](crate::Buoyancy) that carries it, and bears the weight of its water.
    pub body: Option<Id>,
}

impl Compartment {
    /// An empty compartment that is closed on all sides.
    pub const fn new(shape: Shape) -> Self {
        Self {
            shape,
            scale: Vec3::ONE,
            kind: CompartmentKind::Closed,
            fill: 0.0,
            pose: Pose::IDENTITY,
            body: None,
        }
    }

    /// An empty compartment with no top.
    pub fn open(shape: Shape) -> Self {
        Self { kind: CompartmentKind::Open, ..Self::new(shape) }
    }

    /// A space that is always dry.
    pub fn dry(shape: Shape) -> Self {
        Self { kind: CompartmentKind::Dry, ..Self::new(shape) }
    }

    /// Sets [`fill`](Self::fill).
    #[must_use]
    pub fn with_fill(self, fill: f32) -> Self {
        Self { fill, ..self }
    }

    /// Sets [`pose`](Self::pose).
    #[must_use]
    pub fn with_pose(self, pose: Pose) -> Self {
        Self { pose, ..self }
    }

    /// Sets [`body`](Self::body).
    #[must_use]
    pub fn with_body(self, body: Option<Id>) -> Self {
        Self { body, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.pose.check().and(check_range("fill", self.fill, 0.0..=1.0))
    }
}

/// What an [`Opening`] joins, and how it lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum OpeningKind {
    /// It joins the nearest compartment to the outside.
    Hole,
    /// It stands in its frame's XY plane, and joins what is on its two sides.
    Door,
    /// It lies in its frame's XZ plane, and joins what is over and under it.
    Hatch,
}

/// A way for water into a [`Compartment`]. It finds by itself which it joins, among those on the same body that are within a metre.
#[doc(alias("leak", "breach", "door", "hatch", "drain", "valve", "sluice"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub struct Opening {
    /// What it joins, and how it lies.
    pub kind: OpeningKind,
    /// Its two sides, in metres: 0 to 1,000.
    pub size: Vec2,
    /// How far it is open, from 0 for shut to 1.
    pub open: f32,
    /// Where its middle is: in the frame of its body, or else in the world.
    pub pose: Pose,
    /// The floating body that carries it.
    pub body: Option<Id>,
}

impl Opening {
    /// A hole to the outside, of this many m².
    pub fn hole(area: f32) -> Self {
        // A negative area is kept as it is, for the error that will name it.
        let side = if area < 0.0 { area } else { area.sqrt() };
        Self { kind: OpeningKind::Hole, ..Self::door(side, side) }
    }

    /// An open door.
    pub const fn door(width: f32, height: f32) -> Self {
        Self {
            kind: OpeningKind::Door,
            size: Vec2::new(width, height),
            open: 1.0,
            pose: Pose::IDENTITY,
            body: None,
        }
    }

    /// An open hatch, with its sides along X and Z.
    pub const fn hatch(width: f32, length: f32) -> Self {
        Self { kind: OpeningKind::Hatch, ..Self::door(width, length) }
    }

    /// Sets [`open`](Self::open).
    #[must_use]
    pub const fn with_open(self, open: f32) -> Self {
        Self { open, ..self }
    }

    /// Sets [`pose`](Self::pose).
    #[must_use]
    pub const fn with_pose(self, pose: Pose) -> Self {
        Self { pose, ..self }
    }

    /// Sets [`body`](Self::body).
    #[must_use]
    pub const fn with_body(self, body: Option<Id>) -> Self {
        Self { body, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.size.to_array().into_iter().try_for_each(|side| check_range("size", side, 0.0..=1.0e3))?;
        self.pose.check().and(check_range("open", self.open, 0.0..=1.0))
    }
}

/// Moves water out of the nearest [`Compartment`] on the same body, or into it. That must be within 5 m.
#[doc(alias("tap", "bilge pump", "ballast", "submarine"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub struct Pump {
    /// What it takes out, in m³/s, up to 10,000. A negative rate lets water in, and 0 stops it.
    pub rate: f32,
    /// A point in the pump's frame. The water goes to the compartment there, and not overboard.
    pub outlet: Option<Vec3>,
    /// With this, it runs either way at up to its rate, to hold its body's origin this many metres under the water's level.
    pub depth: Option<f32>,
    /// Where it is: in the frame of its body, or else in the world.
    pub pose: Pose,
    /// The floating body that carries it.
    pub body: Option<Id>,
}

impl Pump {
    /// A pump that throws this many m³/s overboard.
    pub const fn new(rate: f32) -> Self {
        Self { rate, outlet: None, depth: None, pose: Pose::IDENTITY, body: None }
    }

    /// A tap that lets in this many m³/s.
    pub const fn tap(rate: f32) -> Self {
        Self::new(-rate)
    }

    /// A ballast pump, which fills and blows its tank at up to `rate` m³/s to hold a [`depth`](Self::depth).
    pub const fn ballast(rate: f32, depth: f32) -> Self {
        Self { depth: Some(depth), ..Self::new(rate) }
    }

    /// Sets [`outlet`](Self::outlet).
    #[must_use]
    pub const fn with_outlet(self, outlet: Vec3) -> Self {
        Self { outlet: Some(outlet), ..self }
    }

    /// Sets [`pose`](Self::pose).
    #[must_use]
    pub const fn with_pose(self, pose: Pose) -> Self {
        Self { pose, ..self }
    }

    /// Sets [`body`](Self::body).
    #[must_use]
    pub const fn with_body(self, body: Option<Id>) -> Self {
        Self { body, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_range("rate", self.rate, -1.0e4..=1.0e4).and(self.pose.check())?;
        check_vector("outlet", self.outlet.unwrap_or_default(), 1.0e4)?;
        check_range("depth", self.depth.unwrap_or_default(), -1.0e5..=1.0e5)
    }
}

/// The water in a [`Compartment`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Flooding {
    /// How much water it holds, in m³.
    pub volume: f32,
    /// How much it can hold, in m³.
    pub capacity: f32,
    /// The world Y of the water's surface, in metres. In a full compartment under pressure, that is over its top.
    pub level: f32,
    /// How far that is over the compartment's lowest point, in metres.
    pub depth: f32,
    /// How fast its openings, its rim and its pumps filled it in the last step, in m³/s. It is negative while it empties.
    pub inflow: f32,
}

impl Flooding {
    /// How full it is, from 0 to 1.
    pub fn share(&self) -> f32 {
        (self.volume / self.capacity.max(f32::MIN_POSITIVE)).min(1.0)
    }
}

impl Hashable for Opening {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.kind as u32, self.size), (self.open, (self.pose, self.body))));
    }
}

impl Hashable for Pump {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.rate, self.outlet), (self.depth, (self.pose, self.body))));
    }
}
