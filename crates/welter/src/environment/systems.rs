//! The list of systems.
//!
//! A new system goes at the end, because the order is that of [`Subsystem`] and so of the checksum. Its tag names its
//! section in users' saves, and never changes. Its step goes in `tick.rs`.

use super::declare::declare_environment;
use crate::awareness::Suspicions;
use crate::blood::Blood;
use crate::exposure::Exposures;
use crate::fire::Fires;
use crate::geometry::{Solids, Zone};
use crate::impact::Impacts;
use crate::light::Lights;
use crate::rain::Weather;
use crate::sight::Perception;
use crate::smoke::Smokes;
use crate::sound::Sounds;
use crate::water::{Buoyancy, Waters};
use crate::wind::Winds;

declare_environment! {
    /// All of Welter's game state.
    ///
    /// The same calls in the same order give the same bits on any thread count, SIMD level and CPU.
    /// A clone is a full snapshot. `clone_from` takes one, or goes back to one, in the memory that is there already.
    ///
    /// ```
    /// # use welter::Environment;
    /// let mut env = Environment::default();
    /// let mut snapshot = env.clone();
    /// env.step();
    /// snapshot.clone_from(&env);
    /// env.step();
    /// env.clone_from(&snapshot);
    /// assert_eq!(env.tick(), 1);
    /// ```
    #[doc(alias("world", "simulation", "snapshot", "rollback"))]
    pub struct Environment;

    /// The waters and their waves.
    Water: Waters {
        tag: "water",
        new: |settings, clock| Waters::new(settings.max_waters, clock.seconds(), settings.simd),
        /// The waters and their surfaces.
        get: waters,
        /// To add, change and remove waters.
        get_mut: waters_mut,
    }

    /// The floating bodies and sensors.
    Buoyancy: Buoyancy {
        tag: "buoyancy",
        new: |settings, _| Buoyancy::new(settings.max_bodies),
        /// The floating bodies, and what the last step did to them.
        get: buoyancy,
        /// To add, report and remove bodies.
        get_mut: buoyancy_mut,
    }

    /// The solid world.
    Solids: Solids {
        tag: "solids",
        new: |settings, _| Solids::new(settings.max_solids),
        /// The solid world.
        get: solids,
        /// To add, move, switch and remove solids.
        get_mut: solids_mut,
    }

    /// The wind and its volumes.
    Wind: Winds {
        tag: "wind",
        new: |settings, clock| Winds::new(settings.max_wind_volumes, &clock),
        /// The wind everywhere.
        get: winds,
        /// To change the wind and its volumes.
        get_mut: winds_mut,
    }

    /// Fires, flammable things and ground fuel.
    Fire: Fires {
        tag: "fire",
        new: |settings, clock| {
            Fires::new([settings.max_flammables, settings.max_patches, settings.max_burning_cells], clock)
        },
        /// What burns, and what can.
        get: fires,
        /// To add, light and douse fires, flammable things and ground fuel.
        get_mut: fires_mut,
    }

    /// Smoke and its sources.
    Smoke: Smokes {
        tag: "smoke",
        new: |settings, _| Smokes::new([settings.max_smoke_sources, settings.max_puffs, settings.max_smoke_layers]),
        /// The smoke and its sources.
        get: smokes,
        /// To add and remove sources of smoke.
        get_mut: smokes_mut,
    }

    /// Wounds and their blood.
    Blood: Blood {
        tag: "blood",
        new: |settings, clock| {
            Blood::new([settings.max_wounds, settings.max_droplets, settings.max_marks], clock.seconds())
        },
        /// The blood in the air and on the solids.
        get: blood,
        /// To wound, spatter, pour and clean.
        get_mut: blood_mut,
    }

    /// Actors, and the teams' grids.
    Sight: Perception {
        tag: "sight",
        new: |settings, clock| Perception::new(settings.max_actors, clock.seconds()),
        /// Who saw whom in the last step.
        get: perception,
        /// To add and move actors, and to lock, reveal and ally.
        get_mut: perception_mut,
    }

    /// The active zone.
    Zone: Zone {
        tag: "zone",
        new: |settings, _| Zone::new(settings.max_anchors),
        /// Where the game goes on, and what is parked.
        get: zone,
        /// To add, move and remove the zone's anchors.
        get_mut: zone_mut,
    }

    /// Lamps, and the light of the whole world.
    Light: Lights {
        tag: "light",
        new: |settings, _| Lights::new(settings.max_lamps),
        /// The light that the rules count.
        get: lights,
        /// To add, move and switch lamps, and to make it day or night.
        get_mut: lights_mut,
    }

    /// Listeners and noises.
    Sound: Sounds {
        tag: "sound",
        new: |settings, _| Sounds::new(settings.max_actors),
        /// Who heard what in the last step.
        get: sounds,
        /// To add and move listeners, and to make noises.
        get_mut: sounds_mut,
    }

    /// What viewers suspect.
    Awareness: Suspicions {
        tag: "awareness",
        new: |settings, _| Suspicions::new(settings.max_actors),
        /// What each viewer suspects, and where it would search.
        get: suspicions,
        /// To give viewers an awareness, and to take it away.
        get_mut: suspicions_mut,
    }

    /// The rain, and the wetness that it has left.
    Rain: Weather {
        tag: "rain",
        new: |_, _| Weather::default(),
        /// The rain, and how wet it has made things.
        get: weather,
        /// To start and stop the rain.
        get_mut: weather_mut,
    }

    /// Explosions and shots.
    Impact: Impacts {
        tag: "impact",
        new: |_, _| Impacts::default(),
        /// What exploded and splashed in the last step, and what that reached.
        get: impacts,
        /// To set off explosions, and to shoot into water.
        get_mut: impacts_mut,
    }

    /// What characters suffer.
    Exposure: Exposures {
        tag: "exposure",
        new: |settings, _| Exposures::new(settings.max_actors),
        /// The heat, smoke and water that each character has met.
        get: exposures,
        /// To add, move and remove characters.
        get_mut: exposures_mut,
    }
}
