//! What a server needs to know of a fact to decide who is told it, and when.

use glam::Vec3;

use crate::base::Id;
use crate::geometry::Bounds;
use crate::math::{Checksum, Hashable};

/// Anything within this many metres of an eye is noticed.
const ARM_S_REACH: f32 = 3.0;
/// A thing that is this many metres from where it was seen has moved.
const MOVE: f32 = 0.25;

/// Who perceives a fact.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Showing {
    /// All teams do, as they do the weather.
    #[default]
    Everywhere,
    /// The teams that have some of its box in view do, and those that see the actor who carries it.
    InSight(Option<Id>),
    /// The teams that see this actor do.
    WithActor(Id),
    /// This actor's team and its allies do.
    ToAlliesOf(Id),
    /// The team with this number does.
    ToTeam(u8),
}

/// In which updates a topic is looked at. These go by nothing that is hidden, or the time of an update's contents would tell of that.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Turns {
    salt: u32,
    /// A team that knows it checks it once in this many updates, and one that does not looks for it once in the second number.
    periods: [u32; 2],
}

impl Turns {
    pub const ALWAYS: Self = Self { salt: 0, periods: [1, 1] };

    /// The second period must be a multiple of the first.
    pub fn new(salt: impl Hashable, periods: [u32; 2]) -> Self {
        Self { salt: (Checksum::of(salt).to_bits() >> 40) as u32, periods }
    }

    pub fn is_checked(self, update: u64) -> bool {
        (update + u64::from(self.salt)).is_multiple_of(self.periods[0].into())
    }

    pub fn is_sought(self, update: u64) -> bool {
        (update + u64::from(self.salt)).is_multiple_of(self.periods[1].into())
    }

    /// The first update after this one in which it is checked.
    pub fn next_check(self, update: u64) -> u64 {
        let period = u64::from(self.periods[0]);
        update + period - (update + u64::from(self.salt)) % period
    }

    /// A key for random draws, which is another in each update.
    pub fn draw(self, update: u64) -> Checksum {
        Checksum::of((self.salt, update))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Topic {
    /// It tells the topic from the others of its kind. It is never sent.
    pub key: Checksum,
    pub showing: Showing,
    pub turns: Turns,
    pub bounds: Bounds,
    /// A point of the box shows only if no wall parts it from this one, since a box may reach into the next room. What has
    /// none is taken never to move.
    pub core: Option<Vec3>,
    /// Its own solid, which does not hide it.
    pub solid: Option<Id>,
    /// It is too small to be seen from farther than this many metres.
    pub reach: f32,
    /// Within this many metres it is noticed whichever way an eye faces, as a fire is by its light.
    pub glow: f32,
    /// Whether it lies on something that moves, so that its last place soon says nothing and it is kept only in sight.
    pub is_carried: bool,
    /// Whether it drifts as a client foresees, so that its place is no secret from a team that knows it.
    pub drifts: bool,
    /// Whether it is seen only as far as the light on it allows.
    pub needs_light: bool,
    /// Whether it is thick smoke, which adds to the smoke before it and so counts until next to no light comes through.
    pub is_screen: bool,
    /// Whether it has just begun, and is looked at out of turn.
    pub is_new: bool,
    /// After this many seconds it ends by itself, on a client as well.
    pub seconds_left: f32,
}

impl Topic {
    /// One that has no place.
    pub fn of(key: impl Hashable, showing: Showing) -> Self {
        Self {
            key: Checksum::of(key),
            showing,
            turns: Turns::ALWAYS,
            bounds: Bounds::EMPTY,
            core: None,
            solid: None,
            reach: f32::MAX,
            glow: ARM_S_REACH,
            is_carried: false,
            drifts: false,
            needs_light: false,
            is_screen: false,
            is_new: false,
            seconds_left: f32::INFINITY,
        }
    }

    /// One that is seen in a box.
    pub fn within(key: impl Hashable, bounds: Bounds, turns: Turns) -> Self {
        Self { bounds, core: Some(bounds.center()), turns, ..Self::of(key, Showing::InSight(None)) }
    }

    /// Makes it give light that shows for some metres, but for no more than 30.
    pub fn glowing(self, metres: f32) -> Self {
        Self { glow: metres.clamp(ARM_S_REACH, 30.0), ..self }
    }

    pub fn has_moved_from(&self, old: &Self) -> bool {
        self.core.is_some_and(|new| old.core.is_some_and(|old| new.distance_squared(old) > MOVE * MOVE))
    }

    /// Something that has happened in a box in the last step.
    pub fn event(bounds: Bounds) -> Self {
        Self::within(0_u32, bounds, Turns::ALWAYS)
    }
}
