//! Draws each [`Water`] as an endless surface around every camera.
//!
//! The surface is a material in Bevy's transmissive pass. There it has the finished opaque scene
//! and the prepass depth to look into, which refraction and shore foam need, and it still writes
//! depth for what is drawn after it. One static mesh serves every water and camera, and one
//! uniform buffer per water is rewritten each frame.

mod chop;
mod grid;
mod material;

use bevy::asset::{embedded_asset, uuid_handle};
use bevy::camera::visibility::{NoFrustumCulling, RenderLayers, VisibilitySystems};
use bevy::light::NotShadowCaster;

use bevy::prelude::*;

use welter::{Tier, WaveUniform};

use self::material::WaterMaterial;
use super::budget::{Budget, BudgetUse, CountUse, ReadsScene};
use crate::game::{Water, WelterId, WelterState};

/// The shader import `welter::waves`.
const WAVES_SHADER: Handle<Shader> = uuid_handle!("6f1c7d52-3b0e-4d7a-9c55-0a8e4f21b9d3");

/// How a [`Water`] looks. It is added with the default look if the entity has none.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WaterLook {
    /// The colour that deep water scatters back.
    pub color: Color,
    /// How many metres of water hide most of what is behind them.
    pub clarity: f32,
}

impl WaterLook {
    /// See the fields.
    pub const fn new(color: Color, clarity: f32) -> Self {
        Self { color, clarity }
    }
}

impl Default for WaterLook {
    fn default() -> Self {
        Self::new(Color::linear_rgb(0.006, 0.05, 0.075), 2.5)
    }
}

/// On a water that is being drawn.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
#[require(WaterLook, NoFrustumCulling, NotShadowCaster)]
struct DrawnWater;

/// The mesh that all waters share, while there is any.
#[derive(Resource, Default)]
struct SharedGrid(Option<Grid>);

struct Grid {
    tier: Tier,
    mesh: Handle<Mesh>,
    bytes: u64,
}

/// Draws water. It does nothing in an app without Bevy's 3D renderer.
#[derive(Clone, Copy, Debug, Default)]
pub struct WaterRenderPlugin;

impl Plugin for WaterRenderPlugin {
    fn build(&self, app: &mut App) {
        if !super::has_renderer(app) {
            return;
        }
        embedded_asset!(app, "surface.wgsl");
        let waves = format!("#define_import_path welter::waves\n{}", WaveUniform::wgsl());
        let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
        shaders
            .insert(&WAVES_SHADER, Shader::from_wgsl(waves, "welter/waves.wgsl"))
            .expect("a UUID is never stale");

        app.init_resource::<Budget>()
            .init_resource::<BudgetUse>()
            .init_resource::<SharedGrid>()
            .add_plugins(material::plugin)
            // Before `PostUpdate`, so that a new water is drawn in the frame of its first tick.
            .add_systems(Update, attach_surfaces)
            .add_systems(
                PostUpdate,
                (equip_cameras, count_memory)
                    .chain()
                    .in_set(CountUse)
                    .after(VisibilitySystems::VisibilityPropagate),
            );
    }
}

fn attach_surfaces(
    mut commands: Commands,
    (state, budget): (Res<WelterState>, Res<Budget>),
    mut grid: ResMut<SharedGrid>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<WaterMaterial>>),
    waters: Query<
        (Entity, Option<&WelterId>, Has<Water>, Has<DrawnWater>),
        Or<(With<Water>, With<DrawnWater>)>,
    >,
) {
    if waters.is_empty() {
        grid.0 = None;
        return;
    }
    let regrid = grid.0.as_ref().is_none_or(|grid| grid.tier != budget.tier);
    let grid = match &mut grid.0 {
        Some(grid) if !regrid => grid,
        slot => {
            let mesh = grid::mesh(budget.tier);
            let bytes = mesh.get_vertex_buffer_size() + mesh.get_index_buffer_bytes().map_or(0, <[u8]>::len);
            slot.insert(Grid { tier: budget.tier, mesh: meshes.add(mesh), bytes: bytes as u64 })
        }
    };
    for (entity, id, is_water, drawn) in &waters {
        let exists = is_water && id.is_some_and(|id| state.waters().get(id.0).is_ok());
        let (mut commands, mesh) = (commands.entity(entity), || Mesh3d(grid.mesh.clone()));
        if exists && !drawn {
            commands.try_insert((
                DrawnWater,
                mesh(),
                MeshMaterial3d(materials.add(WaterMaterial { water: entity })),
            ));
        } else if exists && regrid {
            commands.try_insert(mesh());
        } else if drawn && !exists {
            commands.try_remove::<(DrawnWater, Mesh3d, MeshMaterial3d<WaterMaterial>)>();
        }
    }
}

/// Gives a depth prepass to each camera that sees water.
fn equip_cameras(
    mut commands: Commands,
    mut cameras: Query<(Entity, Option<&RenderLayers>, Option<&mut ReadsScene>), With<Camera3d>>,
    waters: Query<(&InheritedVisibility, Option<&RenderLayers>), With<DrawnWater>>,
) {
    for (camera, layers, reads) in &mut cameras {
        let layers = layers.unwrap_or_default();
        let now =
            waters.iter().any(|(visible, own)| visible.get() && layers.intersects(own.unwrap_or_default()));
        match reads {
            Some(mut reads) => reads.now = now,
            None if now => _ = commands.entity(camera).try_insert(ReadsScene { now }),
            None => {}
        }
    }
}

fn count_memory(grid: Res<SharedGrid>, waters: Query<(), With<DrawnWater>>, mut used: ResMut<BudgetUse>) {
    used.gpu_memory.set("water mesh", grid.0.as_ref().map_or(0, |grid| grid.bytes));
    used.gpu_memory.set("water uniforms", waters.count() as u64 * material::UNIFORM_BYTES);
}
