//! Darkens what burns. A material has a few charred copies, which all meshes that use it share. A large thing takes the copy
//! for its least burnt part, and `char_marks` darkens the rest.

use bevy::asset::RenderAssetUsages;
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::system::SystemParam;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

use super::look::FireLook;
use crate::game::{BuiltFireShape, Burnt, Flammable, OnFire, Parked, Welter};
use crate::render::budget::BudgetUse;
use crate::render::kernel::noise::{fbm, texel_centers, worley};
use crate::render::kernel::{AddEffect, Fogs, Origin, ReleaseResources, reset};

/// How many steps there are from fresh to black, and from cold to glowing.
const STEPS: [f32; 2] = [12.0, 4.0];
/// A thing is black once this share of its fuel is gone.
pub(super) const BLACK_AT: f32 = 0.45;
const COALS_SIDE: u32 = 64;

type MeshMaterial = MeshMaterial3d<StandardMaterial>;

/// On a mesh that has a charred copy.
#[derive(Component, Clone)]
struct Charred {
    original: Handle<StandardMaterial>,
    copy: AssetId<StandardMaterial>,
}

/// The charred copies by original and step. Only the meshes that use a copy keep it alive.
#[derive(Resource, Default)]
struct CharredMaterials {
    made: HashMap<(AssetId<StandardMaterial>, [u8; 2]), AssetId<StandardMaterial>>,
    coals: Option<Handle<Image>>,
}

/// The things whose meshes may have the wrong material.
#[derive(Resource, Default)]
struct DirtyEntities(EntityHashSet);

pub(super) fn plugin(app: &mut App) {
    let in_use = any_with_component::<Burnt>.or_else(any_with_component::<Charred>);
    let forget = |mut used: ResMut<BudgetUse>| used.gpu_memory.set("coals", 0);
    app.init_resource::<CharredMaterials>()
        .init_resource::<DirtyEntities>()
        .add_effect(Update, (follow_originals, find_dirty, char_materials).chain().run_if(in_use))
        .add_effect(Last, (reset::<CharredMaterials>, forget).in_set(ReleaseResources));
}

/// Generates an emissive texture of glowing cracks between plates of charcoal.
fn coals() -> Image {
    let texel = |place: Vec2| {
        let heat = (2.4 * (worley(place, 7) - 0.42) + 2.2 * fbm(place, 3, 3, 31)).clamp(0.0, 1.0);
        [heat * heat, heat.powi(4), heat.powi(6), 1.0].map(|value| (255.0 * value) as u8)
    };
    let size = Extent3d { width: COALS_SIDE, height: COALS_SIDE, depth_or_array_layers: 1 };
    let data = texel_centers(COALS_SIDE).flat_map(texel).collect();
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
    (copies, mut materials): (Res<CharredMaterials>, ResMut<Assets<StandardMaterial>>),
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

fn find_dirty(
    (mut dirty, look): (ResMut<DirtyEntities>, Res<FireLook>),
    burning: Query<Entity, (With<Flammable>, Or<(Changed<Burnt>, With<OnFire>)>, Without<Parked>)>,
    (mut mended, mut cooled): (RemovedComponents<Burnt>, RemovedComponents<OnFire>),
    (things, parents): (Query<(Entity, Has<Burnt>), With<Flammable>>, Query<&ChildOf>),
    (arrived, charred): (
        Query<Entity, Or<(Changed<MeshMaterial>, Changed<ChildOf>)>>,
        Query<Entity, With<Charred>>,
    ),
) {
    let dirty = &mut dirty.0;
    burning.iter().chain(mended.read()).chain(cooled.read()).for_each(|thing| _ = dirty.insert(thing));
    // A model may come, or be given another material, long after its thing burnt.
    for part in &arrived {
        let mut line = std::iter::once(part).chain(parents.iter_ancestors(part));
        if let Some((thing, true)) = line.find_map(|entity| things.get(entity).ok()) {
            dirty.insert(thing);
        }
    }
    match (look.is_changed(), look.charring) {
        (true, true) => dirty.extend(things.iter().filter(|&(_, is_burnt)| is_burnt).map(|(thing, _)| thing)),
        (true, false) => dirty.extend(&charred),
        (false, _) => {}
    }
}

/// The meshes, and the charred copies of their materials.
#[derive(SystemParam)]
struct MaterialSwapper<'w, 's> {
    commands: Commands<'w, 's>,
    meshes: Query<'w, 's, (&'static mut MeshMaterial, Option<&'static Charred>)>,
    copies: ResMut<'w, CharredMaterials>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
    images: ResMut<'w, Assets<Image>>,
}

impl CharredMaterials {
    /// Finds or makes a material's copy at these steps. It gives `None` while the original has yet to load.
    fn get(
        &mut self,
        (original, steps): (AssetId<StandardMaterial>, [u8; 2]),
        materials: &mut Assets<StandardMaterial>,
        images: &mut Assets<Image>,
    ) -> Option<Handle<StandardMaterial>> {
        if let Some(copy) = self.made.get(&(original, steps)).and_then(|&id| materials.get_strong_handle(id))
        {
            return Some(copy);
        }
        let coals = self.coals.get_or_insert_with(|| images.add(coals())).clone();
        let copy = charred(materials.get(original)?, steps, coals);
        self.made.retain(|_, &mut id| materials.contains(id));
        let copy = materials.add(copy);
        self.made.insert((original, steps), copy.id());
        Some(copy)
    }
}

impl MaterialSwapper<'_, '_> {
    /// Gives a mesh the material for these steps. It gives false if that must wait for a material to load.
    fn swap(&mut self, entity: Entity, steps: [u8; 2], is_flammable: bool) -> bool {
        let Ok((mut material, old)) = self.meshes.get_mut(entity) else { return true };
        // A thing that is no longer flammable may still cool or be mended, but a fire or a patch never chars.
        if old.is_none() && (steps[0] == 0 || !is_flammable) {
            return true;
        }
        // If the game has replaced the copy with a material of its own, that is the new original.
        let original =
            old.filter(|old| old.copy == material.id()).map_or(&material.0, |old| &old.original).clone();
        let key = (original.id(), steps);
        if steps[0] == 0 {
            material.0 = original;
            self.commands.entity(entity).try_remove::<Charred>();
        } else if self.copies.made.get(&key) != Some(&material.id()) {
            let Some(copy) = self.copies.get(key, &mut self.materials, &mut self.images) else {
                return false;
            };
            self.commands.entity(entity).try_insert(Charred { original, copy: copy.id() });
            material.0 = copy;
        }
        true
    }
}

/// How black a thing is and how much it glows, in [`STEPS`].
fn steps(burnt: f32, intensity: f32) -> [u8; 2] {
    let black = (burnt / BLACK_AT).min(1.0);
    [(black * STEPS[0]).ceil() as u8, (black * intensity.sqrt() * STEPS[1]).round() as u8]
}

/// The least share that is burnt of any of a thing's parts, if it has several.
fn least_burnt(welter: &Welter, thing: Entity) -> Option<f32> {
    let mut shares = welter.fire_parts(thing).map(|part| part.burn.burnt);
    shares.clone().nth(1)?;
    Some(shares.try_fold(1.0, |least: f32, share| (share > 0.0).then_some(least.min(share))).unwrap_or(0.0))
}

fn char_materials(
    (look, mut dirty, mut used): (Res<FireLook>, ResMut<DirtyEntities>, ResMut<BudgetUse>),
    (things, children): (Query<(Has<Flammable>, Option<&Burnt>, Option<&OnFire>)>, Query<&Children>),
    (welter, fogs, places): (Welter, Fogs, Query<(&GlobalTransform, &BuiltFireShape)>),
    mut swapper: MaterialSwapper,
) {
    let is_apart = |child| things.get(child).is_ok_and(|(is_flammable, ..)| is_flammable);
    let is_unperceived = |thing| {
        let ball = places.get(thing).ok().and_then(|(place, built)| Some((place, built.shape.as_ref()?)));
        let ball = ball.map(|(place, shape)| (place.translation(), shape.center().length() + shape.radius()));
        ball.is_some_and(|ball| {
            fogs.hide_entity(Some(thing), false, ball).is_all() && fogs.origin(thing, false) == Origin::Event
        })
    };
    // An entity stays dirty while no team perceives it, or one of its materials has yet to load.
    dirty.0.retain(|&thing| {
        if is_unperceived(thing) {
            return true;
        }
        let Ok((is_flammable, burnt, on_fire)) = things.get(thing) else { return false };
        let whole = |burnt: &Burnt| steps(burnt.share, on_fire.map_or(0.0, |fire| fire.intensity));
        let own = |burnt| least_burnt(&welter, thing).map_or_else(|| whole(burnt), |least| steps(least, 0.0));
        let (steps, mut is_done) = (burnt.filter(|_| look.charring).map_or([0; 2], own), true);
        for_each_part(thing, &children, &is_apart, &mut |part| {
            is_done &= swapper.swap(part, steps, is_flammable)
        });
        !is_done
    });
    let coals = swapper.copies.coals.as_ref().map_or(0, |_| 4 * u64::from(COALS_SIDE.pow(2)));
    used.gpu_memory.set("coals", coals);
}

/// Visits an entity and its descendants, but for those that are flammable themselves and so char on their own.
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
