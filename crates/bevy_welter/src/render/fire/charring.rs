//! Darkens what burns. A material has a few charred copies, which all that wear it share.

use bevy::asset::RenderAssetUsages;
use bevy::ecs::entity::EntityHashSet;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

use super::look::FireLook;
use crate::game::{Burnt, Flammable, OnFire, Parked};
use crate::render::BudgetUse;
use crate::render::idle::{AddEffect, LetGo, reset};
use crate::render::noise::{bubbles, clouds, places};

/// How many steps there are from fresh to black, and from cold to glowing.
const STEPS: [f32; 2] = [12.0, 4.0];
/// It is black once this share of its fuel is gone.
const BLACK_AT: f32 = 0.45;
const COALS_SIDE: u32 = 64;

type Worn = MeshMaterial3d<StandardMaterial>;

/// On a mesh that wears a charred copy.
#[derive(Component, Clone)]
struct Charred {
    original: Handle<StandardMaterial>,
    copy: AssetId<StandardMaterial>,
}

/// The copies are kept alive by those that wear them.
#[derive(Resource, Default)]
struct Copies {
    made: HashMap<(AssetId<StandardMaterial>, [u8; 2]), AssetId<StandardMaterial>>,
    coals: Option<Handle<Image>>,
}

/// The things whose meshes may wear the wrong material.
#[derive(Resource, Default)]
struct Due(EntityHashSet);

pub(super) fn plugin(app: &mut App) {
    let in_use = any_with_component::<Burnt>.or_else(any_with_component::<Charred>);
    let forget = |mut used: ResMut<BudgetUse>| used.gpu_memory.set("coals", 0);
    app.init_resource::<Copies>()
        .init_resource::<Due>()
        .add_effect(Update, (follow_originals, find_due, char_materials).chain().run_if(in_use))
        .add_effect(Last, (reset::<Copies>, forget).in_set(LetGo));
}

/// Glowing cracks between plates of charcoal.
fn coals() -> Image {
    let texel = |place: Vec2| {
        let heat = (2.4 * (bubbles(place, 7) - 0.42) + 2.2 * clouds(place, 3, 3, 31)).clamp(0.0, 1.0);
        [heat * heat, heat.powi(4), heat.powi(6), 1.0].map(|value| (255.0 * value) as u8)
    };
    let size = Extent3d { width: COALS_SIDE, height: COALS_SIDE, depth_or_array_layers: 1 };
    let data = places(COALS_SIDE).flat_map(texel).collect();
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    let image =
        Image::new(size, TextureDimension::D2, data, TextureFormat::Rgba8Unorm, RenderAssetUsages::default());
    Image { sampler: ImageSampler::Descriptor(sampler), ..image }
}

fn charred(original: &StandardMaterial, steps: [u8; 2], coals: Handle<Image>) -> StandardMaterial {
    let [black, glow] = [0, 1].map(|n| f32::from(steps[n]) / STEPS[n]);
    // Wood browns before it blackens.
    let left =
        Vec3::new(0.05, 0.05, 0.06).powf(black) * Vec3::new(1.0, 0.8, 0.6).powf(4.0 * black * (1.0 - black));
    let color = original.base_color.to_linear();
    let grey = Vec3::splat(color.luminance()).lerp(color.to_vec3(), 1.0 - 0.8 * black * black);
    let mut copy = StandardMaterial {
        base_color: LinearRgba::from_vec3(grey * left).with_alpha(color.alpha).into(),
        perceptual_roughness: original.perceptual_roughness.lerp(1.0, black),
        reflectance: original.reflectance * (1.0 - 0.7 * black),
        metallic: original.metallic * (1.0 - black),
        ..original.clone()
    };
    if glow > 0.0 {
        (copy.emissive, copy.emissive_texture) = (LinearRgba::rgb(1.6, 0.3, 0.03) * glow, Some(coals));
        (copy.emissive_exposure_weight, copy.emissive_channel) = (0.0, original.base_color_channel.clone());
    }
    copy
}

/// A material that is edited or loaded again has its copies made again, in place.
fn follow_originals(
    mut events: MessageReader<AssetEvent<StandardMaterial>>,
    (copies, mut materials): (Res<Copies>, ResMut<Assets<StandardMaterial>>),
) {
    for event in events.read() {
        let (&AssetEvent::Modified { id }, Some(coals)) = (event, &copies.coals) else { continue };
        for (&(_, steps), &copy) in copies.made.iter().filter(|((original, _), _)| *original == id) {
            if let Some(new) = materials.get(id).map(|original| charred(original, steps, coals.clone()))
                && let Some(mut old) = materials.get_mut(copy)
            {
                *old = new;
            }
        }
    }
}

fn find_due(
    (mut due, look): (ResMut<Due>, Res<FireLook>),
    burning: Query<Entity, (With<Flammable>, Or<(Changed<Burnt>, With<OnFire>)>, Without<Parked>)>,
    (mut mended, mut cooled): (RemovedComponents<Burnt>, RemovedComponents<OnFire>),
    (things, parents): (Query<(Entity, Has<Burnt>), With<Flammable>>, Query<&ChildOf>),
    (arrived, dressed): (Query<Entity, Or<(Changed<Worn>, Changed<ChildOf>)>>, Query<Entity, With<Charred>>),
) {
    let due = &mut due.0;
    burning.iter().chain(mended.read()).chain(cooled.read()).for_each(|thing| _ = due.insert(thing));
    // A model may come, or be given another material, long after its thing burnt.
    for part in &arrived {
        let mut line = std::iter::once(part).chain(parents.iter_ancestors(part));
        if let Some((thing, true)) = line.find_map(|entity| things.get(entity).ok()) {
            due.insert(thing);
        }
    }
    match (look.is_changed(), look.charring) {
        (true, true) => due.extend(things.iter().filter(|&(_, is_burnt)| is_burnt).map(|(thing, _)| thing)),
        (true, false) => due.extend(&dressed),
        (false, _) => {}
    }
}

fn char_materials(
    mut commands: Commands,
    (look, mut copies, mut due): (Res<FireLook>, ResMut<Copies>, ResMut<Due>),
    (mut materials, mut images): (ResMut<Assets<StandardMaterial>>, ResMut<Assets<Image>>),
    (things, children): (Query<(Has<Flammable>, Option<&Burnt>, Option<&OnFire>)>, Query<&Children>),
    (mut meshes, mut used): (Query<(&mut Worn, Option<&Charred>)>, ResMut<BudgetUse>),
) {
    // One stays due while a material of its own has yet to load.
    due.0.retain(|&thing| {
        let Ok((is_flammable, burnt, on_fire)) = things.get(thing) else { return false };
        let black = burnt.filter(|_| look.charring).map_or(0.0, |burnt| (burnt.share / BLACK_AT).min(1.0));
        let glow = on_fire.map_or(0.0, |fire| black * fire.intensity.sqrt());
        let (steps, mut waits) = ([(black * STEPS[0]).ceil() as u8, (glow * STEPS[1]).round() as u8], false);
        let mut dress = |entity: Entity| {
            let Ok((mut worn, old)) = meshes.get_mut(entity) else { return };
            // What is no longer flammable may still cool or be mended. A fire or a patch never chars.
            if old.is_none() && (steps[0] == 0 || !is_flammable) {
                return;
            }
            // A material that the game has put on since is the new original.
            let original =
                old.filter(|old| old.copy == worn.id()).map_or(&worn.0, |old| &old.original).clone();
            if steps[0] == 0 {
                worn.0 = original;
                commands.entity(entity).try_remove::<Charred>();
                return;
            }
            let known = copies.made.get(&(original.id(), steps)).copied();
            if known == Some(worn.id()) {
                return;
            }
            let Some(copy) = known.and_then(|id| materials.get_strong_handle(id)).or_else(|| {
                let coals = copies.coals.get_or_insert_with(|| images.add(coals())).clone();
                let copy = charred(materials.get(&original)?, steps, coals);
                copies.made.retain(|_, &mut id| materials.contains(id));
                Some(materials.add(copy))
            }) else {
                waits = true;
                return;
            };
            copies.made.insert((original.id(), steps), copy.id());
            commands.entity(entity).try_insert(Charred { original, copy: copy.id() });
            worn.0 = copy;
        };
        let is_apart = |child| things.get(child).is_ok_and(|(is_flammable, ..)| is_flammable);
        for_each_part(thing, &children, &is_apart, &mut dress);
        waits
    });
    used.gpu_memory.set("coals", copies.coals.as_ref().map_or(0, |_| 4 * u64::from(COALS_SIDE.pow(2))));
}

/// A child that is flammable itself chars by itself.
fn for_each_part(
    entity: Entity,
    children: &Query<&Children>,
    is_apart: &impl Fn(Entity) -> bool,
    visit: &mut impl FnMut(Entity),
) {
    visit(entity);
    for &child in children.get(entity).into_iter().flatten().filter(|&&child| !is_apart(child)) {
        for_each_part(child, children, is_apart, visit);
    }
}
