//! Where a system describes its components and resources, so that the kernel can look after them without knowing them.

use std::marker::PhantomData;

use bevy::ecs::component::Mutable;
use bevy::ecs::query::QueryFilter;
use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;
#[cfg(feature = "ggrs")]
use bevy_ggrs::RollbackApp;
use welter::{Environment, Subsystem};

use super::cleanup::{CleanupRule, cleanup_system};
use super::groups::{Group, Groups};
use super::load::SavedSettings;
use super::parking::repeat_change_on_resume;

/// What `WelterGgrsPlugin` has to tell bevy_ggrs, if the game adds that plugin.
#[cfg(feature = "ggrs")]
#[derive(Resource, Default)]
pub(crate) struct RollbackSetup(pub Vec<fn(&mut App)>);

/// Each system's `register` function is handed this once, while `TickPlugin` is built.
pub(crate) struct Registry<'a> {
    app: &'a mut App,
    cleanup: Vec<CleanupRule>,
}

impl<'a> Registry<'a> {
    pub(super) fn new(app: &'a mut App) -> Self {
        app.init_resource::<Groups>().init_resource::<SavedSettings>();
        Self { app, cleanup: Vec::new() }
    }

    /// Starts the description of a component.
    pub fn component<C: Component>(&mut self) -> Registration<'_, 'a, C> {
        Registration { registry: self, component: PhantomData }
    }

    /// Describes a resource that the game sets. It is rolled back, and after the load of a save that holds `subsystem` it is
    /// replaced by what `read` gives.
    pub fn settings<R: Resource<Mutability = Mutable> + Clone>(
        &mut self,
        subsystem: Subsystem,
        read: fn(&Environment) -> R,
    ) {
        self.optional_settings(subsystem, move |env| Some(read(env)));
    }

    /// As [`settings`](Self::settings), for a resource that a game need not have.
    pub fn optional_settings<R: Resource<Mutability = Mutable> + Clone>(
        &mut self,
        subsystem: Subsystem,
        read: impl Fn(&Environment) -> Option<R> + Send + Sync + 'static,
    ) {
        self.app.world_mut().resource_mut::<SavedSettings>().add(subsystem, read);
        #[cfg(feature = "ggrs")]
        self.on_rollback_setup(|app| _ = app.rollback_resource_with_clone::<R>());
    }

    #[cfg(feature = "ggrs")]
    fn on_rollback_setup(&mut self, set_up: fn(&mut App)) {
        self.app.world_mut().get_resource_or_init::<RollbackSetup>().0.push(set_up);
    }

    pub(super) fn into_cleanup_system(mut self) -> ScheduleConfigs<ScheduleSystem> {
        self.cleanup.insert(0, CleanupRule::for_disabled(self.app.world()));
        cleanup_system(self.cleanup)
    }
}

/// The description of one component. Each method takes effect at once.
pub(crate) struct Registration<'r, 'a, C> {
    registry: &'r mut Registry<'a>,
    component: PhantomData<C>,
}

impl<C: Component> Registration<'_, '_, C> {
    /// An entity with this component is in `group`.
    pub fn in_group(self, group: Group) -> Self {
        let world = self.registry.app.world_mut();
        let component = world.register_component::<C>();
        world.resource_mut::<Groups>().add(group, component);
        self
    }

    /// The start of each tick removes this component from the entities that match `F`.
    pub fn removed_if<F: QueryFilter + 'static>(self) -> Self {
        self.cleaned_up::<F>(|mut entity| _ = entity.remove::<C>())
    }

    /// The start of each tick despawns the entities that have this component and match `F`.
    pub fn despawned_if<F: QueryFilter + 'static>(self) -> Self {
        self.cleaned_up::<F>(|entity| entity.despawn())
    }

    fn cleaned_up<F: QueryFilter + 'static>(self, action: fn(EntityWorldMut)) -> Self {
        self.registry.cleanup.push(CleanupRule::new(World::query_filtered::<Entity, (With<C>, F)>, action));
        self
    }
}

impl<C: Component<Mutability = Mutable> + Clone> Registration<'_, '_, C> {
    /// A rollback restores this component on the entities that the game rolls back.
    pub fn rolled_back(self) -> Self {
        #[cfg(feature = "ggrs")]
        self.registry.on_rollback_setup(|app| _ = app.rollback_component_with_clone::<C>());
        self
    }

    /// Welter spawns the entities that have this component, so it has to mark them for rollback itself.
    pub fn spawned_by_welter(self) -> Self {
        #[cfg(feature = "ggrs")]
        self.registry.on_rollback_setup(|app| {
            let component = app.require_rollback::<C>().world_mut().register_component::<C>();
            app.world_mut().resource_mut::<Groups>().add(Group::SpawnedByWelter, component);
        });
        self
    }

    /// The component is read only when it has changed, so a change that is made while its entity is parked has to be
    /// flagged again when that is resumed.
    pub fn reread_on_resume(self) -> Self {
        self.registry.app.add_observer(repeat_change_on_resume::<C>);
        self
    }
}
