//! Cloaks, and what finds an actor without seeing it. Each goes on an actor's body, or on the entity with its `Team`.

use bevy::prelude::*;

/// Keeps an actor from being seen by any enemy that has no [`Detector`] near it. The solids of this entity and its descendants stop no
/// sight, so nothing gives it away.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[doc(alias("Invisible", "Stealth", "Burrowed"))]
pub struct Cloaked;

macro_rules! sensor {
    ($(#[$docs:meta])* $name:ident) => {
        $(#[$docs])*
        #[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
        #[reflect(Component, Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            /// How far it reaches, whatever is in the way, in metres.
            pub range: f32,
        }

        impl $name {
            /// One with this range.
            pub const fn new(range: f32) -> Self {
                Self { range }
            }
        }
    };
}

sensor! {
    /// Lets an actor's team and its allies see the [`Cloaked`] actors in range, as they see any other.
    #[doc(alias("TrueSight", "Sonar"))]
    Detector
}

sensor! {
    /// Gives an actor's team and its allies a [blip](crate::game::Welter::blips) for each enemy in range that they do not see.
    Radar
}
