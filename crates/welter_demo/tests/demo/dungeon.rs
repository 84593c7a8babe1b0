//! The dungeon, played by scripted keys.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use clap::Parser;
use welter_demo::dungeon::{
    Enemy, Gate, GiveUp, Health, Hound, Mind, Mode, Player, Stage, TargetTelemetry, Telemetry,
};
use welter_demo::{Args, offscreen};

use crate::Scratch;

struct Play {
    app: App,
    player: Entity,
    /// Guard `a` starts at (47, 23), and walks toward -X along a corridor that is clear for 44 m.
    guard: Entity,
}

impl Play {
    /// With the player at a place, and only the named guard left.
    fn new(guard: &str, x: f32, z: f32) -> Self {
        let mut play = Self::with_hound(guard, x, z);
        let hound = play.hound();
        play.app.world_mut().despawn(hound);
        play
    }

    fn hound(&mut self) -> Entity {
        let world = self.app.world_mut();
        world.query_filtered::<Entity, With<Hound>>().single(world).unwrap()
    }

    fn with_hound(guard: &str, x: f32, z: f32) -> Self {
        let mut app = welter_demo::headless(&Args::parse_from(["demo", "dungeon"])).unwrap();
        offscreen::run_ticks(&mut app, 1, 60).unwrap();
        let world = app.world_mut();
        let player = world.query_filtered::<Entity, With<Player>>().single(world).unwrap();
        let guards: Vec<_> = world
            .query_filtered::<(Entity, &Name), With<Enemy>>()
            .iter(world)
            .map(|(e, name)| (e, name.ends_with(guard)))
            .collect();
        guards.iter().filter(|(_, kept)| !kept).for_each(|&(other, _)| _ = world.despawn(other));
        world.spawn(FogOfWar::of(player));
        let mut play = Self { app, player, guard: guards.iter().find(|(_, kept)| *kept).unwrap().0 };
        play.put(play.player, x, z);
        play
    }

    fn put(&mut self, actor: Entity, x: f32, z: f32) {
        self.app.world_mut().get_mut::<Transform>(actor).unwrap().translation = Vec3::new(x, 0.0, z);
    }

    fn hold(&mut self, keys: &[KeyCode], ticks: u32) {
        keys.iter().for_each(|&key| self.app.world_mut().resource_mut::<ButtonInput<KeyCode>>().press(key));
        for _ in 0..ticks {
            let tick = self.app.world().resource::<Time<Fixed>>().timestep();
            offscreen::frame(&mut self.app, tick).unwrap();
            self.app.world_mut().resource_mut::<ButtonInput<KeyCode>>().clear();
        }
        self.app.world_mut().resource_mut::<ButtonInput<KeyCode>>().reset_all();
    }

    #[track_caller]
    fn until(&mut self, keys: &[KeyCode], most_ticks: u32, done: impl Fn(&Self) -> bool) {
        for _ in 0..most_ticks {
            self.hold(keys, 1);
            if done(self) {
                return;
            }
        }
        panic!("still {:?} at {}: {:?}", self.mind(), self.place(self.guard), self.telemetry());
    }

    fn place(&self, actor: Entity) -> Vec2 {
        self.app.world().get::<Transform>(actor).unwrap().translation.xz()
    }

    fn mind(&self) -> Mind {
        self.app.world().get::<Enemy>(self.guard).unwrap().mind
    }

    fn health(&self) -> i32 {
        self.app.world().get::<Health>(self.player).unwrap().0
    }

    fn telemetry(&self) -> &Telemetry {
        self.app.world().resource()
    }

    fn target(&self) -> &TargetTelemetry {
        self.telemetry().target.as_ref().unwrap()
    }

    fn is_hidden(&self) -> bool {
        self.app.world().get::<RenderLayers>(self.guard) == Some(&RenderLayers::none())
    }

    fn mode(&self) -> Mode {
        *self.app.world().resource::<State<Mode>>().get()
    }
}

#[test]
fn a_hidden_guard_patrols_back_and_forth_and_walls_stop_the_player() {
    let mut play = Play::new("a", 5.0, 9.0);
    play.until(&[], 500, |play| play.place(play.guard).x < 37.5);
    play.until(&[], 500, |play| play.place(play.guard).x > 46.5);
    assert!(play.is_hidden() && play.mind() == Mind::Patrol && play.telemetry().visible_enemies == 0);
    play.hold(&[KeyCode::KeyA], 90);
    assert!(play.place(play.player).abs_diff_eq(Vec2::new(2.4, 9.0), 0.01));
}

#[test]
fn a_guard_acquires_from_beyond_the_player_s_sight_then_pursues_telegraphs_and_hits() {
    let mut play = Play::new("a", 26.0, 23.0);
    play.until(&[], 300, |play| play.mind() == Mind::Pursue);
    let target = play.target();
    assert!(
        (17.5..=18.0).contains(&target.distance)
            && target.sees_player
            && target.line_of_sight
            && !target.visible
    );
    assert!(
        target.why_not == Some("out_of_range") && play.is_hidden() && play.telemetry().visible_enemies == 0
    );
    play.hold(&[KeyCode::Tab], 2);
    assert!(!play.target().locked);

    play.until(&[], 100, |play| play.target().visible);
    assert!(
        (13.9..=14.0).contains(&play.target().distance)
            && !play.is_hidden()
            && play.telemetry().visible_enemies == 1
    );
    play.until(&[], 200, |play| matches!(play.mind(), Mind::Telegraph(_)));
    play.hold(&[], 45);
    assert_eq!(play.health(), 5);
    play.hold(&[], 10);
    assert_eq!(play.health(), 4);
}

#[test]
fn a_bolt_crosses_low_cover_but_not_a_pillar() {
    // Low cover stands at (43, 25), and a pillar at (37, 21).
    for (guard, player, dodge, health) in
        [((46.0, 25.0), (41.0, 25.0), 25.0, 4), ((41.0, 21.0), (35.5, 23.0), 21.0, 5)]
    {
        let mut play = Play::new("a", player.0, player.1);
        play.put(play.guard, guard.0, guard.1);
        play.until(&[], 10, |play| matches!(play.mind(), Mind::Telegraph(_)));
        play.put(play.player, player.0, dodge);
        play.until(&[], 60, |play| matches!(play.mind(), Mind::Recover(_)));
        assert_eq!((play.health(), play.target().line_of_sight), (health, health == 4));
    }
}

#[test]
fn the_gate_changes_both_sides_sight_and_a_guard_that_loses_the_player_goes_home() {
    let mut play = Play::new("b", 15.0, 9.0);
    play.put(play.guard, 27.0, 9.0);
    play.app.world_mut().get_mut::<Sight>(play.guard).unwrap().cone = None;
    play.hold(&[], 2);
    assert!(play.target().why_not == Some("blocked") && !play.target().sees_player);
    play.hold(&[KeyCode::KeyE], 2);
    play.hold(&[KeyCode::Tab], 2);
    assert!(
        play.target().visible
            && play.target().sees_player
            && play.target().locked
            && play.mind() == Mind::Pursue
    );

    play.hold(&[KeyCode::KeyE], 2);
    let gate =
        play.app.world_mut().query_filtered::<&Solid, With<Gate>>().single(play.app.world()).unwrap().enabled;
    assert!(
        gate && !play.target().locked && !play.target().sees_player && matches!(play.mind(), Mind::Search(_))
    );
    play.until(&[], 300, |play| play.mind() == Mind::Return);
    assert!(play.target().gave_up == Some(GiveUp::LostSight) && play.place(play.guard).x < 19.0);
    play.until(&[], 400, |play| play.mind() == Mind::Patrol);
    assert!(play.place(play.guard).distance(Vec2::new(27.0, 9.0)) < 0.5 && play.health() == 5);
}

#[test]
fn a_guard_led_too_far_turns_back() {
    let mut play = Play::new("a", 31.0, 23.0);
    play.until(&[], 10, |play| play.mind() == Mind::Pursue);
    for _ in 0..60 {
        play.hold(&[KeyCode::KeyA], 6);
        play.hold(&[], 3);
    }
    assert_eq!((play.mind(), play.target().gave_up), (Mind::Return, Some(GiveUp::TooFarFromPost)));
}

#[test]
fn a_locked_guard_can_be_killed_and_a_hidden_one_still_fights_and_dies() {
    let mut play = Play::new("a", 36.0, 23.0);
    play.hold(&[KeyCode::Space], 2);
    assert_eq!(play.target().health, 2, "a throw needs a lock");
    play.hold(&[KeyCode::Tab], 2);
    (0..2).for_each(|_| play.hold(&[KeyCode::Space], 45));
    assert!(play.app.world().get_entity(play.guard).is_err() && play.telemetry().visible_enemies == 0);

    let mut play = Play::new("a", 41.0, 23.0);
    play.app.world_mut().get_mut::<Sight>(play.player).unwrap().range = 3.0;
    play.until(&[], 100, |play| play.health() == 4);
    assert!(play.is_hidden());
    play.app.world_mut().entity_mut(play.guard).insert(Health(0));
    play.hold(&[], 1);
    assert!(play.app.world().get_entity(play.guard).is_err());
}

#[test]
fn the_hound_follows_a_trail_round_a_corner_and_past_an_older_larger_pool_unless_it_is_cleaned() {
    for is_cleaned in [false, true] {
        // Shot in the corridor, the player runs 8 m west through a gap, past the pool at (15, 23), and 9 m north.
        let mut play = Play::with_hound("a", 22.0, 23.0);
        let hound = play.hound();
        play.put(hound, 45.0, 5.0);
        play.put(play.guard, 39.0, 23.0);
        play.until(&[], 400, |play| play.health() == 4);
        play.put(play.guard, 47.0, 3.0);
        play.app.world_mut().entity_mut(play.guard).remove::<Sight>();
        play.until(&[KeyCode::KeyA], 200, |play| play.place(play.player).x < 13.0);
        play.until(&[KeyCode::KeyW], 200, |play| play.place(play.player).y < 16.5);
        play.hold(&[], 300);
        if is_cleaned {
            play.app.world_mut().commands().clean_blood_at(Vec3::new(13.0, 0.0, 19.5), 2.5);
            play.app.world_mut().flush();
        }

        play.put(hound, 23.0, 23.0);
        let mut path = Vec::new();
        while path.len() < 1800 && play.health() == 4 {
            play.hold(&[], 1);
            path.push(play.place(hound));
        }
        let nearest = |point: Vec2| path.iter().map(|place| place.distance(point)).fold(f32::MAX, f32::min);
        assert!(nearest(Vec2::new(15.0, 23.0)) < 1.5, "{:?}", path.last());
        assert_eq!(play.health(), if is_cleaned { 4 } else { 3 }, "{:?}", path.last());
        assert_eq!(nearest(play.place(play.player)) > 3.0, is_cleaned);
    }
}

#[test]
fn a_knife_draws_blood_and_the_player_can_mop_it_up() {
    let mut play = Play::new("a", 38.0, 23.0);
    let near = |play: &Play, x: f32| {
        let blood = play.app.world().resource::<WelterState>().blood();
        blood
            .marks()
            .iter()
            .filter(|mark| blood.center_of(mark).unwrap().distance(Vec3::new(x, 0.0, 23.0)) < 2.4)
            .count()
    };
    play.hold(&[], 2);
    play.hold(&[KeyCode::Tab], 3);
    assert_eq!(near(&play, 48.5), 0);
    play.hold(&[KeyCode::Space], 70);
    assert!(near(&play, 48.5) > 20);
    play.put(play.player, 48.5, 23.0);
    play.hold(&[KeyCode::KeyC], 1);
    assert!(near(&play, 48.5) < 3);
}

#[test]
fn fog_is_off_from_the_first_frame_of_every_screen_and_back_after_it() {
    let mut play = Play::new("b", 5.0, 9.0);
    for (key, mode) in
        [(KeyCode::KeyI, Mode::Inventory), (KeyCode::KeyP, Mode::Photo), (KeyCode::Escape, Mode::Menu)]
    {
        assert!(play.telemetry().fog_enabled);
        play.hold(&[key], 1);
        assert!(play.mode() == mode && !play.telemetry().fog_enabled && play.is_hidden());
        let places = [play.player, play.guard].map(|actor| play.place(actor));
        play.hold(&[KeyCode::KeyD], 10);
        assert_eq!([play.player, play.guard].map(|actor| play.place(actor)), places);
        play.hold(&[key], 1);
    }

    play.put(play.player, 44.0, 27.0);
    play.until(&[KeyCode::KeyD], 60, |play| play.mode() == Mode::Transition);
    play.until(&[], 60, |play| {
        assert_eq!(play.telemetry().fog_enabled, play.mode() == Mode::Playing);
        play.mode() == Mode::Playing
    });
    assert_eq!(
        (
            play.app.world().resource::<Stage>().number,
            play.app.world_mut().query::<&Enemy>().iter(play.app.world()).count()
        ),
        (1, 3)
    );
}

#[test]
fn the_report_has_the_telemetry_and_its_checksum_ignores_rays_and_drawing() {
    let report = |options: &str| Scratch::new().report(format!("dungeon --ticks 600 {options}").split(' '));
    let plain = report("--no-render");
    let sight = &plain["sight"];
    assert_eq!(
        ["rays", "player_range", "enemy_range", "visible_enemies"].map(|key| crate::number(&sight[key])),
        [192.0, 14.0, 18.0, 1.0]
    );
    assert!(sight["fog_enabled"] == true && sight["target"]["visible"] == true, "{sight}");
    for (options, rays) in [
        ("--size 160x90 --rays 96 --fps 24", 96),
        ("--size 160x90 --rays 256 --fog memory --sight-lines --no-blood", 256),
    ] {
        let drawn = report(options);
        assert_eq!((&drawn["checksum"], &drawn["sight"]["rays"]), (&plain["checksum"], &rays.into()));
    }
}

#[test]
fn one_sees_through_a_published_wall_s_window_and_not_through_its_stones() {
    let Some(folder) = crate::float::published_models() else { return };
    let model = welter_demo::model::Model::read(&folder.join("wall_archedwindow_open.glb")).unwrap();
    let (mut env, wall) = (welter::Environment::default(), welter::Id::from_key(1));
    let shape = welter::SolidShape::new(&Shape::mesh(model.vertices, model.triangles)).unwrap();
    env.solids_mut().set(wall, &welter::Solid::new(&shape, default())).unwrap();
    for (x, y, clear) in
        [(0.0, 2.0, true), (0.3, 2.3, true), (1.5, 2.0, false), (0.0, 0.5, false), (0.0, 3.8, false)]
    {
        for side in [-4.0, 4.0] {
            let (sight, pose) =
                (welter::Sight::new(14.0).with_eye_height(y), welter::Pose::at(Vec3::new(x, 0.0, side)));
            let look = sight
                .look(pose, Vec3::new(x, y, -side), env.solids(), &env.perception().filter(), |_, _| 1.0)
                .unwrap();
            assert_eq!(
                (look.within_range, look.line_of_sight_clear, look.visible),
                (true, clear, clear),
                "at {x}, {y}"
            );
        }
    }
}

#[test]
fn a_screen_key_in_the_frame_after_dying_does_not_stop_the_restart() {
    let mut play = Play::new("b", 5.0, 9.0);
    play.app.world_mut().entity_mut(play.player).insert(Health(0));
    play.hold(&[], 1);
    play.hold(&[KeyCode::KeyP], 1);
    assert_eq!(play.mode(), Mode::Transition);
}
