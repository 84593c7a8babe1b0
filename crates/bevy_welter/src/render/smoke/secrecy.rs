//! Decides how much of each puff and layer each camera shows.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Id, Puff, PuffKind, SmokeLayer};

use crate::game::{Fire, FireEntities, Smoke, SmokeEntities};
use crate::render::kernel::{Fogs, HiddenFrom, Origin};

/// A puff that comes to be perceived, or no longer is, fades in or out over this many seconds.
const FADE_SECONDS: f32 = 0.2;

/// What a puff comes from, and how much of it the camera in each slot shows, from 0 to 1.
#[derive(Clone, Copy)]
pub struct PuffSecrecy {
    origin: Origin,
    /// It is `None` until the first look, and while there is no fog.
    shown: Option<[f32; 8]>,
}

impl PuffSecrecy {
    pub fn shown_in(&self, slot: usize) -> f32 {
        self.shown.map_or(1.0, |shown| shown[slot])
    }

    /// Whether every camera shows it whole.
    pub fn is_public(&self) -> bool {
        self.shown.is_none_or(|shown| shown == [1.0; 8])
    }

    fn fade(&mut self, hidden: HiddenFrom, seconds: f32) {
        let (wanted, step) =
            (std::array::from_fn(|slot| f32::from(!hidden.has(slot))), seconds / FADE_SECONDS);
        let old = self.shown.unwrap_or(wanted);
        self.shown = Some(std::array::from_fn(|slot| wanted[slot].clamp(old[slot] - step, old[slot] + step)));
    }

    /// A cloud that belongs to nobody, such as a grenade's, is shown whole once any of it has been perceived.
    fn is_cloud(&self, puff: &Puff) -> bool {
        self.origin == Origin::Event && !matches!(puff.kind, PuffKind::Soot | PuffKind::Steam)
    }
}

#[derive(SystemParam)]
pub struct PuffViewers<'w, 's> {
    fogs: Fogs<'w, 's>,
    smokes: Res<'w, SmokeEntities>,
    fires: Res<'w, FireEntities>,
    sources: Query<'w, 's, (Option<&'static Smoke>, Has<Fire>)>,
    time: Res<'w, Time<Real>>,
    /// Each cloud's source, the cameras that have yet to perceive it, and whether it has a puff in this frame.
    clouds: Local<'s, Vec<(Id, HiddenFrom, bool)>>,
}

impl PuffViewers<'_, '_> {
    pub fn secrecy_of(&self, puff: &Puff) -> PuffSecrecy {
        let is_of_fire = matches!(puff.kind, PuffKind::Soot | PuffKind::Steam);
        let entity =
            if is_of_fire { self.fires.entity(puff.source) } else { self.smokes.entity(puff.source) };
        let is_lasting = |entity| match self.sources.get(entity) {
            Ok((_, is_plain)) if is_of_fire => is_plain && puff.kind == PuffKind::Soot,
            Ok((smoke, _)) => smoke.is_some_and(|smoke| smoke.seconds.is_infinite()),
            Err(_) => false,
        };
        PuffSecrecy {
            origin: entity.map_or(Origin::Event, |entity| self.fogs.origin(entity, is_lasting(entity))),
            shown: None,
        }
    }

    /// A layer is shown to a team that perceives some of its bay, just under the smoke or at its edge.
    pub fn secrecy_of_layer(&self, layer: &SmokeLayer, old: Option<PuffSecrecy>) -> PuffSecrecy {
        let mut secrecy = PuffSecrecy { origin: Origin::Event, shown: None };
        if !self.fogs.is_empty() {
            let [low, high] = layer.corners();
            let middle = low
                .midpoint(high)
                .with_y((layer.bottom() - 0.1).clamp(low.y.midpoint(high.y).min(low.y + 1.0), high.y));
            let reach = (0.5 * (high - low) - 0.1).max(Vec3::ZERO).with_y(0.0);
            let points =
                (0..9).map(|n| middle + reach * Vec3::new((n % 3 - 1) as f32, 0.0, (n / 3 - 1) as f32));
            let is_inside = |point: &Vec3| {
                layer.planes().iter().all(|&(normal, distance)| normal.dot(*point - low) > distance)
            };
            let hidden = self
                .fogs
                .hide_unless(|fog| points.clone().filter(is_inside).any(|it| fog.perceives_ball(it, 0.0)));
            secrecy = old.unwrap_or(secrecy);
            secrecy.fade(hidden, self.time.delta_secs());
        }
        secrecy
    }

    fn hidden_from(&self, puff: &Puff, origin: Origin) -> HiddenFrom {
        self.fogs.hide_unless(|fog| origin.is_known_to(fog) || fog.perceives_ball(puff.position, 0.0))
    }

    /// `secrecies` has an entry for each puff.
    pub fn update(&mut self, puffs: &[Puff], secrecies: &mut [PuffSecrecy]) {
        self.clouds.retain_mut(|(.., has_puffs)| std::mem::take(has_puffs));
        if self.fogs.is_empty() {
            return secrecies.iter_mut().for_each(|secrecy| secrecy.shown = None);
        }
        for (puff, _) in puffs.iter().zip(&*secrecies).filter(|(puff, secrecy)| secrecy.is_cloud(puff)) {
            let now = self.hidden_from(puff, Origin::Event);
            match self.clouds.binary_search_by_key(&puff.source, |cloud| cloud.0) {
                Ok(place) => {
                    self.clouds[place] = (puff.source, HiddenFrom(self.clouds[place].1.0 & now.0), true)
                }
                Err(place) => self.clouds.insert(place, (puff.source, now, true)),
            }
        }
        for (puff, secrecy) in puffs.iter().zip(secrecies) {
            let cloud = self
                .clouds
                .binary_search_by_key(&puff.source, |cloud| cloud.0)
                .ok()
                .filter(|_| secrecy.is_cloud(puff));
            let hidden =
                cloud.map_or_else(|| self.hidden_from(puff, secrecy.origin), |place| self.clouds[place].1);
            secrecy.fade(hidden, self.time.delta_secs());
        }
    }
}
