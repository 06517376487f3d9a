//! Turns pages into one shell script, and runs it as a reader with a simulated token would.
//!
//! | In a page | Means |
//! |---|---|
//! | An `sh` block | Commands, which must all succeed |
//! | A `console` block | Commands after `$ `, and all that they print. `…` stands for any part of a line. One that fails is followed by `$ echo $?`. |
//! | A `json` block | The shape of a result, which must parse |
//! | A `text` block | A diagram or a formula |
//! | `<!-- file: NAME -->` and a block | A file, which a later command must name |
//! | `<!-- not run: REASON -->` and a block | An example that no test can run |
//! | `<!-- test: COMMANDS -->` | What a reader has already, or a further check. `$CHECKOUT` is ours. |

use std::{env, fs};

use serde_json::{Deserializer, Value};
use system_tests::{Board, Run, Sandbox, built, peers, program};

use crate::page::{Kind, Page, Part, checkout};

const PROLOGUE: &str = r#"set -eu -o pipefail
trap 'echo "$place: this failed: $BASH_COMMAND" >&2' ERR
"#;

#[derive(Default)]
pub struct Script<'a> {
    commands: String,
    files: Vec<(&'a str, &'a Part)>,
    transcripts: Vec<(String, &'a Part)>,
}

impl<'a> Script<'a> {
    /// Panics at a block that is neither run nor excused.
    pub fn of(pages: &'a [Page]) -> Self {
        let mut script = Self::default();
        for page in pages {
            let mut comment = "";
            for part in &page.parts {
                match &part.kind {
                    Kind::Block { language } => script.add_block(part, language, comment),
                    Kind::Comment => {
                        if let Some(commands) = part.text.strip_prefix("test:") {
                            script.add(part, commands);
                        }
                    }
                    _ => {}
                }
                comment = match part.kind {
                    Kind::Comment => &part.text,
                    _ => "",
                };
            }
        }
        for (name, block) in &script.files {
            let used = script.commands.contains(name);
            assert!(used, "{}: no command uses {name}", block.place);
        }
        script
    }

    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    fn add_block(&mut self, block: &'a Part, language: &str, comment: &'a str) {
        // `make figures` writes a report under each board's name.
        if comment.starts_with("not run: ") || comment.parse::<Board>().is_ok() {
            return;
        }
        if let Some(name) = comment.strip_prefix("file: ") {
            return self.files.push((name, block));
        }
        match language {
            "sh" => self.add(block, &block.text),
            "console" => self.add_transcript(block),
            "json" => {
                for value in Deserializer::from_str(&block.text).into_iter::<Value>() {
                    value.unwrap_or_else(|error| panic!("{}: {error}", block.place));
                }
            }
            "text" => {}
            _ => panic!("{}: this block is neither run nor excused", block.place),
        }
    }

    fn add(&mut self, part: &Part, commands: &str) {
        let place = &part.place;
        assert!(
            !commands.contains("&&"),
            "{place}: the shell would go on after a failure before `&&`"
        );
        self.commands += &format!("place={place}\n{commands}\n");
    }

    fn add_transcript(&mut self, block: &'a Part) {
        let file = format!("\"$HOME/transcript-{}\"", self.transcripts.len());
        let mut shown = String::new();
        for line in block.text.replace("\\\n", "").lines() {
            match line.strip_prefix("$ ") {
                Some("echo $?") => {}
                Some(command) => self.add(
                    block,
                    &format!("{{ {command}\n}} >>{file} 2>&1 || echo $? >>{file}"),
                ),
                None => shown += &format!("{line}\n"),
            }
        }
        self.transcripts.push((shown, block));
    }

    pub fn run(&self) {
        if !self.has_its_peers() {
            return;
        }
        let reader = Sandbox::with_device("sim");
        for (name, block) in &self.files {
            reader.write(name, &block.text);
        }
        let home = tempfile::tempdir().unwrap();
        let programs = program("host-cli").parent().unwrap().to_owned();
        let path = env::var_os("PATH").unwrap();
        let path = env::join_paths([programs].into_iter().chain(env::split_paths(&path)));

        let mut shell = reader.program("bash");
        // These could lead git to the repository or the settings of whoever runs the tests.
        for (name, _) in env::vars_os() {
            if matches!(name.as_encoded_bytes().get(..4), Some(b"GIT_" | b"XDG_")) {
                shell.env_remove(name);
            }
        }
        shell
            .args(["-c", &format!("{PROLOGUE}{}", self.commands)])
            .env("PATH", path.unwrap())
            .env("HOME", home.path())
            .env("CHECKOUT", checkout())
            .env("PYTHONDONTWRITEBYTECODE", "1");
        let outcome = shell.run();

        // A transcript that differs is the likely cause of a later failure.
        for (index, (shown, block)) in self.transcripts.iter().enumerate() {
            let printed = fs::read_to_string(home.path().join(format!("transcript-{index}")));
            let Ok(printed) = printed else {
                outcome.succeeds();
                panic!("{}: this transcript has no command", block.place);
            };
            assert!(
                agree(shown, &printed),
                "{} shows:\n{shown}but the commands print:\n{printed}",
                block.place
            );
        }
        outcome.succeeds();
    }

    fn has_its_peers(&self) -> bool {
        let uses = |word| self.commands.split_whitespace().any(|used| used == word);
        let python_pkcs11 = || {
            let found = built("").join("venv/bin/python").exists();
            if !found {
                peers::skip("it needs python-pkcs11 in build/venv");
            }
            found
        };
        (!uses("openssl") || peers::openssl().is_some())
            && (!uses("age") || peers::age().is_some())
            && (!self.commands.contains("build/venv") || python_pkcs11())
    }
}

fn agree(shown: &str, printed: &str) -> bool {
    shown.lines().count() == printed.lines().count()
        && (shown.lines().zip(printed.lines())).all(|(shown, printed)| line_agrees(shown, printed))
}

fn line_agrees(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else {
        return shown == printed;
    };
    printed.strip_prefix(start).is_some_and(|printed| {
        let mut tails = (0..=printed.len()).filter_map(|skipped| printed.get(skipped..));
        tails.any(|tail| line_agrees(rest, tail))
    })
}
