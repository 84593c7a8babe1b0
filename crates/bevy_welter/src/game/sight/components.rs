//! What a game says about sight. An entity with [`Sight`], [`Team`] or [`Sightable`] is an actor:
//! it can be seen, and is hidden when it is not.

use bevy::prelude::*;
use welter::{Alliances, GridSettings};

use crate::game::kernel::{WantsId, forward};

/// Lets an entity see. On a child, such as a camera, it is the eye of the body above it.
///
/// Until `eye_height` is set, the eye is placed by the body's colliders. With none, the entity's position is taken to be its feet.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
#[doc(alias("Vision", "LineOfSight", "FieldOfView", "Perception"))]
pub struct Sight(pub welter::Sight);

impl Sight {
    forward! { Sight:
        const fn new(range: f32);
        const fn with_lose_range(self, lose_range: f32);
        const fn with_cone(self, half_angle: f32);
        const fn with_eye_height(self, eye_height: f32);
    }
}

/// The side that an entity is on, from 0 to 127. Members and allies share what they see.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, WantsId)]
#[doc(alias = "Faction")]
pub struct Team(pub u8);

impl From<Team> for crate::game::kernel::Audience {
    fn from(team: Team) -> Self {
        Self::Team(team.0)
    }
}

impl From<Team> for welter::Team {
    fn from(team: Team) -> Self {
        Self(team.0)
    }
}

/// Says how an entity is seen. One with [`Sight`] or a [`Team`] needs it only to change the defaults.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, WantsId)]
#[non_exhaustive]
#[doc(alias("Detectable", "Target"))]
pub struct Sightable {
    /// The height above the entity's position of the highest point that can be seen, in metres. Until it is set, that point is
    /// near the top of the body's colliders. Without this component, an eye height that has been set is used.
    pub height: f32,
    /// The height of the feet above the entity's position, in metres. With `None` they are at the bottom of the body's colliders.
    /// Set it for a character that floats over the ground.
    #[reflect(default)]
    pub feet: Option<f32>,
    /// The size of an upright box that stands at the feet and holds the body, in metres. Set it for something large that has no
    /// collider or `Solid`.
    #[reflect(default)]
    pub size: Option<Vec3>,
    /// Tells a height that was set to the default's value from one that was never set.
    #[reflect(default)]
    is_height_set: bool,
    /// Whether a team remembers the entity once it has seen it, as it does a building. It is then drawn as it was last seen, until the
    /// team sees it again or sees its place empty.
    pub stays_shown: bool,
}

impl Sightable {
    /// Seen at this height, and hidden when out of sight.
    pub const fn new(height: f32) -> Self {
        Self { height, feet: None, size: None, is_height_set: true, stays_shown: false }
    }

    /// Sets [`feet`](Self::feet).
    #[must_use]
    pub const fn with_feet(self, feet: f32) -> Self {
        Self { feet: Some(feet), ..self }
    }

    /// Sets [`size`](Self::size).
    #[must_use]
    pub const fn with_size(self, size: Vec3) -> Self {
        Self { size: Some(size), ..self }
    }

    pub(super) fn chosen_height(&self) -> Option<f32> {
        (self.is_height_set || self.height != welter::Sight::EYE_HEIGHT).then_some(self.height)
    }

    /// Sets [`stays_shown`](Self::stays_shown).
    #[must_use]
    pub const fn with_stays_shown(self, stays_shown: bool) -> Self {
        Self { stays_shown, ..self }
    }
}

impl Default for Sightable {
    fn default() -> Self {
        Self {
            height: welter::Sight::EYE_HEIGHT,
            feet: None,
            size: None,
            is_height_set: false,
            stays_shown: false,
        }
    }
}

/// How low an actor holds itself. It lowers its eyes, and what there is of it to see.
///
/// Put it on the entity with the actor's [`Team`], or on its body. An eye on a child, such as a camera, stays where the game
/// puts it. A game that shrinks the collider to crouch needs no stance.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias("Crouch", "Sneak", "Posture"))]
pub enum Stance {
    /// At its full height.
    #[default]
    Standing,
    /// At 55% of its height.
    Crouching,
    /// At 20% of its height.
    Prone,
}

impl Stance {
    pub(super) fn share(self) -> f32 {
        match self {
            Self::Standing => 1.0,
            Self::Crouching => 0.55,
            Self::Prone => 0.2,
        }
    }
}

/// Matches what can be seen.
pub(crate) type IsActor = Or<(With<Sight>, With<Team>, With<Sightable>)>;

/// Matches the actors that are more than a pair of eyes.
pub(super) type IsTarget = Or<(With<Team>, With<Sightable>)>;

/// Gives a team a map of what it has explored. Read it with [`Welter::team_grid`](crate::game::Welter::team_grid).
///
/// The grid's corner counts from the entity's position. Moving or changing it starts it unexplored.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
#[non_exhaustive]
#[doc(alias("Minimap", "Explored", "VisibilityGrid"))]
pub struct TeamGrid {
    /// The team that owns the grid.
    pub team: Team,
    /// Where it lies, and how fine it is.
    pub settings: GridSettings,
}

impl TeamGrid {
    /// A grid for this team, with these settings.
    pub const fn new(team: Team, settings: GridSettings) -> Self {
        Self { team, settings }
    }
}

/// What holds for all sight.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SightSettings {
    /// How much fatter solids are to sight, in metres. A negative value counts as 0.
    pub padding: f32,
    /// Which teams share their sight.
    pub alliances: Alliances,
}

impl Default for SightSettings {
    fn default() -> Self {
        Self { padding: welter::Sight::PADDING, alliances: default() }
    }
}
