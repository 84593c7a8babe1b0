//! The game: its playthrough, its ends, and its controls.

use std::time::Duration;

use bevy::input::ButtonState;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::input::touch::TouchPhase;
use bevy::prelude::*;
use bevy::ui::UiGlobalTransform;
use bevy::window::PrimaryWindow;
use bevy_welter::prelude::*;
use clap::Parser;
use welter::{Checksum, Unseen};
use welter_demo::dungeon::{Enemy, Health, Hound, Mind, Player};
use welter_demo::harbour::{Outcome, Progress, Screen};
use welter_demo::{Args, offscreen};

use crate::Scratch;

struct Game(App);

impl Game {
    fn scripted(engine: &str) -> Self {
        let args = Args::parse_from(["demo", "--physics", engine]);
        let mut app = welter_demo::headless(&args).unwrap();
        welter_demo::add_autopilot(&mut app, &args);
        Self(app)
    }

    fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| offscreen::frame(&mut self.0, Duration::from_nanos(16_666_667)).unwrap());
    }

    fn one<T: Component>(&mut self) -> EntityWorldMut<'_> {
        let world = self.0.world_mut();
        let entity = world.query_filtered::<Entity, With<T>>().single(world).unwrap();
        world.entity_mut(entity)
    }

    fn place<T: Component>(&mut self) -> Vec3 {
        self.one::<T>().get::<Transform>().unwrap().translation
    }

    fn progress(&self) -> Progress {
        *self.0.world().resource()
    }

    fn state(&self) -> &WelterState {
        self.0.world().resource()
    }

    /// All that the physics engine has no say in, until the player is in the boat.
    fn rules(&self) -> String {
        let all = self.state().checksums();
        let sum = Checksum::of(
            [Subsystem::Fire, Subsystem::Smoke, Subsystem::Blood, Subsystem::Sight].map(|it| all.of(it)),
        );
        format!("{sum} at tick {}", self.state().tick())
    }

    fn key(&mut self, key_code: KeyCode, ticks: u32) {
        for (state, ticks) in [(ButtonState::Pressed, ticks), (ButtonState::Released, 2)] {
            let window = Entity::PLACEHOLDER;
            let input = KeyboardInput {
                key_code,
                logical_key: Key::Dead(None),
                state,
                text: None,
                repeat: false,
                window,
            };
            self.0.world_mut().write_message(input);
            self.run(ticks);
        }
    }

    fn touch(&mut self, id: u64, phase: TouchPhase, position: Vec2) {
        self.0.world_mut().write_message(TouchInput {
            id,
            phase,
            position,
            window: Entity::PLACEHOLDER,
            force: None,
        });
        self.run(2);
    }

    /// Taps the shown text that starts so.
    fn tap(&mut self, label: &str) {
        let world = self.0.world_mut();
        let mut texts = world.query::<(&Text, &UiGlobalTransform, &InheritedVisibility)>();
        let (_, placed, _) =
            texts.iter(world).find(|(text, _, shown)| shown.get() && text.starts_with(label)).expect(label);
        let place = placed.translation;
        [TouchPhase::Started, TouchPhase::Ended].into_iter().for_each(|phase| self.touch(9, phase, place));
    }
}

#[test]
fn the_script_wins_with_smoke_blood_water_and_fire_on_every_engine() {
    for engine in ["avian", "jolt", "rapier"] {
        let (mut game, mut story, mut boarding) = (Game::scripted(engine), Vec::new(), None);
        let mut scent_led_east = f32::MIN;
        game.run(2);
        while game.progress().outcome.is_none() && game.state().tick() < 3000 {
            boarding = if game.progress().is_aboard { boarding } else { Some(game.rules()) };
            game.run(1);
            let (player, hound) = (game.one::<Player>().id(), game.place::<Hound>());
            let (is_tracking, world) =
                (game.one::<Hound>().get::<Hound>().unwrap().is_tracking, game.0.world_mut());
            let guards: Vec<_> =
                world.query::<(&WelterId, &Enemy)>().iter(world).map(|(id, it)| (id.0, it.mind)).collect();
            let (state, id) = (world.resource::<WelterState>(), world.get::<WelterId>(player).unwrap().0);
            let is_screened =
                |guard| state.look(guard, id).is_ok_and(|look| look.reason == Some(Unseen::Smoke));
            scent_led_east = scent_led_east.max(hound.x);
            for (event, is_so) in [
                ("screened", guards.iter().any(|it| is_screened(it.0))),
                ("shot", world.get::<Health>(player).unwrap().0 < 4),
                ("tracked", is_tracking && hound.x > 0.0),
                ("hound wades", hound.y < 0.0),
                ("distracted", guards.iter().any(|it| matches!(it.1, Mind::Watch(_)))),
                ("aboard", world.resource::<Progress>().is_aboard),
            ] {
                story.extend((is_so && !story.contains(&event)).then_some(event));
            }
        }
        assert_eq!(story, ["screened", "shot", "tracked", "hound wades", "distracted", "aboard"], "{engine}");
        assert!(scent_led_east < 13.5, "the hound crossed the canal");
        assert_eq!(game.progress().outcome, Some(Outcome::Won), "{engine}");
        assert_eq!(boarding.unwrap(), include_str!("harbour.txt").trim(), "{engine}");
    }
}

#[test]
fn it_is_the_default_scene_and_a_run_of_ticks_plays_the_script() {
    let report = Scratch::new().report(["--no-render", "--ticks", "2400"]);
    assert_eq!((&report["scene"], &report["game"]["outcome"]), (&"harbour".into(), &"won".into()));
}

#[test]
fn keys_the_mouse_and_fingers_play_pause_lose_and_restart() {
    let _turn = crate::stage::take_gpu();
    let mut game = Game(welter_demo::drawn(&Args::parse_from(["demo", "--size", "800x450"])).unwrap());
    game.one::<Camera>().get_mut::<Camera>().unwrap().is_active = false;
    game.run(3);
    let (start, fresh) = (game.place::<Player>(), game.progress());

    game.key(KeyCode::KeyS, 30);
    game.key(KeyCode::KeyQ, 30);
    assert!(game.place::<Player>().z > start.z + 2.0 && game.progress().smoke_pots == 2);

    game.touch(1, TouchPhase::Started, Vec2::new(200.0, 300.0));
    game.touch(1, TouchPhase::Moved, Vec2::new(280.0, 300.0));
    game.tap("Torch");
    game.run(30);
    game.touch(1, TouchPhase::Ended, Vec2::new(280.0, 300.0));
    assert!(game.place::<Player>().x > start.x + 2.0 && game.progress().torches == 1);

    // A click on the middle of the picture throws at what the camera looks at.
    let mut window = Window::default();
    window.set_cursor_position(Some(Vec2::new(400.0, 225.0)));
    let window = game.0.world_mut().spawn((window, PrimaryWindow)).id();
    let aim = game.one::<Camera>().get::<welter_demo::scenes::Orbit>().unwrap().target;
    let click = bevy::input::mouse::MouseButtonInput {
        button: MouseButton::Left,
        state: ButtonState::Pressed,
        window,
    };
    game.0.world_mut().write_message(click);
    game.run(120);
    assert!(game.progress().smoke_pots == 1 && game.state().smoke(aim + Vec3::Y).unwrap() > 0.5);

    game.tap("Menu");
    let paused = game.rules();
    game.key(KeyCode::KeyD, 20);
    assert!(game.rules() == paused && !game.0.world().resource::<FogEnabled>().0);
    game.key(KeyCode::Enter, 1);
    assert_eq!(game.0.world().resource::<State<Screen>>().get(), &Screen::Playing);

    game.one::<Player>().get_mut::<Transform>().unwrap().translation = Vec3::new(-1.0, 1.0, -3.0);
    game.run(900);
    assert_eq!(game.progress().outcome, Some(Outcome::Lost));
    game.tap("Restart");
    assert_eq!((game.place::<Player>(), game.progress(), game.state().tick() < 6), (start, fresh, true));
    assert!(
        game.state().blood().marks().is_empty() && game.one::<Player>().get::<Health>() == Some(&Health(4))
    );
}
