//! Logs an entity's bad input once.

use std::fmt::Display;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::shape_cache::Salvaged;

/// The topics that have been logged for this entity.
#[derive(Component, Default)]
pub(crate) struct LoggedTopics(Vec<&'static str>);

/// Logs each of an entity's errors once, with its name, so that a bad component does not fill the log in every tick.
#[derive(SystemParam)]
pub(crate) struct ErrorLog<'w, 's> {
    commands: Commands<'w, 's>,
    logged: Query<'w, 's, (Option<&'static Name>, Option<&'static LoggedTopics>)>,
}

impl ErrorLog<'_, '_> {
    /// Gives the value, or logs the error if its field has not been logged for this entity yet.
    pub fn check<T>(&mut self, entity: Entity, result: welter::Result<T>) -> Option<T> {
        result.map_err(|error| self.log(entity, error.field(), &error)).ok()
    }

    /// As [`check`](Self::check), for one of the entity's parts, without which the rest goes on.
    pub fn check_part<T>(&mut self, entity: Entity, result: welter::Result<T>) -> Option<T> {
        result.map_err(|error| self.log_skipped("a part of ", entity, error.field(), &error)).ok()
    }

    /// As [`check`](Self::check), and also logs the parts that were left out of a shape.
    pub fn check_shape<T>(&mut self, entity: Entity, result: Salvaged<T>) -> Option<T> {
        let (built, skipped) = self.check(entity, result)?;
        self.check_part(entity, skipped.map_or(Ok(()), Err));
        Some(built)
    }

    /// Logs a problem, unless its topic has been logged for this entity already.
    pub fn log(&mut self, entity: Entity, topic: &'static str, problem: &dyn Display) {
        self.log_skipped("", entity, topic, problem);
    }

    fn log_skipped(&mut self, share: &str, entity: Entity, topic: &'static str, problem: &dyn Display) {
        let Ok((name, logged)) = self.logged.get(entity) else { return };
        if logged.is_some_and(|logged| logged.0.contains(&topic)) {
            return;
        }
        let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
        error!("Welter skips {share}{entity}{name}: {problem}");
        self.commands.entity(entity).queue_silenced(move |mut entity: EntityWorldMut| {
            entity.entry::<LoggedTopics>().or_default().get_mut().0.push(topic);
        });
    }
}
