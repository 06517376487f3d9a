//! Running a program, and assertions on how it ended.

use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Output, Stdio};
use std::thread;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

pub trait Run {
    /// Starts the program with all three streams piped.
    fn start(&mut self) -> Child;

    fn run_with_input(&mut self, input: &[u8]) -> Outcome {
        let mut child = self.start();
        let mut stdin = child.stdin.take().unwrap();
        thread::scope(|scope| {
            // A program that refuses its input need not read it all.
            scope.spawn(move || stdin.write_all(input).ok());
            Outcome::of(child)
        })
    }

    fn run(&mut self) -> Outcome {
        Outcome::of(self.start())
    }
}

impl Run for Command {
    fn start(&mut self) -> Child {
        self.stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }
}

/// A program that a test acts on while it runs.
pub trait Running {
    /// Reads standard error up to `words`, which the [`Outcome`] will then lack.
    fn wait_for(&mut self, words: &str);

    /// Sends what Ctrl-C sends.
    fn interrupt(&self);
}

impl Running for Child {
    #[track_caller]
    fn wait_for(&mut self, words: &str) {
        let mut said = Vec::new();
        while !said.ends_with(words.as_bytes()) {
            let mut byte = [0];
            let count = self.stderr.as_mut().unwrap().read(&mut byte).unwrap();
            assert!(
                count > 0,
                "{words:?} is not in:\n{}",
                String::from_utf8_lossy(&said)
            );
            said.extend(byte);
        }
    }

    fn interrupt(&self) {
        kill_process(Pid::from_child(self), Signal::INT).unwrap();
    }
}

#[must_use]
#[derive(Debug)]
pub struct Outcome {
    /// As a shell reports it: 128 and the number, for a signal.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Outcome {
    /// Waits for `child` to end.
    pub fn of(child: Child) -> Self {
        let Output {
            status,
            stdout,
            stderr,
        } = child.wait_with_output().unwrap();
        Self {
            status: status.code().or(status.signal().map(|signal| 128 + signal)),
            stdout,
            stderr: String::from_utf8_lossy(&stderr).into(),
        }
    }

    /// Asserts status 0, and returns standard output as text.
    #[track_caller]
    pub fn succeeds(&self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        String::from_utf8_lossy(&self.stdout).into()
    }

    /// Asserts status 0, and parses standard output.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.succeeds()).unwrap()
    }

    /// Asserts the status, and that standard error contains `words`.
    #[track_caller]
    pub fn fails(&self, status: i32, words: &str) {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        assert!(
            self.stderr.contains(words),
            "{words:?} is not in:\n{}",
            self.stderr
        );
    }

    /// For a command run with `--json`: asserts the status, and one error, which has this code.
    #[track_caller]
    pub fn fails_with_code(&self, status: i32, code: &str) {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        let lines = self
            .stderr
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap());
        let codes: Vec<_> = lines
            .filter_map(|line| Some(line.get("error")?["code"].clone()))
            .collect();
        assert_eq!(codes, [code], "{}", self.stderr);
    }
}
