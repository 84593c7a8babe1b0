//! What a game says about a level's meshes.

use bevy::prelude::*;
use welter::{Region, SeaState, Stops};

use super::names::match_end;
use crate::game::fire::{Flammable, GroundFuel};
use crate::game::kernel::WantsId;
use crate::game::water::Water;

/// On a scene's root: makes a [`Solid`](crate::game::Solid) of every mesh at or below it, or what a rule for its name says.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// fn load(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn((
///         WorldAssetRoot(assets.load("village.glb#Scene0")),
///         LevelFromMeshes::default()
///             .with_role_for_name("Pond", MeshRole::water())
///             .with_role_for_name("Crate*", MeshRole::WOOD)
///             .without_name("Sky"),
///     ));
/// }
/// ```
///
/// The level follows its meshes as they load, change and go. Skinned characters are left out, and what has a collider or a
/// `Solid` already keeps that. Removing this component removes all that it made.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, WantsId)]
#[non_exhaustive]
#[type_path = "bevy_welter::game::level"]
#[doc(alias("ColliderConstructorHierarchy", "AsyncSceneCollider", "glTF", "Scene"))]
pub struct LevelFromMeshes {
    /// What a mesh becomes if no rule fits it. The default is a solid.
    pub default_role: MeshRole,
    /// Each rule's name, and its role. See [`with_role_for_name`](Self::with_role_for_name).
    pub rules: Vec<(String, MeshRole)>,
}

impl LevelFromMeshes {
    /// A level whose meshes have this role unless a rule gives them another.
    pub const fn new(default_role: MeshRole) -> Self {
        Self { default_role, rules: Vec::new() }
    }

    /// Gives a role to the meshes at or below each entity whose `Name` fits.
    ///
    /// A name fits as a whole, or by any of its parts between dots, in upper or lower case. `*` stands for any letters of
    /// one part. Bevy names a glTF mesh `mesh.material`, so `Water` fits a node, a mesh or a material of that name, and
    /// Blender's `Water.001` too.
    ///
    /// The name that is nearest to a mesh counts: its material's, its own, and then its ancestors'. Of two rules for the
    /// same name, the later one counts.
    #[must_use]
    pub fn with_role_for_name(mut self, name: impl Into<String>, role: MeshRole) -> Self {
        self.rules.push((name.into(), role));
        self
    }

    /// Leaves out each entity whose `Name` fits, and all below it, whatever their own names are.
    #[must_use]
    pub fn without_name(self, name: impl Into<String>) -> Self {
        self.with_role_for_name(name, MeshRole::Nothing)
    }

    /// The role that the rules give to an entity of this name.
    pub(super) fn role_for(&self, name: &str) -> Option<&MeshRole> {
        let fitting = self.rules.iter().filter_map(|(pattern, role)| Some((match_end(pattern, name)?, role)));
        fitting.max_by_key(|&(end, role)| (matches!(role, MeshRole::Nothing), end)).map(|(_, role)| role)
    }
}

/// What a mesh of a [`LevelFromMeshes`] becomes.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[type_path = "bevy_welter::game::level"]
pub enum MeshRole {
    /// Welter does not know of the mesh.
    Nothing,
    /// A solid that stops these.
    Solid(Stops),
    /// A solid that can catch fire.
    Flammable(Flammable),
    /// A lake for each separate piece of the mesh, which is its surface or a closed body of water. The mesh is no solid,
    /// and Welter's water is drawn in its place.
    Water {
        /// The lakes' waves, current and so on. Their extent, position and dry regions come from the mesh.
        settings: Water,
        /// How deep the lakes are, in metres. With `None` they reach down to a closed mesh's bottom, or else to the
        /// level's ground.
        depth: Option<f32>,
    },
    /// A patch with these settings for each separate piece of the mesh, which gives its outline and its bare regions. The
    /// mesh is solid ground too, unless the fuel floats.
    GroundFuel(GroundFuel),
}

impl MeshRole {
    /// A solid that stops everything.
    pub const SOLID: Self = Self::Solid(Stops::ALL);
    /// A solid that stops everything but sight.
    pub const GLASS: Self = Self::Solid(Stops::GLASS);
    /// A solid that burns as [`Flammable::WOOD`].
    pub const WOOD: Self = Self::Flammable(Flammable::WOOD);
    /// A solid that burns as [`Flammable::CLOTH`].
    pub const CLOTH: Self = Self::Flammable(Flammable::CLOTH);

    /// Still water that reaches down to the level's ground.
    pub const fn water() -> Self {
        Self::Water { settings: Water::ocean(SeaState::STILL), depth: None }
    }

    /// Solid ground with dry grass on it.
    pub fn grass() -> Self {
        Self::GroundFuel(GroundFuel::grass(Region::circle(1.0)))
    }

    /// Spilled oil, which is no solid.
    pub fn oil() -> Self {
        Self::GroundFuel(GroundFuel::oil(Region::circle(1.0)))
    }

    /// What the mesh stops, or `None` if it is no solid.
    pub(super) fn stops(&self) -> Option<Stops> {
        match self {
            Self::Solid(stops) => Some(*stops),
            Self::Flammable(_) => Some(Stops::ALL),
            Self::GroundFuel(fuel) => (!fuel.floats).then_some(Stops::ALL),
            Self::Nothing | Self::Water { .. } => None,
        }
    }

    /// Whether the role is made from the mesh's outline, as seen from above.
    pub(super) fn needs_outline(&self) -> bool {
        matches!(self, Self::Water { .. } | Self::GroundFuel(_))
    }
}

impl Default for MeshRole {
    fn default() -> Self {
        Self::SOLID
    }
}
