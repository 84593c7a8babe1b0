//! Says which cameras see which waters, and lets those cameras' depth be copied.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::render_resource::TextureUsages;
use welter::Tier;

use super::drawn::{DrawnWater, SubmergedCamera, SubmergedCameras, bounds};
use super::exclusion::Exclusions;
use super::look::WaterLook;
use crate::game::WelterState;
use crate::render::budget::{BudgetUse, Quality, ReadsScene};
use crate::render::gpu::add_depth_usage;
use crate::render::kernel::{CameraView, CameraViewItem, CameraViews, EffectViews, WaterVolume};

type Waters<'w, 's> = Query<
    'w,
    's,
    (
        &'static DrawnWater,
        &'static InheritedVisibility,
        Option<&'static RenderLayers>,
        &'static SubmergedCameras,
        Option<&'static WaterLook>,
    ),
>;

/// A water that is on a camera's layers.
struct Shown<'a> {
    owner: u32,
    settings: &'a welter::Water,
    surface: &'a welter::Surface,
    look: Option<&'a WaterLook>,
    /// The camera's entry, if it is at or under this water's surface.
    submersion: Option<&'a SubmergedCamera>,
}

fn shown<'a>(
    view: &CameraViewItem,
    waters: &'a Waters,
    state: &'a WelterState,
) -> impl Iterator<Item = Shown<'a>> {
    waters.iter().filter_map(|(drawn, visible, layers, submerged, look)| {
        let is_shown = visible.get() && view.layers().intersects(layers.unwrap_or_default());
        let submersion =
            submerged.0.iter().find(|it| it.state == SubmergedCamera::IN_THIS_WATER && it.eye == view.eye());
        let surface = state.waters().surface(drawn.id).ok().filter(|_| is_shown)?;
        Some(Shown {
            owner: drawn.owner(),
            settings: state.waters().get(drawn.id).ok()?,
            surface,
            look,
            submersion,
        })
    })
}

impl Shown<'_> {
    fn is_seen(&self, view: &CameraViewItem) -> bool {
        self.submersion.is_some() || view.sees_water(self.surface)
    }

    fn volume(&self, eye: Vec3) -> WaterVolume {
        let (surface, reach) = (self.surface, self.surface.reach());
        let [low, high] = bounds(surface);
        // A river mirrors at the height that it has near the camera.
        let river = surface.sample(eye.xz()).ok().filter(|_| !surface.river().is_empty());
        WaterVolume {
            low: low - 0.05,
            level: river.map_or(surface.level(), |sample| sample.height),
            high: high + 0.05,
            roughness: (4.0 * reach).min(1.0),
            absorption: WaterLook::or_default(self.look).absorption(self.settings),
        }
    }
}

pub(super) fn equip(
    mut commands: Commands,
    cameras: Query<(CameraView, Option<&mut ReadsScene>, &mut Camera3d)>,
    waters: Waters,
    (state, mut used): (Res<WelterState>, ResMut<BudgetUse>),
) {
    for (view, reads, camera) in cameras {
        let new = ReadsScene {
            is_on_layers: shown(&view, &waters, &state).next().is_some(),
            is_in_view: view.is_drawing() && shown(&view, &waters, &state).any(|water| water.is_seen(&view)),
        };
        used.shows_effects |= new.is_in_view;
        if new.is_on_layers {
            add_depth_usage(camera, TextureUsages::COPY_SRC | TextureUsages::TEXTURE_BINDING);
        }
        match reads {
            Some(mut reads) => *reads = new,
            None if new.is_on_layers => _ = commands.entity(view.entity).try_insert(new),
            None => {}
        }
    }
}

pub(super) fn unequip(mut commands: Commands, cameras: Query<Entity, With<ReadsScene>>) {
    cameras.iter().for_each(|camera| _ = commands.entity(camera).try_remove::<ReadsScene>());
}

/// Tells the other effects of the waters that each camera sees.
pub(super) fn extract_volumes(
    (cameras, waters): (Extract<CameraViews>, Extract<Waters>),
    (state, quality): (Extract<Res<WelterState>>, Extract<Res<Quality>>),
    (exclusions, mut views): (Extract<Res<Exclusions>>, ResMut<EffectViews>),
) {
    for camera in cameras.active() {
        let Some(view) = views.get_mut(&camera.entity) else { continue };
        view.is_mirroring = quality.tier > Tier::Performance;
        for water in shown(&camera, &waters, &state).filter(|water| water.is_seen(&camera)) {
            let volume = water.volume(camera.eye());
            view.media.add_water(volume, camera.eye());
            if let Some(&SubmergedCamera { eye, slope, height, .. }) = water.submersion
                && exclusions.owner_at(eye) == water.owner
            {
                view.media.lens_surface = Vec4::new(-slope.x, 1.0, -slope.y, eye.y - height);
                view.media.lens_absorption = volume.absorption;
            }
        }
    }
}
