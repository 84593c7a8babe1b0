//! The demo's command line.

#[cfg(target_arch = "wasm32")]
fn main() {
    welter_demo::browser::start();
}

#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    use std::process::ExitCode;

    use clap::Parser;
    use welter_demo::Args;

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
