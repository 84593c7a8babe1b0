//! Gives each water its material: Welter's own, or a game's extension of it.

use std::hash::Hash;
use std::marker::PhantomData;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::pbr::{ExtendedMaterial, MaterialExtension};
use bevy::prelude::*;

use super::drawn::DrawnWater;
use super::material::{self, WaterMaterial};
use super::surfaces;
use crate::render::kernel::AddEffect;
use crate::render::setup::has_renderer;

/// On a [`Water`](crate::game::Water): draws it with a material of the game's own. Add its [`WaterStylePlugin`].
///
/// The extension's fragment shader takes a `Surface` from the import `welter::water`, and its bindings
/// start at 100. The mesh, the waves, motion vectors and the view from under water stay Welter's.
#[derive(Component, Clone, Debug)]
#[doc(alias("custom shader", "toon", "stylized"))]
pub struct WaterStyle<E: MaterialExtension>(pub E);

/// On a water that has some [`WaterStyle`].
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct Styled;

/// Draws the waters that have a [`WaterStyle<E>`]. Add it after [`WelterPlugins`](crate::WelterPlugins).
#[derive(Debug)]
pub struct WaterStylePlugin<E>(PhantomData<E>);

impl<E> Default for WaterStylePlugin<E> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<E: MaterialExtension<Data: Copy + Eq + Hash>> Plugin for WaterStylePlugin<E> {
    fn build(&self, app: &mut App) {
        if has_renderer(app) {
            app.add_plugins(material::plugin::<ExtendedMaterial<WaterMaterial, E>>)
                .add_effect(Update, attach_style::<E>.after(surfaces::attach_meshes).before(attach_plain));
        }
    }
}

fn attach_style<E: MaterialExtension>(
    mut commands: Commands,
    mut materials: ResMut<Assets<ExtendedMaterial<WaterMaterial, E>>>,
    changed: Query<
        (Entity, &WaterStyle<E>),
        (With<DrawnWater>, Or<(Changed<DrawnWater>, Changed<WaterStyle<E>>)>),
    >,
    stale: Query<
        Entity,
        (
            With<MeshMaterial3d<ExtendedMaterial<WaterMaterial, E>>>,
            Or<(Without<DrawnWater>, Without<WaterStyle<E>>)>,
            Allow<Disabled>,
        ),
    >,
) {
    for (water, WaterStyle(extension)) in &changed {
        let material =
            materials.add(ExtendedMaterial { base: WaterMaterial { water }, extension: extension.clone() });
        commands
            .entity(water)
            .try_remove::<MeshMaterial3d<WaterMaterial>>()
            .try_insert((Styled, MeshMaterial3d(material)));
    }
    for water in &stale {
        commands.entity(water).try_remove::<(Styled, MeshMaterial3d<ExtendedMaterial<WaterMaterial, E>>)>();
    }
}

pub(super) fn attach_plain(
    mut commands: Commands,
    mut materials: ResMut<Assets<WaterMaterial>>,
    waters: Query<
        Entity,
        (
            With<DrawnWater>,
            Without<Styled>,
            Or<(Changed<DrawnWater>, Without<MeshMaterial3d<WaterMaterial>>)>,
        ),
    >,
) {
    for water in &waters {
        commands.entity(water).try_insert(MeshMaterial3d(materials.add(WaterMaterial { water })));
    }
}
