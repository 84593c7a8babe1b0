//! Gives an Avian body the mass of its [`Hull`].

use avian3d::prelude::*;
use bevy::prelude::*;

use super::backend::Avian;
use super::hold::Held;
use crate::game::{ComputedDisplacement, Fitted, Hull, Lent};
use crate::physics::bodies::BodySource;

/// On a body whose mass is its hull's, and no longer that of its colliders.
#[derive(Component, Default)]
#[require(NoAutoMass, NoAutoAngularInertia, NoAutoCenterOfMass)]
pub(super) struct Ballasted;

pub(super) fn ballast_hulls(
    mut commands: Commands,
    bodies: Query<
        (Entity, Option<&ComputedDisplacement>, Fitted<Hull>, Has<Ballasted>),
        (
            Or<(
                (Changed<ComputedDisplacement>, With<BodySource<Avian>>),
                (With<Ballasted>, Without<Hull>, Without<Lent<Hull>>),
            )>,
            Without<Held>,
        ),
    >,
) {
    for (entity, computed, fitted, was_ballasted) in &bodies {
        let mut commands = commands.entity(entity);
        if let Some(hull) = computed.filter(|_| fitted.get().is_some()).and_then(ComputedDisplacement::hull)
            && let Ok(inertia) =
                AngularInertia::try_from_mat3((hull.inertia + hull.inertia.transpose()) * 0.5)
        {
            // Avian would compute the three `Computed` ones in its next step, which is a tick too late to float by.
            commands.try_insert((
                (Ballasted, Mass(hull.mass), CenterOfMass(hull.center_of_mass), inertia),
                ComputedMass::new(hull.mass),
                ComputedCenterOfMass(hull.center_of_mass),
                ComputedAngularInertia::from(inertia),
            ));
        } else if was_ballasted {
            commands.remove_with_requires::<Ballasted>().try_remove::<(Mass, CenterOfMass, AngularInertia)>();
        }
    }
}
