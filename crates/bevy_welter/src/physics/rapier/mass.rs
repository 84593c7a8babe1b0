//! Keeps the masses of Rapier's bodies up to date between its steps, and gives a body with a [`Hull`] that hull's mass.
//!
//! Rapier can only add to the mass of a body's colliders. So those of a hull are made weightless inside Rapier, and their
//! components stay as the game set them.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::dynamics::{self as raw, RigidBodyAdditionalMassProps};

use super::bodies::{BodyLink, BodyLinkItem, Contexts};
use crate::game::{ComputedDisplacement, Fitted, Hull, InWater, Lent, Parked};

/// On a body whose mass is its hull's.
#[derive(Component)]
pub(super) struct Ballast(raw::MassProperties);

/// The bodies whose mass Welter has set since Rapier's last step.
#[derive(Resource, Default)]
pub(super) struct Reweighed(Vec<Entity>);

impl Ballast {
    /// Gives a body this mass and no other, and says whether it had another.
    fn apply(&self, link: &BodyLinkItem, contexts: &mut Contexts) -> bool {
        let Some((key, mut context)) = contexts.find_mut(link) else { return false };
        let (body, colliders) = (&context.bodies.bodies[key.handle()], &context.colliders.colliders);
        let added = body.mass_properties().additional_local_mprops.as_deref();
        if added == Some(&RigidBodyAdditionalMassProps::MassProps(self.0))
            && body.colliders().iter().all(|&collider| colliders[collider].density() == 0.0)
        {
            return false;
        }
        let body = &mut context.bodies.bodies[key.handle()];
        body.colliders().iter().for_each(|&collider| context.colliders.colliders[collider].set_density(0.0));
        body.set_additional_mass_properties(self.0, true);
        context.sum_mass(key);
        true
    }
}

type GameMasses<'w, 's> =
    Query<'w, 's, (Option<&'static ColliderMassProperties>, Option<&'static AdditionalMassProperties>)>;

/// Gives a body the mass that its components ask for again.
fn remove_ballast(entity: Entity, link: &BodyLinkItem, contexts: &mut Contexts, masses: &GameMasses) {
    let Some((key, mut context)) = contexts.find_mut(link) else { return };
    let body = &mut context.bodies.bodies[key.handle()];
    for &handle in body.colliders() {
        let collider = &mut context.colliders.colliders[handle];
        let (own, _) = masses.get(RapierContextColliders::entity_from_collider(collider)).unwrap_or_default();
        match own.copied().unwrap_or_default() {
            ColliderMassProperties::Density(density) => collider.set_density(density),
            ColliderMassProperties::Mass(mass) => collider.set_mass(mass),
            ColliderMassProperties::MassProperties(mass) => collider.set_mass_properties(mass.into_rapier()),
        }
    }
    match masses.get(entity).unwrap_or_default().1 {
        Some(&AdditionalMassProperties::Mass(mass)) => body.set_additional_mass(mass, true),
        Some(AdditionalMassProperties::MassProperties(mass)) => {
            body.set_additional_mass_properties(mass.into_rapier(), true);
        }
        None => body.set_additional_mass_properties(default(), true),
    }
    context.sum_mass(key);
}

/// Gives a hull its mass in the tick that measures it, since the same tick floats it.
pub(super) fn ballast_hulls(
    mut commands: Commands,
    (mut contexts, mut reweighed): (Contexts, ResMut<Reweighed>),
    bodies: Query<
        (Entity, BodyLink, Option<&ComputedDisplacement>, Fitted<Hull>, Has<Ballast>),
        (
            Or<(Changed<ComputedDisplacement>, (With<Ballast>, Without<Hull>, Without<Lent<Hull>>))>,
            With<RigidBody>,
            Without<Parked>,
        ),
    >,
    masses: GameMasses,
) {
    for (entity, link, computed, fitted, was_ballasted) in &bodies {
        if let Some(hull) = computed.filter(|_| fitted.get().is_some()).and_then(ComputedDisplacement::hull) {
            let inertia = (hull.inertia + hull.inertia.transpose()) * 0.5;
            let ballast =
                Ballast(raw::MassProperties::with_inertia_matrix(hull.center_of_mass, hull.mass, inertia));
            reweighed.0.extend(ballast.apply(&link, &mut contexts).then_some(entity));
            commands.entity(entity).try_insert(ballast);
        } else if was_ballasted {
            remove_ballast(entity, &link, &mut contexts, &masses);
            reweighed.0.push(entity);
            commands.entity(entity).try_remove::<Ballast>();
        }
    }
}

/// Brings the masses up to date that the game has changed, and wakes those of the bodies that are in water.
pub(super) fn refresh_masses(
    mut contexts: Contexts,
    mut modified: MessageReader<MassModifiedMessage>,
    hulls: Query<(BodyLink, &Ballast)>,
    bodies: Query<(BodyLink, Has<InWater>)>,
) {
    for (link, ballast) in &hulls {
        ballast.apply(&link, &mut contexts);
    }
    for (link, is_wet) in bodies.iter_many(modified.read().map(|message| message.0)) {
        let Some((key, mut context)) = contexts.find_mut(&link) else { continue };
        let old = context.bodies.bodies[key.handle()].mass_properties().local_mprops;
        if context.bodies.bodies[key.handle()].is_fixed() {
            continue;
        }
        context.sum_mass(key);
        let body = &mut context.bodies.bodies[key.handle()];
        if is_wet && body.mass_properties().local_mprops != old {
            body.wake_up(true);
        }
    }
}

/// Has Rapier write the masses that Welter has set to `ReadMassProperties`.
pub(super) fn announce_masses(
    mut reweighed: ResMut<Reweighed>,
    mut modified: MessageWriter<MassModifiedMessage>,
    readers: Query<Entity, (With<ReadMassProperties>, With<RapierContextEntityLink>)>,
) {
    modified.write_batch(readers.iter_many(reweighed.0.drain(..)).map(MassModifiedMessage));
}
