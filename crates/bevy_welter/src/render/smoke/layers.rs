//! Lists the game's layers of smoke as this frame shows them.

use bevy::prelude::*;
use welter::{Id, PuffKind, SmokeLayer};

use super::look::PuffColors;
use super::secrecy::{PuffSecrecy, PuffViewers};
use crate::render::kernel::{GpuPuff, Walls};

/// The most layers that one camera draws. The nearest are kept.
pub const MAX_LAYERS: usize = 512;
/// The rules move a layer in steps, which the picture follows over this many seconds.
const EASING_SECONDS: f32 = 0.1;
/// A layer that is fainter than this, per metre, is only hot air.
const LEAST_DENSITY: f32 = 5.0e-4;
/// A bay's slanting planes are drawn this many metres further in. They only touch a curved roof, so between them the bay would show
/// through one that is thin.
const INSET: f32 = 0.1;

#[derive(Clone, Copy)]
pub struct DrawnLayer {
    id: Id,
    layer: SmokeLayer,
    /// The depth from the top of its box, in metres, and the density.
    eased: Vec2,
    /// The sources of its smoke and of its soot, and their colours, which outlast them.
    colors: [(Option<Id>, Vec3); 2],
    pub secrecy: PuffSecrecy,
}

impl DrawnLayer {
    pub fn corners(&self) -> [Vec3; 2] {
        self.layer.corners()
    }

    /// The centre and the radius of a sphere around it.
    pub fn sphere(&self) -> (Vec3, f32) {
        let [low, high] = self.corners();
        (low.midpoint(high), 0.5 * low.distance(high))
    }

    /// `age` moves its billows, and is the same for all layers.
    pub fn on_gpu(&self, age: f32) -> GpuPuff {
        let ((position, radius), low) = (self.sphere(), self.corners()[0]);
        let half_size = position - low;
        let planes = self.layer.planes().iter();
        let planes = planes.map(|&(normal, distance)| (normal * (distance + INSET) - half_size, normal));
        GpuPuff {
            position,
            radius,
            // Soot absorbs far more than other smoke, so a little of it darkens much.
            color: self.colors[0].1.lerp(self.colors[1].1, self.layer.soot_share().sqrt()),
            density: self.eased.y,
            lift: self.layer.heat(),
            half_size,
            underside: half_size.y - self.eased.x,
            walls: Walls::of_planes(planes),
            holes: self.layer.holes,
            age,
            share: 1.0,
            ..default()
        }
    }
}

/// The layers in id order.
#[derive(Default, Deref)]
pub struct DrawnLayers {
    #[deref]
    list: Vec<DrawnLayer>,
    /// The last frame's.
    old: Vec<DrawnLayer>,
}

impl DrawnLayers {
    pub fn update(
        &mut self,
        smokes: &welter::Smokes,
        (colors, viewers): (&PuffColors, &PuffViewers),
        seconds: f32,
    ) {
        std::mem::swap(&mut self.list, &mut self.old);
        self.list.clear();
        for (id, &layer) in smokes.layers().filter(|(_, layer)| layer.density() > LEAST_DENSITY) {
            let old = self.old.binary_search_by_key(&id, |it| it.id).ok().map(|place| &self.old[place]);
            let old = old.filter(|old| old.corners()[0].distance(layer.corners()[0]) < 0.5);
            let now = Vec2::new(layer.corners()[1].y - layer.bottom(), layer.density());
            let color = |(kind, index): (PuffKind, usize)| {
                let source = layer.sources()[index];
                let own = source.and_then(|source| colors.of_source(kind, source));
                let kept = old.map(|old| old.colors[index]).filter(|it| it.0 == source).map(|it| it.1);
                (source, kept.or(own).unwrap_or(PuffColors::plain(kind)))
            };
            self.list.push(DrawnLayer {
                id,
                layer,
                eased: old.map_or(now, |old| now.lerp(old.eased, (-seconds / EASING_SECONDS).exp())),
                colors: [(PuffKind::Smoke, 0), (PuffKind::Soot, 1)].map(color),
                secrecy: viewers.secrecy_of_layer(&layer, old.map(|old| old.secrecy)),
            });
        }
    }
}
