//! Runs a case on a thread of its own, so that a panic or a hang can say where it was.

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

/// A call that takes this long has hung. It is far more than any needs, even under emulation.
const PATIENCE: Duration = Duration::from_secs(60);

/// The case says what it is about to do. If it fails, this gives the last thing that it said.
pub fn watch<T: Send + 'static>(
    case: impl FnOnce(&Sender<String>) -> T + Send + 'static,
) -> Result<T, String> {
    let (tell, hear) = channel();
    let (thread, mut last) = (std::thread::spawn(move || case(&tell)), String::new());
    loop {
        match hear.recv_timeout(PATIENCE) {
            Ok(doing) => last = doing,
            Err(RecvTimeoutError::Timeout) => return Err(format!("{last} hung")),
            Err(RecvTimeoutError::Disconnected) => {
                return thread.join().map_err(|_| format!("{last} panicked"));
            }
        }
    }
}
