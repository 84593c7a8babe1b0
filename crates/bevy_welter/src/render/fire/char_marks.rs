//! Blackens the burnt parts of large things with screen-space decals, so that it works on any mesh and material.

use std::ops::Range;

use bevy::asset::load_embedded_asset;
use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use bevy::render::{Extract, RenderApp};
use bevy::shader::load_shader_library;
use welter::{Checksum, FirePart, Id, Pose};

use super::burning::BurningEntities;
use super::charring::BLACK_AT;
use super::look::FireLook;
use crate::game::WelterState;
use crate::render::gpu::{BindingKind, ExtractEffects, Gpu, GpuArray};
use crate::render::kernel::{
    AddEffect, CameraViews, DrawOrder, EffectPass, Inputs, PipelineDesc, Target, add_draw,
};

/// The most marks that are drawn. The things that are nearest to a camera come first.
const MAX_MARKS: usize = 4096;

const CHAR: PipelineDesc = PipelineDesc {
    label: "welter_char",
    effect: "char",
    shader: |assets| load_embedded_asset!(assets, "char_marks.wgsl"),
    bindings: &[BindingKind::Storage],
    inputs: Inputs::LitSurface,
    target: Target::MainPass,
    ..PipelineDesc::DEFAULT
};

/// The WGSL struct `Mark`, which describes the fields.
#[derive(ShaderType, Clone, Copy, Default)]
struct Mark {
    center: Vec3,
    black: f32,
    half_size: Vec3,
    glow: f32,
    rotation: Vec4,
    position: Vec3,
}

impl Mark {
    fn of(part: &FirePart) -> Self {
        let black = (part.burn.burnt / BLACK_AT).min(1.0);
        let glow = black * part.burn.intensity.unwrap_or(0.0).sqrt();
        Self { center: part.center, black, half_size: part.half_size, glow, ..default() }
    }

    /// The two as one, if they look alike and together make a box.
    fn joined(&self, other: &Self) -> Option<Self> {
        let low = (self.center - self.half_size).min(other.center - other.half_size);
        let half_size = 0.5 * ((self.center + self.half_size).max(other.center + other.half_size) - low);
        let volume = |half: Vec3| (half + 1.0e-4).element_product();
        let is_box = volume(half_size) < 1.001 * (volume(self.half_size) + volume(other.half_size));
        (is_box && (self.black, self.glow) == (other.black, other.glow)).then_some(Self {
            center: low + half_size,
            half_size,
            ..*self
        })
    }
}

/// A thing's marks in its own frame, as some team last perceived them, and the digest of its parts then.
#[derive(Default)]
struct MarkedThing {
    marks: Vec<Mark>,
    digest: Checksum,
    is_kept: bool,
}

impl MarkedThing {
    fn fill(&mut self, parts: impl Iterator<Item = FirePart> + Clone) {
        // What all parts have in common is in the thing's material.
        let least = parts.clone().map(|part| Mark::of(&part).black).fold(1.0, f32::min);
        self.marks.clear();
        for mut mark in parts.map(|part| Mark::of(&part)).filter(|mark| mark.black > least || mark.glow > 0.0)
        {
            while let Some(both) = self.marks.last().and_then(|last| last.joined(&mark)) {
                self.marks.pop();
                mark = both;
            }
            self.marks.push(mark);
        }
    }
}

#[derive(Resource, Default)]
struct CharMarks {
    things: HashMap<Id, MarkedThing>,
    /// The things that some camera sees, each with its distance, its pose and its render layers.
    seen: Vec<(f32, Id, Pose, u64)>,
    marks: Vec<Mark>,
    buffer: Option<GpuArray<Mark>>,
    /// The runs of marks that each main-world camera draws.
    views: EntityHashMap<Vec<Range<u32>>>,
}

pub fn plugin(app: &mut App) {
    load_shader_library!(app, "char_marks.wgsl");
    add_draw(app, DrawOrder::Surface(110), &[&CHAR], draw_marks);
    app.sub_app_mut(RenderApp)
        .init_pooled_resource::<CharMarks>()
        .add_effect(ExtractSchedule, (find_marks, upload_marks).chain().in_set(ExtractEffects));
}

fn find_marks(
    (state, look): (Extract<Res<WelterState>>, Extract<Res<FireLook>>),
    (burning, cameras): (Extract<BurningEntities>, Extract<CameraViews>),
    mut marks: ResMut<CharMarks>,
) {
    let CharMarks { things, seen, .. } = &mut *marks;
    seen.clear();
    for (id, digest) in state.fires().things_in_parts().filter(|_| look.charring) {
        let thing = things.entry(id).or_default();
        thing.is_kept = true;
        let Some(fire) = burning.visible(id) else { continue };
        let Some((shape, pose)) = fire.shape.zip(fire.pose) else { continue };
        let (center, radius) = (pose.transform_point(shape.center()), shape.radius());
        if thing.digest != digest
            && (burning.is_scenery(id)
                || !burning.fogs.hide_entity(fire.entity, false, (center, radius)).is_all())
        {
            state.fires().parts(id).into_iter().for_each(|parts| thing.fill(parts));
            thing.digest = digest;
        }
        let seeing =
            cameras.active().filter(|view| view.has_any_layer(fire.layers) && view.sees(center, radius));
        let distance = seeing.map(|view| view.apparent_distance(center) - radius).reduce(f32::min);
        seen.extend(
            distance.filter(|_| !thing.marks.is_empty()).map(|distance| (distance, id, pose, fire.layers)),
        );
    }
    things.retain(|_, thing| std::mem::take(&mut thing.is_kept));
    seen.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
}

fn upload_marks(cameras: Extract<CameraViews>, mut all: ResMut<CharMarks>, gpu: Gpu) {
    let CharMarks { things, seen, marks, buffer, views } = &mut *all;
    views.retain(|&camera, runs| {
        runs.clear();
        cameras.contains(camera)
    });
    marks.clear();
    for &(_, id, pose, layers) in seen.iter() {
        let first = marks.len() as u32;
        let own = things[&id].marks.iter().take(MAX_MARKS - marks.len());
        marks.extend(own.map(|mark| Mark {
            rotation: pose.rotation.into(),
            position: pose.position,
            ..*mark
        }));
        for view in cameras.active().filter(|view| view.has_any_layer(layers)) {
            let runs = views.entry(view.entity).or_default();
            let start = runs.pop_if(|last| last.end == first).map_or(first, |last| last.start);
            runs.push(start..marks.len() as u32);
        }
    }
    if !marks.is_empty() {
        buffer
            .get_or_insert_with(|| GpuArray::new(&gpu, CHAR.label, MAX_MARKS))
            .write(&gpu, marks.iter().copied());
    }
}

fn draw_marks(marks: Res<CharMarks>, mut pass: EffectPass) {
    let (Some(runs), Some(buffer)) = (marks.views.get(&pass.camera()), &marks.buffer) else { return };
    for run in runs {
        pass.draw(&CHAR, &[buffer.binding()], run.clone());
    }
}
