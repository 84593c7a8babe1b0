//! Connects apps with renet, over UDP on loopback.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::SystemTime;

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use bevy_replicon_renet::netcode::{
    ClientAuthentication, NetcodeClientTransport, NetcodeServerTransport, ServerAuthentication, ServerConfig,
};
use bevy_replicon_renet::renet::ConnectionConfig;
use bevy_replicon_renet::{RenetChannelsExt, RenetClient, RenetServer};

const PROTOCOL: u64 = 1;

fn connection(app: &App) -> ConnectionConfig {
    let channels = app.world().resource::<RepliconChannels>();
    ConnectionConfig {
        server_channels_config: channels.server_configs(),
        client_channels_config: channels.client_configs(),
        ..default()
    }
}

/// Makes an app a server at a port, or at any free one for 0, and gives its address.
pub fn listen(app: &mut App, port: u16) -> Result<SocketAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, port))?;
    let address = socket.local_addr()?;
    let config = ServerConfig {
        current_time: SystemTime::UNIX_EPOCH.elapsed()?,
        max_clients: 16,
        protocol_id: PROTOCOL,
        authentication: ServerAuthentication::Unsecure,
        public_addresses: vec![address],
    };
    let server = RenetServer::new(connection(app));
    app.insert_resource(server).insert_resource(NetcodeServerTransport::new(config, socket)?);
    Ok(address)
}

pub fn connect(app: &mut App, server_addr: SocketAddr) -> Result {
    let (socket, now) = (UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?, SystemTime::UNIX_EPOCH.elapsed()?);
    let client_id = socket.local_addr()?.port().into();
    let authentication =
        ClientAuthentication::Unsecure { client_id, protocol_id: PROTOCOL, server_addr, user_data: None };
    let client = RenetClient::new(connection(app));
    app.insert_resource(client).insert_resource(NetcodeClientTransport::new(now, authentication, socket)?);
    Ok(())
}
