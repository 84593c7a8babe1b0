//! Finds out whether there is a display to open a window on.

/// Whether a window can be opened. On Linux that takes an X server, or XWayland.
pub fn has_display() -> bool {
    #[cfg(target_os = "linux")]
    {
        use std::os::linux::net::SocketAddrExt;
        use std::os::unix::net::{SocketAddr, UnixStream};
        let display = std::env::var("DISPLAY").unwrap_or_default();
        // Containers often inherit the name of a local display that they cannot reach.
        let Some(local) = display.strip_prefix(':') else { return !display.is_empty() };
        let socket = format!("/tmp/.X11-unix/X{}", local.split('.').next().unwrap_or_default());
        UnixStream::connect(&socket).is_ok()
            || SocketAddr::from_abstract_name(&socket)
                .and_then(|name| UnixStream::connect_addr(&name))
                .is_ok()
    }
    #[cfg(not(target_os = "linux"))]
    true
}
