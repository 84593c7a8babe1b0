//! The demo's command line.

use std::process::ExitCode;

use clap::Parser;
use welter_demo::Args;

fn main() -> ExitCode {
    let args = match Args::try_parse() {
        Ok(args) => args,
        Err(error) if !error.use_stderr() => error.exit(),
        Err(error) => {
            // Clap's first paragraph names the cause; the rest is usage.
            let text = error.to_string();
            let cause = text.lines().take_while(|line| !line.is_empty()).map(str::trim);
            eprintln!("{}", cause.collect::<Vec<_>>().join(" "));
            return ExitCode::from(2);
        }
    };
    match welter_demo::run(&args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("error: {}", cause.replace('\n', " "));
            ExitCode::FAILURE
        }
    }
}
