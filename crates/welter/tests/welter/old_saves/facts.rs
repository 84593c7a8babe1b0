//! What a game can ask of a loaded save, written out as text.

use std::fmt::{Debug, Write};

use welter::glam::Vec3;
use welter::{Environment, Exploration, Extent, Id, Save, SeaState, Subsystem, Team};

/// The systems of the first release. A later one is not in its files.
pub const FIRST_SYSTEMS: [Subsystem; 10] = {
    use Subsystem::*;
    [Clock, Water, Buoyancy, Solids, Wind, Fire, Smoke, Blood, Sight, Zone]
};

/// The files use no other ids.
fn ids() -> impl Iterator<Item = Id> {
    (0..100).map(Id::from_key)
}

fn keys(ids: impl IntoIterator<Item = Id>) -> Vec<u64> {
    ids.into_iter().filter_map(Id::key).collect()
}

#[derive(Default)]
struct Text(String);

impl Text {
    /// Numbers are rounded to two places.
    fn line(&mut self, label: impl std::fmt::Display, value: impl Debug) {
        let is_numeric = |it: char| it.is_ascii_digit() || it == '.' || it == '-' || it == 'e';
        let value = format!("{value:?}");
        let words = value.split_inclusive(|it| !is_numeric(it)).map(|word| {
            let (number, rest) = word.split_at(word.trim_end_matches(|it| !is_numeric(it)).len());
            match number.parse::<f64>() {
                Ok(number) => format!("{}{rest}", (number * 100.0).round() / 100.0 + 0.0),
                Err(_) => word.into(),
            }
        });
        writeln!(self.0, "{label}: {}", String::from_iter(words)).unwrap();
    }
}

/// What the game set and what had happened by then. No step is taken and no field is sampled, so these stay true
/// however the simulation changes.
pub fn facts(save: &Save, env: &Environment) -> String {
    let (mut text, it) = (Text::default(), env.couplings());
    text.line("systems", Vec::from_iter(FIRST_SYSTEMS.iter().filter(|it| save.systems().contains(it))));
    text.line("extra", String::from_utf8_lossy(save.extra()));
    text.line("tick, rate, seconds", (env.tick(), env.clock().rate(), env.clock().seconds()));
    text.line("origin", env.origin().to_array());
    text.line("next id", env.clone().new_id().to_bits());
    text.line("douses, hides, burning range", (it.water_douses, it.smoke_hides, it.burning_range));
    text.line("dissolves, washes", (it.blood_dissolves, it.water_washes));
    text.line("wind carries scent, drives sea", (it.wind_carries_scent, it.wind_drives_sea));
    let parts = [waters, bodies, solids, wind, fires, smoke, blood, sight, zone];
    for (system, describe) in FIRST_SYSTEMS[1..].iter().zip(parts) {
        if save.systems().contains(system) {
            describe(&mut text, env);
        }
    }
    text.0
}

fn waters(text: &mut Text, env: &Environment) {
    for (id, water) in env.waters().iter() {
        let extent = match &water.extent {
            Extent::Lake { outline, depth } => format!("lake to {}, {depth} m deep", outline.bounds()[1]),
            Extent::River { path } => format!("river of {} points, {} m wide", path.len(), path[0].width),
            _ => "ocean".into(),
        };
        let sea = match &water.sea {
            SeaState::Wind { speed, .. } => format!("wind of {speed} m/s"),
            SeaState::Waves(waves) => format!("a wave of {} m", waves[0].wavelength),
            _ => unreachable!("the first release had no other sea"),
        };
        text.line(format!("water {id}"), (extent, sea, water.position.to_array()));
        text.line("  level, density, current", (water.level, water.density, water.current.to_array()));
        let (dry, map) = (water.dry.as_ref().map(|it| it.len()), water.depth_map.as_ref());
        text.line("  dry, depth map, animate", (dry, map.map(|map| map.size().to_array()), water.animate));
    }
}

fn bodies(text: &mut Text, env: &Environment) {
    for (id, state) in ids().filter_map(|id| Some((id, env.buoyancy().in_water(id).ok()?))) {
        text.line(
            format!("body {id}, water and share under"),
            state.map(|it| (it.water.key(), it.submerged)),
        );
    }
    for event in env.buoyancy().events() {
        text.line(format!("water event of {}", event.body), (event.change, event.tick));
    }
}

fn solids(text: &mut Text, env: &Environment) {
    for (id, solid) in ids().filter_map(|id| Some((id, env.solids().get(id).ok()?))) {
        let (above, filter) = (Vec3::Y * 4.0, welter::SolidFilter::new(welter::Stops::HEAT));
        let hit = env.solids().first_hit(solid.pose.position + above, solid.pose.position - above, &filter);
        text.line(format!("solid {id}"), (solid.pose.position.to_array(), solid.enabled));
        let stops_sight = solid.stops.intersects(welter::Stops::SIGHT);
        let top = hit.unwrap().map(|hit| solid.pose.position.y + above.y - hit.distance);
        text.line("  owner, stops sight, top", (solid.owner.and_then(Id::key), stops_sight, top));
    }
}

fn wind(text: &mut Text, env: &Environment) {
    let (wind, volumes) = (env.winds().wind(), env.winds().volume_count());
    text.line("wind, gustiness, volumes", (wind.velocity.to_array(), wind.gustiness, volumes));
}

fn fires(text: &mut Text, env: &Environment) {
    for (id, burn) in ids().filter_map(|id| Some((id, env.fires().burn(id).ok()?))) {
        let state = (burn.intensity.is_some(), burn.burnt, burn.wetness);
        text.line(format!("flammable {id}, alight, burnt, wet"), state);
    }
    for (id, patch) in env.fires().patches() {
        let state = (patch.fuel().floats, patch.scorched_area(), patch.plumes().next().is_some());
        text.line(format!("patch {id}, floats, scorched area, alight"), state);
    }
    for event in env.fires().events() {
        text.line(format!("fire event of {}", event.id), (event.change, event.tick));
    }
}

fn smoke(text: &mut Text, env: &Environment) {
    for (id, is_spent) in ids().filter_map(|id| Some((id, env.smokes().is_spent(id).ok()?))) {
        text.line(format!("smoke source {id}, spent"), is_spent);
    }
    let is_smoky = |place: [f32; 3]| env.smoke(Vec3::from(place) - env.origin().as_vec3()).unwrap() > 0.0;
    text.line("smoke at the grenade, and far from it", [[6.0, 3.5, 6.0], [6.0, 3.5, 90.0]].map(is_smoky));
}

fn blood(text: &mut Text, env: &Environment) {
    let (blood, settings) = (env.blood(), env.blood().settings());
    text.line("blood's ground, drying seconds", (settings.ground, settings.drying_seconds));
    text.line("wounds", keys(ids().filter(|&id| blood.flow(id).is_ok())));
    text.line("marks, plumes", (blood.marks().len(), blood.plumes().len()));
    for mark in blood.marks().iter().take(3) {
        text.line("  mark", (blood.center_of(mark).map(|it| it.to_array()), mark.pool.radius));
    }
}

fn sight(text: &mut Text, env: &Environment) {
    let perception = env.perception();
    for (id, actor) in ids().filter_map(|id| Some((id, perception.get(id).ok()?))) {
        let sight = actor.sight.map(|sight| (sight.range, sight.lose_range, sight.cone));
        text.line(format!("actor {id}"), (actor.pose.position.to_array(), actor.team.map(|it| it.0), sight));
        let sees = keys(ids().filter(|&other| perception.sees(id, other)));
        let lock = perception.locked(id).unwrap().and_then(Id::key);
        let known = perception.last_known_position(Team(0), id).unwrap().map(|it| it.to_array());
        text.line("  sees, locked on, known to team 0 at", (sees, lock, known));
    }
    text.line("team 0 is allied to team 2", perception.alliances().of(Some(Team(0))).contains(Team(2)));
    for (team, grid) in (0..3).filter_map(|team| Some((team, perception.grid(Team(team))?))) {
        let explored = grid.cells().filter(|&cell| cell != Exploration::Unexplored).count();
        text.line(format!("grid of team {team}, cells, explored"), (grid.cells().len(), explored));
    }
    for event in perception.events() {
        text.line(format!("sight event of {}", event.target), (event.change, event.team.0));
    }
}

fn zone(text: &mut Text, env: &Environment) {
    text.line("anchors", env.zone().anchor_count());
    text.line("parked", keys(env.zone().parked()));
    text.line("resumed", keys(env.zone().resumed().iter().copied()));
}

/// Each system's checksum as loaded and 120 ticks later, with some readings beside them. These change with the simulation.
pub fn run_on(env: &Environment) -> String {
    let (mut text, mut later) = (Text::default(), env.clone());
    (0..120).for_each(|_| later.step());
    for system in FIRST_SYSTEMS {
        let [loaded, later] = [env, &later].map(|env| env.checksums().of(system));
        writeln!(text.0, "{system:?}: {loaded} {later}").unwrap();
    }
    let both = [env, &later];
    text.line("flames", both.map(|env| env.fires().plumes().count()));
    text.line("puffs", both.map(|env| env.smokes().puffs().len()));
    text.line("marks", both.map(|env| env.blood().marks().len()));
    text.line("parked", both.map(|env| env.zone().parked().count()));
    text.line("wind", both.map(|env| env.winds().at(Vec3::ZERO).unwrap().length()));
    text.0
}
