//! Paints what a team knows into an image.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use welter::{Environment, GridSettings};

use crate::game::{Team, WelterState};

/// The image is painted again after this many seconds of game time.
const PERIOD: f64 = 0.1;
/// A unit's dot is this share of the image's longer side, and at least a pixel.
const DOT_SHARE: f32 = 1.0 / 80.0;

/// Keeps an image of what a team knows: the ground that it has explored and that it sees, its own units, the others that it sees or
/// remembers, and its radar's blips. Show the image with an `ImageNode` or a material.
///
/// The image has a pixel for each cell of the team's [`TeamGrid`](crate::game::TeamGrid), with +X to the right and +Z down. It is blank while the
/// team has none. To lay it over a picture of the terrain, give the ground's colours some transparency.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_welter::render::fog"]
#[non_exhaustive]
#[doc(alias("radar screen", "map"))]
pub struct Minimap {
    /// The team whose knowledge is shown.
    pub team: Team,
    /// The image that is painted.
    pub image: Handle<Image>,
    /// The colours of the ground that is unexplored, explored and visible.
    pub ground: [Color; 3],
    /// The colour of the team's own actors and its allies'.
    pub ally: Color,
    /// The colour of the other teams' actors. One that is only remembered is half-way between this and the explored ground.
    pub enemy: Color,
    /// The colour of the actors that have no team.
    pub neutral: Color,
    /// The colour of a blip.
    pub blip: Color,
    /// The game time that the image shows.
    #[reflect(ignore)]
    painted_at: Option<f64>,
}

impl Minimap {
    /// A minimap for a team, with a new image.
    pub fn new(team: Team, images: &mut Assets<Image>) -> Self {
        Self {
            team,
            image: images.add(blank(UVec2::ONE)),
            ground: [Color::BLACK, Color::srgb_u8(48, 58, 48), Color::srgb_u8(112, 134, 96)],
            ally: Color::srgb_u8(90, 190, 255),
            enemy: Color::srgb_u8(255, 64, 48),
            neutral: Color::srgb_u8(225, 225, 215),
            blip: Color::srgb_u8(255, 220, 70),
            painted_at: None,
        }
    }

    fn paint(&self, state: &Environment, grid: &welter::TeamGrid, pixels: &mut [[u8; 4]]) {
        let perception = state.perception();
        let (team, bytes) = (self.team.into(), |color: Color| color.to_srgba().to_u8_array());
        let ground = self.ground.map(bytes);
        pixels.iter_mut().zip(grid.cells()).for_each(|(pixel, cell)| *pixel = ground[cell as usize]);

        let allies = perception.alliances().of(Some(team));
        let color_of = |owner: Option<welter::Team>| {
            owner.map_or(self.neutral, |it| if allies.contains(it) { self.ally } else { self.enemy })
        };
        let mut mark = |place: Vec3, size: Vec3, color: Color| {
            stamp(grid.settings(), (place, size.xz().max_element()), bytes(color), pixels)
        };
        for memory in perception.memories(team) {
            mark(memory.pose.position, memory.size, color_of(memory.owner).mix(&self.ground[1], 0.5));
        }
        perception.blips(team).for_each(|place| mark(place, Vec3::ZERO, self.blip));
        for (id, actor, _) in perception
            .actors()
            .filter(|(_, actor, seen_by)| seen_by.contains(team) && actor.part_of.is_none())
        {
            mark(
                actor.pose.position,
                perception.size_of(id, state.solids()).unwrap_or_default(),
                color_of(actor.team),
            );
        }
    }
}

fn blank(size: UVec2) -> Image {
    let size = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    Image::new_fill(
        size,
        TextureDimension::D2,
        &[0; 4],
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    )
}

/// Paints a square that is `width` metres wide, or a dot.
fn stamp(grid: &GridSettings, (place, width): (Vec3, f32), color: [u8; 4], pixels: &mut [[u8; 4]]) {
    let side = (width / grid.cell_size).max(DOT_SHARE * grid.cells.max_element() as f32).round().max(1.0);
    let corner = ((place - grid.corner).xz() / grid.cell_size - 0.5 * side).round();
    let [low, high] = [corner, corner + side].map(|it| it.as_uvec2().min(grid.cells).as_usizevec2());
    for row in pixels.chunks_mut(grid.cells.x as usize).take(high.y).skip(low.y) {
        row[low.x..high.x].fill(color);
    }
}

pub(super) fn paint_minimaps(
    minimaps: Query<&mut Minimap>,
    state: Res<WelterState>,
    images: Option<ResMut<Assets<Image>>>,
) {
    let (Some(mut images), now) = (images, state.clock().seconds()) else { return };
    for mut minimap in minimaps {
        if !minimap.is_changed() && minimap.painted_at.is_some_and(|then| (now - then).abs() < PERIOD) {
            continue;
        }
        let (grid, Some(mut image)) =
            (state.perception().grid(minimap.team.into()), images.get_mut(&minimap.image))
        else {
            continue;
        };
        let size = grid.map_or(UVec2::ONE, |grid| grid.settings().cells);
        if grid.is_none()
            || image.size() != size
            || image.texture_descriptor.format != TextureFormat::Rgba8UnormSrgb
        {
            *image = Image { sampler: image.sampler.clone(), ..blank(size) };
        }
        if let Some((grid, bytes)) = grid.zip(image.data.as_mut()) {
            minimap.paint(&state, grid, bytes.as_chunks_mut().0);
        }
        minimap.bypass_change_detection().painted_at = grid.map(|_| now);
    }
}
