//! Generates the smoke's 3D billow noise: balls heaped on balls, in a cube that tiles. A billboard plays its
//! slices in turn, and a grid takes its fine detail from it.

use std::sync::LazyLock;

use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::{Extract, RenderApp};
use welter::random;

use super::puffs::Puffs;
use crate::render::gpu::{ExtractEffects, Gpu, GpuTexture};
use crate::render::kernel::AddEffect;
use crate::render::warm_up::add_warm_up_task;

const SIDE: u32 = 64;
/// The balls along a side, and their share, for each size of billow.
const OCTAVES: [(u32, f32); 3] = [(4, 0.56), (8, 0.29), (16, 0.15)];

/// The texels' mean is a half.
static TEXELS: LazyLock<Vec<u8>> = LazyLock::new(texels);

/// This render-world resource holds the billow noise texture, once it has been made.
#[derive(Resource, Default)]
pub struct BillowTexture(pub Option<GpuTexture>);

pub fn plugin(app: &mut App) {
    add_warm_up_task(app, || _ = &*TEXELS);
    app.sub_app_mut(RenderApp)
        .init_pooled_resource::<BillowTexture>()
        .add_effect(ExtractSchedule, upload_billows.in_set(ExtractEffects));
}

pub fn upload_billows(puffs: Extract<Res<Puffs>>, mut billows: ResMut<BillowTexture>, gpu: Gpu) {
    if billows.0.is_none() && puffs.spheres().next().is_some() {
        billows
            .0
            .insert(GpuTexture::volume(&gpu, "welter_smoke", SIDE, TextureFormat::R8Unorm))
            .write(&gpu, &TEXELS);
    }
}

fn texels() -> Vec<u8> {
    let count = SIDE.pow(3) as usize;
    let (mut sum, mut octave) = (vec![0.0; count], vec![0.0_f32; count]);
    for (cells, share) in OCTAVES {
        octave.fill(0.0);
        let spacing = (SIDE / cells) as f32;
        for ball in 0..cells.pow(3) {
            let cell = UVec3::new(ball % cells, ball / cells % cells, ball / cells / cells).as_vec3();
            let center = (cell + Vec3::from([0, 1, 2].map(|axis| random([cells, ball, axis])))) * spacing;
            heap(&mut octave, center + SIDE as f32, 0.95 * spacing);
        }
        sum.iter_mut().zip(&octave).for_each(|(sum, height)| *sum += share * height);
    }
    let mean = sum.iter().sum::<f32>() / count as f32;
    sum.iter().map(|height| (255.0 * (0.5 + 1.25 * (height - mean))) as u8).collect()
}

fn heap(heights: &mut [f32], center: Vec3, radius: f32) {
    let along = |middle: f32| {
        let nodes = (middle - radius) as usize + 1..=(middle + radius) as usize;
        nodes.map(move |node| {
            (node % SIDE as usize, (node as f32 - middle) * (node as f32 - middle) / (radius * radius))
        })
    };
    for (z, deep) in along(center.z) {
        for (y, high) in along(center.y).filter(|(_, high)| deep + high < 1.0) {
            let row = &mut heights[(z * SIDE as usize + y) * SIDE as usize..];
            along(center.x).for_each(|(x, wide)| row[x] = row[x].max(1.0 - deep - high - wide));
        }
    }
}
