//! A server with no window, and a client that plays by a script and says what it is told.
//!
//! `cargo run -p bevy_welter --features replicon --example dedicated_server` plays 20 s with both in one process. With `-- server 5000`
//! it runs only the server, at that port of loopback, and with `-- client 5000` only a client.

mod game;
mod network;

use std::net::Ipv4Addr;
use std::time::Duration;

use bevy::app::ScheduleRunnerPlugin;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_replicon::prelude::*;
use bevy_welter::prelude::*;
use game::{Action, Guard, Haystack};

const FRAME: Duration = Duration::from_micros(15_625);

fn new_app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins.set(ScheduleRunnerPlugin::run_loop(FRAME)), game::plugin));
    app
}

fn main() -> Result {
    let (mut server, mut client) = (new_app(), new_app());
    client.add_systems(OnEnter(ClientState::Connected), act).add_systems(Update, tell);
    match &Vec::from_iter(std::env::args().skip(1))[..] {
        [role, port] if role == "server" => _ = (network::listen(&mut server, port.parse()?)?, server.run()),
        [role, port] if role == "client" => {
            network::connect(&mut client, (Ipv4Addr::LOCALHOST, port.parse()?).into())?;
            client.run();
        }
        [] => {
            network::connect(&mut client, network::listen(&mut server, 0)?)?;
            let mut apps = [server, client];
            apps.iter_mut()
                .for_each(|app| app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME)).finish());
            (0..20 * 64).for_each(|_| apps.iter_mut().for_each(App::update));
        }
        _ => return Err("expected no arguments, or `server` or `client` and a port".into()),
    }
    Ok(())
}

fn act(mut actions: MessageWriter<Action>) {
    actions.write_batch([Action::Kindle, Action::Throw(Vec3::new(0.0, 0.0, -20.0))]);
}

fn tell(
    (guard, burning): (Query<(), With<Guard>>, Query<(), (With<Haystack>, With<OnFire>)>),
    welter: Welter,
    mut last: Local<[bool; 4]>,
) {
    let has_torch = welter.environment().fires().plumes().any(|plume| plume.center().x > 10.0);
    let has_screen = welter.transmittance(Vec3::Y * 1.6, Vec3::new(0.0, 1.6, -30.0)) < 0.1;
    let now = [!burning.is_empty(), has_screen, !guard.is_empty(), has_torch];
    let lines = [
        ["The haystack has gone out", "The haystack burns"],
        ["The smoke has thinned", "A screen of smoke stands"],
        ["The guard is gone", "The guard comes into view"],
        ["His torch is gone", "His torch shows"],
    ];
    for ((is_so, was_so), line) in now.into_iter().zip(std::mem::replace(&mut *last, now)).zip(lines) {
        if is_so != was_so {
            println!("{}", line[usize::from(is_so)]);
        }
    }
}
