//! A scene's whole state: Welter's, the bodies' and that of its own rules.

mod v1;

use std::path::Path;

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};

use crate::physics::{Bodies, Hidden, Motion};
use crate::scenes::Scene;
use crate::{coast, dungeon, galleon, harbour, house, manor, offscreen, skirmish, wildfire};

/// An entity's number among those that its scene spawns. A load gives the entity its id back by this number.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Slot(pub u32);

/// The demo's own bytes begin with this, and a record follows. In [`v1`] they begin with the length of the scene's name,
/// which is never zero. The file's own version cannot tell the two apart, because Welter keeps the bytes as they are when
/// it writes an old save again.
const RECORD_FOLLOWS: u8 = 0;

/// What a save holds beside Welter's state. The names of the fields and variants that it reaches are stored in players'
/// files, so change them only as `docs/saves.md` says.
#[derive(Serialize, Deserialize)]
struct Extra {
    scene: String,
    bodies: Vec<(String, Option<Motion>)>,
    ids: Vec<(Slot, WelterId)>,
    coast: Option<coast::Saved>,
    wildfire: Option<wildfire::Saved>,
    dungeon: Option<dungeon::Saved>,
    harbour: Option<harbour::Saved>,
    #[serde(default)]
    manor: Option<manor::Saved>,
    #[serde(default)]
    skirmish: Option<skirmish::Saved>,
    #[serde(default)]
    house: Option<house::Saved>,
    #[serde(default)]
    petrol: Option<wildfire::Pouring>,
    #[serde(default)]
    galleon: Option<galleon::Voyage>,
}

impl Extra {
    fn of(world: &mut World) -> Self {
        let mut ids: Vec<_> =
            world.query::<(&Slot, &WelterId)>().iter(world).map(|(&slot, &id)| (slot, id)).collect();
        ids.sort_unstable();
        let (scene, entities) =
            (world.resource::<Scene>(), world.get_resource::<Bodies>().into_iter().flat_map(|it| &it.0));
        let bodies = scene
            .bodies
            .iter()
            .zip(entities)
            .map(|(body, &entity)| (body.name.clone(), Motion::of(world, entity)));
        let (scene, bodies) = (scene.name.to_owned(), bodies.collect());
        Self {
            scene,
            bodies,
            ids,
            coast: coast::Saved::of(world),
            wildfire: wildfire::Saved::of(world),
            dungeon: dungeon::Saved::of(world),
            harbour: harbour::Saved::of(world),
            manor: manor::Saved::of(world),
            skirmish: skirmish::Saved::of(world),
            house: house::Saved::of(world),
            petrol: world.get_resource().copied(),
            galleon: world.get_resource().copied(),
        }
    }

    fn to_bytes(&self) -> welter::Result<Vec<u8>> {
        Ok([vec![RECORD_FOLLOWS], welter::to_record(self)?].concat())
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        const FOREIGN: &str = "the demo did not save it";
        let extra = match bytes {
            [RECORD_FOLLOWS, record @ ..] => welter::from_record(record),
            _ => {
                let old: v1::Extra = postcard::from_bytes(bytes).map_err(|_| FOREIGN)?;
                welter::from_record(&welter::to_record(&old).map_err(|error| error.to_string())?)
            }
        };
        extra.map_err(|error| match error {
            welter::LoadError::Unknown { .. } => error.to_string(),
            _ => FOREIGN.into(),
        })
    }

    /// Puts the scene's rules and bodies back. The scene must have had a tick. Load Welter's state afterwards, because
    /// spawning a stage changes it.
    fn restore(&self, world: &mut World) {
        self.coast.iter().for_each(|saved| saved.restore(world));
        self.wildfire.iter().for_each(|saved| saved.restore(world));
        self.dungeon.iter().for_each(|saved| saved.restore(world));
        self.harbour.iter().for_each(|saved| saved.restore(world));
        self.manor.iter().for_each(|saved| saved.restore(world));
        self.skirmish.iter().for_each(|saved| saved.restore(world));
        self.house.iter().for_each(|saved| saved.restore(world));
        self.petrol.iter().for_each(|&pouring| world.insert_resource(pouring));
        self.galleon.iter().for_each(|&voyage| world.insert_resource(voyage));
        let slots: Vec<_> =
            world.query::<(Entity, &Slot)>().iter(world).map(|(entity, &slot)| (entity, slot)).collect();
        for (entity, slot) in slots {
            match self.ids.binary_search_by_key(&slot, |it| it.0) {
                Ok(index) => _ = world.entity_mut(entity).insert(self.ids[index].1),
                Err(_) => _ = world.despawn(entity),
            }
        }
        let entities = world.get_resource::<Bodies>().map(|bodies| bodies.0.clone()).unwrap_or_default();
        for ((_, motion), entity) in self.bodies.iter().zip(entities) {
            motion.iter().for_each(|motion| motion.restore(world, entity));
        }
    }
}

/// Sets each `Water` component's sea from game state. The player may have changed a sea with the keys before saving.
fn restore_seas(world: &mut World) {
    world.resource_scope(|world, state: Mut<WelterState>| {
        for (id, mut water) in world.query::<(&WelterId, &mut Water)>().iter_mut(world) {
            state.waters().get(id.0).into_iter().for_each(|saved| water.sea.clone_from(&saved.sea));
        }
    });
}

/// A moment to go back to in this process. Unlike a file, it has the physics engine's hidden state too.
pub struct Moment(welter::Environment, Extra, Hidden, (Wind, Rain));

impl Moment {
    /// Takes the present moment.
    pub fn of(world: &mut World) -> Self {
        Self(
            world.resource::<WelterState>().0.clone(),
            Extra::of(world),
            Hidden::of(world),
            (*world.resource(), *world.resource()),
        )
    }

    /// Takes the world back to this moment.
    pub fn rewind(&self, world: &mut World) -> Result<(), String> {
        self.1.restore(world);
        self.2.restore(world)?;
        world.insert_resource(self.3.0);
        world.insert_resource(self.3.1);
        world.rewind_state(&self.0);
        restore_seas(world);
        Ok(())
    }
}

pub(crate) fn write(world: &mut World, path: &Path) -> Result<(), String> {
    let fail = |error: &dyn std::fmt::Display| format!("cannot write {}: {error}", path.display());
    // The window was closed before the first tick, so the game is still the one that was loaded.
    if let Some(Loaded(save, _)) = world.get_resource() {
        return save.write(path).map_err(|error| fail(&error));
    }
    let extra = Extra::of(world).to_bytes().map_err(|error| fail(&error))?;
    Save::new(world.resource::<WelterState>()).with_extra(extra).write(path).map_err(|error| fail(&error))
}

/// The systems in `FixedLast` that replace a running game with a loaded one.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Loading;

/// A game to go on from: a file that has been read and found to fit its scene, or a checkpoint.
#[derive(Resource)]
pub(crate) struct Loaded(Save, Extra);

impl Loaded {
    pub fn read(path: &Path, scene: &Scene) -> Result<Self, String> {
        let fail = |error: &dyn std::fmt::Display| format!("cannot load {}: {error}", path.display());
        let save = Save::open(path).map_err(|error| fail(&error))?;
        let extra = Extra::from_bytes(save.extra()).map_err(|error| fail(&error))?;
        if extra.scene != scene.name {
            Err(fail(&format!(
                "it is a save of the scene `{}`, not of `{}`",
                extra.scene.escape_debug(),
                scene.name
            )))
        } else if !extra.bodies.iter().map(|body| &body.0).eq(scene.bodies.iter().map(|body| &body.name)) {
            Err(fail(&"it was saved with other bodies"))
        } else {
            Ok(Self(save, extra))
        }
    }

    fn checkpoint(world: &mut World) -> Self {
        Self(Save::new(world.resource::<WelterState>()), Extra::of(world))
    }

    pub fn apply(&self, world: &mut World) {
        self.1.restore(world);
        world.load_state(self.0.clone());
        restore_seas(world);
    }

    /// Runs one tick and then loads, because the scene's first tick makes its bodies and gives its ids. A save from before that tick changes nothing.
    pub fn start_off_screen(self, app: &mut App) -> Result<(), String> {
        if self.0.tick() > 0 {
            offscreen::run_ticks(app, 1, 60)?;
            self.apply(app.world_mut());
        }
        Ok(())
    }

    fn apply_pending(world: &mut World) {
        world.remove_resource::<Self>().iter().for_each(|it| it.apply(world));
    }

    pub fn start_in_window(self, app: &mut App) {
        if self.0.tick() > 0 {
            app.insert_resource(self).add_systems(FixedLast, Self::apply_pending.in_set(Loading));
        }
    }
}

/// Has a scene load the game as its first tick left it, in each tick for which `take_request` gives true.
pub(crate) fn add_restart(app: &mut App, take_request: fn(&mut World) -> bool) {
    let restart = move |world: &mut World, mut start: Local<Option<Loaded>>| {
        let start = start.get_or_insert_with(|| Loaded::checkpoint(world));
        if take_request(world) {
            start.apply(world);
        }
    };
    app.add_systems(FixedLast, restart.in_set(Loading).before(Loaded::apply_pending));
}

pub(crate) fn despawn_all<T: Component>(world: &mut World) {
    let old: Vec<_> = world.query_filtered::<Entity, With<T>>().iter(world).collect();
    old.into_iter().for_each(|entity| _ = world.despawn(entity));
}
