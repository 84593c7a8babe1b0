//! Gives a test that weighs the heap a process of its own.

use std::process::Command;

/// The heap is the whole process's, so this runs the test again in one of its own. It says whether this is that one.
pub fn is_alone() -> bool {
    let (name, mark) = (std::thread::current().name().unwrap().to_owned(), "WELTER_TEST_IS_ALONE");
    if std::env::var_os(mark).is_some() {
        return true;
    }
    let output = Command::new(std::env::current_exe().unwrap())
        .args([&name, "--exact", "--nocapture", "--include-ignored"])
        .env(mark, "1")
        .output()
        .unwrap();
    let [printed, log] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}{log}");
    print!("{printed}");
    false
}
