//! Logs an entity's bad input once.

use std::fmt::Display;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Environment, Id};

/// The topics that have been logged for this entity.
#[derive(Component, Default)]
pub(crate) struct Logged(Vec<&'static str>);

#[derive(SystemParam)]
pub(crate) struct ErrorLog<'w, 's> {
    commands: Commands<'w, 's>,
    logged: Query<'w, 's, (Option<&'static Name>, Option<&'static Logged>)>,
}

impl ErrorLog<'_, '_> {
    /// Gives the value, or logs the error if its field has not been logged for this entity yet.
    pub fn check<T>(&mut self, entity: Entity, result: welter::Result<T>) -> Option<T> {
        result.map_err(|error| self.log(entity, error.field(), &error)).ok()
    }

    /// Takes a body whose report was refused out of this tick, so that it is not pushed from an old pose.
    pub fn check_report(
        &mut self,
        env: &mut Environment,
        entity: Entity,
        id: Id,
        report: welter::Result<()>,
    ) {
        // A body that was never added has had its complaint.
        if report.is_err() && env.buoyancy_mut().remove(id).is_ok() {
            self.check(entity, report);
        }
    }

    pub fn log(&mut self, entity: Entity, topic: &'static str, problem: &dyn Display) {
        let Ok((name, logged)) = self.logged.get(entity) else { return };
        if logged.is_some_and(|logged| logged.0.contains(&topic)) {
            return;
        }
        let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
        error!("Welter skips {entity}{name}: {problem}");
        self.commands.entity(entity).queue_silenced(move |mut entity: EntityWorldMut| {
            entity.entry::<Logged>().or_default().get_mut().0.push(topic);
        });
    }
}
