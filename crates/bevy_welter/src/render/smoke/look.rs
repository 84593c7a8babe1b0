//! The colour of smoke.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Id, Puff, PuffKind};

use crate::game::{FireEntities, SmokeEntities};

const PALE: Vec3 = Vec3::new(0.72, 0.73, 0.75);
const SOOTY: Vec3 = Vec3::new(0.15, 0.143, 0.137);
const STEAM: Vec3 = Vec3::new(0.93, 0.95, 0.97);

/// The colour of the smoke that an entity gives off, by its `Smoke` or by burning.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_welter::render::smoke"]
#[doc(alias("smoke color", "albedo"))]
#[non_exhaustive]
pub struct SmokeLook {
    /// The share of light that it scatters. Without this component, a source's is pale and a fire's is sooty.
    pub color: Color,
}

impl SmokeLook {
    /// Smoke of this colour.
    pub const fn new(color: Color) -> Self {
        Self { color }
    }
}

#[derive(SystemParam)]
pub(super) struct PuffColors<'w, 's> {
    looks: Query<'w, 's, &'static SmokeLook>,
    smokes: Res<'w, SmokeEntities>,
    fires: Res<'w, FireEntities>,
}

impl PuffColors<'_, '_> {
    /// The linear colour of the puff's source's [`SmokeLook`], or else the default for its kind.
    pub fn of(&self, puff: &Puff) -> Vec3 {
        self.of_source(puff.kind, puff.source).unwrap_or(Self::plain(puff.kind))
    }

    pub fn of_source(&self, kind: PuffKind, source: Id) -> Option<Vec3> {
        let entity = match kind {
            PuffKind::Soot => self.fires.entity(source),
            PuffKind::Steam => None,
            _ => self.smokes.entity(source),
        };
        let color = self.looks.get(entity?).ok()?.color.to_linear().to_vec3();
        color.is_finite().then(|| color.clamp(Vec3::ZERO, Vec3::ONE))
    }

    pub fn plain(kind: PuffKind) -> Vec3 {
        match kind {
            PuffKind::Soot => SOOTY,
            PuffKind::Steam => STEAM,
            _ => PALE,
        }
    }
}
